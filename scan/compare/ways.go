package compare

import (
	"slices"

	"canvass/scan/finding"
	"canvass/scan/site"
	"canvass/shard"
	"canvass/shard/outline"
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
		if from, moved := c.movedFrom(way.Site); moved {
			lines[from.path] = append(lines[from.path], shard.Signal{Line: from.line, Rule: way.Asks[0]})
		}
		for _, line := range c.formerLines(way.Site) {
			lines[c.OldPath(way.Path)] = append(lines[c.OldPath(way.Path)], shard.Signal{Line: line, Rule: way.Asks[0]})
		}
	}
}

// formerLines gives a line of what a site was at the base: one that is left, or else,
// as after a move or a reformatting, one in each function of its name.
func (c *Change) formerLines(s *site.Site) (lines []int) {
	if line := c.oldLine(s); line != 0 {
		return []int{line}
	}
	if file := c.File(s.Path); file != nil && file.Before != nil && s.Name != "" {
		for _, block := range file.Before.Blocks() {
			if block.Name == s.Name {
				lines = append(lines, block.Start)
			}
		}
	}
	return lines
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
		file := c.File(f.Path)
		line := file.OldLine(f.Line)
		if file.Adds(f.Line, f.Line) && !file.Writes(f.Line, f.EndLine) { // it was only reformatted
			line, _ = file.Replaced(f.Line, f.Line)
		}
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
	from, moved := c.movedFrom(s)
	byName := s.Name != ""
	if s.Edit != nil && line != 0 { // its own lines tell it from an overload, unless the diff has strayed
		block, _ := c.File(s.Path).Before.BlockAt(line)
		byName = byName && block.Name != s.Name
	}
	return slices.ContainsFunc(old.Ways, func(way finding.Way) bool {
		inBlock := func(line int) bool { return way.Block[0] <= line && line <= way.Block[1] }
		switch {
		case moved && way.Path == from.path && inBlock(from.line):
			return true
		case way.Path != c.OldPath(s.Path):
			return false
		case way.Name == s.Name && s.Name != "":
			return byName || inBlock(line)
		}
		return way.Line <= line && line <= way.EndLine && (way.Name == s.Name || c.lacks(s.Path, way.Name))
	})
}

// lacks reports whether a changed file has no block of a name any more, as after a rename.
func (c *Change) lacks(path, name string) bool {
	file := c.File(path)
	return file != nil && name != "" && !slices.ContainsFunc(file.After.Blocks(), func(block outline.Block) bool { return block.Name == name })
}

// touches reports whether the change edits the code that a finding stands in, or a way in that is new.
func (c *Change) touches(f *finding.Finding) bool {
	if slices.ContainsFunc(f.Ways, func(way finding.Way) bool { return way.Edit != nil && (way.New || way.Site == f.Site) }) {
		return true
	}
	return !f.IsOwn() && c.File(f.Path).Touches(f.Site.Line, f.Site.EndLine)
}
