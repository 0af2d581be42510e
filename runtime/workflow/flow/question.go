package flow

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"canvass/runtime/control"
)

// MaxWordsBytes bounds one reply.
const MaxWordsBytes = 16 << 10

// Question is what a flow waits for. Its text comes from files, tools and models,
// so it must be made inert before it is shown.
type Question struct {
	// ID stands for all that the question shows, so a reply cannot land on another.
	ID string `json:"id"`

	// Turn grows each time that a question is put, even the same one.
	Turn int `json:"turn"`

	Kind    Kind     `json:"kind"`
	Text    string   `json:"text"`
	Choices []Option `json:"choices,omitempty"`
	Role    string   `json:"role,omitempty"`    // that must approve
	Actions []Action `json:"actions,omitempty"` // that a yes lets run, or whose outcome is unknown

	Said    []string `json:"said,omitempty"`    // by the flow, since the last reply
	Problem string   `json:"problem,omitempty"` // with the last reply
	Answers []Named  `json:"answers,omitempty"` // that the reply "name=value" can still correct
}

// Option is one of a question's choices.
type Option struct {
	Value string `json:"value"`
	Title string `json:"title,omitempty"`
}

// Action is a tool with its exact inputs.
type Action struct {
	Tool    string  `json:"tool"`
	Command string  `json:"command"`
	Inputs  []Named `json:"inputs,omitempty"` // as JSON, but for secrets
}

// Named is a value as it is shown.
type Named struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

func (a Action) String() string {
	var inputs []string
	for _, in := range a.Inputs {
		inputs = append(inputs, in.Name+": "+in.Value)
	}
	return a.Tool + "(" + strings.Join(inputs, ", ") + ")"
}

// Reply is words in answer to a question. Whose they are is decided by the
// operation that carries them, and never by anything in them.
type Reply struct {
	Question string `json:"question"` // its id
	Words    string `json:"words"`
}

// ReplyOp delivers a reply. Its name is the standing of whoever replies.
type ReplyOp = control.Op[Reply, control.Nothing]

// The operations of a flow's run.
const (
	// Peek gives the open question, or nil.
	Peek control.Op[control.Nothing, *Question] = "flow.peek"

	// Await waits for a question with a higher turn. It gives nil once the flow is over.
	Await control.Op[int, *Question] = "flow.await"

	Answer  ReplyOp = "flow.answer"  // a person typed it
	Relay   ReplyOp = "flow.relay"   // an agent says that the user did
	Approve ReplyOp = "flow.approve" // yes or no, from a page or a command that is only for that
	Leave   ReplyOp = "flow.leave"   // nobody is left to answer, so the run ends, to be resumed
)

// ErrClosed refuses a reply to a question that has been answered or withdrawn.
var ErrClosed = errors.New("that question is no longer open: it has been answered, or what it showed has changed")

// refusal is why somebody of this standing cannot say these words, or nil.
func (q *Question) refusal(standing ReplyOp, words string) error {
	_, decides := parseYes(words)
	switch {
	case len(words) > MaxWordsBytes:
		return fmt.Errorf("a reply can have %d KB at most", MaxWordsBytes>>10)
	case standing == Approve && q.Kind != Approval:
		return errors.New("the flow waits for its user, and for no approval")
	case standing == Approve && !decides:
		return errors.New("a request is answered with yes or no")
	case standing != Approve && q.Kind == Approval && decides:
		return fmt.Errorf("only %s can answer this, with `canvass flow approve` or on the dashboard's approvals page", q.Role)
	case standing == Relay && (q.Kind == Secret || q.Kind == YesNo || q.Kind == Outcome || q.Kind == Confirmation && decides):
		return errors.New("only the user can answer this, with `canvass flow answer` or in `canvass dashboard`")
	}
	return nil
}

type reply struct {
	standing ReplyOp
	words    string
}

// mailbox is where the engine and the faces meet. A question takes one reply.
type mailbox struct {
	mu      sync.Mutex
	open    *Question
	over    bool
	changed chan struct{} // closed and replaced when either of those is set
	replies chan reply
}

func newMailbox() mailbox {
	return mailbox{changed: make(chan struct{}), replies: make(chan reply, 1)}
}

// Serve lets other processes read and answer the flow's questions.
func (m *mailbox) Serve(server *control.Server) {
	Await.Handle(server, m.await)
	Peek.Handle(server, func(context.Context, control.Nothing) (*Question, error) {
		m.mu.Lock()
		defer m.mu.Unlock()
		return m.open, nil
	})
	for _, standing := range []ReplyOp{Answer, Relay, Approve, Leave} {
		standing.Handle(server, func(_ context.Context, r Reply) (control.Nothing, error) {
			return control.Nothing{}, m.deliver(standing, r)
		})
	}
}

func (m *mailbox) post(q *Question, over bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	close(m.changed)
	m.open, m.over, m.changed = q, over, make(chan struct{})
}

func (m *mailbox) await(ctx context.Context, after int) (*Question, error) {
	for {
		m.mu.Lock()
		q, over, changed := m.open, m.over, m.changed
		m.mu.Unlock()
		if over || q != nil && q.Turn > after {
			return q, nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return nil, nil // the run has ended, or nobody listens
		}
	}
}

func (m *mailbox) deliver(standing ReplyOp, r Reply) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.open == nil || m.open.ID != r.Question {
		return ErrClosed
	}
	words := strings.TrimSpace(r.Words)
	if err := m.open.refusal(standing, words); err != nil {
		return err
	}
	m.open = nil
	m.replies <- reply{standing, words}
	return nil
}
