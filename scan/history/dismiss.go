package history

import (
	"cmp"
	"slices"
	"time"

	"canvass/internal/yamlfile"
	"canvass/scan/dismissal"
	"canvass/scan/report"
)

// Decide shows what has happened since the last scan: the dismissals that have expired,
// and those that the work tree has gained for code that is as it was.
func (l Listing) Decide(dismissals []dismissal.Entry, now time.Time) error {
	byID := map[string][]dismissal.Entry{}
	for _, d := range dismissals {
		if !d.Until.Passed() {
			byID[d.ID] = append(byID[d.ID], d)
		}
	}
	decide := func(e *Entry) {
		if at := slices.IndexFunc(byID[e.ID], func(d dismissal.Entry) bool { return e.hasCode(d.Code) }); at >= 0 {
			e.Dismissal, e.Lapsed = byID[e.ID][at].Dismissal(), nil
			e.become(Event{State: report.StateDismissed, Time: now.UTC()})
		} else if e.State == report.StateDismissed {
			e.Dismissal.Expired = true
			e.Dismissal, e.Lapsed = nil, e.Dismissal
			e.become(Event{State: report.StatePersisting, Time: now.UTC()})
		}
	}
	edited := false
	for i := range l.Rows {
		row := &l.Rows[i]
		if row.State.IsOpen() && byID[row.ID] != nil || row.State == report.StateDismissed && yamlfile.Date(row.until).Passed() {
			if err := row.edit(decide); err != nil {
				return err
			}
			edited = true
		}
	}
	if states := report.States(); edited {
		slices.SortStableFunc(l.Rows, func(a, b Row) int {
			return cmp.Or(slices.Index(states, a.State)-slices.Index(states, b.State), b.Severity.Rank()-a.Severity.Rank())
		})
	}
	return nil
}
