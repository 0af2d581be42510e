package web

import (
	"net/http"
	"reflect"
	"time"

	"canvass/internal/app"
	"canvass/journal"
	"canvass/runtime/workflow/flow"
)

const questionPause = 200 * time.Millisecond

// routeFlows adds what only the full token may even read: the other is handed to agents.
func (s *Server) routeFlows(api *http.ServeMux) {
	for pattern, handle := range map[string]http.HandlerFunc{
		"GET /api/approvals":          s.streamApprovals,
		"GET /api/runs/{id}/question": s.withRun(streamQuestion),
		"POST /api/runs/{id}/answer":  s.withRun(asJSON(replyAs(flow.FromUser))),
		"POST /api/runs/{id}/approve": s.withRun(asJSON(replyAs(flow.FromApprover))),
	} {
		api.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if s.mayAct(r) {
				handle(w, r)
			} else {
				http.Error(w, "this address cannot answer a flow; run `canvass dashboard` for one that can", http.StatusForbidden)
			}
		})
	}
}

func replyAs(from flow.Sender) func(*http.Request, journal.Folder) (struct{}, error) {
	return func(r *http.Request, run journal.Folder) (none struct{}, err error) {
		var reply flow.Reply
		if err := readJSON(r, &reply); err != nil {
			return none, err
		}
		return none, from.Send(r.Context(), run, reply)
	}
}

// streamQuestion sends the open question, and null while there is none.
func streamQuestion(w http.ResponseWriter, r *http.Request, run journal.Folder) error {
	streamChanges(newStream(w, r), questionPause, func() *flow.Question {
		q, _ := flow.OpenQuestion(r.Context(), run) // a run that cannot say has none
		return q
	})
	return nil
}

func (s *Server) streamApprovals(w http.ResponseWriter, r *http.Request) {
	streamChanges(newStream(w, r), listPause, func() []app.WaitingFlow {
		summaries, _ := s.catalog.since(-1, "")
		return app.Approvals(r.Context(), s.runs, summaries)
	})
}

func streamChanges[T any](out stream, pause time.Duration, look func() T) {
	var sent *T
	for range out.every(pause) {
		if now := look(); !reflect.DeepEqual(&now, sent) {
			out.send(now)
			sent = &now
		}
	}
}
