package fakemodel

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
)

// messagesFormat is Anthropic's Messages API.
type messagesFormat struct{}

type cacheControl struct{ Type, TTL string }

type messagesRequest struct {
	Model     string
	MaxTokens int `json:"max_tokens"`
	Stream    bool
	System    content
	Messages  []struct {
		Role    string
		Content content
		Output  struct{ Effort string } `json:"output_config"`
	}
	Metadata struct {
		User string `json:"user_id"`
	}
	Context struct{ Edits []object } `json:"context_management"`
	Tools   []struct {
		Type, Name, Description string
		Strict                  bool
		Eager                   bool          `json:"eager_input_streaming"`
		Schema                  object        `json:"input_schema"`
		Cache                   *cacheControl `json:"cache_control"`
	}
	ToolChoice json.RawMessage `json:"tool_choice"`
	Thinking   struct {
		Type, Display string
		Budget        int `json:"budget_tokens"`
	}
	Output struct{ Effort string } `json:"output_config"`
}

type contentBlock struct {
	Type, Text, ID, Name      string
	Thinking, Signature, Data string
	Input                     json.RawMessage
	CallID                    string `json:"tool_use_id"`
	Content                   content
	IsError                   bool          `json:"is_error"`
	Cache                     *cacheControl `json:"cache_control"`
}

// content is a list of blocks, or a string that stands for one of text.
type content []contentBlock

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*c = content{{Type: "text"}}
		return json.Unmarshal(data, &(*c)[0].Text)
	}
	return decode(data, (*[]contentBlock)(c))
}

func (messagesFormat) path() string { return "/v1/messages" }

func (messagesFormat) key(header http.Header) string {
	return cmp.Or(bearer(header), header.Get("X-Api-Key"))
}

func (f messagesFormat) parse(x *exchange) error {
	var request messagesRequest
	if err := decode(x.Body, &request); err != nil {
		return err
	}
	x.Model = request.Model
	breakpoints := 0
	for _, tool := range request.Tools {
		if err := x.addTool(tool.Name, tool.Schema, tool.Strict); err != nil {
			return err
		}
		if tool.Cache != nil {
			breakpoints++
		}
	}
	blocks := request.System
	for _, block := range request.System {
		x.System += block.Text
		x.cachesPrefix = x.cachesPrefix || block.Cache != nil
	}
	for i, message := range request.Messages {
		var err error
		switch {
		case len(message.Content) == 0:
			err = errors.New("all messages must have non-empty content")
		case message.Role == "user":
			err = f.parseUser(x, message.Content)
		case message.Role == "system" && i > 0:
			err = x.allAnswered()
		case message.Role == "assistant" && i > 0:
			err = f.parseAssistant(x, message.Content)
		default:
			err = fmt.Errorf("unexpected role %q", message.Role)
		}
		if err != nil {
			return fmt.Errorf("messages.%d: %w", i, err)
		}
		blocks = append(blocks, message.Content...)
	}
	for _, block := range blocks {
		if block.Cache != nil {
			breakpoints++
		}
		if err := f.checkBlock(block); err != nil {
			return err
		}
	}

	thinking, old := request.Thinking, strings.Contains(x.Model, "-4-5")
	alwaysThinks := oneOf(x.Model, "claude-opus-5-5", "claude-opus-5-6", "claude-sonnet-5-6", "claude-fable-5-1")
	spans, workspace := f.key(x.Header) == SpanningKey, x.Header.Get("Anthropic-Workspace-Id")
	return cmp.Or(x.allAnswered(), firstBroken(
		check{x.Header.Get("Anthropic-Version") == "", "anthropic-version: header is required"},
		check{spans && workspace == "", "anthropic-workspace-id is required when authenticating with an identity-linked API key"},
		check{spans && workspace != Workspace, "anthropic-workspace-id header must be a valid workspace ID."},
		check{x.Model == "", "model: Field required"},
		check{request.MaxTokens < 1, "max_tokens: Field required"},
		check{request.MaxTokens > 128_000 || old && request.MaxTokens > 64_000, "max_tokens: more than the model allows"},
		check{len(request.Messages) == 0, "messages: at least one message is required"},
		check{!request.Stream, "stream: this server only streams"},
		check{forced(request.ToolChoice), "tool_choice: forced tool use is not supported for this model"},
		check{breakpoints > 4, "A maximum of 4 blocks with cache_control may be provided"},
		check{!oneOf(request.Output.Effort, "", "low", "medium", "high", "xhigh", "max"), "output_config.effort: unknown level"},
		check{!oneOf(thinking.Type, "", "enabled", "adaptive", "disabled", "between_tools"), "thinking.type: unknown type"},
		check{thinking.Type == "enabled" && (thinking.Budget < 1024 || thinking.Budget >= request.MaxTokens), "thinking.budget_tokens: out of range"},
		check{
			thinking.Type == "enabled" && !old || thinking.Type == "adaptive" && old ||
				thinking.Type == "between_tools" && alwaysThinks ||
				thinking.Type == "disabled" && (alwaysThinks || x.Model == "claude-sonnet-5-5"),
			"thinking.type." + thinking.Type + " is not supported for this model",
		},
	))
}

func (f messagesFormat) checkBlock(block contentBlock) error {
	for _, inner := range block.Content {
		if err := f.checkBlock(inner); err != nil {
			return err
		}
	}
	return firstBroken(
		check{block.Type == "text" && strings.TrimSpace(block.Text) == "", "text content blocks must contain non-whitespace text"},
		check{block.Cache != nil && block.Cache.Type != "ephemeral", "cache_control.type: Input should be 'ephemeral'"},
		check{block.Cache != nil && strings.HasSuffix(block.Type, "thinking"), "thinking blocks cannot have cache_control"},
	)
}

func (messagesFormat) parseUser(x *exchange, blocks []contentBlock) (err error) {
	for _, block := range blocks {
		switch block.Type {
		case "text":
			err = x.userText(block.Text)
		case "tool_result":
			result := Result{IsError: block.IsError}
			for _, part := range block.Content {
				result.Text += part.Text
			}
			err = x.result(block.CallID, result)
		default:
			err = fmt.Errorf("unexpected block type %q", block.Type)
		}
		if err != nil {
			return err
		}
	}
	return x.allAnswered()
}

func (messagesFormat) parseAssistant(x *exchange, blocks []contentBlock) error {
	signature := x.signature(len(x.Turns))
	if len(blocks) < 2 ||
		blocks[0].Type != "thinking" || blocks[0].Thinking != thought(len(x.Turns)) || blocks[0].Signature != signature ||
		blocks[1].Type != "redacted_thinking" || blocks[1].Data != signature {
		return errors.New("thinking and redacted_thinking blocks must be passed back unchanged")
	}
	turn, err := x.startTurn()
	if err != nil {
		return err
	}
	for _, block := range blocks[2:] {
		switch {
		case block.Type == "text":
			turn.Text += block.Text
		case block.Type != "tool_use":
			return fmt.Errorf("unexpected block type %q", block.Type)
		case !strings.HasPrefix(string(block.Input), "{"):
			return errors.New("tool_use.input: Input should be a valid dictionary")
		default:
			x.call(block.ID, block.Name, block.Input)
		}
	}
	return nil
}

func (messagesFormat) outOfQuota() (int, string, string) {
	return http.StatusBadRequest, "", "Your credit balance is too low to access the Anthropic API."
}

func (messagesFormat) errorBody(status int, _, message string) object {
	kinds := map[int]string{
		400: "invalid_request_error", 401: "authentication_error", 402: "billing_error", 403: "permission_error",
		404: "not_found_error", 413: "request_too_large", 429: "rate_limit_error", 529: "overloaded_error",
	}
	return object{"type": "error", "error": object{"type": cmp.Or(kinds[status], "api_error"), "message": message}}
}

func (f messagesFormat) stream(x *exchange, response Response) {
	input, read, written, output := x.tokens(response)
	x.send(object{"type": "message_start", "message": object{
		"id": x.newID("msg"), "type": "message", "role": "assistant", "model": x.Model, "content": []object{}, "stop_reason": nil,
		"usage": object{"input_tokens": input, "cache_read_input_tokens": read, "cache_creation_input_tokens": written, "output_tokens": 1},
	}})
	ping := func() { x.send(object{"type": "ping"}) }
	ping()
	x.flush()
	switch {
	case response.Stall:
		x.stall(ping)
		return
	case response.Category != "": // Its tokens are reported, whether or not they are billed.
		details := object{"type": "refusal", "category": response.Category, "explanation": nil}
		x.send(object{"type": "message_delta", "delta": object{"stop_reason": "refusal", "stop_details": details}, "usage": object{"output_tokens": 0}})
		x.send(object{"type": "message_stop"})
		return
	case response.Overloaded:
		x.send(f.errorBody(529, "", "Overloaded"))
		return
	}

	index := 0
	block := func(start object, deltaType, field, text string) {
		x.send(object{"type": "content_block_start", "index": index, "content_block": start})
		delta := func(delta object) { x.send(object{"type": "content_block_delta", "index": index, "delta": delta}) }
		for piece := range deltas(text) {
			delta(object{"type": deltaType, field: piece})
		}
		if start["type"] == "thinking" {
			x.ponder(response.Pings, ping)
			delta(object{"type": "signature_delta", "signature": x.signature(len(x.Turns))})
		}
		x.send(object{"type": "content_block_stop", "index": index})
		index++
	}
	block(object{"type": "thinking", "thinking": "", "signature": ""}, "thinking_delta", "thinking", thought(len(x.Turns)))
	block(object{"type": "redacted_thinking", "data": x.signature(len(x.Turns))}, "", "", "")
	if response.Text != "" {
		block(object{"type": "text", "text": ""}, "text_delta", "text", response.Text)
	}
	for _, call := range response.Calls {
		block(object{"type": "tool_use", "id": x.newID("toolu"), "name": call.Tool, "input": object{}}, "input_json_delta", "partial_json", string(call.Args))
	}

	stop := "end_turn"
	switch {
	case response.Cut:
		return
	case response.Refuse:
		stop = "refusal"
	case response.Truncate:
		stop = "max_tokens"
	case response.Pause:
		stop = "pause_turn"
	case len(response.Calls) > 0:
		stop = "tool_use"
	}
	x.send(object{"type": "message_delta", "delta": object{"stop_reason": stop, "stop_sequence": nil}, "usage": object{"output_tokens": output}})
	x.send(object{"type": "message_stop"})
}
