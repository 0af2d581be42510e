package finding

import (
	"cmp"
	"slices"

	"canvass/scan/report"
	"canvass/scan/rules"
	"canvass/scan/site"
)

// Way is a site whose review led to a finding.
type Way struct {
	*site.Site
	New bool // the change under review opens it

	// Graver is set if its reviewer rated the fault higher than those before it.
	Graver bool

	// toldAs is the id that its reviewer's finding has until it is grouped.
	toldAs string
}

// AddWays adds those of the ways that the finding lacks.
func (f *Finding) AddWays(ways []Way) {
	for _, way := range ways {
		if !slices.ContainsFunc(f.Ways, func(known Way) bool { return known.ID == way.ID }) {
			f.Ways = append(slices.Clip(f.Ways), way)
		}
	}
}

// IsOwn reports whether the review of the finding's own site made it.
func (f *Finding) IsOwn() bool { return f.Ways[0].Site == f.Site }

// Elsewhere lists the ways in other than the site that the finding stands in.
func (f *Finding) Elsewhere() []Way {
	return slices.DeleteFunc(slices.Clone(f.Ways), func(way Way) bool { return way.Site == f.Site })
}

// FirstRule is the rule that the finding was made under, which its id comes from.
// A verifier may have corrected it since.
func (f *Finding) FirstRule() string { return cmp.Or(f.Claim.Rule, f.Rule) }

// Group sorts findings that stand outside their sites by their fault. Each either
// joins one of the known findings, or one of the faults that are returned. Those are
// copies of their first finding, so the order of outside decides their ids.
//
// A known finding was rated without the ways in that join it. If one of them is said to
// be graver, a copy of the known finding is among the faults, to be verified with it.
func Group(known, outside []*Finding, mayJoin func(f, other *Finding) bool) (joined map[*Finding][]Way, faults []*Finding) {
	joined = map[*Finding][]Way{}
	byPath, byWay, again := map[string][]*Finding{}, map[*site.Site][]*Finding{}, map[*Finding]*Finding{}
	for _, f := range known {
		byPath[f.Path] = append(byPath[f.Path], f)
	}
	for _, f := range outside {
		f.Ways[0].toldAs = f.ID
		byWay[f.Ways[0].Site] = append(byWay[f.Ways[0].Site], f)
	}
	for _, f := range outside {
		// What one reviewer has told apart stays apart.
		from := f.Ways[0].Site
		others := Filter(byPath[f.Path], func(other *Finding) bool {
			return !slices.ContainsFunc(slices.Concat(other.Ways, joined[other], cmp.Or(again[other], other).Ways), func(way Way) bool { return way.Site == from })
		})
		at := slices.IndexFunc(others, f.sharesLineAndKind)
		if at < 0 {
			at = slices.IndexFunc(others, func(other *Finding) bool {
				return f.Within != "" && f.Within == other.Within && f.Kind().SameNearby(other.Kind()) &&
					mayJoin(f, other) && !slices.ContainsFunc(byWay[from], other.sharesLineAndKind)
			})
		}
		if at < 0 {
			fault := new(*f)
			faults, byPath[f.Path] = append(faults, fault), append(byPath[f.Path], fault)
			continue
		}
		switch other := others[at]; {
		case other.IsUnverified():
			other.absorb(f)
		case !f.isGraverThan(other):
			joined[other] = append(joined[other], f.Ways...)
		default:
			if again[other] == nil {
				again[other] = other.unverified()
				faults = append(faults, again[other])
			}
			again[other].absorb(f)
		}
	}
	return joined, faults
}

func (f *Finding) sharesLine(other *Finding) bool {
	return f.Path == other.Path && f.Line <= other.EndLine && other.Line <= f.EndLine
}

func (f *Finding) sharesLineAndKind(other *Finding) bool {
	return f.sharesLine(other) && f.Kind().SameOnLine(other.Kind())
}

// Function is the name of the finding's function, with no qualifier.
func (f *Finding) Function() string { return unqualified(f.Within) }

// isGraverThan reports whether a claim says more than the verifier of a known finding has weighed.
// That verifier may have lowered the same rating, but cannot have seen code that a change adds.
func (f *Finding) isGraverThan(known *Finding) bool {
	edit := f.Ways[0].Edit
	return !known.Severity.Reaches(f.Severity) && (!known.Claim.Severity.Reaches(f.Severity) || edit != nil && edit.AllNew)
}

// unverified returns a copy with no verdict.
func (f *Finding) unverified() *Finding {
	again := new(*f)
	again.Status, again.Reason, again.VerifiedBy, again.Folded = report.Unverified, "", 0, nil
	again.SameAs, again.alone = nil, ""
	return again
}

// absorb gives the finding the ways in of another of its fault, and that one's severity if it is graver.
func (f *Finding) absorb(other *Finding) {
	known := len(f.Ways)
	f.AddWays(other.Ways)
	if other.Severity.Rank() > f.Severity.Rank() {
		f.Severity = other.Severity
		for i := range f.Ways[known:] {
			f.Ways[known+i].Graver = true
		}
	}
}

// Folds maps each finding that a verifier has taken for another to that other.
type Folds map[*Finding]*Finding

// Root is the finding that a report has in the place of f.
func (folds Folds) Root(f *Finding) *Finding {
	for folds[f] != nil {
		f = folds[f]
	}
	return f
}

// Add has the root of one finding absorb the root of f, if may allows.
func (folds Folds) Add(f, into *Finding, may func(f, into *Finding) bool) {
	if f, into = folds.Root(f), folds.Root(into); f == into || !may(f, into) {
		return
	}
	folds[f], into.alone = into, into.OwnSeverity()
	into.absorb(f)
	if !slices.Contains(into.Folded, f) {
		into.Folded = slices.Concat(into.Folded, f.Folded, []*Finding{f})
	}
}

// AddMarked folds those of some findings that name another of them as [Finding.SameAs].
func (folds Folds) AddMarked(findings []*Finding, may func(f, into *Finding) bool) {
	byID := map[string]*Finding{}
	for _, f := range findings {
		for _, one := range WithFolded([]*Finding{f}) {
			byID[one.ID] = f
		}
	}
	for _, f := range findings {
		for _, one := range WithFolded([]*Finding{f}) {
			for _, id := range one.SameAs {
				if byID[id] != nil {
					folds.Add(f, byID[id], may)
				}
			}
		}
	}
}

// Left returns the findings that were not folded.
func (folds Folds) Left(findings []*Finding) []*Finding {
	return Filter(findings, func(f *Finding) bool { return folds[f] == nil })
}

// OwnSeverity leaves out what the finding has taken from those folded into it.
func (f *Finding) OwnSeverity() rules.Severity { return cmp.Or(f.alone, f.Severity) }

// Unfold lets the findings folded into f stand by themselves, and returns them. Only f
// was compared with the base, so they are as new as it is, unless they did not rise with it.
func (f *Finding) Unfold() []*Finding {
	folded, isNew, roseFrom := f.Folded, f.New, f.RoseFrom
	for _, one := range WithFolded([]*Finding{f}) {
		one.Severity, one.Folded, one.New, one.RoseFrom = one.OwnSeverity(), nil, isNew, roseFrom
		for i, way := range one.Ways {
			one.Ways[i].New = slices.ContainsFunc(f.Ways, func(known Way) bool { return known.ID == way.ID && known.New })
		}
		if roseFrom != "" && roseFrom.Reaches(one.Severity) {
			one.New, one.RoseFrom = one.HasNewWay(), ""
		}
	}
	return folded
}

// HasNewWay reports whether the change under review opens a way in.
func (f *Finding) HasNewWay() bool {
	return slices.ContainsFunc(f.Ways, func(way Way) bool { return way.New })
}

// WithFolded lists some findings, and then those that are folded into them.
func WithFolded(findings []*Finding) []*Finding {
	all := slices.Clone(findings)
	for _, f := range findings {
		all = append(all, f.Folded...)
	}
	return all
}

// FoldedIDs is the set of the other ids under which a scan may have reported parts of some findings.
func FoldedIDs(findings []*Finding) map[string]bool {
	ids := map[string]bool{}
	for _, f := range findings {
		for _, folded := range f.Folded {
			ids[folded.ID] = true
		}
		for _, way := range f.Ways {
			if way.toldAs != "" && way.toldAs != f.ID {
				ids[way.toldAs] = true
			}
		}
	}
	return ids
}
