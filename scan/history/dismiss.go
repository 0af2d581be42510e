package history

import (
	"cmp"
	"slices"
	"time"

	"canvass/internal/yamlfile"
	"canvass/scan/dismissal"
	"canvass/scan/report"
)

// WorkTree is what a checkout says of a listing's findings. The zero value says nothing.
type WorkTree struct {
	Dismissals []dismissal.Entry

	// Current is set if it is no older than the history, so a dismissal that it lacks was taken out.
	Current bool
}

// Decide shows what has happened since the last scan: the dismissals that have expired, and
// those that the work tree has lost, or has gained for code that is as it was.
func (l Listing) Decide(tree WorkTree, now time.Time) error {
	if l.NoDismissals {
		tree = WorkTree{}
	}
	byID := map[string][]dismissal.Entry{}
	for _, d := range tree.Dismissals {
		byID[d.ID] = append(byID[d.ID], d)
	}
	strays := l.strays(tree.Dismissals)
	decide := func(e *Entry) {
		holds := func(d dismissal.Entry) bool { return e.hasCode(d.Code) && !d.Until.Passed() }
		if at := slices.IndexFunc(byID[e.ID], holds); at >= 0 {
			e.Dismissal, e.Lapsed = byID[e.ID][at].Dismissal(), nil
			e.become(Event{State: report.StateDismissed, Time: now.UTC()})
			return
		}
		if e.State != report.StateDismissed || e.Dismissal == nil {
			return
		}
		if tree.Current && e.isDismissedInFile() {
			e.Dismissal = e.dismissalAmong(slices.Concat(byID[e.ID], strays))
		}
		if e.Dismissal != nil && yamlfile.Date(e.Dismissal.Until).Passed() {
			e.Dismissal.Expired = true
			e.Dismissal, e.Lapsed = nil, e.Dismissal
		}
		if e.Dismissal == nil {
			e.become(Event{State: report.StatePersisting, Time: now.UTC()})
		}
	}
	edited := false
	for i := range l.Rows {
		row := &l.Rows[i]
		inDoubt := row.State.IsOpen() && byID[row.ID] != nil
		if row.State == report.StateDismissed {
			asItWas := func(d dismissal.Entry) bool { return string(d.Until) == row.until }
			inDoubt = yamlfile.Date(row.until).Passed() || tree.Current && !slices.ContainsFunc(byID[row.ID], asItWas)
		}
		if inDoubt {
			if err := row.edit(decide); err != nil {
				return err
			}
			edited = true
		}
	}
	if edited {
		states := report.States()
		slices.SortStableFunc(l.Rows, func(a, b Row) int {
			return cmp.Or(slices.Index(states, a.State)-slices.Index(states, b.State), b.Severity.Rank()-a.Severity.Rank())
		})
	}
	return nil
}

// strays are the dismissals whose ids no finding has any longer, as after a rename.
func (l Listing) strays(dismissals []dismissal.Entry) []dismissal.Entry {
	if len(dismissals) == 0 {
		return nil
	}
	listed := make(map[string]bool, len(l.Rows))
	for i := range l.Rows {
		listed[l.Rows[i].ID] = true
	}
	return slices.DeleteFunc(slices.Clone(dismissals), func(d dismissal.Entry) bool { return listed[d.ID] })
}

func (e *Entry) isDismissedInFile() bool {
	isSuppressed := e.Tool != "" && e.Dismissal.Date == "" // in its scanner
	return !e.Dismissal.Inline && !e.Dismissal.Reply && !isSuppressed && !e.RuleGone && len(e.Lessons) == 0 && e.Status != report.Intended
}

// dismissalAmong finds the finding's dismissal as it is written now, or gives nil.
func (e *Entry) dismissalAmong(dismissals []dismissal.Entry) *report.Dismissal {
	for _, d := range dismissals {
		if slices.Contains(e.ids(), d.ID) || d.Reason == e.Dismissal.Reason && (e.hasCode(d.Code) || d.Path == e.Path && d.Within == e.Within) {
			return d.Dismissal()
		}
	}
	return nil
}
