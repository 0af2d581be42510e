package openai

import (
	"context"
	"net/http"
	"strings"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/shared"

	"canvass/runtime/backend/loop"
)

// chatConversation sends only the fields that every compatible server knows.
type chatConversation struct {
	*backend
	params sdk.ChatCompletionNewParams
}

func (b *backend) openChat(setup loop.Setup) loop.Conversation {
	c := &chatConversation{backend: b, params: sdk.ChatCompletionNewParams{
		Model:           setup.Model.Name,
		Messages:        []sdk.ChatCompletionMessageParamUnion{sdk.SystemMessage(setup.System)},
		ReasoningEffort: Effort(setup.Model),
		ServiceTier:     sdk.ChatCompletionNewParamsServiceTier(setup.Model.Tier),
		StreamOptions:   sdk.ChatCompletionStreamOptionsParam{IncludeUsage: sdk.Bool(true)},
	}}
	if c.params.ReasoningEffort == "" && len(setup.Tools) > 0 && toolsNeedNoReasoning(setup.Model) {
		c.params.ReasoningEffort = shared.ReasoningEffortNone
	}
	if c.About.Kind == "gemini-api" {
		c.params.ReasoningEffort = geminiEffort(setup.Model.Name, c.params.ReasoningEffort)
	}
	for _, tool := range setup.Tools {
		c.params.Tools = append(c.params.Tools, sdk.ChatCompletionFunctionTool(shared.FunctionDefinitionParam{
			Name:        tool.Name,
			Description: sdk.String(tool.Description),
			Parameters:  parameters(tool.Schema),
		}))
	}
	return c
}

// geminiEffort is the nearest that Gemini has. Only 2.5 Flash can stop thinking.
func geminiEffort(model string, effort shared.ReasoningEffort) shared.ReasoningEffort {
	switch {
	case effort == "xhigh", effort == "max":
		return shared.ReasoningEffortHigh
	case effort == shared.ReasoningEffortNone && !strings.Contains(model, "2.5-flash"):
		return shared.ReasoningEffortLow
	}
	return effort
}

func (c *chatConversation) Add(results []loop.Result, text string) {
	for _, result := range results {
		c.params.Messages = append(c.params.Messages, sdk.ToolMessage(resultText(result), result.CallID))
	}
	if text != "" {
		c.params.Messages = append(c.params.Messages, sdk.UserMessage(text))
	}
}

func (c *chatConversation) Send(ctx context.Context, progress func(int)) (loop.Response, error) {
	var raw *http.Response
	sent := c.chat.NewStreaming(ctx, c.params, option.WithResponseInto(&raw))
	stream := chatStream{Stream: loop.Stream{Endpoint: c.Endpoint, Progress: progress}}
	err := stream.Read(raw, sent.Err(), stream.read)
	if stream.finish != "" && !stream.failed { // Not every server goes on to [DONE].
		err = stream.failure()
	}
	if err != nil {
		return stream.Turn, err
	}
	response, message := stream.turn(len(c.params.Messages))
	c.params.Messages = append(c.params.Messages, param.Override[sdk.ChatCompletionMessageParamUnion](message))
	return response, nil
}
