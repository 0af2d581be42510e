package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"canvass/cache"
	"canvass/runtime/agent"
	"canvass/runtime/source"
	"canvass/selectq"
)

const (
	maxReadBytes  = 32 << 10
	maxWidenBytes = 1 << 10 // the most that a range grows at each end

	// rereadTool marks the evidence of a read, which is replayed from a [readAnchor].
	rereadTool = "reread"
)

var readSpec = agent.Tool{
	Name:        "read",
	Description: "Show lines of a file, widened to the function's start and end if those are near. Ask for the range that you need rather than the whole file.",
	Schema: json.RawMessage(`{"type":"object","properties":{` +
		`"path":{"type":"string","description":"From the repository's root"},` +
		`"start":{"type":"integer","description":"First line; default: the top"},` +
		`"end":{"type":"integer","description":"Last line; default: the end"}},"required":["path"]}`),
}

type readQuery struct {
	Path  string `json:"path"`
	Start int    `json:"start,omitempty"`
	End   int    `json:"end,omitempty"`
}

func (q *readQuery) String() string { return "read " + q.Path }

func (q *readQuery) answer(_ context.Context, tree *source.Tree, out *answer) error {
	doc, err := open(tree, q.Path, out)
	switch {
	case err != nil:
		return err
	case q.End > 0 && q.End < q.Start:
		return mistake("end is before start")
	}
	anchor := readAnchor{Path: doc.Path, Top: q.Start <= 1, Bottom: q.End <= 0 || q.End > doc.Lines()}
	start, end := anchor.widen(doc, q.Start, q.End)
	anchor.show(doc, start, end, out)
	if start <= end {
		block, _ := doc.BlockAt(start)
		anchor.Name, anchor.First = block.Name, cache.Sum(doc.Text(start, start))
	}
	for line := start; line <= end; line++ {
		if !doc.Blank(line) {
			anchor.Lines++
		}
	}
	out.anchored = &anchor
	return nil
}

func open(tree *source.Tree, name string, out *answer) (*source.Doc, error) {
	doc, err := tree.Doc(path.Clean(name))
	skip, skipped := errors.AsType[*selectq.SkipError](err)
	switch {
	case errors.Is(err, fs.ErrNotExist), !out.mayShow(path.Clean(name)):
		return nil, mistakef("%q is not a file of this repository. Paths start at its root, and ignored files are not part of it; list shows what is.", name)
	case skipped && !source.Unstable(err):
		return nil, mistakef("%q cannot be read: %s", name, skip.Reason)
	}
	return doc, err
}

// readAnchor says which blocks were read without saying where they stood, so
// that they can be extracted afresh wherever they have moved.
type readAnchor struct {
	Path  string       `json:"path"`
	Name  string       `json:"name,omitempty"` // of the first block
	First cache.Digest `json:"first"`          // of the first line
	Lines int          `json:"lines"`          // how many are not blank

	// Top and Bottom mark a read that reached that end of the file, and so
	// would also have shown whatever is added there.
	Top    bool `json:"top,omitempty"`
	Bottom bool `json:"bottom,omitempty"`
}

func (a readAnchor) String() string {
	switch {
	case a.Top && a.Bottom:
		return "read all of " + a.Path
	case a.Name != "" && !a.Top:
		return "read " + a.Path + " from " + a.Name
	default:
		return "read part of " + a.Path
	}
}

// finds reports whether reading from some place in the file gives that answer.
func (a readAnchor) finds(tree *source.Tree, want cache.Digest) bool {
	doc, err := tree.Doc(a.Path)
	if err != nil {
		return false
	}
	for first := 1; first <= max(doc.Lines(), 1); first++ {
		if !a.Top && a.Lines > 0 && (first > doc.Lines() || cache.Sum(doc.Text(first, first)) != a.First) {
			continue
		}
		last := first - 1
		for left := a.Lines; left > 0 && last < doc.Lines(); {
			if last++; !doc.Blank(last) {
				left--
			}
		}
		var out answer
		start, end := a.widen(doc, first, last)
		a.show(doc, start, end, &out)
		if found := out.digest(IgnoreLines) == want; found || a.Top {
			return found
		}
	}
	return false
}

// widen grows each end of a range to its block's, if that is near; so widening it again
// changes nothing. A range that holds no code becomes the
// code on either side of it. Only for a file with no code is start above end.
func (a readAnchor) widen(doc *source.Doc, start, end int) (int, int) {
	if a.Top {
		start = 1
	}
	if a.Bottom {
		end = doc.Lines()
	}
	for start <= doc.Lines() && doc.Blank(start) {
		start++
	}
	for end >= 1 && doc.Blank(end) {
		end--
	}
	switch {
	case start > doc.Lines() && end < 1:
		return 1, 0
	case start > doc.Lines():
		start = end
	case end < 1:
		end = start
	case start > end:
		start, end = end, start
	}
	if block, ok := doc.BlockAt(start); ok && len(doc.Text(block.Start, start-1)) <= maxWidenBytes {
		start = block.Start
	}
	if block, ok := doc.BlockAt(end); ok && len(doc.Text(end+1, block.End)) <= maxWidenBytes {
		end = block.End
	}
	return start, end
}

func (a readAnchor) show(doc *source.Doc, start, end int, out *answer) {
	if start > end {
		out.say(doc.Path, " is empty.\n")
		return
	}
	last := out.code(doc, start, end, maxReadBytes)
	if a.Bottom && last == end {
		out.say("[end of file]\n")
	}
	block, _ := doc.BlockAt(start)
	if block.Start < start {
		out.say("[", cmp.Or(block.Name, "this block"), " starts further up]\n")
	}
	if final, _ := doc.BlockAt(end); last == end && end < final.End {
		out.say("[", cmp.Or(final.Name, "this block"), " goes on]\n")
	}
	// Without these, an untouched twin could stand in for the block that was read.
	out.stable.WriteString(block.Name + "\n" + strconv.Itoa(strings.Count(doc.Source(), doc.Text(start, last))))
}
