package runtime

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"canvass/cache"
	"canvass/journal"
	"canvass/runtime/agent"
	"canvass/runtime/tools"
	"canvass/secret"
)

// session is one agent at work: the [agent.Session] that its backend is lent.
type session struct {
	owner      *Run
	call       Call
	model      agent.Model
	permission agent.Permission
	judge      func(json.RawMessage, *Offer) []string
	number     int
	ticket     *ticket
	abort      context.CancelCauseFunc
	deadline   *deadline

	keeping sync.Once

	mu        sync.Mutex
	result    Result
	accepted  bool
	over      bool // no further answer or tool call is taken
	tries     int
	toolCalls int
	passages  []tools.Passage
	replies   []string // of tools, which an answer must not merely quote
	usage     *journal.Usage
	tally     tally
	tainted   error // the snapshot could not answer a tool call truly
}

func (r *Run) newSession(call Call, model agent.Model) (*session, error) {
	s := &session{owner: r, call: call, model: model, judge: call.judge}
	if call.Workdir != nil && call.Tools == nil {
		s.permission = min(call.Permission, r.config.Permission)
	}
	if s.judge != nil {
		return s, nil
	}
	validate, err := r.schemas.validator(call.Schema)
	s.judge = func(value json.RawMessage, _ *Offer) []string {
		if problems := validate(value); len(problems) > 0 || call.Check == nil {
			return problems
		}
		return call.Check(value)
	}
	return s, err
}

// awaitTurn takes a place in the queue. Unless it fails, the agent may start.
func (s *session) awaitTurn(ctx context.Context) *agent.Error {
	r, call := s.owner, s.call
	var guess journal.Usage
	if !r.info.NoUsage && !r.info.Free {
		guess = r.Costs.guess(call.Role, s.model, len(s.Tools()) > 0, len(call.System)+len(call.Prompt), 1)
	}
	s.ticket = r.Queue.enter(call, s.model.Name, guess)
	if call.Queued != nil {
		call.Queued(s.number)
	}
	if refusal := r.Queue.wait(ctx, s.ticket); refusal != nil {
		return refusal
	}
	if overflow := s.knownOverflow(); overflow != nil {
		r.Queue.withdraw(s.ticket)
		return overflow
	}
	if call.Begin == nil {
		return nil
	}
	if err := call.Begin(&s.call); err != nil {
		r.Queue.withdraw(s.ticket)
		return agent.AsError(err)
	}
	return nil
}

// awaitFunds returns when the agent's next request can be paid for, or never will be.
func (s *session) awaitFunds(ctx context.Context) error {
	held, _ := s.owner.Queue.mayRequest(s.ticket)
	for held != nil {
		select {
		case <-held:
			held, _ = s.owner.Queue.mayRequest(s.ticket)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// run has the backend work on the call, and stores what comes of that.
func (s *session) run(parent context.Context) (Result, *agent.Error) {
	r := s.owner
	ctx, abort := context.WithCancelCause(parent)
	defer abort(nil)
	s.abort = abort
	total, silence := s.deadlines()
	s.deadline = newDeadline(total, func() { abort(agent.Errorf(agent.TimedOut, "no answer within %s (--timeout)", total)) })
	defer s.deadline.pause()
	task := agent.Task{
		Role: s.call.Role, System: s.call.System, Prompt: s.call.Prompt, Input: s.call.Input, Schema: s.call.Schema,
		Model: s.model, MaxTurns: s.maxTurns(), FirstToken: silence, Permission: s.permission,
	}
	if s.call.Workdir != nil {
		task.Dir = s.call.Workdir.Dir()
	}
	changed := s.watchWorkdir(context.WithoutCancel(ctx))
	err := r.config.Backend.Run(ctx, task, s)
	wrote := changed()

	s.mu.Lock()
	defer s.mu.Unlock()
	s.over, s.result.Wrote = true, s.result.Wrote || wrote
	if toolset := s.call.Tools; r.info.UnseenReads && toolset != nil && s.tries > 0 {
		s.result.Evidence = []cache.Evidence{toolset.Whole()}
		s.result.unfounded = !toolset.Tree().Live.Unchanged(context.WithoutCancel(ctx))
	}
	result := s.resultSoFar()
	if s.tainted != nil {
		return result, agent.Errorf(agent.Other, "%v", s.tainted)
	}
	s.keep(result, s.accepted)
	switch {
	case s.accepted: // whatever went wrong afterwards, the answer was paid for
		if s.usage == nil {
			s.warnOfUncounted()
		}
		r.config.History.add(s.call, historyKey(r.info, s.call.Role, s.model), s.tally)
		return result, nil
	case parent.Err() != nil:
		return result, stopped()
	case ctx.Err() != nil:
		return result, agent.AsError(context.Cause(ctx))
	case err == nil:
		return result, agent.Errorf(agent.Invalid, "the agent ended without an answer")
	}
	failure := *agent.AsError(err)
	failure.Message = secret.Mask(failure.Message) // a program's last words may hold a key
	return result, &failure
}

// resultSoFar needs the lock.
func (s *session) resultSoFar() Result {
	result := s.result
	result.Call = s.number
	if toolset := s.call.Tools; toolset != nil && !s.owner.info.UnseenReads {
		result.Evidence = slices.Concat(result.Evidence, toolset.Order(slices.Concat(s.call.Shown, s.passages)))
	}
	result.Origin = cache.Origin{Run: s.owner.journal.ID(), Call: s.number, Backend: s.owner.info.Kind, Model: s.model.String(), Time: time.Now().UTC()}
	if s.usage != nil {
		result.Usage = &cache.Charge{InputTokens: s.usage.InputTokens, OutputTokens: s.usage.OutputTokens}
		if s.usage.Unpriced == 0 {
			result.Usage.USD = new(s.usage.USD)
		}
	}
	return result
}

// keep halts the run if the result cannot be stored, since no other could be.
func (s *session) keep(result Result, answered bool) {
	if s.call.keep == nil {
		return
	}
	s.keeping.Do(func() {
		if err := errors.Join(s.call.keep(result, answered), s.owner.journal.Err()); err != nil {
			s.owner.Queue.Halt(agent.Errorf(agent.Stopped, "results can no longer be stored: %v", err))
		}
	})
}

// outcome is a result as the journal has it.
func (s *session) outcome(result Result, failure *agent.Error) *journal.Outcome {
	answer := string(result.Value)
	if s.call.Role != agent.Workflow {
		answer = secret.Mask(answer) // an agent with tools of its own may have seen one
	}
	outcome := &journal.Outcome{Answer: s.owner.journal.Keep(answer), Wrote: result.Wrote}
	if failure != nil {
		outcome.Failure, outcome.Error = string(failure.Kind), failure.Message
	}
	return outcome
}

func (s *session) maxTurns() int {
	most := s.owner.config.MaxTurns
	return min(most, cmp.Or(s.call.MaxTurns, most))
}

// deadlines are the user's, or else the defaults, which give a model that is told
// to think hard more time to do so in silence.
func (s *session) deadlines() (total, silence time.Duration) {
	config, scale := s.owner.config, time.Duration(1)
	if s.owner.info.Attended {
		return config.Timeout, 0
	}
	if s.model.Effort == "xhigh" || s.model.Effort == "max" || s.model.Tier == "flex" || s.permission > agent.Read {
		scale = 3
	}
	silence = cmp.Or(s.call.Silence, config.FirstToken, scale*DefaultFirstToken)
	return cmp.Or(config.Timeout, scale*DefaultTimeout), min(silence, cmp.Or(config.FirstToken, silence))
}

// watchWorkdir returns a function that reports whether the work tree has changed,
// since an agent may write with tools of its own.
func (s *session) watchWorkdir(ctx context.Context) (changed func() bool) {
	if s.permission == agent.Read {
		return func() bool { return false }
	}
	before, beforeErr := s.call.Workdir.Digest(ctx)
	return func() bool {
		after, afterErr := s.call.Workdir.Digest(ctx)
		return before != after || beforeErr != nil || afterErr != nil
	}
}

// warnOfUncounted says once that the caps on money and tokens do not see an agent
// at work, unless the run has never claimed to have any.
func (s *session) warnOfUncounted() {
	r, caps := s.owner, s.owner.config.Caps
	if r.info.NoUsage && caps.USD == DefaultCaps.USD && caps.Tokens == DefaultCaps.Tokens && r.config.OutputTokens == 0 {
		return
	}
	r.uncounted.Do(func() {
		r.Warn(fmt.Sprintf("an agent reported no usage, so it counts against no cap or budget in dollars or tokens; "+
			"the run stops after %d such agents (--max-agents)", caps.unreportedAgents()))
	})
}
