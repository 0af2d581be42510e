package fakemodel

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// responsesFormat is OpenAI's Responses API, for a client that stores nothing there.
type responsesFormat struct{ openAI }

type responsesRequest struct {
	Model, Instructions string
	Stream              bool
	Tier                string `json:"service_tier"`
	Store               *bool
	Include             []string
	CacheKey            string            `json:"prompt_cache_key"`
	MaxOutputTokens     int               `json:"max_output_tokens"`
	ToolChoice          json.RawMessage   `json:"tool_choice"`
	Parallel            bool              `json:"parallel_tool_calls"`
	Client              map[string]string `json:"client_metadata"`
	Reasoning           struct{ Effort, Summary, Context string }
	Text                struct{ Verbosity string }
	Tools               []responsesTool
	Input               []inputItem
}

// responsesTool is a function, or a namespace of them. A function in a namespace
// is known to the model as NAMESPACE__NAME.
type responsesTool struct {
	Type, Name, Description string
	Parameters              object
	Strict                  *bool
	Tools                   []responsesTool
}

type inputItem struct {
	Type, ID, Role, Status, Phase string
	Namespace, Name, Arguments    string
	Tools                         []responsesTool
	CallID                        string `json:"call_id"`
	Encrypted                     string `json:"encrypted_content"`
	Output                        *itemText
	Summary                       []struct{ Type, Text string }
	Content                       itemText
}

// itemText is a string, or a list of parts with text.
type itemText string

func (t *itemText) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, (*string)(t))
	}
	var parts []struct{ Text itemText }
	err := json.Unmarshal(data, &parts)
	for _, part := range parts {
		*t += part.Text
	}
	return err
}

func (responsesFormat) path() string { return "/v1/responses" }

func (f responsesFormat) parse(x *exchange) error {
	var request responsesRequest
	if err := decode(x.Body, &request); err != nil {
		return err
	}
	x.Model, x.System = request.Model, request.Instructions
	// From GPT-5.6, conversations share a prefix only up to a breakpoint.
	var generation float64
	_, _ = fmt.Sscanf(path.Base(x.Model), "gpt-%f", &generation)
	breakpoint := gjson.GetBytes(x.Body, "input.0.content.0.prompt_cache_breakpoint")
	x.cachesPrefix = generation < 5.6 || breakpoint.Exists()
	x.wantsExtra = slices.Contains(request.Include, "reasoning.encrypted_content")
	if err := f.addTools(x, "", request.Tools); err != nil {
		return err
	}
	speaking := false
	for i, item := range request.Input {
		if err := f.parseItem(x, item, speaking); err != nil {
			return fmt.Errorf("input[%d]: %w", i, err)
		}
		speaking = item.Role != "user" && item.Role != "developer" && item.Type != "function_call_output"
	}
	return cmp.Or(x.allAnswered(), firstBroken(
		check{x.Model == "", "Missing required parameter: 'model'."},
		check{len(request.Input) == 0, "Missing required parameter: 'input'."},
		check{!request.Stream, "stream: this server only streams"},
		check{request.Store == nil || *request.Store, "store: this organization has zero data retention"},
		check{breakpoint.Exists() && (generation < 5.6 || breakpoint.Get("mode").Str != "explicit"), "prompt_cache_breakpoint is not supported on this model"},
		check{!oneOf(request.Tier, "", "auto", "default", "flex", "priority") || request.Tier == "flex" && generation < 5, "Invalid service_tier argument"},
		check{len(request.CacheKey) > 64, "prompt_cache_key: string too long"},
		check{forced(request.ToolChoice), "tool_choice: forced tool use is not supported for this model"},
		check{!f.reasons(x) && (x.wantsExtra || request.Reasoning.Effort != ""), "Reasoning is not supported with this model."},
		f.checkEffort(request.Reasoning.Effort),
	))
}

func (f responsesFormat) addTools(x *exchange, namespace string, tools []responsesTool) (err error) {
	for _, tool := range tools {
		switch {
		case tool.Type == "namespace" && namespace == "":
			err = f.addTools(x, tool.Name, tool.Tools)
		case tool.Type == "function": // On this API it is strict unless it says otherwise.
			err = x.addTool(qualified(namespace, tool.Name), tool.Parameters, tool.Strict == nil || *tool.Strict)
		default:
			err = fmt.Errorf("unknown tool type %q", tool.Type)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func qualified(namespace, name string) string {
	if namespace == "" || namespace == "functions" {
		return name
	}
	return namespace + "__" + name
}

func (responsesFormat) reasons(x *exchange) bool { return !strings.HasPrefix(x.Model, "gpt-4") }

// parseItem is told whether the item before was the model's too.
func (f responsesFormat) parseItem(x *exchange, item inputItem, speaking bool) error {
	switch {
	case item.Type == "additional_tools":
		return f.addTools(x, "", item.Tools)
	case item.Role == "developer":
		if len(x.Turns) == 0 {
			x.System += string(item.Content)
		}
		return nil
	case item.Role == "user":
		return x.userText(string(item.Content))
	case item.Type == "function_call_output" && item.Output != nil:
		return x.result(item.CallID, f.result(string(*item.Output)))
	case item.Type == "reasoning":
		if item.Encrypted != x.signature(len(x.Turns)) || len(item.Summary) != 1 || item.Summary[0].Text != thought(len(x.Turns)) {
			return errors.New("a reasoning item must be passed back unchanged, with its encrypted content")
		}
		_, err := x.startTurn()
		return err
	case !speaking && f.reasons(x):
		return fmt.Errorf("item %q was provided without its required reasoning item", item.ID)
	case !speaking:
		if _, err := x.startTurn(); err != nil {
			return err
		}
	}
	switch {
	case item.Type == "function_call":
		x.call(item.CallID, qualified(item.Namespace, item.Name), []byte(item.Arguments))
	case item.Role == "assistant":
		x.Turns[len(x.Turns)-1].Text += string(item.Content)
	default:
		return fmt.Errorf("unexpected item of type %q", item.Type)
	}
	return nil
}

func (f responsesFormat) stream(x *exchange, response Response) {
	sequence, output := 0, []object{}
	send := func(kind string, event object) {
		event["type"], event["sequence_number"] = kind, sequence
		sequence++
		x.send(event)
	}
	state := object{"id": x.newID("resp"), "object": "response", "model": x.Model, "instructions": x.System, "status": "in_progress", "output": output, "error": nil, "usage": nil}
	state["service_tier"] = cmp.Or(gjson.GetBytes(x.Body, "service_tier").Str, "default")
	send("response.created", object{"response": state})
	send("response.in_progress", object{"response": state})
	x.flush()
	switch {
	case response.Stall:
		x.stall(func() { send("keepalive", object{}) })
		return
	case response.Overloaded:
		state["status"], state["error"] = "failed", object{"code": "server_is_overloaded", "message": "Try again later."}
		send("response.failed", object{"response": state})
		return
	}

	item := func(item object, deltaKind, text string, whole object) {
		send("response.output_item.added", object{"output_index": len(output), "item": item})
		for piece := range deltas(text) {
			send("response."+deltaKind+".delta", object{"output_index": len(output), "item_id": item["id"], "delta": piece})
		}
		if item["type"] == "reasoning" {
			x.ponder(response.Pings, func() { send("keepalive", object{}) })
		}
		maps.Copy(item, whole)
		send("response.output_item.done", object{"output_index": len(output), "item": item})
		output = append(output, item)
	}
	message := func(deltaKind, text string, part object) {
		item(object{"type": "message", "id": x.newID("msg"), "role": "assistant", "content": []object{}}, deltaKind, text, object{"status": "completed", "content": []object{part}})
	}
	if turn := len(x.Turns); f.reasons(x) {
		whole := object{"summary": []object{{"type": "summary_text", "text": thought(turn)}}}
		if x.wantsExtra {
			whole["encrypted_content"] = x.signature(turn)
		}
		item(object{"type": "reasoning", "id": x.newID("rs"), "summary": []object{}}, "reasoning_summary_text", thought(turn), whole)
	}
	if response.Refuse {
		message("refusal", refusal, object{"type": "refusal", "refusal": refusal})
	} else if response.Text != "" {
		message("output_text", response.Text, object{"type": "output_text", "text": response.Text, "annotations": []object{}})
	}
	for _, call := range response.Calls {
		start := object{"type": "function_call", "id": x.newID("fc"), "call_id": x.newID("call"), "name": call.Tool, "arguments": ""}
		if at := strings.LastIndex(call.Tool, "__"); at > 0 {
			start["namespace"], start["name"] = call.Tool[:at], call.Tool[at+2:]
		}
		item(start, "function_call_arguments", string(call.Args), object{"status": "completed", "arguments": string(call.Args)})
	}
	if response.Cut {
		return
	}

	input, read, written, generated := x.tokens(response)
	status := "completed"
	if response.Truncate {
		status, state["incomplete_details"] = "incomplete", object{"reason": "max_output_tokens"}
	}
	state["status"], state["output"], state["usage"] = status, output, object{
		"input_tokens": input + read + written, "output_tokens": generated, "total_tokens": input + read + written + generated,
		"input_tokens_details": object{"cached_tokens": read, "cache_write_tokens": written},
	}
	send("response."+status, object{"response": state})
}
