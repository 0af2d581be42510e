package tools

// Line numbers are no evidence, but they tell an agent which of the things that it
// saw comes first, and which touch. A verdict may rest on that, as when a guard
// must stand above a route. So each file of which it saw several passages leaves
// one more piece of evidence, which holds wherever those have shifted together.

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"canvass/cache"
	"canvass/runtime/source"
)

const orderTool = "order"

// Passage is a range of lines that an agent was shown with its place in the file.
type Passage struct {
	Path       string
	Start, End int

	tool string // that showed it; "" for the prompt
}

// order says which passages of a file were seen, without saying where they stood.
type order struct {
	Path  string `json:"path"`
	Marks []mark `json:"marks"`
}

// mark finds a passage by its lines that are not blank.
type mark struct {
	Text  cache.Digest `json:"text"`
	Lines int          `json:"lines"`

	// Hint is a short hash of the longest line, and Above the count of lines above it.
	// They only say where to look.
	Hint  uint32 `json:"hint"`
	Above int    `json:"above,omitempty"`

	// Joined means that the agent could tell that no code stood between the passage
	// and the one before it.
	Joined bool `json:"joined,omitempty"`
}

func (o order) String() string { return "the order of what it saw in " + o.Path }

// Order is the evidence of how the passages that one agent saw stand to each other.
func (b *Set) Order(seen []Passage) (evidence []cache.Evidence) {
	if b.numbering == KeepLines {
		return nil
	}
	byPath := map[string][]Passage{}
	for _, passage := range seen {
		byPath[passage.Path] = append(byPath[passage.Path], passage)
	}
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		passages := byPath[path]
		// The cache key has the order within the prompt.
		if len(passages) < 2 || !slices.ContainsFunc(passages, func(p Passage) bool { return p.tool != "" }) {
			continue
		}
		o, next := order{Path: path}, cache.Evidence{Tool: orderTool, Saw: []string{path}}
		if doc, err := b.tree.Doc(path); err == nil { // or else the evidence never holds
			o.Marks = marksOf(doc, passages)
			next.Answer = o.answer(doc)
		}
		next.Query, _ = json.Marshal(o) // strings and numbers
		evidence = append(evidence, next)
	}
	return evidence
}

func marksOf(doc *source.Doc, passages []Passage) (marks []mark) {
	slices.SortFunc(passages, func(a, b Passage) int { return cmp.Or(a.Start-b.Start, a.End-b.End, cmp.Compare(a.tool, b.tool)) })
	var before Passage // of those so far, the one that ends last
	for _, passage := range slices.Compact(passages) {
		lines := filledLines(doc, passage.Start, passage.End)
		if len(lines) == 0 {
			continue
		}
		longest := slices.MaxFunc(lines, func(a, b int) int { return len(doc.Text(a, a)) - len(doc.Text(b, b)) })
		marks = append(marks, mark{
			Text: sumOf(doc, lines), Lines: len(lines), Hint: hintOf(doc, longest), Above: slices.Index(lines, longest),
			Joined: seenToTouch(doc, before, passage),
		})
		if passage.End >= before.End {
			before = passage
		}
	}
	return marks
}

// seenToTouch reports whether an agent that asked for lines could tell that no code
// parts two passages. Where a definition happens to stand beside a site, it did not ask.
func seenToTouch(doc *source.Doc, first, second Passage) bool {
	switch {
	case first.End == 0 || second.Start <= first.End:
		return false
	case first.tool == readSpec.Name || second.tool == readSpec.Name:
		return !hasCode(doc, first.End+1, second.Start-1)
	}
	searched := func(p Passage) bool { return p.tool == grepSpec.Name || p.tool == callersSpec.Name }
	return (searched(first) || searched(second)) && second.Start == first.End+1
}

// answer digests the sequence in which the marks are found in a file. Every copy of
// a passage counts, so that one cannot stand in for another.
func (o order) answer(doc *source.Doc) cache.Digest {
	byHint, known := map[uint32][]int{}, map[mark]bool{}
	for i, m := range o.Marks {
		if !known[m] {
			byHint[m.Hint], known[m] = append(byHint[m.Hint], i), true
		}
	}
	type place struct{ start, end, mark int }
	var places []place
	lines := filledLines(doc, 1, doc.Lines())
	for at, line := range lines {
		for _, i := range byHint[hintOf(doc, line)] {
			m := o.Marks[i]
			if first := at - m.Above; first >= 0 && m.Lines > 0 && m.Lines <= len(lines)-first && sumOf(doc, lines[first:first+m.Lines]) == m.Text {
				places = append(places, place{lines[first], lines[first+m.Lines-1], i})
			}
		}
	}
	slices.SortFunc(places, func(a, b place) int { return cmp.Or(a.start-b.start, a.mark-b.mark) })
	var sequence []string
	end := 0
	for _, p := range places {
		if o.Marks[p.mark].Joined && hasCode(doc, end+1, p.start-1) {
			sequence = append(sequence, "gap")
		}
		sequence, end = append(sequence, strconv.Itoa(p.mark)), max(end, p.end)
	}
	return cache.Sum(sequence...)
}

func filledLines(doc *source.Doc, start, end int) (lines []int) {
	for line := start; line <= end; line++ {
		if !doc.Blank(line) {
			lines = append(lines, line)
		}
	}
	return lines
}

func hasCode(doc *source.Doc, start, end int) bool {
	for line := start; line <= end; line++ {
		if strings.TrimSpace(doc.Code(line)) != "" {
			return true
		}
	}
	return false
}

func hintOf(doc *source.Doc, line int) uint32 {
	return uint32(xxhash.Sum64String(doc.Text(line, line)))
}

func sumOf(doc *source.Doc, lines []int) cache.Digest {
	texts := make([]string, len(lines))
	for i, line := range lines {
		texts[i] = doc.Text(line, line)
	}
	return cache.Sum(texts...)
}
