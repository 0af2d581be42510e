package loop

import (
	"context"
	"encoding/json"

	"canvass/runtime/agent"
	"canvass/runtime/salvage"
)

// Setup is what stays the same through a conversation.
type Setup struct {
	Model  agent.Model
	System string
	Tools  []agent.Tool

	// OneTurn is set if there is nothing to look up, so that only a repair sends the prompt again.
	OneTurn bool
}

// Conversation keeps one task's history in one wire format. The history only
// grows, and the model's own turns go back to it unchanged, because providers
// sign their reasoning and cache by prefix.
type Conversation interface {
	// Add appends the user's turn: a result for each call of the last
	// response, and then the text unless it is empty.
	Add(results []Result, text string)

	// Send sends the history and appends the response to it. After an error
	// the history is as it was, and only Usage and Taken of the response count.
	// Send calls progress whenever the model produces something, with the
	// bytes of text that this adds.
	Send(ctx context.Context, progress func(bytes int)) (Response, error)
}

// Response is one turn of the model's.
type Response struct {
	Text  string
	Calls []Call

	// Paused means that the model wants to go on with nothing added.
	Paused bool

	// Usage is nil if the server reported none.
	Usage *agent.Charge

	// Taken is the size of the request if the server took it up, and otherwise 0.
	Taken int64
}

func (r Response) promptTokens() int64 {
	if r.Usage == nil {
		return 0
	}
	return r.Usage.Input + r.Usage.CacheRead + r.Usage.CacheWrite
}

// Call is a model's request for a tool.
type Call struct {
	ID   string
	Tool string

	// Args is what the model wrote, which need not be JSON.
	Args string
}

// Object returns the arguments and whether they are a JSON object. If they are
// not, it returns an empty one, which can stand for them in a history.
func (c Call) Object() (args json.RawMessage, ok bool) {
	if args := json.RawMessage(salvage.Arguments(c.Args)); isObject(args) {
		return args, true
	}
	return json.RawMessage("{}"), c.Args == ""
}

// Result answers a call.
type Result struct {
	CallID  string
	Text    string
	IsError bool
}

// Refused is the failure of a model or a filter that declined the task.
func Refused(reason string) error {
	if reason == "" {
		return agent.Errorf(agent.Refusal, "the model declined the task")
	}
	return agent.Errorf(agent.Refusal, "the model declined the task: %s", brief(reason))
}

// OutOfTokens is the failure of a response that was stopped for its length.
func OutOfTokens(stopReason string) error {
	return agent.Errorf(agent.TooLong, "the model ran out of tokens before it finished (%s)", stopReason)
}
