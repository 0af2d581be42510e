package runtime

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"canvass/journal"
	"canvass/runtime/agent"
)

const (
	// The first agent works alone this long if it shows no sign of life. A
	// workflow's agents share little prompt, so they wait only for a wrong key.
	scanScoutWait     = 8 * time.Second
	workflowScoutWait = 2 * time.Second

	// A run gives up after this many calls in a row have failed for good: sooner
	// if none has ever succeeded, since then the set-up is the likely cause.
	failuresAtStart = 20
	failuresLater   = 60
)

// queue admits agents in order of arrival, within the run's jobs and caps.
//
// The first agent is a scout: it works alone until a model has answered it, so
// a wrong key costs one call, and its siblings find their shared prompt cached.
type queue struct {
	jobs         int
	caps         Caps
	outputBudget int64

	mu      sync.Mutex
	waiting []*ticket
	working map[*ticket]bool
	scouted bool
	paused  bool
	stop    *agent.Error
	noModel map[string]*agent.Error

	spent     Spent
	output    int64         // tokens since this start
	dearest   journal.Usage // the most that one agent has used
	succeeded bool
	failures  int // in a row
}

// ticket is one agent's place in the queue.
type ticket struct {
	model     string
	guess     journal.Usage
	spent     journal.Usage
	reported  bool
	scoutWait time.Duration     // if it is the first
	verdict   chan *agent.Error // nil admits it
}

func newQueue(config Config) *queue {
	return &queue{
		jobs: config.Jobs, caps: config.Caps, outputBudget: config.OutputTokens, spent: config.Spent,
		working: map[*ticket]bool{}, noModel: map[string]*agent.Error{},
	}
}

// update changes the queue's state, and admits whoever may now start.
func (q *queue) update(change func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	change()
	for len(q.waiting) > 0 {
		next := q.waiting[0]
		refusal := q.refusalLocked(next.model)
		if refusal == nil {
			if q.paused || !q.hasRoom() {
				return
			}
			if q.stop = q.capReached(); q.stop != nil {
				continue
			}
			q.admit(next)
		}
		q.waiting = q.waiting[1:]
		next.verdict <- refusal
	}
}

// hasRoom counts what the working agents may yet spend, so that near a cap they
// go one by one, and the cap is passed by one request at most.
func (q *queue) hasRoom() bool {
	if len(q.working) == 0 {
		return true
	}
	if !q.scouted || len(q.working) >= q.jobs {
		return false
	}
	bound := q.spent.Usage
	for t := range q.working {
		all := most(t.guess, q.dearest) // which is no less than it has spent
		bound.Add(journal.Usage{USD: all.USD - t.spent.USD, InputTokens: all.Tokens() - t.spent.Tokens(), Unpriced: all.Unpriced - t.spent.Unpriced})
	}
	return q.caps.reached(bound) == nil
}

// most is the greater of two usages in each of the measures that are capped.
func most(a, b journal.Usage) journal.Usage {
	return journal.Usage{USD: max(a.USD, b.USD), InputTokens: max(a.Tokens(), b.Tokens()), Unpriced: max(a.Unpriced, b.Unpriced)}
}

func (q *queue) capReached() *agent.Error {
	if q.outputBudget > 0 && q.output >= q.outputBudget {
		return agent.Errorf(agent.Capped, "the budget of %d output tokens is spent; resume the run, or raise --token-budget", q.outputBudget)
	}
	return cmp.Or(q.caps.reached(q.spent.Usage), q.caps.agentsReached(q.spent.Agents, q.spent.Unreported))
}

func (q *queue) admit(t *ticket) {
	if !q.scouted {
		time.AfterFunc(t.scoutWait, q.open)
	}
	q.working[t] = true
	q.spent.Agents++
	q.spent.Unreported++
}

// open lets the agents behind the scout start.
func (q *queue) open() {
	q.update(func() { q.scouted = true })
}

// enter takes the last place in the queue.
func (q *queue) enter(role agent.Role, model string, guess journal.Usage) *ticket {
	t := &ticket{model: model, guess: guess, scoutWait: scanScoutWait, verdict: make(chan *agent.Error, 1)}
	if role == agent.Workflow {
		t.scoutWait = workflowScoutWait
	}
	q.update(func() { q.waiting = append(q.waiting, t) })
	return t
}

// wait returns when it is a ticket's turn. Whoever is admitted must leave.
func (q *queue) wait(ctx context.Context, t *ticket) *agent.Error {
	select {
	case refusal := <-t.verdict:
		return refusal
	case <-ctx.Done():
		q.withdraw(t)
		return stopped()
	}
}

// withdraw gives up a place, admitted or not, in which no agent was started.
func (q *queue) withdraw(t *ticket) {
	q.update(func() {
		if !q.working[t] {
			q.waiting = slices.DeleteFunc(q.waiting, func(other *ticket) bool { return other == t })
			return
		}
		delete(q.working, t)
		q.spent.Agents--
		q.spent.Unreported--
	})
}

func (q *queue) spend(t *ticket, usage journal.Usage) {
	q.update(func() {
		if !t.reported {
			t.reported = true
			q.spent.Unreported--
		}
		q.scouted = true
		q.spent.Usage.Add(usage)
		q.output += usage.OutputTokens
		t.spent.Add(usage)
		q.dearest = most(q.dearest, t.spent)
	})
}

// leave gives up a place. A divisible call will be tried again in halves, so its
// failure says nothing yet about the agent, unless the agent was out of reach.
func (q *queue) leave(t *ticket, failure *agent.Error, divisible bool) {
	q.update(func() {
		delete(q.working, t)
		q.scouted = true
		if failure == nil {
			q.succeeded, q.failures = true, 0
			return
		}
		switch failure.Kind {
		case agent.Auth, agent.Quota, agent.Capped:
			q.haltLocked(failure)
		case agent.NoModel:
			q.noModel[t.model] = failure
		case agent.Refusal, agent.Stopped:
		case agent.Transient, agent.RateLimited:
			q.countFailure(failure)
		default:
			if !divisible {
				q.countFailure(failure)
			}
		}
	})
}

func (q *queue) countFailure(failure *agent.Error) {
	if q.failures++; q.failures >= failuresLater || q.failures >= failuresAtStart && !q.succeeded {
		q.haltLocked(agent.Errorf(agent.Stopped, "%d agents in a row failed, the last with: %v", q.failures, failure))
	}
}

// halt starts no more agents. Those at work may finish.
func (q *queue) halt(why *agent.Error) {
	q.update(func() { q.haltLocked(why) })
}

func (q *queue) haltLocked(why *agent.Error) {
	if q.stop == nil {
		q.stop = why
	}
}

func (q *queue) halted() *agent.Error {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.stop
}

// refusal is why no agent for that model will be started, if so.
func (q *queue) refusal(model string) *agent.Error {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.refusalLocked(model)
}

func (q *queue) refusalLocked(model string) *agent.Error {
	if q.stop != nil {
		return q.stop
	}
	return q.noModel[model]
}

// mayRequest is why a working agent may send no further request, if so.
func (q *queue) mayRequest() *agent.Error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.stop != nil && (q.stop.Kind == agent.Auth || q.stop.Kind == agent.Quota) {
		return q.stop
	}
	return q.caps.reached(q.spent.Usage)
}
