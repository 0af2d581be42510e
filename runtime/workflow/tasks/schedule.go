package tasks

import (
	"context"
	"fmt"

	"canvass/journal"
	"canvass/runtime/agent"
)

// maxStarts is how often a task that keeps being interrupted is started.
const maxStarts = 3

// schedule is one pass over the tasks. It belongs to one goroutine, and a task's
// record to that task's goroutine while it runs.
type schedule struct {
	*attempt
	unmet map[*Task]int // needs that have not ended
	ready []*Task
	ended chan *Task

	// Work tasks have the work tree to themselves, and checks share it. They take
	// turns in the order in which they became ready.
	line              []*Task
	running, checking int
	working           bool
	settled           int
}

// pass gives every task a status, and runs those that have no result to stand on.
func (a *attempt) pass(ctx context.Context) {
	s := &schedule{attempt: a, unmet: map[*Task]int{}, ended: make(chan *Task)}
	for _, t := range a.graph.tasks {
		s.unmet[t] = len(t.needs)
		if len(t.needs) == 0 {
			s.ready = append(s.ready, t)
		}
	}
	for {
		for ; len(s.ready) > 0; s.ready = s.ready[1:] {
			switch t := s.ready[0]; {
			case !s.mustRun(t):
				s.settle(t)
			case t.Mode == readMode:
				s.start(ctx, t)
			default:
				s.line = append(s.line, t)
			}
		}
		for ; len(s.line) > 0 && s.hasRoom(s.line[0]); s.line = s.line[1:] {
			s.start(ctx, s.line[0])
		}
		a.Run.Emit(journal.Event{Type: journal.Progress, Work: &journal.Work{Unit: "tasks", Done: s.settled, Total: len(a.graph.tasks)}})
		if s.running == 0 {
			return
		}
		t := <-s.ended
		s.count(t, -1)
		s.settle(t)
	}
}

func (s *schedule) hasRoom(t *Task) bool {
	if t.Kind == checkKind {
		return !s.working && s.checking < s.Run.Jobs()
	}
	return !s.working && s.checking == 0
}

func (s *schedule) count(t *Task, change int) {
	s.running += change
	if t.Kind == checkKind {
		s.checking += change
	} else if t.Mode == workMode {
		s.working = change > 0
	}
}

func (s *schedule) start(ctx context.Context, t *Task) {
	s.count(t, +1)
	go func() {
		if t.Kind == checkKind {
			s.check(ctx, t)
		} else {
			s.ask(ctx, t)
		}
		s.ended <- t
	}()
}

func (s *schedule) settle(t *Task) {
	if r := s.records[t.ID]; t.Kind == agentKind { // a check that passes again is no news
		r.latest = max(r.latest, r.call)
	}
	s.settled++
	for _, next := range t.neededBy {
		s.unmet[next]--
		if s.unmet[next] == 0 {
			s.ready = append(s.ready, next)
		}
	}
}

// mustRun decides on a task whose needs have ended. If not, it has its status.
func (s *schedule) mustRun(t *Task) bool {
	r := s.records[t.ID]
	r.latest = 0
	for _, need := range t.needs {
		needed := s.records[need.ID]
		r.latest = max(r.latest, needed.latest)
		if needed.status != Done {
			r.status, r.problem = Skipped, fmt.Sprintf("it needs %s, which is not done", need.ID)
			return false
		}
	}
	switch {
	case s.stands(t, r):
		r.status, r.problem = Done, ""
		if r.shown == 0 {
			r.shown = s.noteReuse(s.describe(t), r)
		}
	case s.verifyOnly && t.Kind == agentKind:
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
func (s *schedule) stands(t *Task, r *record) bool {
	if r.call == 0 || r.content != t.digest() || r.feedback != "" {
		return false
	}
	if t.Mode == workMode {
		return r.permission > agent.Read || s.permission(t) == agent.Read
	}
	return r.call > r.latest
}
