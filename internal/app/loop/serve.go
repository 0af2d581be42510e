package loop

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"canvass/internal/app"
	"canvass/journal"
	"canvass/runtime"
)

const (
	lockPoll = 50 * time.Millisecond

	// A server looks at the clock and its loop this often, since a machine that sleeps
	// stops timers, and the user may change the loop or fire it.
	longestSleep = 30 * time.Second
)

// ErrSpent means that a loop's budget allows no further run for now.
var ErrSpent = errors.New("its budget is spent")

// Runner starts loops' runs.
type Runner struct {
	Now func() time.Time

	sleep func(ctx context.Context, until time.Time) // may return sooner
	start func(journal.Folder) error                 // the request that is saved there
	tell  func(loop, news string)
}

// NewRunner keeps the system's time, and starts each run in a process of its own. Tell
// is given each thing that happens, and may be called from several goroutines.
func NewRunner(tell func(loop, news string)) Runner {
	start := func(run journal.Folder) error { return app.Detach(run, app.WholeCaps) }
	return Runner{Now: time.Now, sleep: sleep, start: start, tell: tell}
}

func sleep(ctx context.Context, until time.Time) {
	select {
	case <-time.After(min(time.Until(until), longestSleep)):
	case <-ctx.Done():
	}
}

// Serve runs a loop whenever it is due, until ctx ends or it never will be again.
func (r Runner) Serve(ctx context.Context, l *Loop) error {
	var told time.Time
	for ctx.Err() == nil {
		ran, err := r.RunIfDue(ctx, l)
		if errors.Is(err, fs.ErrNotExist) {
			r.tell(l.Name, "it has been removed")
			return nil
		} else if err != nil && !errors.Is(err, ErrSpent) {
			return err
		} else if ran != nil {
			continue
		}
		s, err := l.State(r.Now())
		next := l.Next(s, r.Now())
		if err != nil {
			return err
		} else if next.IsZero() {
			return l.refusal(s)
		} else if !next.Equal(told) {
			told = next
			r.tell(l.Name, "its next run is at "+l.Format(next))
		}
		r.sleep(ctx, next)
	}
	return nil
}

// RunIfDue runs a loop once if its time has come, and else returns no run. A loop
// that a clock would start but for its budget gives [ErrSpent].
func (r Runner) RunIfDue(ctx context.Context, l *Loop) (*Run, error) {
	return r.inTurn(ctx, l, true, func(s *State) (*Run, error) {
		if next := l.Next(*s, r.Now()); next.IsZero() || next.After(r.Now()) {
			return nil, l.refusal(*s)
		}
		return r.run(ctx, l, s)
	})
}

// Fire runs a loop now. While a run is under way, an external loop waits for it and
// then runs once for all who fired meanwhile; any other loop refuses.
func (r Runner) Fire(ctx context.Context, l *Loop) (*Run, error) {
	fired := r.Now()
	return r.inTurn(ctx, l, l.Trigger.Kind == External, func(s *State) (*Run, error) {
		if last := s.Last(); last.Started.After(fired) && !last.Started.After(r.Now()) {
			return &last, nil
		} else if err := l.refusal(*s); err != nil {
			return nil, err
		}
		return r.run(ctx, l, s)
	})
}

func (l *Loop) refusal(s State) error {
	if !l.Caps().UsedUp(s.Spent) {
		return nil
	}
	return fmt.Errorf("the loop %s does not run: %w; add it again with a higher cap, or with --per to renew it", l.Name, ErrSpent)
}

// inTurn calls act with the loop as it now is, once none of its runs is under way,
// and lets no other start meanwhile.
func (r Runner) inTurn(ctx context.Context, l *Loop, wait bool, act func(*State) (*Run, error)) (*Run, error) {
	lock := l.lock()
	defer lock.Close()
	held, err := lock.TryLock()
	if !held && err == nil && wait {
		r.tell(l.Name, "waiting for its run that is under way")
		held, err = lock.TryLockContext(ctx, lockPoll)
	}
	if err != nil {
		return nil, err
	} else if !held {
		return nil, l.errBusy()
	}
	for ctx.Err() == nil {
		current, err := open(l.dir)
		if err != nil {
			return nil, err
		}
		*l = *current
		s, err := l.State(r.Now())
		if err != nil {
			return nil, err
		}
		live := s.Live() // one that outlived whoever started it, or that was resumed
		if live == nil {
			return act(&s)
		} else if !wait {
			return nil, l.errBusy()
		}
		r.tell(l.Name, "waiting for run "+live.ID)
		if folder, err := app.FindRun(live.ID, ""); err == nil {
			_, _ = app.Wait(ctx, folder) // the state is read again either way
		}
	}
	return nil, ctx.Err()
}

// run starts a run and sees it to its end. If ctx ends first, it stops the run. One
// that cannot start is a failed run, so that a server tries again only when it is next due.
func (r Runner) run(ctx context.Context, l *Loop, s *State) (*Run, error) {
	request := l.Request
	request.Loop, request.Spent = l.Name, s.Spent
	request.Settings.DefaultUSD = l.Caps().USD == runtime.DefaultCaps.USD // a stored loop may not say
	folder, err := request.Save("")
	if err != nil {
		return nil, err
	}
	s.Runs = append(s.Runs[max(0, len(s.Runs)+1-keptRuns):], Run{ID: folder.ID(), Started: r.Now(), Status: journal.Running})
	run, path := &s.Runs[len(s.Runs)-1], filepath.Join(l.dir, stateFile)
	if err := save(path, s); err != nil {
		return nil, errors.Join(err, folder.Delete())
	}
	if err := r.start(folder); err != nil {
		run.Status, run.Message = journal.Failed, "it could not start: "+err.Error()
	} else {
		r.tell(l.Name, "run "+run.ID+" started")
		if summary, err := app.Wait(ctx, folder); err == nil && summary.Status.Live() {
			_ = app.Stop(context.WithoutCancel(ctx), folder) // it may have ended just now
		}
	}
	l.follow(s, run)
	r.tell(l.Name, fmt.Sprintf("run %s %s: %s", run.ID, run.Status, run.Message))
	return run, save(path, s)
}

// Format writes a time as the loop's own clock shows it.
func (l *Loop) Format(at time.Time) string {
	zone, _ := l.Trigger.location() // it was checked when the loop was added
	return at.In(zone).Format("2006-01-02 15:04:05 MST")
}
