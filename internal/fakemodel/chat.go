package fakemodel

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

// chatFormat is Chat Completions, with the reasoning_content that DeepSeek and
// llama.cpp add to it.
type chatFormat struct{ openAI }

type chatRequest struct {
	Model         string
	Stream        bool
	Effort        string          `json:"reasoning_effort"`
	Tier          string          `json:"service_tier"`
	MaxTokens     int             `json:"max_completion_tokens"`
	OldMaxTokens  int             `json:"max_tokens"`
	ToolChoice    json.RawMessage `json:"tool_choice"`
	StreamOptions struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options"`
	Tools []struct {
		Type     string
		Function struct {
			Name, Description string
			Parameters        object
			Strict            bool
		}
	}
	Messages []chatMessage
}

type chatMessage struct {
	Role, Content string
	Reasoning     string `json:"reasoning_content"`
	CallID        string `json:"tool_call_id"`
	Calls         []struct {
		ID, Type string
		Function struct{ Name, Arguments string }
	} `json:"tool_calls"`
}

func (chatFormat) path() string { return "/v1/chat/completions" }

func (f chatFormat) parse(x *exchange) error {
	var request chatRequest
	if err := decode(x.Body, &request); err != nil {
		return err
	}
	x.Model, x.cachesPrefix, x.wantsExtra = request.Model, true, request.StreamOptions.IncludeUsage
	for _, tool := range request.Tools {
		if tool.Type != "function" {
			return fmt.Errorf("unknown tool type %q", tool.Type)
		}
		if err := x.addTool(tool.Function.Name, tool.Function.Parameters, tool.Function.Strict); err != nil {
			return err
		}
	}
	for i, message := range request.Messages {
		var err error
		switch {
		case message.Role == "system" && i == 0:
			x.System = message.Content
		case message.Role == "user":
			err = x.userText(message.Content)
		case message.Role == "tool":
			err = x.result(message.CallID, f.result(message.Content))
		case message.Role == "assistant":
			err = f.parseAssistant(x, message)
		default:
			err = fmt.Errorf("unexpected role %q", message.Role)
		}
		if err != nil {
			return fmt.Errorf("messages[%d]: %w", i, err)
		}
	}
	recent := strings.HasPrefix(x.Model, "gpt-5.6") || strings.HasPrefix(x.Model, "gpt-6")
	alwaysReasons := strings.HasPrefix(x.Model, "gpt-6.") || x.Model == "gpt-6-astra"
	return cmp.Or(x.allAnswered(), firstBroken(
		check{alwaysReasons && request.Effort == "none", "'reasoning_effort' does not support 'none' with this model."},
		check{strings.HasPrefix(x.Model, "gemini-") && !oneOf(request.Effort, "", "minimal", "low", "medium", "high"), "Invalid reasoning_effort for this model."},
		check{recent && request.OldMaxTokens > 0, "'max_tokens' is not supported with this model."},
		check{x.Model == "", "Missing required parameter: 'model'."},
		check{len(request.Messages) == 0, "Missing required parameter: 'messages'."},
		check{!request.Stream, "stream: this server only streams"},
		check{forced(request.ToolChoice), "tool_choice: forced tool use is not supported for this model"},
		check{recent && len(x.Tools) > 0 && request.Effort != "none", "Function tools with reasoning_effort are not supported for " + x.Model + " in /v1/chat/completions."},
		check{!oneOf(request.Tier, "", "auto", "default", "flex", "priority"), "Invalid service_tier argument"},
		f.checkEffort(request.Effort),
	))
}

func (chatFormat) parseAssistant(x *exchange, message chatMessage) error {
	if message.Reasoning != thought(len(x.Turns)) {
		return errors.New("reasoning_content must be passed back unchanged")
	}
	turn, err := x.startTurn()
	if err != nil {
		return err
	}
	turn.Text = message.Content
	for _, call := range message.Calls {
		if call.ID == "" || call.Type != "function" || !json.Valid([]byte(call.Function.Arguments)) {
			return errors.New("a tool call needs an id, the type function, and JSON for its arguments")
		}
		x.call(call.ID, call.Function.Name, []byte(call.Function.Arguments))
	}
	return nil
}

func (f chatFormat) stream(x *exchange, response Response) {
	id, tier := x.newID("chatcmpl"), cmp.Or(gjson.GetBytes(x.Body, "service_tier").Str, "default")
	chunk := func(choices []object, usage object) {
		data := object{"id": id, "object": "chat.completion.chunk", "model": x.Model, "choices": choices, "usage": usage}
		if usage == nil { // A gateway may make up the last chunk itself, without the tier.
			data["service_tier"] = tier
		}
		x.send(data)
	}
	delta := func(delta object) { chunk([]object{{"index": 0, "delta": delta, "finish_reason": nil}}, nil) }
	text := func(field, text string) {
		for piece := range deltas(text) {
			delta(object{field: piece})
		}
	}
	delta(object{"role": "assistant", "content": ""})
	x.flush()
	switch {
	case response.Stall:
		x.stall(func() {
			fmt.Fprint(x.writer, ": keep-alive\n\n")
			delta(object{"content": ""})
		})
		return
	case response.Overloaded:
		x.send(object{"error": object{"code": 429, "message": "The provider is busy."}})
		return
	}

	text("reasoning_content", thought(len(x.Turns)))
	x.ponder(response.Pings, func() { fmt.Fprint(x.writer, ": keep-alive\n\n") })
	if response.Refuse {
		text("refusal", refusal)
	}
	text("content", response.Text)
	finish := "stop"
	for i, call := range response.Calls {
		finish = "tool_calls"
		delta(object{"tool_calls": []object{{"index": i, "id": x.newID("call"), "type": "function", "function": object{"name": call.Tool, "arguments": ""}}}})
		for piece := range deltas(string(call.Args)) {
			delta(object{"tool_calls": []object{{"index": i, "function": object{"arguments": piece}}}})
		}
	}
	if response.Cut {
		return
	}
	if response.Truncate {
		finish = "length"
	}
	chunk([]object{{"index": 0, "delta": object{}, "finish_reason": finish}}, nil)
	if input, read, written, output := x.tokens(response); x.wantsExtra {
		chunk([]object{}, object{
			"prompt_tokens": input + read + written, "completion_tokens": output, "total_tokens": input + read + written + output,
			"prompt_tokens_details": object{"cached_tokens": read, "cache_write_tokens": written},
		})
	}
	fmt.Fprint(x.writer, "data: [DONE]\n\n")
}
