package web

import (
	"encoding/json"
	"net/http"
	"time"
)

// stream is a response that stays open, and gets one JSON value a line.
type stream struct {
	w http.ResponseWriter
	r *http.Request
}

func newStream(w http.ResponseWriter, r *http.Request) stream {
	w.Header().Set("Content-Type", "application/x-ndjson")
	return stream{w, r}
}

// send leaves a broken connection for [stream.every] to notice.
func (s stream) send(value any) {
	if json.NewEncoder(s.w).Encode(value) == nil {
		_ = http.NewResponseController(s.w).Flush()
	}
}

// every yields at once, and then after each pause for as long as the page listens.
func (s stream) every(pause time.Duration) func(yield func() bool) {
	return func(yield func() bool) {
		for yield() {
			select {
			case <-time.After(pause):
			case <-s.r.Context().Done():
				return
			}
		}
	}
}
