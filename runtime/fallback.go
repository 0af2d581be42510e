package runtime

import (
	"context"
	"fmt"

	"canvass/runtime/agent"
)

// runOrFallBack runs the session, and after a refusal gives the fallback model the same
// call, in the same place in the queue. It starts afresh, with evidence of its own.
func (s *session) runOrFallBack(ctx context.Context) (Result, *agent.Error) {
	r := s.owner
	result, refusal := s.run(ctx)
	s.noteOverflow(refusal)
	if refusal == nil || refusal.Kind != agent.Refusal {
		return result, refusal
	}
	if s.usage == nil && !r.info.NoUsage && !r.info.OneRequest {
		s.charge(agent.Charge{}) // An API's backend reports all that is billed.
	}
	model, named := r.Models.fallback()
	// Work in the tree is not done twice, and a batch itself asks again for what an answer left open.
	begun := result.Wrote || s.call.judge != nil && result.Value != nil
	if !named || begun || model == s.model {
		return result, refusal
	}
	failure := r.refusal(ctx, s.call.Spare, model)
	if failure == nil {
		r.fellBack.Do(func() { r.Warn(fmt.Sprintf("%s; refused tasks go to %s", refusal.Message, model)) })
		second := &session{
			owner: r, call: s.call, model: model, permission: s.permission, judge: s.judge, number: s.number, ticket: s.ticket,
			usage: s.usage, result: Result{fellBack: true},
		}
		result, failure = second.run(ctx)
		second.noteOverflow(failure)
	}
	if failure == nil || failure.Kind != agent.NoModel {
		return result, failure
	}
	r.Queue.update(func() { r.Queue.noModel[model.Name] = failure }) // The first model may still be asked.
	return result, agent.Errorf(agent.Refusal, "%s; the --fallback-model cannot be used: %s", refusal.Message, failure.Message)
}
