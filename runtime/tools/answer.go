package tools

import (
	"slices"
	"strconv"
	"strings"

	"canvass/cache"
	"canvass/runtime/source"
)

const (
	maxLineBytes = 2000 // longer lines are minified, and are cut
	maxSaw       = 16
)

// answer builds a reply twice over: as it is shown, and without line numbers.
type answer struct {
	hidden []string // paths

	shown    strings.Builder
	stable   strings.Builder
	saw      []string
	passages []Passage
	failed   bool
	anchored *readAnchor
}

func (a *answer) say(parts ...string) {
	for _, part := range parts {
		a.shown.WriteString(part)
		a.stable.WriteString(part)
	}
}

// number shows a line number, which is no evidence. See [Set.Order] for what is.
func (a *answer) number(line int) {
	a.shown.WriteString(strconv.Itoa(line))
}

func (a *answer) sawFile(path string) {
	if len(a.saw) < maxSaw && !slices.Contains(a.saw, path) {
		a.saw = append(a.saw, path)
	}
}

// placed notes lines that were shown with their numbers.
func (a *answer) placed(path string, start, end int) {
	a.sawFile(path)
	a.passages = append(a.passages, Passage{Path: path, Start: start, End: end})
}

func (a *answer) digest(numbering Numbering) cache.Digest {
	if numbering == KeepLines {
		return cache.Sum(a.shown.String())
	}
	if len(a.passages) > 0 { // so that an entry which was stored with no order is a miss
		return cache.Sum(a.stable.String(), orderTool)
	}
	return cache.Sum(a.stable.String())
}

// code shows numbered lines under their file's name, up to about limit bytes, and
// returns the last one shown.
func (a *answer) code(doc *source.Doc, start, end, limit int) (last int) {
	a.say(doc.Path, "\n")
	a.lines(doc, start, end, limit+a.stable.Len())
	return a.passages[len(a.passages)-1].End
}

// lines shows numbered lines, and reports whether all fitted before the answer reached
// limit bytes. Blank lines between blocks are left out: they only move code.
func (a *answer) lines(doc *source.Doc, start, end, limit int) (all bool) {
	for line := start; line <= end; line++ {
		if _, inBlock := doc.BlockAt(line); !inBlock {
			continue
		}
		if a.stable.Len() > limit {
			a.say("[cut here; read on from line ")
			a.number(line)
			a.say("]\n")
			a.placed(doc.Path, start, line-1)
			return false
		}
		a.number(line)
		a.say("\t", source.Excerpt(doc.Text(line, line), 0, maxLineBytes), "\n")
	}
	a.placed(doc.Path, start, end)
	return true
}

func (a *answer) mayShow(path string) bool { return !slices.Contains(a.hidden, path) }
