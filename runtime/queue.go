package runtime

import (
	"cmp"
	"context"
	"slices"
	"strings"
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

	// A run, or its skim, gives up after this many calls in a row have failed for good: sooner
	// if none has ever succeeded, since then the set-up is the likely cause.
	failuresAtStart = 20
	failuresLater   = 60

	// Refusals must also be of this many separate questions, since one that offends
	// is refused again in each of its halves.
	refusedQuestions = 5
)

// Queue admits agents in order of arrival, within the run's jobs and caps.
//
// The first agent is a scout: it works alone until a model has answered it, so
// a wrong key costs one call, and its siblings find their shared prompt cached.
type Queue struct {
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

	spent  Spent
	output int64 // tokens since this start

	// The skim has a model of its own, and sites can be reviewed without it. So its failures,
	// in [Call.Spare] reviews too, are counted apart, and stop nothing else.
	streak, skimStreak streak
	skimStop           *agent.Error

	// If the first spare review fails, no other is tried, or their failures could use up a cap run after run.
	spareAnswered bool
	spareStop     *agent.Error
}

// streak counts the failures since the last answer.
type streak struct {
	succeeded                            bool // ever
	failures, refusals, questionsRefused int
}

// ticket is one agent's place in the queue.
type ticket struct {
	*account
	spare       bool
	spareReview bool
	portion     *Portion
	model       string
	admitted    bool
	reported    bool
	scoutWait   time.Duration     // if it is the first
	admission   chan *agent.Error // nil admits it
}

func newQueue(config Config) *Queue {
	return &Queue{
		jobs: config.Jobs, caps: config.Caps, outputBudget: config.OutputTokens, spent: config.Spent,
		purse:   purse{caps: config.Caps, before: config.Spent.Usage, records: map[job]*record{}},
		changed: make(chan struct{}), noModel: map[string]*agent.Error{},
	}
}

// update changes the queue's state, and admits whoever may now start.
func (q *Queue) update(change func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	change()
	q.purse.allot(q.spent.Usage, nil)
	close(q.changed)
	q.changed = make(chan struct{})
	for len(q.waiting) > 0 {
		next := q.waiting[0]
		refusal := q.refusalLocked(next.spare, next.model)
		if next.spareReview {
			refusal = cmp.Or(refusal, q.spareStop)
		}
		if refusal == nil {
			if q.paused || !q.hasRoom(next) {
				return
			}
			if q.stop = q.capReached(next); q.stop != nil {
				continue
			}
			if refusal = next.portion.refusalLocked(next.account); refusal == nil {
				q.admit(next)
			}
		}
		q.waiting = q.waiting[1:]
		next.admission <- refusal
	}
}

func (q *Queue) hasRoom(next *ticket) bool {
	working := len(q.purse.working)
	return working == 0 || q.scouted && working < q.jobs && q.purse.allot(q.spent.Usage, next.account)
}

func (q *Queue) capReached(next *ticket) *agent.Error {
	if q.outputBudget > 0 && q.output >= q.outputBudget {
		return agent.Errorf(agent.Capped, "the budget of %d output tokens is spent; resume the run, or raise --token-budget", q.outputBudget)
	}
	return cmp.Or(q.purse.refusal(q.spent.Usage, next.account), q.caps.agentsReached(q.spent.Agents, q.spent.Unreported))
}

func (q *Queue) admit(t *ticket) {
	if !q.scouted {
		time.AfterFunc(t.scoutWait, q.open)
	}
	t.admitted, t.cleared, t.leads = true, true, len(q.purse.working) == 0
	q.purse.working = append(q.purse.working, t.account)
	q.spent.Agents++
	q.spent.Unreported++
}

// open lets the agents behind the scout start.
func (q *Queue) open() {
	q.update(func() { q.scouted = true })
}

// enter takes the last place in the queue.
func (q *Queue) enter(call Call, model string, guess journal.Usage) *ticket {
	t := &ticket{spare: call.Spare, spareReview: call.Spare && call.Role == agent.Map, portion: call.Portion, model: model, scoutWait: scanScoutWait, admission: make(chan *agent.Error, 1)}
	if call.Role == agent.Workflow {
		t.scoutWait = workflowScoutWait
	}
	q.update(func() {
		t.account = q.purse.open(job{call.Role, model}, guess)
		q.waiting = append(q.waiting, t)
	})
	return t
}

// wait returns when it is a ticket's turn. Whoever is admitted must leave.
func (q *Queue) wait(ctx context.Context, t *ticket) *agent.Error {
	select {
	case refusal := <-t.admission:
		return refusal
	case <-ctx.Done():
		q.withdraw(t)
		return stopped()
	}
}

// withdraw gives up a place, admitted or not, in which no agent was started.
func (q *Queue) withdraw(t *ticket) {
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

func (q *Queue) spend(t *ticket, usage journal.Usage) {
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

// leave gives up a place.
func (q *Queue) leave(t *ticket, failure *agent.Error, call Call) {
	q.update(func() {
		q.purse.close(t.account, failure == nil)
		q.scouted = true
		if t.spareReview && !q.spareAnswered {
			q.spareAnswered, q.spareStop = failure == nil, failure
		}
		streak := &q.streak
		if t.spare {
			streak = &q.skimStreak
		}
		switch why := streak.add(failure, call); {
		case why == nil:
		case why.Kind == agent.Capped:
			q.stop = cmp.Or(q.stop, why)
		case why.Kind == agent.NoModel && !t.spare:
			q.noModel[t.model] = why
		default:
			q.giveUpLocked(t.spare, why)
		}
		if t.spare && failure != nil && (failure.Kind == agent.Auth || failure.Kind == agent.Quota) {
			q.scouted = q.streak.succeeded // a new scout finds out whether the next model fares the same
		}
	})
}

// add counts the end of a call, and returns why no more like it should be made, if so.
func (s *streak) add(failure *agent.Error, call Call) *agent.Error {
	if failure == nil {
		*s = streak{succeeded: true}
		return nil
	}
	switch failure.Kind {
	case agent.Auth, agent.Quota, agent.Capped, agent.NoModel:
		return failure
	case agent.Stopped:
		return nil
	case agent.Refusal:
		return s.addRefusal(failure, call.askedAgain)
	case agent.Transient, agent.RateLimited:
	case agent.Other, agent.TimedOut:
		if call.divisible && !call.Spare { // no site should wait for all of a skim's halves to fail
			return nil
		}
	default:
		if call.divisible { // its halves may fare better
			return nil
		}
	}
	if s.failures++; s.tooMany(s.failures) {
		return agent.Errorf(agent.Stopped, "%d agents in a row failed, the last with: %v", s.failures, failure)
	}
	return nil
}

func (s *streak) addRefusal(refusal *agent.Error, askedAgain bool) *agent.Error {
	if !askedAgain {
		s.questionsRefused++
	}
	if s.refusals++; s.tooMany(s.refusals) && s.questionsRefused >= refusedQuestions {
		return agent.Errorf(agent.Stopped, "%d requests in a row were refused, the last with: %s; try another --model, or name a --fallback-model", s.refusals, refusal.Message)
	}
	return nil
}

func (s *streak) tooMany(inARow int) bool {
	return inARow >= failuresLater || inARow >= failuresAtStart && !s.succeeded
}

// giveUpLocked halts the run, or for a spare call only the skim's model.
func (q *Queue) giveUpLocked(spare bool, why *agent.Error) {
	if !spare {
		q.stop = cmp.Or(q.stop, why)
	} else if q.skimStop == nil {
		q.skimStop = &agent.Error{Kind: agent.NoModel, Message: strings.ReplaceAll(why.Message, " --model", " --skim-model")}
	}
}

// Halt starts no more agents. Those at work may finish.
func (q *Queue) Halt(why *agent.Error) {
	q.update(func() { q.stop = cmp.Or(q.stop, why) })
}

// SkimStopped is why the run, though it may go on, starts no more agents for the skim, or nil.
func (q *Queue) SkimStopped() *agent.Error {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.skimStop
}

// Halted is why the run starts no more agents, or nil.
func (q *Queue) Halted() *agent.Error {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.stop
}

// refusal is why no agent for such a call will be started, if so.
func (q *Queue) refusal(spare bool, model string) *agent.Error {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.refusalLocked(spare, model)
}

func (q *Queue) refusalLocked(spare bool, model string) *agent.Error {
	if spare {
		return cmp.Or(q.skimStop, q.stop, q.noModel[model])
	}
	return cmp.Or(q.stop, q.noModel[model])
}

// mayRequest is why a working agent may send no further request, if so. If it must
// first wait for older agents, held is closed when it should ask again.
func (q *Queue) mayRequest(t *ticket) (held <-chan struct{}, refusal *agent.Error) {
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

// Spent is what the run has used of its caps, with what it started from.
func (q *Queue) Spent() Spent {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.spent
}

// OutputTokens is how many the run's agents have written since this start, and
// the budget for them, if any.
func (q *Queue) OutputTokens() (spent, budget int64) {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.output, q.outputBudget
}
