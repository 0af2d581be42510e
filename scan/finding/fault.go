package finding

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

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

// Kind is what a finding says of itself, apart from its place.
type Kind struct {
	Rule  string
	CWE   int
	Title string
}

// Kind is the finding's kind.
func (f *Finding) Kind() Kind { return Kind{f.FirstRule(), f.CWE, f.Title} }

func (k Kind) contradicts(other Kind) bool { return k.CWE != 0 && other.CWE != 0 && k.CWE != other.CWE }

// SameOnLine reports whether two findings on one line tell of one fault.
func (k Kind) SameOnLine(other Kind) bool {
	return k.Rule == other.Rule || k.CWE != 0 && k.CWE == other.CWE || !k.contradicts(other) && alike(k.Title, other.Title)
}

// SameNearby reports whether two findings on different lines of one function tell
// of one fault. Taking two bugs for one would hide a bug, so their words must agree too.
func (k Kind) SameNearby(other Kind) bool {
	return !k.contradicts(other) && (k.Rule == other.Rule || k.CWE != 0 && k.CWE == other.CWE) && alike(k.Title, other.Title)
}

// alike reports whether two titles have more than half of their words in common.
func alike(a, b string) bool {
	first, second := stems(a), stems(b)
	shared := 0
	for _, stem := range first {
		if slices.Contains(second, stem) {
			shared++
		}
	}
	return 2*shared > len(first)+len(second)-shared
}

// stems lists a title's words once each, less the short ones that carry no meaning.
func stems(title string) (stems []string) {
	for word := range strings.FieldsFuncSeq(strings.ToLower(title), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' }) {
		if !slices.Contains([]string{"a", "an", "the", "is", "are", "be", "can", "in", "of", "on", "to", "by", "for", "from", "with", "via"}, word) {
			stems = append(stems, strings.TrimSuffix(word, "s"))
		}
	}
	slices.Sort(stems)
	return slices.Compact(stems)
}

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
			return f.Line <= other.EndLine && other.Line <= f.EndLine && (f.Kind().SameOnLine(other.Kind()) || !f.Kind().contradicts(other.Kind()))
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
