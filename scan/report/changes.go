package report

// This file says what has changed since the last scan. With a base, reports tell of
// the change instead.

import (
	"cmp"
	"slices"
)

// hasPast reports whether an earlier scan had any of the findings. If not, it is no news that all are new.
func hasPast(r *Report) bool {
	return r.Scope.Base == "" && (len(r.Fixed) > 0 || slices.ContainsFunc(r.All(), func(f Finding) bool { return f.State != "" && f.State != StateNew }))
}

// changesText counts the findings by state, or is "".
func changesText(r *Report) string {
	if !hasPast(r) {
		return ""
	}
	count := map[State]int{StateFixed: len(r.Fixed)}
	for _, f := range r.Findings {
		count[f.State]++
	}
	changed := tallies(tally{count[StateNew], "new"}, tally{count[StateReopened], "reopened"}, tally{count[StateFixed], "fixed"})
	return "Since the last scan: " + join("; ", cmp.Or(changed, "nothing new or fixed"), tallies(tally{count[StatePersisting], "persisting"}))
}

// leading lists the findings that a report shows first, with what has changed at the top.
func leading(r *Report) []*Finding {
	fresh, _ := splitByAge(r)
	slices.SortStableFunc(fresh, byUrgency(r))
	if hasPast(r) {
		slices.SortStableFunc(fresh, byNews)
	}
	return fresh
}

func byNews(a, b *Finding) int {
	rank := map[State]int{StatePersisting: 1}
	return rank[a.State] - rank[b.State]
}

// news marks a finding that the last scan did not have, or is "".
func news(f *Finding, past bool) string {
	if past && (f.State == StateNew || f.State == StateReopened) {
		return string(f.State)
	}
	return ""
}

func fixedTitle(r *Report) string {
	if r.Scope.Base != "" {
		return "Fixed by this change"
	}
	return "Fixed since the last scan"
}

// baselineState is SARIF's word for a finding's state. A fixed one has no result, since
// GitHub would keep its alert open.
func baselineState(r *Report, f *Finding) string {
	switch {
	case f.State == "":
		return ""
	case r.Scope.Base != "" && f.RoseFrom != "":
		return "updated"
	case r.Scope.Base != "" && !f.New, r.Scope.Base == "" && f.State == StatePersisting:
		return "unchanged"
	}
	return "new"
}
