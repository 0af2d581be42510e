package web

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"canvass/journal"
)

// request is one call of the API.
type request struct {
	*http.Request
	w   http.ResponseWriter
	run journal.Folder // "" unless the path names one
}

// handler returns the answer to send as JSON, or nil if it has written its own. Its error is shown to the user.
type handler func(request) (any, error)

func (s *Server) serve(handle handler) http.HandlerFunc {
	return func(w http.ResponseWriter, incoming *http.Request) {
		r := request{Request: incoming, w: w}
		if id := r.PathValue("id"); id != "" {
			var err error
			if r.run, err = s.runs.Find(id); err != nil {
				http.Error(w, err.Error(), http.StatusNotFound)
				return
			}
		}
		if answer, err := handle(r); err != nil {
			http.Error(w, err.Error(), http.StatusConflict)
		} else if answer != nil {
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(answer) // it fails only if the page has gone
		}
	}
}

// withBody gives a handler the JSON that the page has sent.
func withBody[Body any](handle func(request, Body) (any, error)) handler {
	return func(r request) (any, error) {
		var body Body
		decoder := json.NewDecoder(r.Body)
		decoder.DisallowUnknownFields()
		err := decoder.Decode(&body)
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			return nil, fmt.Errorf("the request is larger than %d MB", maxBody>>20)
		} else if err != nil {
			return nil, fmt.Errorf("the request could not be read: %w", err)
		}
		return handle(r, body)
	}
}

// send adds one line to a response that stays open. It leaves a broken connection for [request.every] to notice.
func (r request) send(value any) {
	r.w.Header().Set("Content-Type", "application/x-ndjson")
	if json.NewEncoder(r.w).Encode(value) == nil {
		_ = http.NewResponseController(r.w).Flush()
	}
}

// every yields at once, and then after each pause for as long as the page listens.
func (r request) every(pause time.Duration) func(yield func() bool) {
	return func(yield func() bool) {
		for yield() {
			select {
			case <-time.After(pause):
			case <-r.Context().Done():
				return
			}
		}
	}
}
