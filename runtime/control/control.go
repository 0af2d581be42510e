// Package control is the private socket by which other processes reach a live
// run. There is no daemon: the run's own process listens.
//
// A client connects, writes one line {"op", "input"}, and reads one line
// {"output"} or {"error"}. The socket lies in a folder that only its user can
// enter, and the run's file "address" says where.
package control

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"canvass/internal/atomicfile"
	"canvass/journal"
)

const (
	addressFile     = "address"
	maxSocketPath   = 100 // the system's limit is a few bytes more
	maxRequestBytes = 16 << 20
	lastAnswerTime  = 2 * time.Second
)

// Op is something that a live run can be asked, with the types that go in and out.
type Op[In, Out any] string

// Nothing is the input or output of an operation that has none.
type Nothing struct{}

// The operations of every run.
const (
	Pause  Op[Nothing, Nothing] = "pause"
	Resume Op[Nothing, Nothing] = "resume"
	Stop   Op[Nothing, Nothing] = "stop"
)

// ErrNotRunning means that no process is at work on the run.
var ErrNotRunning = errors.New("is not running")

type request struct {
	Op    string          `json:"op"`
	Input json.RawMessage `json:"input"`
}

type response struct {
	Output json.RawMessage `json:"output,omitempty"`
	Error  string          `json:"error,omitempty"`
}

type handler func(context.Context, json.RawMessage) (json.RawMessage, error)

// Server answers for one run.
type Server struct {
	listener net.Listener
	scratch  string // a folder made for the socket, if the run's has too long a path
	handlers sync.Map
	cancel   context.CancelFunc
	serving  sync.WaitGroup
}

// Listen opens a run's socket. The caller holds the run's lock.
func Listen(run journal.Folder) (*Server, error) {
	s := &Server{}
	path := run.Path("socket")
	var err error
	if len(path) > maxSocketPath {
		if s.scratch, err = os.MkdirTemp("", "canvass-"); err != nil {
			return nil, err
		}
		path = filepath.Join(s.scratch, "socket")
	}
	_ = os.Remove(path) // a killed process leaves its own behind
	if s.listener, err = net.Listen("unix", path); err != nil {
		return nil, err
	}
	var ctx context.Context
	ctx, s.cancel = context.WithCancel(context.Background())
	s.serving.Go(func() {
		for {
			conn, err := s.listener.Accept()
			if err != nil {
				return
			}
			s.serving.Go(func() { s.serve(ctx, conn) })
		}
	})
	if err := atomicfile.Write(run.Path(addressFile), []byte(path), 0o600); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close stops listening, and lets the answers under way go out.
func (s *Server) Close() {
	_ = s.listener.Close()
	s.cancel()
	s.serving.Wait()
	if s.scratch != "" {
		_ = os.Remove(s.scratch)
	}
}

func (s *Server) serve(ctx context.Context, conn net.Conn) {
	defer conn.Close()
	// A client that has stopped writing or reading must not keep the run from ending.
	defer context.AfterFunc(ctx, func() {
		_ = conn.SetReadDeadline(time.Now())
		_ = conn.SetWriteDeadline(time.Now().Add(lastAnswerTime))
	})()
	reader := bufio.NewReader(io.LimitReader(conn, maxRequestBytes))
	line, _ := reader.ReadBytes('\n')
	if ctx.Err() != nil {
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		_, _ = reader.ReadByte() // returns when the client has gone
		cancel()
	}()
	var asked request
	var answer response
	err := json.Unmarshal(line, &asked)
	if handle, known := s.handlers.Load(asked.Op); err != nil {
		err = fmt.Errorf("the request is not JSON, or is over %d MB", maxRequestBytes>>20)
	} else if !known {
		err = fmt.Errorf("this run does not take %q", asked.Op)
	} else {
		answer.Output, err = handle.(handler)(ctx, asked.Input)
	}
	if err != nil {
		answer = response{Error: err.Error()}
	}
	_ = json.NewEncoder(conn).Encode(answer) // a client that has gone needs no answer
}

// Handle makes a server answer the operation. The context ends when the client leaves.
func (op Op[In, Out]) Handle(s *Server, answer func(context.Context, In) (Out, error)) {
	s.handlers.Store(string(op), handler(func(ctx context.Context, raw json.RawMessage) (json.RawMessage, error) {
		var input In
		if err := json.Unmarshal(raw, &input); err != nil {
			return nil, err
		}
		output, err := answer(ctx, input)
		if err != nil {
			return nil, err
		}
		return json.Marshal(output)
	}))
}

// Call asks a live run. If the run has no process, or loses it meanwhile, the
// error wraps [ErrNotRunning].
func (op Op[In, Out]) Call(ctx context.Context, run journal.Folder, input In) (output Out, err error) {
	encoded, err := json.Marshal(input)
	if err != nil {
		return output, err
	}
	address, _ := os.ReadFile(run.Path(addressFile))
	var answer response
	conn, err := new(net.Dialer).DialContext(ctx, "unix", string(address))
	if err == nil {
		defer conn.Close()
		defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
		_ = json.NewEncoder(conn).Encode(request{string(op), encoded}) // the answer says what was wrong
		err = json.NewDecoder(conn).Decode(&answer)
	}
	switch {
	case ctx.Err() != nil:
		return output, ctx.Err()
	case err != nil:
		return output, fmt.Errorf("run %s %w", run.ID(), ErrNotRunning)
	case answer.Error != "":
		return output, errors.New(answer.Error)
	}
	return output, json.Unmarshal(answer.Output, &output)
}
