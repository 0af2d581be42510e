package history

import (
	"slices"
	"time"

	"canvass/scan/dismissal"
	"canvass/scan/report"
)

// Dismiss marks the open findings that have been dismissed since the scan that last saw them.
func (l Listing) Dismiss(dismissals []dismissal.Entry, now time.Time) error {
	byID := map[string][]dismissal.Entry{}
	for _, d := range dismissals {
		byID[d.ID] = append(byID[d.ID], d)
	}
	for i := range l.Rows {
		row := &l.Rows[i]
		if !row.State.IsOpen() || byID[row.ID] == nil {
			continue
		}
		err := row.Edit(func(e *Entry) {
			if at := slices.IndexFunc(byID[e.ID], func(d dismissal.Entry) bool { return d.Code == e.Code }); at >= 0 {
				e.Dismissal, e.Lapsed = &report.Dismissal{Reason: byID[e.ID][at].Reason}, nil
				e.become(Event{State: report.StateDismissed, Time: now.UTC()})
			}
		})
		if err != nil {
			return err
		}
	}
	states := report.States()
	slices.SortStableFunc(l.Rows, func(a, b Row) int { return slices.Index(states, a.State) - slices.Index(states, b.State) })
	return nil
}
