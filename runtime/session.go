package runtime

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"canvass/cache"
	"canvass/journal"
	"canvass/runtime/agent"
	"canvass/runtime/source"
	"canvass/runtime/tools"
	"canvass/secret"
)

const (
	// An answer may be offered this often. A scan gives up sooner than a
	// workflow, because it goes on to ask for less at a time.
	scanTries     = 3
	workflowTries = 5

	maxProblems = 20

	// MaxAnswerBytes bounds one answer.
	MaxAnswerBytes = 4 << 20
)

// session is one agent at work: the [agent.Session] that its backend is lent.
type session struct {
	owner      *Run
	call       Call
	model      agent.Model
	permission agent.Permission
	judge      func(json.RawMessage) []string
	number     int
	ticket     *ticket
	abort      context.CancelCauseFunc

	mu        sync.Mutex
	result    Result
	accepted  bool
	tries     int
	toolCalls int
	usage     *journal.Usage
	tainted   error // the snapshot could not answer a tool call truly
}

func (r *Run) newSession(call Call, model agent.Model) (*session, error) {
	s := &session{owner: r, call: call, model: model, judge: call.judge}
	if call.Desk != nil && call.Tools == nil {
		s.permission = min(call.Permission, r.config.Permission)
	}
	if s.judge != nil {
		return s, nil
	}
	validate, err := r.validator(call.Schema)
	s.judge = func(value json.RawMessage) []string {
		if problems := validate(value); len(problems) > 0 || call.Check == nil {
			return problems
		}
		return call.Check(value)
	}
	return s, err
}

func (s *session) run(parent context.Context) (Result, *agent.Error) {
	r := s.owner
	r.Emit(journal.Event{Type: journal.CallStarted, Call: s.number})
	ctx, abort := context.WithCancelCause(parent)
	defer abort(nil)
	s.abort = abort
	total, silence := s.deadlines()
	if total > 0 {
		defer time.AfterFunc(total, func() { abort(agent.Errorf(agent.TimedOut, "no answer within %s (--timeout)", total)) }).Stop()
	}
	task := agent.Task{
		Role: s.call.Role, System: s.call.System, Prompt: s.call.Prompt, Input: s.call.Input, Schema: s.call.Schema,
		Model: s.model, MaxTurns: r.config.MaxTurns, FirstToken: silence, Permission: s.permission,
	}
	if s.call.Desk != nil {
		task.Dir = s.call.Desk.Dir()
	}
	changed := s.watchDesk(context.WithoutCancel(ctx))
	err := r.config.Backend.Run(ctx, task, s)
	wrote := changed()

	s.mu.Lock()
	defer s.mu.Unlock()
	s.result.Wrote = s.result.Wrote || wrote
	if r.info.UnseenReads && s.call.Tools != nil && s.tainted == nil {
		var whole cache.Evidence
		whole, s.tainted = s.call.Tools.Whole()
		s.result.Evidence = []cache.Evidence{whole}
	}
	s.result.Origin = cache.Origin{Run: r.journal.ID(), Call: s.number, Backend: r.info.Kind, Model: s.model.String(), Time: time.Now().UTC()}
	if s.usage != nil {
		s.result.Usage = &cache.Usage{InputTokens: s.usage.InputTokens, OutputTokens: s.usage.OutputTokens}
		if s.usage.Unpriced == 0 {
			s.result.Usage.USD = &s.usage.USD
		}
	}
	switch {
	case s.tainted != nil:
		return s.result, agent.Errorf(agent.Other, "%v", s.tainted)
	case s.accepted: // whatever went wrong afterwards, the answer was paid for
		return s.result, nil
	case parent.Err() != nil:
		return s.result, stopped()
	case ctx.Err() != nil:
		return s.result, agent.AsError(context.Cause(ctx))
	case err == nil:
		return s.result, agent.Errorf(agent.Invalid, "the agent ended without an answer")
	}
	failure := *agent.AsError(err)
	failure.Message = secret.Mask(failure.Message) // a program's last words may hold a key
	return s.result, &failure
}

// deadlines are the user's, or else the defaults, which give a model that is told
// to think hard more time to do so in silence.
func (s *session) deadlines() (total, silence time.Duration) {
	config, scale := s.owner.config, time.Duration(1)
	if s.owner.info.Attended {
		return config.Timeout, 0
	} else if s.model.Effort == "xhigh" || s.model.Effort == "max" || s.permission > agent.Read {
		scale = 3
	}
	silence = cmp.Or(s.call.Silence, config.FirstToken, scale*DefaultFirstToken)
	return cmp.Or(config.Timeout, scale*DefaultTimeout), min(silence, cmp.Or(config.FirstToken, silence))
}

// watchDesk returns a function that reports whether the work tree has changed,
// since an agent may write with tools of its own.
func (s *session) watchDesk(ctx context.Context) (changed func() bool) {
	if s.permission == agent.Read {
		return func() bool { return false }
	}
	before, beforeErr := s.call.Desk.Digest(ctx)
	return func() bool {
		after, afterErr := s.call.Desk.Digest(ctx)
		return before != after || beforeErr != nil || afterErr != nil
	}
}

func (s *session) Tools() []agent.Tool {
	var specs []agent.Tool
	if s.call.Tools != nil || s.call.Desk != nil {
		specs = append(tools.Specs(), tools.WriteSpecs(s.permission)...)
	}
	for _, extra := range s.call.Extra {
		specs = append(specs, extra.Tool)
	}
	return specs
}

func (s *session) Call(ctx context.Context, tool string, args json.RawMessage) (string, error) {
	s.owner.queue.open()
	s.mu.Lock()
	s.toolCalls++
	exhausted := s.toolCalls > s.owner.config.MaxTurns*agent.ToolCallsPerTurn
	s.mu.Unlock()
	if exhausted {
		failure := agent.OutOfToolCalls()
		s.abort(failure)
		return "", failure
	}
	s.owner.Emit(journal.Event{Type: journal.CallTool, Call: s.number, Message: source.Excerpt(tool+" "+string(args), 0, 200)})
	if at := slices.IndexFunc(s.call.Extra, func(extra Tool) bool { return extra.Name == tool }); at >= 0 {
		return s.call.Extra[at].Run(ctx, args)
	}
	var reply tools.Reply
	var err error
	switch {
	case s.call.Tools != nil:
		reply, err = s.call.Tools.Call(ctx, tool, args)
	case s.call.Desk != nil:
		reply, err = s.call.Desk.Call(ctx, s.permission, tool, args)
	default:
		return "", fmt.Errorf("there is no tool %q", tool)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.result.Wrote = s.result.Wrote || reply.Wrote
	if err != nil {
		if ctx.Err() == nil {
			s.tainted = err
			s.abort(err)
		}
		return "", err
	}
	if seen := reply.Evidence; seen != nil && !slices.ContainsFunc(s.result.Evidence, func(e cache.Evidence) bool {
		return e.Answer == seen.Answer && e.Tool == seen.Tool && bytes.Equal(e.Query, seen.Query)
	}) {
		s.result.Evidence = append(s.result.Evidence, *seen)
	}
	if reply.Failed {
		return "", errors.New(reply.Text)
	}
	return reply.Text, nil
}

func (s *session) Submit(value json.RawMessage) ([]string, error) {
	s.owner.queue.open()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.accepted {
		return nil, nil
	}
	s.tries++
	s.result.Value = slices.Clone(value[:min(len(value), MaxAnswerBytes)])
	problems := []string{fmt.Sprintf("the answer is over %d MB; make it shorter", MaxAnswerBytes>>20)}
	if len(value) <= MaxAnswerBytes {
		problems = s.judge(value)
	}
	problems = problems[:min(len(problems), maxProblems)]
	if s.accepted = len(problems) == 0; s.accepted {
		return nil, nil
	}
	if s.tries >= workflowTries || s.tries >= scanTries && s.call.Role != agent.Workflow && s.call.Role != agent.Plan {
		return nil, agent.Errorf(agent.Invalid, "%s", strings.Join(problems[:min(len(problems), 3)], "; "))
	}
	return problems, nil
}

func (s *session) Request(ctx context.Context, send func(context.Context) error) error {
	return s.owner.limiter.do(ctx, func(ctx context.Context) error {
		if refusal := s.owner.queue.mayRequest(); refusal != nil {
			return refusal
		}
		return send(ctx)
	})
}

func (s *session) Spend(used agent.Usage) {
	// An agent cannot earn budget by reporting less than nothing.
	used.Input, used.Output = max(0, used.Input), max(0, used.Output)
	usage := s.owner.price(s.model, used)
	s.mu.Lock()
	if s.usage == nil {
		s.usage = &journal.Usage{}
	}
	s.usage.Add(usage)
	s.mu.Unlock()
	s.owner.Emit(journal.Event{Type: journal.CallSpent, Call: s.number, Usage: &usage})
	s.owner.queue.spend(s.ticket, usage)
}
