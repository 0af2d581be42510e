// Package agent is the contract between a run and whatever does the thinking:
// a model's API, a vendor's CLI or a user's program.
//
// A backend knows one way to talk to an agent and nothing else. Tools,
// validation, retries, budgets and the journal belong to the run, which lends
// them to the backend as a [Session], so every backend behaves alike.
package agent

import (
	"context"
	"encoding/json"
	"time"
)

// Backend runs tasks. Its methods are called from many goroutines.
type Backend interface {
	Info() Info

	// Run works on the task until session.Submit accepts a value, and then
	// returns nil. An error from the session is returned as it is; any other
	// failure is an [*Error]. Once Run returns, for whatever reason, it has
	// left no process or request behind.
	Run(ctx context.Context, task Task, session Session) error
}

// Info describes a backend.
type Info struct {
	// Kind is the name that --agent takes, such as "anthropic" or "exec".
	Kind string

	// Identity joins Kind in the cache key. It holds whatever else decides
	// the answers, such as a command and the digest of its program file.
	Identity string

	// Models says which model a task gets when it names none, or only a size.
	Models Models

	// HasSmallModel is set when Models.Small is known to be served. Only then does a
	// scan use the roles that are newer than map, verify and reduce without being told to.
	HasSmallModel bool

	// UnseenReads is set when the agent can read other than through the
	// session's tools, so that its evidence must be the whole snapshot.
	UnseenReads bool

	// NoUsage is set when the agent never says what it used, so that only the
	// number of agents can be capped.
	NoUsage bool

	// OwnPrices is set when the agent is known to report dollars, so that its models
	// need no price. Free is set when no model is behind it.
	OwnPrices, Free bool

	// Regional is set when the endpoint keeps requests in one region, which costs
	// more. HasFlex is set when it can be asked for the flex tier.
	Regional, HasFlex bool

	// OneRequest is set when a whole task is one [Session.Request], so that a cap
	// can neither hold nor cut short an agent that has started.
	OneRequest bool

	// LateUsage is set when the agent says what it used only some time after its
	// answer, which is then stored without waiting for that. Such an agent must
	// read and write through the session's tools alone.
	LateUsage bool

	// Attended is set when tasks wait for someone to come and take them, so
	// that neither the default deadline nor a first agent on its own makes sense.
	Attended bool
}

// Role says which stage a task belongs to.
type Role string

// The roles of the exec protocol.
const (
	Skim     Role = "skim"
	Map      Role = "map"
	Verify   Role = "verify"
	Reduce   Role = "reduce"
	Plan     Role = "plan"
	Profile  Role = "profile"
	Workflow Role = "workflow"
)

// Task is one job for one agent, which starts with no conversation.
type Task struct {
	Role Role

	// System is the part of the prompt that sibling tasks share, and so the
	// part worth a provider's prompt cache. It is never empty.
	System string
	Prompt string

	// Input is the prompt's material as data, or nil.
	Input json.RawMessage

	// Schema is the JSON Schema of the answer. With none, the answer is text,
	// submitted as a JSON string.
	Schema json.RawMessage

	// Permission is what the agent may do, and Dir the work tree that it may do
	// it in. The session's tools already match them.
	Permission Permission
	Dir        string

	Model    Model
	MaxTurns int

	// FirstToken is how long a model may stay silent, before its first token
	// or between two, until the request counts as stalled. Zero is no limit.
	FirstToken time.Duration
}

// Text is the whole prompt, for agents that take no separate system prompt.
func (t Task) Text() string {
	return t.System + "\n\n" + t.Prompt
}

// ToolCallsPerTurn bounds agents whose turns cannot be counted.
const ToolCallsPerTurn = 10

// OutOfToolCalls is the failure of an agent that passes that bound.
func OutOfToolCalls() *Error {
	return Errorf(TooLong, "the agent used up its tool calls without an answer (--max-turns)")
}

// Tool describes a tool to a model.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"schema"`
}

// Session is what a run lends a backend for one task. It is safe for
// concurrent use.
type Session interface {
	Tools() []Tool

	// Call runs a tool and records it as evidence. The error is a message for
	// the agent, which may go on.
	Call(ctx context.Context, tool string, args json.RawMessage) (string, error)

	// Submit offers an answer, which may be any bytes at all, such as a
	// message that holds it. No problems and no error mean that it was accepted. Problems go back to the agent for
	// another try. An error ends the task: the tries are used up.
	Submit(value json.RawMessage) (problems []string, err error)

	// Request sends one request to a model. It waits for the run's limiter and
	// for money to pay for it, refuses if there will be none, and calls send again after an
	// error of kind [RateLimited] or [Transient].
	Request(ctx context.Context, send func(context.Context) error) error

	// Spend records what a response cost. A backend that never calls it, or
	// only with zeros, has unknown usage, which is not the same as none.
	Spend(Charge)
}

// Charge is what one response cost. The four counts do not overlap.
type Charge struct {
	Input      int64 // tokens that no provider's cache was used for
	CacheRead  int64
	CacheWrite int64
	Output     int64

	// Flex is set when the server says that it used its half-price tier.
	Flex bool `json:",omitempty"`

	// USD is the backend's own figure, if it has one; it beats the price table.
	USD *float64
}
