package loop

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"canvass/internal/app"
	"canvass/internal/yamlfile"
	"canvass/journal"
	"canvass/runtime"
)

// keptRuns is how many of its runs a loop remembers.
const keptRuns = 50

// State is what a loop has done and spent.
type State struct {
	Spent runtime.Spent `json:"spent"`
	Since time.Time     `json:"since,omitzero"` // when the budget was last renewed

	Interval yamlfile.Duration `json:"interval,omitempty"` // of an adaptive trigger
	Findings []string          `json:"findings,omitempty"` // the ids that a scan is known to find
	Runs     []Run             `json:"runs"`               // the latest, oldest first
}

// Run is one of a loop's runs. It is on record before it starts, and its journal
// is the word on what it spent, so that no kill can lose a cent of the budget.
type Run struct {
	ID      string         `json:"id"`
	Started time.Time      `json:"started"`
	Status  journal.Status `json:"status"`
	Message string         `json:"message,omitempty"`
	Spent   runtime.Spent  `json:"spent"` // what the budget has been charged for it

	// Acted says whether it found or did something new. It is nil until the run has
	// ended, and for one that ended short with nothing to show.
	Acted *bool `json:"acted,omitempty"`
}

// Live is the run that is under way, or nil.
func (s State) Live() *Run {
	if at := slices.IndexFunc(s.Runs, func(r Run) bool { return r.Status.Live() }); at >= 0 {
		return &s.Runs[at]
	}
	return nil
}

// Last is the latest run, or the zero one.
func (s State) Last() Run {
	if len(s.Runs) == 0 {
		return Run{}
	}
	return s.Runs[len(s.Runs)-1]
}

// State reads the loop's state, and brings it up to date with its runs' journals.
func (l *Loop) State(now time.Time) (State, error) {
	s := State{Runs: []Run{}}
	if err := load(filepath.Join(l.dir, stateFile), &s); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return s, err
	}
	if l.Trigger.Kind == Adaptive { // its bounds may be new
		s.Interval = min(max(cmp.Or(s.Interval, l.Trigger.Every), l.Trigger.Min), l.Trigger.Max)
	}
	if start, _ := l.period(now); start.After(s.Since) {
		if !s.Since.IsZero() { // a budget that has only now been given a period keeps its spending
			s.Spent = runtime.Spent{}
		}
		s.Since = start
	}
	for i := range s.Runs {
		l.follow(&s, &s.Runs[i])
	}
	return s, nil
}

// follow charges what a run has spent since it was last looked at, in a resume too.
func (l *Loop) follow(s *State, r *Run) {
	folder, err := app.FindRun(r.ID, "")
	var summary journal.Summary
	if err == nil {
		summary, err = folder.Summary()
	}
	if err != nil { // it never began, or has been deleted
		if r.Status.Live() {
			r.Status = journal.Interrupted
		}
		return
	}
	was, hasEnded := r.Spent, summary.Status != r.Status && !summary.Status.Live()
	r.Status, r.Message = summary.Status, summary.Message
	r.Spent = runtime.SpentBy(summary)
	s.Spent.Agents += r.Spent.Agents - was.Agents
	s.Spent.Unreported += r.Spent.Unreported - was.Unreported
	s.Spent.Usage.Add(journal.Usage{
		InputTokens: summary.Usage.InputTokens - was.Usage.InputTokens, OutputTokens: summary.Usage.OutputTokens - was.Usage.OutputTokens,
		USD: summary.Usage.USD - was.Usage.USD, Unpriced: summary.Usage.Unpriced - was.Usage.Unpriced,
	})
	if r.Acted != nil || !hasEnded {
		return
	}
	if acted := l.acted(s, folder); acted || r.Status == journal.Completed {
		r.Acted = &acted
		if l.Trigger.Kind == Adaptive {
			s.Interval = l.Trigger.adapt(s.Interval, acted)
		}
	}
}

// Next is when the loop is due, which may be in the past. It is zero for a loop
// that no clock starts, and for one whose budget is spent for good. It depends only
// on the last start, so any number of missed times make one run.
func (l *Loop) Next(s State, now time.Time) (next time.Time) {
	last := s.Last().Started
	switch l.Trigger.Kind {
	case Manual, External:
		return time.Time{}
	case Interval:
		next = latest(last.Add(time.Duration(l.Trigger.Every)), l.Added)
	case Adaptive:
		next = latest(last.Add(time.Duration(s.Interval)), l.Added)
	default:
		next, _ = l.Trigger.nextOnClock(latest(last, l.Added)) // it was checked when the loop was added
	}
	if !l.Caps().UsedUp(s.Spent) {
		return next
	} else if _, renewal := l.period(now); !renewal.IsZero() {
		return latest(next, renewal)
	}
	return time.Time{}
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
