// Package host lets the user's own coding agent be the agent. Tasks wait until
// someone takes them over the run's socket, with `canvass work` or over MCP.
//
// The host has tools of its own, whose reads cannot be seen, so the evidence for
// its answers is the whole snapshot.
package host

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"canvass/runtime/agent"
	"canvass/runtime/control"
)

// DefaultLease is how long a taken task may show no sign of life before it
// returns to the queue.
const DefaultLease = 10 * time.Minute

// The operations of a run that the host works on.
const (
	Next   control.Op[NextInput, *Task]       = "work.next"
	Call   control.Op[CallInput, string]      = "work.call"
	Submit control.Op[SubmitInput, Submitted] = "work.submit"
)

// NextInput asks for a task. There is none if none comes within Wait.
type NextInput struct {
	Wait  time.Duration
	Lease time.Duration // 0 is DefaultLease
}

// Task is a task as the host gets it.
type Task struct {
	Number     int              `json:"number"`
	Role       agent.Role       `json:"role"`
	Prompt     string           `json:"prompt"`
	Input      json.RawMessage  `json:"input,omitempty"`
	Schema     json.RawMessage  `json:"schema,omitempty"`
	Tools      []agent.Tool     `json:"tools"`
	Permission agent.Permission `json:"permission"`
	Dir        string           `json:"dir,omitempty"`
	Waiting    int              `json:"waiting"` // other tasks that can be taken now
}

// CallInput calls one of a task's tools.
type CallInput struct {
	Task int
	Tool string
	Args json.RawMessage
}

// SubmitInput answers a task, with JSON or with text.
type SubmitInput struct {
	Task   int
	Answer string
}

// Submitted says what became of an answer. One that is neither accepted nor
// given up on may be mended and submitted again.
type Submitted struct {
	Accepted bool     `json:"accepted"`
	GivenUp  bool     `json:"givenUp,omitempty"`
	Problems []string `json:"problems,omitempty"`
}

// Backend is the queue of tasks that wait for the host.
type Backend struct {
	mu      sync.Mutex
	open    []*assignment
	count   int
	changed chan struct{} // closed when a task is added
}

type assignment struct {
	number  int
	task    agent.Task
	session agent.Session
	ctx     context.Context
	done    chan error
	lease   time.Duration
	until   time.Time // when it can be taken again
}

// New returns an empty queue.
func New() *Backend { return &Backend{changed: make(chan struct{})} }

// Info describes the backend.
func (b *Backend) Info() agent.Info {
	return agent.Info{Kind: "host", UnseenReads: true, NoUsage: true, Attended: true}
}

// Serve answers the host on a run's socket.
func (b *Backend) Serve(server *control.Server) {
	Next.Handle(server, b.next)
	Call.Handle(server, b.call)
	Submit.Handle(server, b.submit)
}

// Run waits until the host has answered the task.
func (b *Backend) Run(ctx context.Context, task agent.Task, session agent.Session) error {
	a := &assignment{task: task, session: session, ctx: ctx, done: make(chan error, 1)}
	b.mu.Lock()
	b.count++
	a.number, b.open = b.count, append(b.open, a)
	close(b.changed)
	b.changed = make(chan struct{})
	b.mu.Unlock()
	select {
	case err := <-a.done:
		return err
	case <-ctx.Done():
		b.finish(a, nil)
		return ctx.Err()
	}
}

func (b *Backend) finish(a *assignment, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if at := slices.Index(b.open, a); at >= 0 {
		b.open = slices.Delete(b.open, at, at+1)
		a.done <- err
	}
}

func (b *Backend) next(ctx context.Context, input NextInput) (*Task, error) {
	if input.Lease <= 0 {
		input.Lease = DefaultLease
	}
	for giveUp := time.After(input.Wait); ; {
		task, changed, lapse := b.take(input.Lease)
		if task != nil {
			return task, nil
		}
		select {
		case <-changed:
		case <-time.After(lapse):
		case <-giveUp:
			return nil, nil
		case <-ctx.Done():
			return nil, nil
		}
	}
}

// take leases the oldest free task. With none, it says what to wait for.
func (b *Backend) take(lease time.Duration) (task *Task, changed <-chan struct{}, lapse time.Duration) {
	b.mu.Lock()
	defer b.mu.Unlock()
	lapse = time.Hour
	for _, a := range b.open {
		switch left := time.Until(a.until); {
		case left > 0:
			lapse = min(lapse, left)
		case task != nil:
			task.Waiting++
		default:
			a.lease, a.until = lease, time.Now().Add(lease)
			task = &Task{
				Number: a.number, Role: a.task.Role, Prompt: a.task.Text(), Input: a.task.Input, Schema: a.task.Schema,
				Tools: a.session.Tools(), Permission: a.task.Permission, Dir: a.task.Dir,
			}
		}
	}
	return task, b.changed, lapse
}

// renew finds a task that has been taken, and extends its lease. Numbers start
// again when a run is resumed, so one from before may name another task.
func (b *Backend) renew(number int) (*assignment, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	at := slices.IndexFunc(b.open, func(a *assignment) bool { return a.number == number && a.lease > 0 })
	if at < 0 {
		return nil, fmt.Errorf("task %d is not open: it has been answered, or was never given; take the next one", number)
	}
	b.open[at].until = time.Now().Add(b.open[at].lease)
	return b.open[at], nil
}

func (b *Backend) call(_ context.Context, input CallInput) (string, error) {
	a, err := b.renew(input.Task)
	if err != nil {
		return "", err
	}
	return a.session.Call(a.ctx, input.Tool, input.Args)
}

func (b *Backend) submit(_ context.Context, input SubmitInput) (Submitted, error) {
	a, err := b.renew(input.Task)
	if err != nil {
		return Submitted{}, err
	}
	value := []byte(input.Answer)
	if a.task.Schema == nil {
		value, _ = json.Marshal(input.Answer) // a string always encodes
	}
	problems, err := a.session.Submit(value)
	if len(problems) > 0 {
		return Submitted{Problems: problems}, nil
	}
	b.finish(a, err)
	if failure, ok := errors.AsType[*agent.Error](err); ok {
		return Submitted{GivenUp: true, Problems: []string{failure.Message}}, nil
	}
	return Submitted{Accepted: err == nil}, err
}
