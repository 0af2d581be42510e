package openai

// A completion is a stream of chunks, and then the text [DONE]:
//
//	{choices: [{delta: {content, refusal, tool_calls}, finish_reason}], usage, error}
//
// Servers add the model's reasoning under names of their own, and want it back:
// reasoning_content (DeepSeek, llama.cpp), reasoning (Ollama, vLLM),
// reasoning_details (OpenRouter) and a call's extra_content (Gemini).

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"canvass/runtime/agent"
	"canvass/runtime/backend/loop"
	"canvass/runtime/salvage"
)

type chunk struct {
	Choices []struct {
		Delta  delta
		Finish string `json:"finish_reason"`
	}
	Usage *struct {
		Input  int64       `json:"prompt_tokens"`
		Cache  cacheCounts `json:"prompt_tokens_details"`
		Output int64       `json:"completion_tokens"`
		Total  int64       `json:"total_tokens"`
		charge
	}
	Error *json.RawMessage
	Tier  string `json:"service_tier"`
}

// delta is a piece of a message. Mistral's content is a list of parts.
type delta struct {
	assistantMessage
	Content json.RawMessage `json:"content"`
}

func (d delta) message() assistantMessage {
	message := d.assistantMessage
	for _, part := range gjson.ParseBytes(d.Content).Array() {
		if kind := part.Get("type").Str; kind == "thinking" || kind == "reasoning" {
			message.unkept += len(part.Raw)
		} else {
			message.Content += part.Str + part.Get("text").Str
			message.Refusal += part.Get("refusal").Str
		}
	}
	return message
}

// arguments is JSON in a string, which some servers send as the object itself.
type arguments string

func (a *arguments) UnmarshalJSON(data []byte) error {
	*a = arguments(gjson.ParseBytes(data).String())
	return nil
}

// assistantMessage is a message of the history, or a piece of one.
type assistantMessage struct {
	Role             string            `json:"role"`
	Content          string            `json:"content"`
	Refusal          string            `json:"refusal,omitempty"`
	Reasoning        string            `json:"reasoning,omitempty"`
	ReasoningContent string            `json:"reasoning_content,omitempty"`
	ReasoningDetails []reasoningDetail `json:"reasoning_details,omitempty"`
	Calls            []toolCall        `json:"tool_calls,omitempty"`

	unkept int // bytes of reasoning that the history does without
}

type reasoningDetail struct {
	Type      string `json:"type"`
	Index     int    `json:"index"`
	ID        string `json:"id,omitempty"`
	Format    string `json:"format,omitempty"`
	Text      string `json:"text,omitempty"`
	Summary   string `json:"summary,omitempty"`
	Signature string `json:"signature,omitempty"`
	Data      string `json:"data,omitempty"`
}

type toolCall struct {
	Index    int    `json:"index,omitempty"` // only in a stream
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string    `json:"name"`
		Arguments arguments `json:"arguments"`
	} `json:"function"`
	Extra json.RawMessage `json:"extra_content,omitempty"`
}

// growingCall is a call whose arguments are still arriving.
type growingCall struct {
	toolCall
	arguments strings.Builder
}

// chatStream gathers a stream.
type chatStream struct {
	loop.Stream

	content, refusal, reasoning, reasoningContent strings.Builder

	details []reasoningDetail
	calls   []*growingCall
	tier    string
	finish  string
	failed  bool
}

func (s *chatStream) read(data []byte) (last bool, err error) {
	if bytes.HasPrefix(data, []byte("[DONE]")) {
		if s.finish == "" {
			return true, errors.New("the completion ended with no finish reason")
		}
		return true, nil
	}
	var chunk chunk
	if err := json.Unmarshal(data, &chunk); err != nil {
		return false, err
	}
	if usage := chunk.Usage; usage != nil {
		// Gemini counts its thoughts only in the total.
		s.Turn.Usage = usage.Cache.usage(usage.Input, max(usage.Output, usage.Total-usage.Input), usage.usd())
	}
	s.tier = cmp.Or(chunk.Tier, s.tier)
	if s.Turn.Usage != nil {
		s.Turn.Usage.Flex = s.tier == "flex"
	}
	for _, choice := range chunk.Choices {
		s.add(choice.Delta.message())
		s.finish = cmp.Or(choice.Finish, s.finish)
	}
	if s.failed = chunk.Error != nil || s.finish == "error"; s.failed {
		return false, s.Failure(data)
	}
	return false, nil
}

func (s *chatStream) add(delta assistantMessage) {
	details, arguments := 0, 0
	for _, piece := range delta.ReasoningDetails {
		details += len(piece.Text) + len(piece.Summary)
	}
	for _, piece := range delta.Calls {
		arguments += len(piece.Function.Arguments)
	}
	reasoning := max(len(delta.Reasoning), len(delta.ReasoningContent), details, delta.unkept) // A server may send it under several names.
	if bytes := len(delta.Content) + len(delta.Refusal) + reasoning + arguments; bytes+len(delta.Calls)+len(delta.ReasoningDetails) > 0 {
		s.Progress(bytes)
		s.Thinking = bytes == reasoning && len(delta.Calls) == 0
	}
	s.content.WriteString(delta.Content)
	s.refusal.WriteString(delta.Refusal)
	s.reasoning.WriteString(delta.Reasoning)
	s.reasoningContent.WriteString(delta.ReasoningContent)
	for _, piece := range delta.ReasoningDetails {
		s.addDetail(piece)
	}
	for _, piece := range delta.Calls {
		call := s.callOf(piece)
		call.ID, call.Function.Name = cmp.Or(call.ID, piece.ID), cmp.Or(call.Function.Name, piece.Function.Name)
		call.arguments.WriteString(string(piece.Function.Arguments))
		if piece.Extra != nil {
			call.Extra = piece.Extra
		}
	}
}

// addDetail joins the pieces of a text, since its signature covers all of it.
func (s *chatStream) addDetail(piece reasoningDetail) {
	if len(s.details) > 0 && piece.Data == "" {
		if last := &s.details[len(s.details)-1]; last.Type == piece.Type && last.Index == piece.Index && last.Signature == "" {
			last.Text, last.Summary, last.Signature = last.Text+piece.Text, last.Summary+piece.Summary, piece.Signature
			return
		}
	}
	s.details = append(s.details, piece)
}

// callOf finds or starts the call that a piece belongs to. Some servers number
// every call 0, so a new id starts a call, and so does a name without an id
// once the arguments so far are whole.
func (s *chatStream) callOf(piece toolCall) *growingCall {
	for _, call := range slices.Backward(s.calls) {
		if call.Index != piece.Index || piece.ID != "" && piece.ID != call.ID {
			continue
		}
		if piece.ID == "" && piece.Function.Name != "" && piece.Function.Arguments != "" && json.Valid([]byte(call.arguments.String())) {
			break
		}
		return call
	}
	s.calls = append(s.calls, &growingCall{toolCall: toolCall{Index: piece.Index}})
	return s.calls[len(s.calls)-1]
}

func (s *chatStream) failure() error {
	switch {
	case s.refusal.Len() > 0:
		return loop.Refused(s.refusal.String())
	case strings.HasPrefix(s.finish, "content_filter"): // Gemini adds its reason.
		return loop.Refused(s.finish)
	case s.finish == "length", s.finish == "model_length", s.finish == "repetition": // The last two are Mistral's and vLLM's.
		return loop.OutOfTokens(s.finish)
	case s.finish == "abort", strings.Contains(s.finish, "MALFORMED_FUNCTION_CALL"): // vLLM's and Gemini's
		return agent.Errorf(agent.Transient, "the server broke off the answer (%.60q)", s.finish)
	}
	return nil
}

// turn returns a whole completion as the loop sees it, and as the history keeps
// it at the given position.
func (s *chatStream) turn(position int) (loop.Response, assistantMessage) {
	response := loop.Response{Text: s.content.String(), Usage: s.Turn.Usage, Taken: s.Turn.Taken}
	message := assistantMessage{
		Role:             "assistant",
		Content:          response.Text,
		Reasoning:        s.reasoning.String(),
		ReasoningContent: s.reasoningContent.String(),
		ReasoningDetails: s.details,
	}
	for i, grown := range s.calls {
		call := loop.Call{ID: cmp.Or(grown.ID, fmt.Sprintf("call_%d_%d", position, i)), Tool: salvage.ToolName(grown.Function.Name), Args: grown.arguments.String()}
		response.Calls = append(response.Calls, call)

		// Local servers parse a history's arguments, and fail on malformed ones.
		args, _ := call.Object()
		kept := toolCall{ID: call.ID, Type: "function", Function: grown.Function, Extra: grown.Extra}
		kept.Function.Name, kept.Function.Arguments = call.Tool, arguments(args)
		message.Calls = append(message.Calls, kept)
	}
	return response, message
}
