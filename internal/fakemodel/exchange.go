package fakemodel

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"iter"
	"net/http"
	"time"
	"unicode/utf8"
)

// object is JSON on its way out.
type object = map[string]any

// exchange is one request and its response.
type exchange struct {
	Request

	// pending holds the ids of the last turn's calls, and "" for those answered.
	pending []string

	cachesPrefix bool // the request lets the server cache its system prompt
	wantsExtra   bool // it asks for encrypted reasoning, or on Chat for usage

	server *Server
	writer http.ResponseWriter
	done   <-chan struct{}
}

// userText records text from the user.
func (x *exchange) userText(text string) error {
	if len(x.Turns) == 0 {
		x.Prompt += text
	} else {
		x.Turns[len(x.Turns)-1].Reply += text
	}
	return x.allAnswered()
}

// startTurn records that the model speaks.
func (x *exchange) startTurn() (*Turn, error) {
	if err := x.allAnswered(); err != nil {
		return nil, err
	}
	x.Turns, x.pending = append(x.Turns, Turn{}), nil
	return &x.Turns[len(x.Turns)-1], nil
}

func (x *exchange) call(id, tool string, args []byte) {
	turn := &x.Turns[len(x.Turns)-1]
	turn.Calls, turn.Results = append(turn.Calls, Call{tool, args}), append(turn.Results, Result{})
	x.pending = append(x.pending, id)
}

func (x *exchange) result(id string, result Result) error {
	for i, pending := range x.pending {
		if pending == id && id != "" {
			x.pending[i], x.Turns[len(x.Turns)-1].Results[i] = "", result
			return nil
		}
	}
	return fmt.Errorf("the tool result for %q answers no call of the turn before", id)
}

func (x *exchange) allAnswered() error {
	for _, id := range x.pending {
		if id != "" {
			return fmt.Errorf("tool call %q has no result immediately after it", id)
		}
	}
	return nil
}

// thought is the model's reasoning in a turn, counted from 0.
func thought(turn int) string { return fmt.Sprintf("Turn %d: let me think <this> through.\n", turn) }

// signature ties a turn's reasoning to its model and conversation.
func (x *exchange) signature(turn int) string {
	return fmt.Sprintf("sig%d+%08x==", turn, crc32.ChecksumIEEE([]byte(x.Model+x.System+x.Prompt)))
}

func (x *exchange) newID(prefix string) string {
	return fmt.Sprintf("%s_%06d", prefix, x.server.serial.Add(1))
}

// tokens counts four bytes as one. The system prompt is written to the cache
// when it is first seen, and read from it afterwards. The counts do not overlap.
func (x *exchange) tokens(response Response) (input, read, written, output int) {
	if x.cachesPrefix {
		written = len(x.System) / 4
		if _, seen := x.server.cached.LoadOrStore(x.Model+x.System, true); seen {
			read, written = written, 0
		}
	}
	output = len(thought(0)) + len(response.Text)
	for _, call := range response.Calls {
		output += len(call.Args)
	}
	return x.Bytes/4 - read - written, read, written, output / 4
}

// send writes an event. It is named if its data has a type.
func (x *exchange) send(data object) {
	encoded, _ := json.Marshal(data) // Objects hold only plain values.
	if name, ok := data["type"]; ok {
		fmt.Fprintf(x.writer, "event: %s\n", name)
	}
	fmt.Fprintf(x.writer, "data: %s\n\n", encoded)
}

func (x *exchange) flush() { x.writer.(http.Flusher).Flush() }

const pingInterval = 10 * time.Millisecond

// stall sends keep-alives until the client gives up.
func (x *exchange) stall(keepAlive func()) {
	for {
		keepAlive()
		x.flush()
		select {
		case <-x.done:
			return
		case <-time.After(pingInterval):
		}
	}
}

// deltas cuts text into pieces of a few tokens.
func deltas(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for text != "" {
			size := min(16, len(text))
			for size < len(text) && !utf8.RuneStart(text[size]) {
				size++
			}
			if !yield(text[:size]) {
				return
			}
			text = text[size:]
		}
	}
}
