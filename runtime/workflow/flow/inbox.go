package flow

// Every interface, even the terminal that started a flow, reads and answers its
// questions over the run's control socket.

import (
	"context"
	"errors"
	"strings"
	"sync"

	"canvass/journal"
	"canvass/runtime/control"
)

const (
	peek  control.Op[control.Nothing, *Question] = "flow.peek"
	await control.Op[int, *Question]             = "flow.await"
)

type replyOp = control.Op[Reply, control.Nothing]

// OpenQuestion is what a run's flow waits for at this moment, or nil.
func OpenQuestion(ctx context.Context, run journal.Folder) (*Question, error) {
	return nilOnceOver(peek.Call(ctx, run, control.Nothing{}))
}

// NextQuestion waits for a question whose turn is after the given one. It is nil once the flow is over.
func NextQuestion(ctx context.Context, run journal.Folder, after int) (*Question, error) {
	return nilOnceOver(await.Call(ctx, run, after))
}

func nilOnceOver(q *Question, err error) (*Question, error) {
	if errors.Is(err, control.ErrNotRunning) {
		return nil, nil
	}
	return q, err
}

// Send delivers a reply to a run's flow.
func (from Sender) Send(ctx context.Context, run journal.Folder, r Reply) error {
	_, err := replyOp(from).Call(ctx, run, r)
	return err
}

// Attach must come before a program is run in earnest. From then on other processes
// can read and answer its questions.
func (p *Program) Attach(host Host, server *control.Server) {
	p.host = host
	await.Handle(server, p.inbox.await)
	peek.Handle(server, func(context.Context, control.Nothing) (*Question, error) {
		q, _, _ := p.inbox.state()
		return q, nil
	})
	for _, from := range []Sender{FromUser, FromAgent, FromApprover, FromNobody} {
		replyOp(from).Handle(server, func(_ context.Context, r Reply) (control.Nothing, error) {
			return control.Nothing{}, p.inbox.deliver(from, r)
		})
	}
}

type reply struct {
	from  Sender
	words string
}

// inbox is where the engine and the interfaces meet. A question takes one reply.
type inbox struct {
	mu      sync.Mutex
	open    *Question
	over    bool
	posted  chan struct{} // closed and replaced by each post
	replies chan reply
}

func newInbox() *inbox { return &inbox{posted: make(chan struct{}), replies: make(chan reply, 1)} }

// post opens a question or, with nil, says that the flow is over.
func (in *inbox) post(q *Question) {
	in.mu.Lock()
	defer in.mu.Unlock()
	close(in.posted)
	in.open, in.over, in.posted = q, q == nil, make(chan struct{})
}

func (in *inbox) state() (open *Question, over bool, posted <-chan struct{}) {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.open, in.over, in.posted
}

func (in *inbox) await(ctx context.Context, after int) (*Question, error) {
	for {
		q, over, posted := in.state()
		if over || q != nil && q.Turn > after {
			return q, nil
		}
		select {
		case <-posted:
		case <-ctx.Done():
			return nil, nil // the run has ended, or nobody listens
		}
	}
}

func (in *inbox) deliver(from Sender, r Reply) error {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.open == nil || in.open.ID != r.Question {
		return errors.New("that question is no longer open: it has been answered, or what it showed has changed")
	}
	words := strings.TrimSpace(r.Words)
	if err := in.open.refusal(from, words); err != nil {
		return err
	}
	in.open = nil
	in.replies <- reply{from, words}
	return nil
}
