// Package history remembers the findings of each repository and branch from scan to
// scan: when each was first seen, and when it was fixed or came back.
//
// A finding is called fixed only when its code was reviewed again or is gone. A scan
// that did not look at it, for whatever reason, leaves it as it was.
package history

import (
	"cmp"
	"slices"
	"time"

	"canvass/scan/report"
	"canvass/scan/site"
)

// Entry is a finding as the last scan that saw it had it, with its past.
type Entry struct {
	report.Finding
	Repository string `json:"repository"` // the remote's host and path, or else the folder
	Branch     string `json:"branch"`

	Events   []Event  `json:"events"`             // oldest first
	Formerly []string `json:"formerly,omitempty"` // its ids before it was moved, renamed or edited

	// Unselected is set if no selector led to it, but a changed hunk or its own history did.
	Unselected bool `json:"unselected,omitempty"`

	// RuleGone is set if it is dismissed only because its scan no longer has its rule.
	RuleGone bool `json:"ruleGone,omitempty"`

	// FoldedInto is the id of the finding that a scan took it for. It is withdrawn meanwhile.
	FoldedInto string `json:"foldedInto,omitempty"`

	lead *lead // set if it is no more than that
}

// Event is a change of state. A dismissal that ends is [report.StatePersisting].
type Event struct {
	State report.State `json:"state"`
	Time  time.Time    `json:"time"`
	Revision
}

// Revision is a scanned commit. Its time orders it in a clone that is too shallow to show more.
type Revision struct {
	Commit    string    `json:"commit,omitempty"`
	Committed time.Time `json:"committed,omitzero"`
}

// withdrawn is the state of a finding that was refuted before any verifier had confirmed
// it, or is folded into another. It is kept, so that no older copy of the history brings it back, and never listed.
const withdrawn report.State = "withdrawn"

func (e *Entry) last() Event { return e.Events[len(e.Events)-1] }

func (e *Entry) ids() []string { return append([]string{e.ID}, e.Formerly...) }

// stands reports whether the finding is in the code, as far as is known.
func (e *Entry) stands() bool { return e.State != report.StateFixed && e.State != withdrawn }

// hasCode reports whether its site had that digest when it was last seen.
func (e *Entry) hasCode(code string) bool { return e.Anchor != nil && e.Anchor.Code == code }

func (e *Entry) hasCodeOf(s *site.Site) bool { return e.hasCode(s.Code()) }

// become sets the state, and notes the event unless it only says what is known.
func (e *Entry) become(event Event) {
	e.State = event.State
	if len(e.Events) > 0 && (e.last().State == event.State || e.last().State.IsOpen() && event.State.IsOpen()) {
		return
	}
	e.Events = append(slices.Clip(e.Events), event)
	e.date()
}

// date works the finding's times out from its events.
func (e *Entry) date() {
	e.FirstSeen, e.ReopenedAt, e.FixedAt = e.Events[0].Time, time.Time{}, time.Time{}
	for _, event := range e.Events {
		if event.State == report.StateFixed {
			e.FixedAt = event.Time
		} else if !e.FixedAt.IsZero() {
			e.ReopenedAt, e.FixedAt = event.Time, time.Time{}
		}
	}
}

// merge joins two histories of one branch that were written apart. Each finding gets
// the events of both, and its text from the newer history if that has it.
func merge(newer, older []*Entry) []*Entry {
	byID := index(newer)
	for _, old := range older {
		at := slices.IndexFunc(old.ids(), func(id string) bool { return byID[id] != nil })
		if at < 0 {
			newer = append(newer, old)
			continue
		}
		e := byID[old.ids()[at]]
		events := slices.Concat(e.Events, old.Events)
		slices.SortStableFunc(events, func(a, b Event) int { return a.Time.Compare(b.Time) })
		if old.last().Time.After(e.last().Time) || slices.Contains(old.Formerly, e.ID) && !slices.Contains(e.Formerly, old.ID) {
			*e = *old
		}
		state := e.State
		e.Events = nil
		for _, event := range events {
			if len(e.Events) > 0 && event.State == report.StateNew { // one side had not heard of it
				event.State = report.StatePersisting
			}
			e.become(event)
		}
		e.State = state
		if state == report.StateNew && !events[0].Time.Equal(events[len(events)-1].Time) {
			e.State = report.StatePersisting
		}
	}
	return newer
}

// index finds entries by their ids, or else by those that they have had.
func index(entries []*Entry) map[string]*Entry {
	byID := make(map[string]*Entry, len(entries))
	for _, e := range entries {
		for _, id := range e.Formerly {
			byID[id] = e
		}
	}
	for _, e := range entries {
		byID[e.ID] = e
	}
	return byID
}

// byUrgency is the order of a listing: by state, then the gravest first.
func byUrgency(a, b *Entry) int {
	states := report.States()
	return cmp.Or(slices.Index(states, a.State)-slices.Index(states, b.State), b.Severity.Rank()-a.Severity.Rank(),
		cmp.Compare(a.Path, b.Path), a.Line-b.Line, cmp.Compare(a.ID, b.ID))
}
