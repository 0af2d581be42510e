package compare

import (
	"slices"
	"strings"

	"canvass/internal/chars"
	"canvass/runtime/source"
	"canvass/scan/finding"
	"canvass/scan/site"
	"canvass/shard"
)

// askedBy is the rule whose question led to a finding, which may itself stand under another.
func askedBy(f *finding.Finding) string {
	if len(f.Ways) == 0 || slices.Contains(f.Ways[0].Asks, f.FirstRule()) {
		return f.FirstRule()
	}
	return f.Ways[0].Asks[0]
}

// oldLine is the first line of a site that the base has too, as it is numbered there, or 0.
func (c *Change) oldLine(s *site.Site) int {
	file := c.File(s.Path)
	for line := s.Line; s.Bytes > 0 && line <= s.EndLine; line++ {
		if old := file.OldLine(line); old != 0 && (file == nil || len(file.After.Essence(line)) >= minKeyedBytes) {
			return old
		}
	}
	return 0
}

// addOldWays adds a line of each site that leads to a finding from elsewhere.
func (c *Change) addOldWays(lines map[string][]shard.Signal, f *finding.Finding) {
	for _, way := range f.Elsewhere() {
		if line := c.oldLine(way.Site); line != 0 {
			lines[c.OldPath(way.Path)] = append(lines[c.OldPath(way.Path)], shard.Signal{Line: line, Rule: way.Asks[0]})
		}
	}
}

// markWays makes a finding new if a site leads to it that did not at the base. It
// returns those of gone that no way in leads to any more.
func (c *Change) markWays(findings, atBase, gone []*finding.Finding) []*finding.Finding {
	type block struct{ scan, path, within string }
	byBlock := map[block][]*finding.Finding{}
	for _, old := range atBase {
		key := block{old.Scan, old.Path, old.Within}
		byBlock[key] = append(byBlock[key], old)
	}
	for _, f := range findings {
		if len(f.Elsewhere()) == 0 {
			continue
		}
		line := c.File(f.Path).OldLine(f.Line)
		same := finding.Filter(byBlock[block{f.Scan, c.OldPath(f.Path), f.Within}], func(old *finding.Finding) bool {
			return line != 0 && (old.Line == line && f.Kind().SameOnLine(old.Kind()) || f.Kind().SameNearby(old.Kind())) && (!f.New || old.Severity.Rank() >= f.Severity.Rank())
		})
		if f.Was != nil {
			same = append(same, f.Was)
		}
		isNew := len(same) == 0 || f.RoseFrom != ""
		for i, way := range f.Ways {
			if way.Site != f.Site {
				f.Ways[i].New = !slices.ContainsFunc(same, func(old *finding.Finding) bool { return c.ledTo(way.Site, old) }) || c.addsCall(way.Site, f, same)
				isNew = isNew || f.Ways[i].New
			}
		}
		f.New = isNew
		gone = slices.DeleteFunc(gone, func(old *finding.Finding) bool { return slices.Contains(same, old) })
	}
	return gone
}

// ledTo reports whether a site, as it stood at the base, led to a finding there.
func (c *Change) ledTo(s *site.Site, old *finding.Finding) bool {
	line := c.oldLine(s)
	return slices.ContainsFunc(old.Ways, func(way finding.Way) bool {
		sameBlock := way.Name == s.Name && (s.Name != "" || way.Line <= line && line <= way.EndLine)
		return way.Path == c.OldPath(s.Path) && sameBlock
	})
}

// addsCall reports whether the change gives code of a site's name more calls of a finding's function than
// led to it at the base, as a new overload does, or a new route in the function that lists them all.
func (c *Change) addsCall(s *site.Site, f *finding.Finding, atBase []*finding.Finding) bool {
	file := c.File(s.Path)
	if s.Name == "" || file == nil || file.Before == nil || !file.Adds(s.Line, s.EndLine) {
		return false
	}
	count := func(doc *source.Doc, findings ...*finding.Finding) (calls int) {
		counted := map[[2]int]bool{}
		for _, one := range findings {
			for _, way := range one.Ways {
				if way.Bytes > 0 && way.Path == doc.Path && way.Name == s.Name && !counted[way.Block] {
					counted[way.Block], calls = true, calls+max(1, callsIn(doc, way.Block, f.Call()))
				}
			}
		}
		return calls
	}
	return f.Within != "" && count(file.After, f) > count(file.Before, atBase...)
}

func callsIn(doc *source.Doc, lines [2]int, call string) (calls int) {
	for line := lines[0]; line <= lines[1]; line++ {
		code := doc.Code(line)
		for at := strings.Index(code, call); at >= 0; at = strings.Index(code, call) {
			if at == 0 || !chars.IsWord(code[at-1]) {
				calls++
			}
			code = code[at+len(call):]
		}
	}
	return calls
}

// touches reports whether the change edits the code that a finding stands in, or a way in that is new.
func (c *Change) touches(f *finding.Finding) bool {
	if slices.ContainsFunc(f.Ways, func(way finding.Way) bool { return way.Edit != nil && (way.New || way.Site == f.Site) }) {
		return true
	}
	return f.Ways[0].Site != f.Site && c.File(f.Path).Touches(f.Site.Line, f.Site.EndLine)
}
