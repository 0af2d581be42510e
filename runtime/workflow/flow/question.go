package flow

import (
	"errors"
	"fmt"
	"strings"
)

// MaxWordsBytes bounds one reply.
const MaxWordsBytes = 16 << 10

// Kind is the sort of a question.
type Kind string

// The kinds. An ask's question has the kind of its type, which may also be "text".
const (
	Number       Kind = "number"
	YesNo        Kind = "yesno"
	List         Kind = "list"
	Secret       Kind = "secret"
	Choice       Kind = "choice"
	Chat         Kind = "chat"
	Confirmation Kind = "confirmation"
	Approval     Kind = "approval"
	Outcome      Kind = "outcome" // of a changing tool that was cut short
	Again        Kind = "again"   // before a repair repeats a changing tool
)

// NeedsPerson reports whether an agent cannot answer for the user.
func (k Kind) NeedsPerson() bool {
	return k == Secret || k == YesNo || k == Confirmation || k == Outcome || k == Again
}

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

func (o Option) String() string { return strings.TrimSpace(o.Value + "  " + o.Title) }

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

func listActions(actions []Action) string {
	var list []string
	for _, action := range actions {
		list = append(list, action.String())
	}
	return strings.Join(list, "; ")
}

// Reply is words in answer to a question. Whose they are is decided by the [Sender]
// that carries them, and never by anything in them.
type Reply struct {
	Question string `json:"question"` // its id
	Words    string `json:"words"`
}

// Sender is whom a reply is from, and the name of the operation that delivers it.
// An interface uses only those that it can vouch for.
type Sender string

// The senders.
const (
	FromUser     Sender = "flow.answer"  // a person typed it
	FromAgent    Sender = "flow.relay"   // an agent says that the user did
	FromApprover Sender = "flow.approve" // yes or no, from a page or a command that is only for that
	FromNobody   Sender = "flow.leave"   // nobody is left to answer, so the run ends, to be resumed
)

func (from Sender) who() string {
	if from == FromAgent {
		return "an agent, for the user"
	}
	return "the user"
}

// refusal is why this sender cannot say these words, or nil.
func (q *Question) refusal(from Sender, words string) error {
	_, decides := parseYes(words)
	mayCorrect := q.Kind == Confirmation && !decides
	switch {
	case len(words) > MaxWordsBytes:
		return fmt.Errorf("a reply can have %d KB at most", MaxWordsBytes>>10)
	case from == FromApprover && q.Kind != Approval:
		return errors.New("the flow waits for its user, and for no approval")
	case from == FromApprover && !decides:
		return errors.New("a request is answered with yes or no")
	case from != FromApprover && q.Kind == Approval && decides:
		return fmt.Errorf("only %s can answer this, with `canvass flow approve` or on the dashboard's approvals page", q.Role)
	case from == FromAgent && q.Kind.NeedsPerson() && !mayCorrect:
		return errors.New("only the user can answer this, with `canvass flow answer` or in `canvass dashboard`")
	}
	return nil
}
