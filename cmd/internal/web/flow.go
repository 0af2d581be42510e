package web

import (
	"reflect"
	"time"

	"canvass/internal/app"
	"canvass/runtime/workflow/flow"
)

const questionPause = 200 * time.Millisecond

func replyAs(from flow.Sender) handler {
	return withBody(func(r request, reply flow.Reply) (any, error) {
		return struct{}{}, from.Send(r.Context(), r.run, reply)
	})
}

// streamQuestion sends the open question, and null while there is none.
func streamQuestion(r request) (any, error) {
	return streamChanges(r, questionPause, func() *flow.Question {
		q, _ := flow.OpenQuestion(r.Context(), r.run) // a run that cannot say has none
		return q
	})
}

func (s *Server) streamApprovals(r request) (any, error) {
	return streamChanges(r, listPause, func() []app.WaitingFlow {
		summaries, _ := s.catalog.since(-1, "")
		return app.Approvals(r.Context(), s.runs, summaries)
	})
}

func streamChanges[T any](r request, pause time.Duration, look func() T) (any, error) {
	var sent *T
	for range r.every(pause) {
		if now := look(); !reflect.DeepEqual(&now, sent) {
			r.send(now)
			sent = &now
		}
	}
	return nil, nil
}
