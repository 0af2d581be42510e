package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"canvass/scan/rules"
)

// State is where a finding stands in the history of its repository and branch.
type State string

// The states. A report's findings have only the first three, and its fixed ones StateFixed.
const (
	StateNew        State = "new"        // the latest scan that saw it was the first
	StateReopened   State = "reopened"   // it had been fixed, and that scan saw it again
	StatePersisting State = "persisting" // an earlier scan saw it too
	StateDismissed  State = "dismissed"  // by a person, or as intended
	StateFixed      State = "fixed"
)

// States lists the states, the most pressing first.
func States() []State {
	return []State{StateNew, StateReopened, StatePersisting, StateDismissed, StateFixed}
}

// IsOpen reports whether a finding in that state waits for somebody.
func (s State) IsOpen() bool { return s == StateNew || s == StateReopened || s == StatePersisting }

// ParseFilter reads the parts of a filter that can be mistyped. Each may be empty.
func ParseFilter(states []string, severity, since string) (x Filter, err error) {
	if severity != "" {
		if x.Severity, err = rules.ParseSeverity(severity); err != nil || x.Severity == rules.None {
			return x, fmt.Errorf("severity is low, medium, high or critical, not %q", severity)
		}
	}
	if since != "" {
		if x.Since, err = ParseSince(since); err != nil {
			return x, err
		}
	}
	x.States, err = ParseStates(states)
	return x, err
}

// ParseStates reads names of states, which commas may join. "open" stands for three.
func ParseStates(names []string) (states []State, err error) {
	for name := range strings.FieldsFuncSeq(strings.ToLower(strings.Join(names, ",")), func(r rune) bool { return r == ',' || r == ' ' }) {
		switch {
		case name == "open":
			states = append(states, StateNew, StateReopened, StatePersisting)
		case slices.Contains(States(), State(name)):
			states = append(states, State(name))
		default:
			return nil, fmt.Errorf("state is new, reopened, persisting, dismissed, fixed, or open for the first three, not %q", name)
		}
	}
	return states, nil
}

// ParseSince reads a day, which starts at midnight here, or a time.
func ParseSince(text string) (time.Time, error) {
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if since, err := time.ParseInLocation(layout, strings.TrimSpace(text), time.Local); err == nil {
			return since, nil
		}
	}
	return time.Time{}, fmt.Errorf("since is a date such as 2026-03-31, or a time such as 2026-03-31T09:00:00Z, not %q", text)
}

// LastChange is when the finding was first seen, reopened or fixed, whichever came last.
func (f *Finding) LastChange() time.Time {
	return slices.MaxFunc([]time.Time{f.FirstSeen, f.ReopenedAt, f.FixedAt}, time.Time.Compare)
}
