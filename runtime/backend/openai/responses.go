package openai

// A response is a stream of events, each with a type. Deltas only show that
// the model is at work, because everything comes again whole:
//
//	response.output_item.done  {item}
//	response.completed         {response: {output, usage}}
//	response.incomplete        {response: {incomplete_details, usage}}
//	response.failed            {response: {error, usage}}
//	error                      {code, message}

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/responses"
	"github.com/openai/openai-go/v3/shared"
	"github.com/tidwall/gjson"

	"canvass/runtime/backend/loop"
)

// responsesConversation stores nothing at the provider, so the model's
// reasoning travels with the history, encrypted.
type responsesConversation struct {
	*backend
	params responses.ResponseNewParams
	prefix *responses.ResponseInputTextParam // while it has a breakpoint
}

func (b *backend) openResponses(setup loop.Setup) loop.Conversation {
	// Sibling tasks share a key, which sends them to the machine that has their prefix.
	digest := sha256.Sum256([]byte(setup.System))
	c := &responsesConversation{backend: b, params: responses.ResponseNewParams{
		Model:          setup.Model.Name,
		ServiceTier:    responses.ResponseNewParamsServiceTier(setup.Model.Tier),
		Store:          sdk.Bool(false),
		PromptCacheKey: sdk.String("canvass-" + hex.EncodeToString(digest[:12])),
		Reasoning:      shared.ReasoningParam{Effort: Effort(setup.Model)},
	}}
	// From GPT-5.6 a prefix is shared only up to a breakpoint, which instructions cannot hold.
	if generation(setup.Model) >= 5.6 && !b.noBreakpoints.Load() {
		c.prefix = &responses.ResponseInputTextParam{Text: setup.System, PromptCacheBreakpoint: responses.NewResponseInputTextPromptCacheBreakpointParam()}
		c.append(responses.ResponseInputItemParamOfMessage(responses.ResponseInputMessageContentListParam{{OfInputText: c.prefix}}, responses.EasyInputMessageRoleDeveloper))
	} else {
		c.params.Instructions = sdk.String(setup.System)
	}
	// Models before GPT-5 have no reasoning, and refuse a request for it.
	if generation := generation(setup.Model); generation == 0 || generation >= 5 {
		c.params.Include = []responses.ResponseIncludable{responses.ResponseIncludableReasoningEncryptedContent}
	}
	for _, tool := range setup.Tools {
		c.params.Tools = append(c.params.Tools, responses.ToolUnionParam{OfFunction: &responses.FunctionToolParam{
			Name:        tool.Name,
			Description: sdk.String(tool.Description),
			Parameters:  parameters(tool.Schema),
			Strict:      sdk.Bool(false),
		}})
	}
	return c
}

func (c *responsesConversation) append(item responses.ResponseInputItemUnionParam) {
	c.params.Input.OfInputItemList = append(c.params.Input.OfInputItemList, item)
}

func (c *responsesConversation) Add(results []loop.Result, text string) {
	for _, result := range results {
		c.append(responses.ResponseInputItemUnionParam{OfFunctionCallOutput: &responses.ResponseInputItemFunctionCallOutputParam{
			CallID: sdk.String(result.CallID),
			Output: responses.ResponseInputItemFunctionCallOutputOutputUnionParam{OfString: sdk.String(resultText(result))},
		}})
	}
	if text != "" {
		c.append(responses.ResponseInputItemParamOfMessage(text, responses.EasyInputMessageRoleUser))
	}
}

func (c *responsesConversation) Send(ctx context.Context, progress func(int)) (loop.Response, error) {
	var raw *http.Response
	sent := c.responses.NewStreaming(ctx, c.params, option.WithResponseInto(&raw))
	stream := responseStream{Stream: loop.Stream{Endpoint: c.Endpoint, Progress: progress}}
	if err := stream.Read(raw, sent.Err(), stream.read); err != nil {
		// Some gateways take no breakpoint.
		if rejected, ok := errors.AsType[*loop.StatusError](err); ok && c.prefix != nil && strings.Contains(rejected.Body, "prompt_cache_breakpoint") {
			c.noBreakpoints.Store(true)
			c.prefix.PromptCacheBreakpoint, c.prefix = responses.ResponseInputTextPromptCacheBreakpointParam{}, nil
			return c.Send(ctx, progress)
		}
		return stream.Turn, err
	}
	for _, item := range stream.items {
		c.append(param.Override[responses.ResponseInputItemUnionParam](item))
	}
	return stream.Turn, nil
}

type finalResponse struct {
	Status     string
	Tier       string `json:"service_tier"`
	Output     []json.RawMessage
	Error      json.RawMessage
	Incomplete struct{ Reason string } `json:"incomplete_details"`
	Usage      *struct {
		Input  int64       `json:"input_tokens"`
		Cache  cacheCounts `json:"input_tokens_details"`
		Output int64       `json:"output_tokens"`
		charge
	}
}

type outputItem struct {
	Type, Name, Arguments string
	CallID                string `json:"call_id"`
	Content               []struct{ Type, Text, Refusal string }
}

// responseStream gathers a stream.
type responseStream struct {
	loop.Stream
	items []json.RawMessage
}

func (s *responseStream) read(data []byte) (last bool, err error) {
	switch kind := gjson.GetBytes(data, "type").Str; kind {
	case "response.created", "response.queued", "response.in_progress", "keepalive", "ping":
	case "", "error":
		if kind == "error" || gjson.GetBytes(data, "error").Type != gjson.Null {
			return false, s.Failure(data)
		}
	case "response.output_item.added":
		s.Progress(0)
		s.Thinking = gjson.GetBytes(data, "item.type").Str == "reasoning"
	case "response.output_item.done":
		s.Progress(0)
		s.Thinking = false
		var event struct{ Item json.RawMessage }
		err = json.Unmarshal(data, &event)
		s.items = append(s.items, event.Item)
	case "response.completed", "response.incomplete", "response.failed":
		var event struct{ Response finalResponse }
		if err := json.Unmarshal(data, &event); err != nil {
			return false, err
		}
		return true, s.finish(kind, event.Response)
	default:
		s.Progress(len(gjson.GetBytes(data, "delta").Str))
	}
	return false, err
}

func (s *responseStream) finish(kind string, final finalResponse) error {
	if usage := final.Usage; usage != nil {
		s.Turn.Usage = usage.Cache.usage(usage.Input, usage.Output, usage.usd())
		s.Turn.Usage.Flex = final.Tier == "flex"
	}
	switch {
	case kind == "response.failed", final.Status == "failed":
		return s.Failure(final.Error)
	case final.Incomplete.Reason == "content_filter":
		return loop.Refused(final.Incomplete.Reason)
	case kind == "response.incomplete", final.Status == "incomplete":
		return loop.OutOfTokens(final.Incomplete.Reason)
	}
	if len(final.Output) > 0 { // Some gateways leave out what they have streamed.
		s.items = final.Output
	}
	for _, raw := range s.items {
		var item outputItem
		if err := json.Unmarshal(raw, &item); err != nil {
			return err
		}
		switch item.Type {
		case "function_call":
			s.Turn.Calls = append(s.Turn.Calls, loop.Call{ID: item.CallID, Tool: item.Name, Args: item.Arguments})
		case "message":
			s.Turn.Text = "" // An earlier message was commentary on the way to this one.
			for _, part := range item.Content {
				if part.Type == "refusal" {
					return loop.Refused(part.Refusal)
				}
				s.Turn.Text += part.Text
			}
		}
	}
	return nil
}
