package finding

import (
	"cmp"
	"iter"
	"slices"

	"canvass/scan/report"
	"canvass/scan/site"
)

// Filter returns the findings that suit, in a new list.
func Filter(findings []*Finding, suits func(*Finding) bool) []*Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f *Finding) bool { return !suits(f) })
}

// Stands reports whether no verifier has refuted the finding or shown it to be intended.
func (f *Finding) Stands() bool { return f.Status != report.Refuted && f.Status != report.Intended }

// IsUnverified reports whether the finding waits for a verifier.
func (f *Finding) IsUnverified() bool { return f.Status == report.Unverified }

// IDs lists the findings' ids.
func IDs(findings []*Finding) []string {
	ids := make([]string, len(findings))
	for i, f := range findings {
		ids[i] = f.ID
	}
	return ids
}

// Sites lists the findings' sites, each once, as they stand in the repository.
func Sites(findings []*Finding) []*site.Site {
	sites := make([]*site.Site, len(findings))
	for i, f := range findings {
		sites[i] = f.Site
	}
	slices.SortFunc(sites, site.ByPlace)
	return slices.CompactFunc(sites, func(a, b *site.Site) bool { return a.ID == b.ID })
}

// ByID orders findings by their ids.
func ByID(a, b *Finding) int { return cmp.Compare(a.ID, b.ID) }

// ByPlace orders findings as they stand in the repository.
func ByPlace(a, b *Finding) int {
	return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line, a.Column-b.Column, cmp.Compare(a.Rule, b.Rule), ByID(a, b))
}

// ByGravity is the order of findings before, or without, a reducer.
func ByGravity(a, b *Finding) int {
	return cmp.Or(b.Severity.Rank()-a.Severity.Rank(), ByPlace(a, b))
}

// ByFile yields the findings of one file at a time, so that each file is read once.
func ByFile(findings []*Finding) iter.Seq2[string, []*Finding] {
	return func(yield func(string, []*Finding) bool) {
		for rest := slices.SortedFunc(slices.Values(findings), ByPlace); len(rest) > 0; {
			n := 1
			for n < len(rest) && rest[n].Path == rest[0].Path {
				n++
			}
			if !yield(rest[0].Path, rest[:n]) {
				return
			}
			rest = rest[n:]
		}
	}
}

// Merge keeps one of a scan's findings that share an id: the one that stands, and
// among those the gravest.
func Merge(findings []*Finding) []*Finding {
	slices.SortStableFunc(findings, func(a, b *Finding) int {
		return cmp.Or(ByID(a, b), cmp.Compare(a.Scan, b.Scan), byStanding(a, b))
	})
	var merged []*Finding
	for _, f := range findings {
		if last := len(merged) - 1; last < 0 || merged[last].Scan != f.Scan || !same(merged[last], f) {
			merged = append(merged, f)
		} else if f.Stands() {
			merged[last].AddWays(f.Ways)
			merged[last].Folded = slices.Concat(merged[last].Folded, f.Folded)
		}
	}
	return merged
}

// MergeScans keeps one of the findings that several scans share, once each scan has
// judged its own. It is the one that weighs most on the outcome, so adding a scan
// never turns a gate green.
func MergeScans(findings []*Finding, fails func(*Finding) bool) []*Finding {
	weight := func(f *Finding) int {
		open := f.Stands() && f.Dismissal == nil
		return slices.Index([]bool{fails(f), open && f.IsUnverified(), open && f.New, open, true}, true)
	}
	slices.SortStableFunc(findings, func(a, b *Finding) int { return cmp.Or(ByID(a, b), weight(a)-weight(b), byStanding(a, b)) })
	return slices.CompactFunc(findings, same)
}

// byStanding puts a finding that waits for its verifier before a milder one that has been confirmed.
func byStanding(a, b *Finding) int {
	order := []report.Status{report.Exact, report.Confirmed, report.Unverified, report.Intended, report.Refuted}
	byStatus, bySeverity := slices.Index(order, a.Status)-slices.Index(order, b.Status), b.Severity.Rank()-a.Severity.Rank()
	if a.Stands() && b.Stands() && a.Status != report.Exact && b.Status != report.Exact {
		return cmp.Or(bySeverity, byStatus)
	}
	return cmp.Or(byStatus, bySeverity)
}

// same compares more than the ids, since a short id can be forged.
func same(a, b *Finding) bool {
	return a.ID == b.ID && a.Path == b.Path && a.Line == b.Line && a.Quote == b.Quote
}
