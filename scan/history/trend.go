package history

import (
	"cmp"
	"time"

	"canvass/scan/report"
	"canvass/scan/rules"
)

// Day counts findings at the end of a day, here, and what happened to them on it.
type Day struct {
	Date       string                 `json:"date"` // as 2026-03-31
	Open       int                    `json:"open"`
	BySeverity map[rules.Severity]int `json:"bySeverity"` // of the open ones

	New       int `json:"new"`
	Reopened  int `json:"reopened"`
	Fixed     int `json:"fixed"`
	Dismissed int `json:"dismissed"`
}

// Trend counts the rows' findings for each day from the first that one was seen up to now.
func Trend(rows []Row, now time.Time) []Day {
	changes, first := map[string]*Day{}, now
	for i := range rows {
		wasOpen := false
		for _, event := range rows[i].past() {
			date := event.Time.In(now.Location()).Format(time.DateOnly)
			if changes[date] == nil {
				changes[date] = &Day{BySeverity: map[rules.Severity]int{}}
			}
			changes[date].add(event.State, wasOpen, rows[i].Severity)
			wasOpen = event.State.IsOpen()
			if event.Time.Before(first) {
				first = event.Time.In(now.Location())
			}
		}
	}
	days, open := []Day{}, map[rules.Severity]int{}
	noon := time.Date(first.Year(), first.Month(), first.Day(), 12, 0, 0, 0, now.Location())
	for ; len(rows) > 0 && noon.Format(time.DateOnly) <= now.Format(time.DateOnly); noon = noon.AddDate(0, 0, 1) {
		day := *cmp.Or(changes[noon.Format(time.DateOnly)], &Day{})
		for severity, change := range day.BySeverity {
			open[severity] += change
		}
		day.Date, day.BySeverity = noon.Format(time.DateOnly), map[rules.Severity]int{}
		for severity, count := range open {
			day.Open, day.BySeverity[severity] = day.Open+count, count
		}
		days = append(days, day)
	}
	return days
}

// add counts an event. BySeverity gets only the change.
func (d *Day) add(state report.State, wasOpen bool, severity rules.Severity) {
	switch state {
	case report.StateNew:
		d.New++
	case report.StateReopened:
		d.Reopened++
	case report.StateFixed:
		d.Fixed++
	case report.StateDismissed:
		d.Dismissed++
	}
	if state.IsOpen() && !wasOpen {
		d.BySeverity[severity]++
	} else if wasOpen && !state.IsOpen() {
		d.BySeverity[severity]--
	}
}
