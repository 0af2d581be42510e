package runtime

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"canvass/cache"
	"canvass/journal"
	"canvass/runtime/agent"
	"canvass/runtime/salvage"
	"canvass/runtime/source"
	"canvass/runtime/tools"
	"canvass/secret"
)

const (
	maxProblems = 20

	// maxTokens keeps a wild count from overflowing what a run has spent.
	maxTokens = 1e12

	// MaxAnswerBytes bounds one answer.
	MaxAnswerBytes = 4 << 20
)

var errOver = errors.New("the task is over")

// The methods of [agent.Session], which are all that a backend is lent.

func (s *session) Tools() []agent.Tool {
	var specs []agent.Tool
	if s.call.Tools != nil || s.call.Workdir != nil {
		specs = append(tools.Specs(), tools.WriteSpecs(s.permission)...)
	}
	for _, extra := range s.call.Extra {
		specs = append(specs, extra.Tool)
	}
	return specs
}

func (s *session) Call(ctx context.Context, tool string, args json.RawMessage) (string, error) {
	s.owner.Queue.open()
	s.mu.Lock()
	s.toolCalls++
	over, exhausted := s.over, s.toolCalls > s.maxTurns()*agent.ToolCallsPerTurn
	s.mu.Unlock()
	if over {
		return "", errOver
	}
	if exhausted {
		failure := agent.OutOfToolCalls()
		s.abort(failure)
		return "", failure
	}
	s.owner.Emit(journal.Event{Type: journal.CallTool, Call: s.number, Message: source.Excerpt(secret.Mask(tool+" "+string(args)), 0, 200)})
	if at := slices.IndexFunc(s.call.Extra, func(extra Tool) bool { return extra.Name == tool }); at >= 0 {
		return s.call.Extra[at].Run(ctx, args)
	}
	var reply tools.Reply
	var err error
	switch {
	case s.call.Tools != nil:
		reply, err = s.call.Tools.Call(ctx, tool, args)
	case s.call.Workdir != nil:
		reply, err = s.call.Workdir.Call(ctx, s.permission, tool, args)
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
	s.passages, s.replies = append(s.passages, reply.Passages...), append(s.replies, reply.Text)
	if reply.Failed {
		return "", errors.New(reply.Text)
	}
	return reply.Text, nil
}

func (s *session) Submit(value json.RawMessage) ([]string, error) {
	s.owner.Queue.open()
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.accepted:
		return nil, nil
	case s.over:
		return nil, errOver
	}
	s.tries++
	if schema, err := s.owner.schemas.compile(s.call.Schema); err == nil && s.call.Schema != nil && len(value) <= MaxAnswerBytes {
		value = salvage.Answer(schema, value, append(slices.Clip(s.replies), s.call.Prompt))
	}
	s.result.Value = slices.Clone(value[:min(len(value), MaxAnswerBytes)])
	problems := []string{fmt.Sprintf("the answer is over %d MB; make it shorter", MaxAnswerBytes>>20)}
	if len(value) <= MaxAnswerBytes {
		problems = s.judge(value, &Offer{passages: slices.Concat(s.call.Shown, s.passages), unseenReads: s.owner.info.UnseenReads, first: s.tries == 1})
	}
	problems = problems[:min(len(problems), maxProblems)]
	s.accepted = len(problems) == 0
	if s.over = s.accepted || s.tries == triesOf(s.call.Role); !s.over {
		return problems, nil
	}
	if s.owner.info.LateUsage && s.tainted == nil {
		s.keepAtOnce()
	}
	if s.accepted {
		return nil, nil
	}
	return nil, agent.Errorf(agent.Invalid, "%s", strings.Join(problems[:min(len(problems), 3)], "; "))
}

// triesOf is how often an answer may be offered. A scan gives up sooner than a
// workflow, because it goes on to ask for less at a time.
func triesOf(role agent.Role) int {
	if role == agent.Workflow || role == agent.Plan {
		return 5
	}
	return 3
}

// keepAtOnce stores the last answer of an agent that has yet to end, so that a
// kill meanwhile loses nothing. It needs the lock.
func (s *session) keepAtOnce() {
	result := s.resultSoFar()
	s.keep(result, s.accepted)
	if s.accepted {
		s.owner.Emit(journal.Event{Type: journal.CallAnswered, Call: s.number, Outcome: s.outcome(result, nil)})
	}
}

func (s *session) Request(ctx context.Context, send func(context.Context) error) error {
	_, silence := s.deadlines()
	return s.owner.limiter.do(ctx, s.deadline, silence, s.awaitFunds, func(ctx context.Context) error {
		if _, refusal := s.owner.Queue.mayRequest(s.ticket); refusal != nil {
			return refusal
		}
		return send(ctx)
	})
}

func (s *session) Spend(used agent.Charge) {
	// An agent cannot earn budget by reporting less than nothing.
	for _, count := range []*int64{&used.Input, &used.CacheRead, &used.CacheWrite, &used.Output} {
		*count = min(max(*count, 0), maxTokens)
	}
	// Zero is what many report when they do not know.
	if used.USD != nil && *used.USD <= 0 {
		used.USD = nil
	}
	if used == (agent.Charge{}) && !s.owner.info.Free {
		return
	}
	s.charge(used)
}

// charge records a cost that is known, even if it is none.
func (s *session) charge(used agent.Charge) {
	prompt := used.Input + used.CacheRead + used.CacheWrite
	if s.owner.info.OneRequest { // It reports the sum of its requests, which says nothing of the longest.
		prompt = 0
	}
	usage := s.owner.Models.price(s.model, used, prompt)
	s.mu.Lock()
	s.tally.addRequest(used)
	if s.usage == nil {
		s.usage = &journal.Usage{}
	}
	s.usage.Add(usage)
	s.mu.Unlock()
	s.owner.Emit(journal.Event{Type: journal.CallSpent, Call: s.number, Usage: &usage})
	s.owner.Queue.spend(s.ticket, usage)
}
