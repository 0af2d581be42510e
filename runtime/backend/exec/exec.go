// Package exec makes any program the agent. The program is started once for
// each task, with the user's environment, and the two sides exchange one JSON
// object a line, of at most 16 MiB:
//
//	to it, first  {"type":"task","role","prompt","schema","input","model","tools"}
//	from it       {"type":"call","tool","args"}
//	to it         {"type":"reply","text"} or {"type":"reply","error"}
//	from it       {"type":"result","value","usage"?:{"inputTokens","outputTokens"}}
//	to it         {"type":"retry","errors":[…]}, or the end of its input
//	from it       {"type":"error","kind":"auth|quota|refusal|other","message"}
package exec

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"

	"canvass/internal/inert"
	"canvass/runtime/agent"
	"canvass/runtime/backend/child"
)

type backend struct{ child.Command }

// New finds the program of a command that was given in dir.
func New(dir, command string) (agent.Backend, error) {
	parsed, err := child.Parse(dir, command)
	if err != nil {
		return nil, fmt.Errorf("exec:%s: %w", strings.TrimSpace(command), err)
	}
	return &backend{parsed}, nil
}

func (b *backend) Info() agent.Info {
	return agent.Info{Kind: "exec", OneRequest: true, Identity: b.Identity}
}

type taskMessage struct {
	Type   string          `json:"type"`
	Role   agent.Role      `json:"role"`
	Prompt string          `json:"prompt"`
	Schema json.RawMessage `json:"schema"`
	Input  json.RawMessage `json:"input"`
	Model  string          `json:"model"`
	Tools  []agent.Tool    `json:"tools"`
}

// answerMessage is a reply or a retry.
type answerMessage struct {
	Type   string   `json:"type"`
	Text   *string  `json:"text,omitempty"`
	Error  string   `json:"error,omitempty"`
	Errors []string `json:"errors,omitempty"`
}

// agentMessage is a call, a result or an error.
type agentMessage struct {
	Type          string
	Tool          string
	Args, Value   json.RawMessage
	Usage         struct{ InputTokens, OutputTokens *float64 }
	Kind, Message string
}

func (b *backend) Run(ctx context.Context, task agent.Task, session agent.Session) (err error) {
	var program *child.Process
	err = session.Request(ctx, func(context.Context) (err error) {
		program, err = child.Start(exec.Command(b.Words[0], b.Words[1:]...))
		return err
	})
	if program == nil {
		return err
	}
	if err == nil {
		err = converse(ctx, program, task, session)
	}
	// An agent that is still listening gets a moment to exit by itself.
	listening := err == nil || agent.AsError(err).Kind != agent.TimedOut
	if leftover := program.End(ctx, listening); leftover != nil {
		return agent.AsError(errors.Join(err, leftover))
	}
	return err
}

func converse(ctx context.Context, program *child.Process, task agent.Task, session agent.Session) error {
	err := program.Send(taskMessage{
		Type:   "task",
		Role:   task.Role,
		Prompt: task.Text(),
		Schema: task.Schema,
		Input:  task.Input,
		Model:  task.Model.String(),
		Tools:  append([]agent.Tool{}, session.Tools()...),
	})
	if err != nil {
		return err
	}

	var problems []string
	for {
		line, err := program.Receive(ctx, task.FirstToken)
		if errors.Is(err, io.EOF) {
			return exitedEarly(ctx, program, problems)
		} else if err != nil {
			return err
		}
		var message agentMessage
		if json.Unmarshal(line, &message) != nil {
			message.Type = ""
		}

		var answer answerMessage
		switch message.Type {
		case "call":
			answer = reply(session.Call(ctx, message.Tool, orElse(message.Args, "{}")))
		case "result":
			if usage := message.Usage; usage.InputTokens != nil || usage.OutputTokens != nil {
				session.Spend(agent.Charge{Input: tokens(usage.InputTokens), Output: tokens(usage.OutputTokens)})
			}
			if problems, err = session.Submit(orElse(message.Value, "null")); err != nil || len(problems) == 0 {
				return err
			}
			answer = answerMessage{Type: "retry", Errors: problems}
		case "error":
			kind := agent.Failure(strings.ToLower(strings.TrimSpace(message.Kind)))
			if !slices.Contains([]agent.Failure{agent.Auth, agent.Quota, agent.Refusal}, kind) {
				kind = agent.Other
			}
			return agent.Errorf(kind, "%s: %s", program.Name, cmp.Or(inert.Line(strings.TrimSpace(message.Message)), "it gave no reason"))
		default:
			return agent.Errorf(agent.Invalid, "%s printed %.200q, which is no call, result or error message; anything else belongs on its standard error", program.Name, line)
		}
		if err := program.Send(answer); err != nil {
			return err
		}
	}
}

func reply(text string, err error) answerMessage {
	if err != nil {
		return answerMessage{Type: "reply", Error: err.Error()}
	}
	return answerMessage{Type: "reply", Text: &text}
}

// exitedEarly explains output that ended with no accepted result.
func exitedEarly(ctx context.Context, program *child.Process, problems []string) error {
	ending := program.Ending(ctx)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case len(problems) > 0:
		return agent.Errorf(agent.Invalid, "%s; %s did not try again, and %s", strings.Join(problems, "; "), program.Name, ending)
	}
	return agent.Errorf(agent.Other, "%s gave no result, and %s", program.Name, ending)
}

func orElse(value json.RawMessage, absent string) json.RawMessage {
	if len(value) == 0 || string(value) == "null" {
		return json.RawMessage(absent)
	}
	return value
}

// tokens keeps a wild count within what an integer can hold.
func tokens(count *float64) int64 { return int64(min(*cmp.Or(count, new(0.0)), 1e12)) }
