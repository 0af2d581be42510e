package loop

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/openai/openai-go/v3/packages/ssestream"

	"canvass/runtime/agent"
)

// Stream is what every wire format keeps while it gathers a response from server-sent events.
type Stream struct {
	Endpoint *Endpoint
	Progress func(bytes int)
	// While the model is Thinking, whatever arrives is a sign of life, even a comment that keeps the stream open.
	Thinking bool
	Turn     Response
}

// Read takes the outcome of a request, and passes each event of its stream to
// read until that reports the last one or fails. A stream that ends before
// then is an error, however much of an answer it held.
func (s *Stream) Read(response *http.Response, sendErr error, read func(data []byte) (last bool, err error)) error {
	e := s.Endpoint
	if response == nil {
		return e.unreached(sendErr)
	}
	e.reached.Store(true)
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		body, _ := io.ReadAll(io.LimitReader(response.Body, 1<<20)) // The status alone says enough.
		failure := e.failure(response.StatusCode, body)
		failure.RetryAfter = cmp.Or(retryAfter(response.Header, time.Now()), retryDelay(body))
		return &StatusError{Status: response.StatusCode, Body: string(body), Failure: failure}
	}

	if response.Request != nil {
		s.Turn.Taken = max(response.Request.ContentLength, 0)
	}
	response.Body = listener{response.Body, s}
	streamed := false
	for events := ssestream.NewDecoder(response); events.Next(); {
		data := events.Event().Data
		if len(bytes.TrimSpace(data)) == 0 {
			continue
		}
		streamed = true
		last, err := read(data)
		if _, isFailure := errors.AsType[*agent.Error](err); err != nil && !isFailure {
			return agent.Errorf(agent.Transient, "%s sent an event that cannot be read: %v", e.name, err)
		}
		if last || err != nil {
			drain(response.Body)
			return err
		}
	}
	if content := response.Header.Get("Content-Type"); !streamed && content != "" && !strings.Contains(content, "event-stream") {
		failure := agent.Errorf(agent.NoModel, "%s answered with %s, not with a stream of events; check %s", e.name, brief(content), e.provider.URLVariable)
		return &StatusError{Status: response.StatusCode, Failure: failure}
	}
	return agent.Errorf(agent.Transient, "the stream from %s ended before the model had finished", e.name)
}

type listener struct {
	io.ReadCloser
	stream *Stream
}

func (l listener) Read(into []byte) (int, error) {
	count, err := l.ReadCloser.Read(into)
	if count > 0 && l.stream.Thinking {
		l.stream.Progress(0)
	}
	return count, err
}

// drain reads a finished stream to its end, without which its connection could
// not be used again, but does not wait for a server that holds it open.
func drain(body io.ReadCloser) {
	patience := time.AfterFunc(250*time.Millisecond, func() { _ = body.Close() })
	defer patience.Stop()
	_, _ = io.Copy(io.Discard, body)
}

// Failure is the failure that an event reports in the middle of the stream.
func (s *Stream) Failure(event []byte) error { return s.Endpoint.failure(0, event) }

// StatusError is the failure of a request that the server did not take up.
type StatusError struct {
	Status  int
	Body    string // as it came, so never to be shown
	Failure *agent.Error
}

func (e *StatusError) Error() string { return e.Failure.Error() }
func (e *StatusError) Unwrap() error { return e.Failure }
