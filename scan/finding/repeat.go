package finding

import (
	"slices"
	"strings"

	"canvass/runtime/source"
	"canvass/runtime/tools"
	"canvass/scan/site"
)

// stretch is some lines of a file.
type stretch struct {
	path        string
	first, last int
}

func stretchOf(s *site.Site) stretch { return stretch{s.Path, s.Line, s.EndLine} }

func (s stretch) overlaps(other stretch) bool {
	return s.path == other.path && s.first <= other.last && other.first <= s.last
}

// course is the code that a finding tells of: its site, its ways in, and its trace.
func (f *Finding) course() []stretch {
	course := []stretch{stretchOf(f.Site)}
	for _, way := range f.Elsewhere() {
		course = append(course, stretchOf(way.Site))
	}
	for _, step := range f.Trace {
		course = append(course, stretch{step.Path, step.Line, step.Line})
	}
	return course
}

// Passes reports whether a line is in the finding's site, one of its ways in, or its trace.
func (f *Finding) Passes(path string, line int) bool {
	return slices.ContainsFunc(f.course(), stretch{path, line, line}.overlaps)
}

// IsIn reports whether a site overlaps the finding's own.
func (f *Finding) IsIn(s *site.Site) bool { return stretchOf(f.Site).overlaps(stretchOf(s)) }

// leadsTo reports whether the finding stands in one of the other's ways in, or its trace ends in the other's site.
func (f *Finding) leadsTo(other *Finding) bool {
	if last := len(f.Trace) - 1; last >= 0 && stretchOf(other.Site).overlaps(stretch{f.Trace[last].Path, f.Trace[last].Line, f.Trace[last].Line}) {
		return true
	}
	return slices.ContainsFunc(other.Ways, func(way Way) bool { return f.IsIn(way.Site) })
}

// yieldsTo reports whether, of two findings whose courses meet, the other is the one to keep: that
// which is nearer to the effect, and of two in one site that which its own review made.
func (f *Finding) yieldsTo(other *Finding) bool {
	switch {
	case f.IsIn(other.Site) && f.IsOwn() != other.IsOwn():
		return other.IsOwn()
	case f.IsIn(other.Site):
		return other.ID < f.ID
	}
	return f.leadsTo(other) || other.ID < f.ID && !other.leadsTo(f)
}

// mayRepeat reports whether two findings that meet are worth a question. Those that share
// no rule, CWE or line are hardly ever one fault.
func (f *Finding) mayRepeat(other *Finding) bool {
	if f.Site.ID == other.Site.ID && f.IsOwn() == other.IsOwn() { // one verifier has seen both
		return false
	}
	return f.Rule == other.Rule || f.Kind().sharesRuleOrCWE(other.Kind()) || f.sharesLine(other)
}

// Repeatable gives, for each of some confirmed findings, the others whose fix may mend it
// too, though [Group] could not tell: its site calls their function, or their courses meet.
func Repeatable(tree *source.Tree, findings []*Finding) map[*Finding][]*Finding {
	type visit struct {
		stretch
		by *Finding
	}
	byPath, byFunction := map[string][]visit{}, map[string][]*Finding{}
	for _, f := range findings {
		byFunction[f.Function()] = append(byFunction[f.Function()], f)
		for _, s := range f.course() {
			byPath[s.path] = append(byPath[s.path], visit{s, f})
		}
	}
	others, paired := map[*Finding][]*Finding{}, map[[2]*Finding]bool{}
	add := func(f, other *Finding) { // no pair is asked about twice
		if f.mayRepeat(other) && !paired[[2]*Finding{f, other}] && !paired[[2]*Finding{other, f}] {
			paired[[2]*Finding{f, other}], others[f] = true, append(others[f], other)
		}
	}
	findings = slices.SortedFunc(slices.Values(findings), ByPlace)
	for _, f := range findings {
		for _, callee := range f.callees(tree, byFunction) {
			add(f, callee)
		}
	}
	for _, f := range findings {
		for _, own := range f.course() {
			for _, v := range byPath[own.path] {
				if v.overlaps(own) && f.yieldsTo(v.by) {
					add(f, v.by)
				}
			}
		}
	}
	return others
}

// callees lists the findings elsewhere whose function has a name that the finding's site calls.
func (f *Finding) callees(tree *source.Tree, byFunction map[string][]*Finding) (callees []*Finding) {
	doc, err := tree.Doc(f.Path)
	if err != nil {
		return nil
	}
	text, _ := f.Site.Text(tree) // it is of the file that was just read
	for _, name := range slices.Compact(slices.Sorted(slices.Values(source.Words(text)))) {
		// Most often the name is the site's own, which is not worth parsing the file for.
		isOwn := name == f.Function() && strings.Count(text, name) == 1
		if len(byFunction[name]) > 0 && !isOwn && len(tools.Calls(doc, name, f.Site.Line, f.Site.EndLine)) > 0 {
			callees = append(callees, Filter(byFunction[name], func(other *Finding) bool { return !f.IsIn(other.Site) })...)
		}
	}
	return callees
}
