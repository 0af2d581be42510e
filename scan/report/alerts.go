package report

import (
	"slices"
	"strings"

	"canvass/internal/words"
)

// Alerts counts the alerts that a scan imported from other scanners.
type Alerts struct {
	Imported int `json:"imported"`

	// Unplaced are those that fit no code in the snapshot. Each is in [Coverage.Unreviewed].
	Unplaced int `json:"unplaced"`
}

const scanAgain = "Run the scanner again on this very code, or leave out with --exclude the files that it should not have read."

const cannotBePlaced = " cannot be placed: "

// UnplacedReason is the [Place.Reason] of an alert that fits no code.
func UnplacedReason(tool, rule, why string) string {
	return tool + "'s alert " + rule + cannotBePlaced + why
}

// unplacedAlerts are for a format that lists no other unreviewed site, since no later run of canvass settles these.
func unplacedAlerts(r *Report) []Place {
	return slices.DeleteFunc(slices.Clone(r.Coverage.Unreviewed), func(at Place) bool { return !strings.Contains(at.Reason, cannotBePlaced) })
}

func unplacedText(at Place) string { return location(at.Path, at.Line) + " · " + at.Reason }

func (a *Alerts) unplaced() int {
	if a == nil {
		return 0
	}
	return a.Unplaced
}

// alertsText says what came of the alerts. Several of them may have made one finding.
func alertsText(r *Report) string {
	if r.Coverage.Alerts == nil {
		return ""
	}
	count := func(findings []Finding, status Status) int {
		return len(where(findings, func(f *Finding) bool { return f.Tool != "" && (status == "" || f.Status == status) }))
	}
	all := []tally{
		{count(r.Findings, Confirmed) + count(r.Findings, Exact), "confirmed"}, {count(r.Intended, ""), "intended"}, {count(r.Refuted, ""), "refuted"},
		{count(r.Dismissed, ""), "dismissed"}, {count(r.Findings, Unverified), "not verified"}, {r.Coverage.Alerts.Unplaced, "not placed"},
	}
	merged := r.Coverage.Alerts.Imported
	for _, one := range all {
		merged -= one.n
	}
	if r.Scope.Filter == "" {
		all = append(all, tally{merged, "merged with another"})
	}
	return join(": ", r.Coverage.Alerts.text(), tallies(all...))
}

func (a *Alerts) text() string {
	if a == nil {
		return ""
	}
	return words.Number(a.Imported) + " imported"
}

// settledAlerts are the imported alerts that need nothing done. A format that has only
// room for open findings tells of these apart, since they are what an import is for.
// A finding that was refuted with a lesson is listed with them, so that every format shows what a lesson does.
func settledAlerts(r *Report) []*Finding {
	return where(slices.Concat(r.Intended, r.Refuted, r.Dismissed), func(f *Finding) bool { return f.Tool != "" && !pending(f) || hasLessons(f) })
}

func settledText(f *Finding) string {
	outcome := string(f.Status)
	if f.Dismissal != nil {
		outcome = "dismissed"
	}
	return join("\n", "Alert "+outcome+": "+join(" · ", f.Title, location(f.Path, f.Line), f.Rule, f.ID), strings.Join(excuses(f), "\n"))
}
