package finding

import (
	"cmp"
	"slices"

	"canvass/scan/site"
)

// Way is a site whose review led to a finding.
type Way struct {
	*site.Site
	New bool // the change under review opens it
}

// AddWays adds those of the ways that the finding lacks.
func (f *Finding) AddWays(ways []Way) {
	for _, way := range ways {
		if !slices.ContainsFunc(f.Ways, func(known Way) bool { return known.ID == way.ID }) {
			f.Ways = append(slices.Clip(f.Ways), way)
		}
	}
}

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
func Group(known, outside []*Finding) (joined map[*Finding][]Way, faults []*Finding) {
	joined = map[*Finding][]Way{}
	byPath := map[string][]*Finding{}
	for _, f := range known {
		byPath[f.Path] = append(byPath[f.Path], f)
	}
	for _, f := range outside {
		// What one reviewer has told apart stays apart.
		others := Filter(byPath[f.Path], func(other *Finding) bool {
			return !slices.ContainsFunc(slices.Concat(other.Ways, joined[other]), func(way Way) bool { return way.Site == f.Ways[0].Site })
		})
		at := slices.IndexFunc(others, func(other *Finding) bool {
			return f.Line <= other.EndLine && other.Line <= f.EndLine && f.Kind().SameOnLine(other.Kind())
		})
		if at < 0 {
			at = slices.IndexFunc(others, func(other *Finding) bool {
				return f.Within != "" && f.Within == other.Within && f.Kind().SameNearby(other.Kind())
			})
		}
		switch {
		case at < 0:
			fault := new(*f)
			faults, byPath[f.Path] = append(faults, fault), append(byPath[f.Path], fault)
		case others[at].IsUnverified():
			others[at].AddWays(f.Ways)
			if f.Severity.Rank() > others[at].Severity.Rank() {
				others[at].Severity = f.Severity
			}
		default:
			joined[others[at]] = append(joined[others[at]], f.Ways...)
		}
	}
	return joined, faults
}

// Related returns those of the known findings that one of a site's faults may repeat, though
// [Group] could not tell: they are of its weakness, and stand in that site or are reached from it.
func Related(faults, known []*Finding, joined map[*Finding][]Way) []*Finding {
	s := faults[0].Site
	isThere := func(way Way) bool { return way.Path == s.Path && way.Line <= s.EndLine && s.Line <= way.EndLine }
	related := Filter(known, func(other *Finding) bool {
		return (slices.ContainsFunc(other.Ways, isThere) || slices.ContainsFunc(joined[other], isThere)) &&
			slices.ContainsFunc(faults, func(f *Finding) bool { return f.Kind().sameWeakness(other.Kind()) })
	})
	slices.SortFunc(related, ByID)
	return related
}
