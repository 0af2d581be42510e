package selector

import (
	"path"
	"slices"
	"strings"

	"canvass/runtime/source"
	"canvass/shard"
	"canvass/shard/outline"
)

// cellSignals runs the selectors over a notebook's code as if it stood in a source
// file, since the search saw it only as JSON. Found is what the search matched.
func (s *Set) cellSignals(doc *source.Doc, found []match) (signals []shard.Signal) {
	byLanguage := map[string][]outline.Cell{}
	var languages []string
	for _, cell := range doc.Cells() {
		if byLanguage[cell.Like] == nil {
			languages = append(languages, cell.Like)
		}
		byLanguage[cell.Like] = append(byLanguage[cell.Like], cell)
	}
	for _, like := range languages {
		var all outline.Cell
		var packed []bool // by line of all
		for _, cell := range byLanguage[like] {
			all.Lines = append(all.Lines, cell.Lines...)
			packed = append(packed, slices.Repeat([]bool{cell.Packed}, len(cell.Lines))...)
		}
		name, text := doc.Path+path.Ext(like), all.Code(doc.Unmasked)
		for _, m := range s.matchesIn(&source.Doc{Path: name, Unmasked: text, Outline: outline.Parse(name, text)}) {
			all.Packed = packed[m.line-1]
			signal := shard.OnCellLine(doc.Outline, all, m.line-1, m.selector.rule.ID)
			if m.selector.rule.Exact != "" { // each signal and column is a finding
				if slices.Contains(found, match{m.selector, signal.Line}) {
					continue
				}
				signal.Columns = signal.Columns[:min(1, len(signal.Columns))]
			}
			signals = append(signals, signal)
		}
	}
	return signals
}

// matchesIn searches a text that is in no snapshot.
func (s *Set) matchesIn(code *source.Doc) (matches []match) {
	lines := strings.Split(code.Unmasked, "\n")[:code.Lines()]
	for i := range s.greps {
		by := &s.greps[i]
		if by.secret != "" || by.uses || !by.pattern.Globs.Match(code.Path) {
			continue
		}
		for n, line := range lines {
			if by.picks(line) {
				matches = append(matches, match{by, n + 1})
			}
		}
	}
	return append(matches, s.renamedMatches(code)...)
}
