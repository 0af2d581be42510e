package tasks

import (
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"

	"canvass/journal"
	"canvass/runtime/agent"
)

// maxStarts is how often a task that keeps being interrupted is started.
const maxStarts = 3

// pass gives every task a status, and runs those that have no result to stand on.
// A task's record belongs to that task's goroutine while it runs.
func (a *attempt) pass(ctx context.Context) {
	total := len(a.graph.tasks)
	line, ended := make(chan *Task, total), make(chan *Task, total)
	defer close(line)
	go a.takeTurns(ctx, line, ended)

	unmet := map[*Task]int{} // needs that have not ended
	beginIfReady := func(t *Task) {
		switch {
		case unmet[t] > 0:
		case !a.mustRun(t):
			ended <- t
		case t.Mode == readMode:
			go func() {
				a.ask(ctx, t)
				ended <- t
			}()
		default:
			line <- t
		}
	}
	for _, t := range a.graph.tasks {
		unmet[t] = len(t.needs)
		beginIfReady(t)
	}
	for done := 0; ; done++ {
		a.Run.Emit(journal.Event{Type: journal.Progress, Work: &journal.Work{Unit: "tasks", Done: done, Total: total}})
		if done == total {
			return
		}
		t := <-ended
		if r := a.records[t.ID]; t.Kind == agentKind { // a check that passes again is no news
			r.latest = max(r.latest, r.call)
		}
		for _, next := range t.neededBy {
			unmet[next]--
			beginIfReady(next)
		}
	}
}

// takeTurns runs tasks in the order in which they became ready. A work task has
// the work tree to itself, and checks share it.
func (a *attempt) takeTurns(ctx context.Context, line <-chan *Task, ended chan<- *Task) {
	var checks errgroup.Group
	checks.SetLimit(a.Run.Jobs())
	for t := range line {
		if t.Kind == checkKind {
			checks.Go(func() error {
				a.check(ctx, t)
				ended <- t
				return nil
			})
			continue
		}
		_ = checks.Wait() // a check's record says how it went
		a.ask(ctx, t)
		ended <- t
	}
}

// mustRun decides on a task whose needs have ended. If not, it has its status.
func (a *attempt) mustRun(t *Task) bool {
	r := a.records[t.ID]
	r.latest = 0
	for _, need := range t.needs {
		needed := a.records[need.ID]
		r.latest = max(r.latest, needed.latest)
		if needed.status != Done {
			r.status, r.problem = Skipped, fmt.Sprintf("it needs %s, which is not done", need.ID)
			return false
		}
	}
	switch {
	case a.stands(t, r):
		r.status, r.problem = Done, ""
		if r.shown == 0 {
			r.shown = a.noteReuse(a.describe(t), r)
		}
	case a.verifyOnly && t.Kind == agentKind:
		r.status, r.problem = Unfinished, "a verification starts no task"
	case r.cutShort >= maxStarts:
		r.status, r.problem = Unfinished, fmt.Sprintf("it was interrupted %d times; `canvass runs retry` starts it again", maxStarts)
	default:
		return true
	}
	return false
}

// stands reports whether a task's last result still holds. What reads or checks
// lapses when something that it builds on is done again. What works is not done
// twice unless it is asked for, or it has only now been allowed to.
func (a *attempt) stands(t *Task, r *record) bool {
	if r.call == 0 || r.content != t.digest() || r.feedback != "" {
		return false
	}
	if t.Mode == workMode {
		return r.permission > agent.Read || a.permission(t) == agent.Read
	}
	return r.call > r.latest
}
