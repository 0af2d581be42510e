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

	// Refusals must also be of this many separate questions, since one that offends
	// is refused again in each of its halves.
	refusedQuestions = 5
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
	purse   purse
	changed chan struct{} // closed by each update
	scouted bool
	paused  bool
	stop    *agent.Error
	noModel map[string]*agent.Error

	spent     Spent
	output    int64 // tokens since this start
	succeeded bool

	// Since the last answer.
	failures, refusals, questionsRefused int
}

// ticket is one agent's place in the queue.
type ticket struct {
	*account
	model     string
	admitted  bool
	reported  bool
	scoutWait time.Duration     // if it is the first
	admission chan *agent.Error // nil admits it
}

func newQueue(config Config) *queue {
	return &queue{
		jobs: config.Jobs, caps: config.Caps, outputBudget: config.OutputTokens, spent: config.Spent,
		purse:   purse{caps: config.Caps, before: config.Spent.Usage, records: map[job]*record{}},
		changed: make(chan struct{}), noModel: map[string]*agent.Error{},
	}
}

// update changes the queue's state, and admits whoever may now start.
func (q *queue) update(change func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	change()
	q.purse.allot(q.spent.Usage, nil)
	close(q.changed)
	q.changed = make(chan struct{})
	for len(q.waiting) > 0 {
		next := q.waiting[0]
		refusal := q.refusalLocked(next.model)
		if refusal == nil {
			if q.paused || !q.hasRoom(next) {
				return
			}
			if q.stop = q.capReached(next); q.stop != nil {
				continue
			}
			q.admit(next)
		}
		q.waiting = q.waiting[1:]
		next.admission <- refusal
	}
}

func (q *queue) hasRoom(next *ticket) bool {
	working := len(q.purse.working)
	return working == 0 || q.scouted && working < q.jobs && q.purse.allot(q.spent.Usage, next.account)
}

func (q *queue) capReached(next *ticket) *agent.Error {
	if q.outputBudget > 0 && q.output >= q.outputBudget {
		return agent.Errorf(agent.Capped, "the budget of %d output tokens is spent; resume the run, or raise --token-budget", q.outputBudget)
	}
	return cmp.Or(q.purse.refusal(q.spent.Usage, next.account), q.caps.agentsReached(q.spent.Agents, q.spent.Unreported))
}

func (q *queue) admit(t *ticket) {
	if !q.scouted {
		time.AfterFunc(t.scoutWait, q.open)
	}
	t.admitted, t.cleared, t.leads = true, true, len(q.purse.working) == 0
	q.purse.working = append(q.purse.working, t.account)
	q.spent.Agents++
	q.spent.Unreported++
}

// open lets the agents behind the scout start.
func (q *queue) open() {
	q.update(func() { q.scouted = true })
}

// enter takes the last place in the queue.
func (q *queue) enter(role agent.Role, model string, guess journal.Usage) *ticket {
	t := &ticket{model: model, scoutWait: scanScoutWait, admission: make(chan *agent.Error, 1)}
	if role == agent.Workflow {
		t.scoutWait = workflowScoutWait
	}
	q.update(func() {
		t.account = q.purse.open(job{role, model}, guess)
		q.waiting = append(q.waiting, t)
	})
	return t
}

// wait returns when it is a ticket's turn. Whoever is admitted must leave.
func (q *queue) wait(ctx context.Context, t *ticket) *agent.Error {
	select {
	case refusal := <-t.admission:
		return refusal
	case <-ctx.Done():
		q.withdraw(t)
		return stopped()
	}
}

// withdraw gives up a place, admitted or not, in which no agent was started.
func (q *queue) withdraw(t *ticket) {
	q.update(func() {
		if !t.admitted {
			q.waiting = slices.DeleteFunc(q.waiting, func(other *ticket) bool { return other == t })
			return
		}
		q.purse.close(t.account, false)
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
		q.purse.charge(t.account, usage)
	})
}

// leave gives up a place. A divisible call will be tried again in halves, so its
// failure says nothing yet about the agent, unless the agent was out of reach.
func (q *queue) leave(t *ticket, failure *agent.Error, call Call) {
	q.update(func() {
		q.purse.close(t.account, failure == nil)
		q.scouted = true
		if failure == nil {
			q.succeeded, q.failures, q.refusals, q.questionsRefused = true, 0, 0, 0
			return
		}
		switch failure.Kind {
		case agent.Auth, agent.Quota, agent.Capped:
			q.haltLocked(failure)
		case agent.NoModel:
			q.noModel[t.model] = failure
		case agent.Stopped:
		case agent.Refusal:
			q.countRefusal(failure, call.askedAgain)
		case agent.Transient, agent.RateLimited:
			q.countFailure(failure)
		default:
			if !call.divisible {
				q.countFailure(failure)
			}
		}
	})
}

func (q *queue) tooMany(inARow int) bool {
	return inARow >= failuresLater || inARow >= failuresAtStart && !q.succeeded
}

func (q *queue) countRefusal(refusal *agent.Error, askedAgain bool) {
	if !askedAgain {
		q.questionsRefused++
	}
	if q.refusals++; q.tooMany(q.refusals) && q.questionsRefused >= refusedQuestions {
		q.haltLocked(agent.Errorf(agent.Stopped, "%d requests in a row were refused, the last with: %s; try another --model, or name a --fallback-model", q.refusals, refusal.Message))
	}
}

func (q *queue) countFailure(failure *agent.Error) {
	if q.failures++; q.tooMany(q.failures) {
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

// mayRequest is why a working agent may send no further request, if so. If it must
// first wait for older agents, held is closed when it should ask again.
func (q *queue) mayRequest(t *ticket) (held <-chan struct{}, refusal *agent.Error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case q.stop != nil && (q.stop.Kind == agent.Auth || q.stop.Kind == agent.Quota):
		return nil, q.stop
	case t.leads, t.cleared && q.caps.reached(q.spent.Usage) == nil:
		return nil, nil
	case slices.Index(q.purse.working, t.account) <= 0: // it has nobody to wait for
		return nil, q.purse.refusal(q.spent.Usage, t.account)
	}
	return q.changed, nil
}
