package mcp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"

	"canvass/internal/jsondepth"
)

// A message past these limits is refused before it is parsed. The library would hold
// one of any size in memory, several times over, and answers one that is too deep
// without its id, so that the client waits on.
const (
	maxMessageBytes = 8 << 20
	maxNesting      = 256

	maxEnvelopeBytes = 4 << 10
)

// message is a request as it comes in. It keeps no more than the limit.
type message struct {
	text []byte
	size int

	// envelope is the outermost object with all that is nested in it emptied. It
	// holds the id, which some clients write last.
	envelope []byte

	nesting jsondepth.Meter
}

// Write takes the next part of the message. It never fails.
func (m *message) Write(part []byte) (int, error) {
	if m.size += len(part); m.size <= maxMessageBytes {
		m.text = append(m.text, part...)
	}
	for _, c := range part {
		before := m.nesting.Depth
		m.nesting.Step(c)
		if min(before, m.nesting.Depth) <= 1 && len(m.envelope) < maxEnvelopeBytes {
			m.envelope = append(m.envelope, c)
		}
	}
	return len(part), nil
}

// refusal is the line that answers a message past a limit, or nil for any other.
func (m *message) refusal() []byte {
	var why string
	switch {
	case m.size > maxMessageBytes:
		why = fmt.Sprintf("the request is over %d MB; put the material in a file of the repository, and name that", maxMessageBytes>>20)
	case m.nesting.Deepest > maxNesting:
		why = fmt.Sprintf("the request is nested more than %d levels deep; flatten it", maxNesting)
	default:
		return nil
	}
	var request struct{ ID mcp.RequestId }
	_ = json.Unmarshal(m.envelope, &request) // an id that cannot be read is answered as null
	return append(encode(mcp.NewJSONRPCError(request.ID, mcp.INVALID_REQUEST, why, nil)), '\n')
}

// limitLines passes on the lines that are within the limits, and refuses the others.
func limitLines(in io.Reader, passed, refusals io.Writer) error {
	for lines := bufio.NewReaderSize(in, 64<<10); ; {
		var m message
		ended := bufio.ErrBufferFull
		for errors.Is(ended, bufio.ErrBufferFull) {
			var part []byte
			part, ended = lines.ReadSlice('\n')
			_, _ = m.Write(part)
		}
		to, line := passed, m.text
		if refusal := m.refusal(); refusal != nil {
			to, line = refusals, refusal
		}
		if _, err := to.Write(line); err != nil {
			return err
		} else if ended != nil {
			return ended
		}
	}
}

// limitBodies is [limitLines] for HTTP.
func limitBodies(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var m message
		if _, err := io.Copy(&m, r.Body); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
		} else if refusal := m.refusal(); refusal != nil {
			w.Header().Set("Content-Type", "application/json")
			_, _ = w.Write(refusal) // it fails only if the client has gone
		} else {
			r.Body = io.NopCloser(bytes.NewReader(m.text))
			next.ServeHTTP(w, r)
		}
	})
}

// sharedWriter keeps the lines of several writers whole.
type sharedWriter struct {
	mu sync.Mutex
	to io.Writer
}

func (w *sharedWriter) Write(line []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.to.Write(line)
}
