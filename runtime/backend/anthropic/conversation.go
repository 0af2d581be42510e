package anthropic

import (
	"context"
	"net/http"
	"strconv"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"

	"canvass/internal/lazy"
	"canvass/runtime/agent"
	"canvass/runtime/backend/loop"
)

// conversation has two cache breakpoints. The one after the tools and the
// system prompt serves sibling tasks; the one that moves with the end of the
// history serves this task's next turn.
type conversation struct {
	*backend
	params     sdk.MessageNewParams
	options    []option.RequestOption
	breakpoint *sdk.CacheControlEphemeralParam
	oneTurn    bool
}

func (b *backend) open(setup loop.Setup) loop.Conversation {
	c := &conversation{backend: b, oneTurn: setup.OneTurn, params: sdk.MessageNewParams{
		Model:        setup.Model.Name,
		MaxTokens:    maxTokens(setup.Model),
		Thinking:     thinking(setup.Model),
		OutputConfig: sdk.OutputConfigParam{Effort: effort(setup.Model)},
		System:       []sdk.TextBlockParam{{Text: setup.System, CacheControl: sdk.NewCacheControlEphemeralParam()}},
	}}
	for _, tool := range setup.Tools {
		c.params.Tools = append(c.params.Tools, sdk.ToolUnionParam{OfTool: &sdk.ToolParam{
			Name:        tool.Name,
			Description: sdk.String(tool.Description),
			InputSchema: param.Override[sdk.ToolInputSchemaParam](tool.Schema),
		}})
	}
	if setup.Model.Context == "1m" {
		c.options = append(c.options, option.WithHeaderAdd("anthropic-beta", sdk.AnthropicBetaContext1m2025_08_07))
	}
	if b.oldVersion != "" && generation(setup.Model) < 4.7 {
		c.options = append(c.options, option.WithHeader("anthropic-version", b.oldVersion))
	}
	return c
}

var claudeName = lazy.Regexp(`claude-(?:[a-z]+-)?(\d+)(?:[-.](\d)\b)?`)

// generation is 4.5 for us.anthropic.claude-opus-4-5-20251101-v1:0, and zero for a
// name that does not tell, such as that of an inference profile.
func generation(model agent.Model) (number float64) {
	if match := claudeName().FindStringSubmatch(model.Name); match != nil {
		number, _ = strconv.ParseFloat(match[1]+"."+match[2], 64) // These are digits.
	}
	return number
}

func alwaysThinks(model agent.Model) bool { return generation(model) >= 5.6 }

// effort is the lowest where that is the nearest thing to not thinking.
func effort(model agent.Model) sdk.OutputConfigEffort {
	if model.Effort == "" && model.Thinking == "false" && alwaysThinks(model) {
		return sdk.OutputConfigEffortLow
	}
	return sdk.OutputConfigEffort(model.Effort)
}

// maxTokens bounds one response, thinking included.
func maxTokens(model agent.Model) int64 {
	if model.Effort == "xhigh" || model.Effort == "max" {
		return 64_000
	}
	return 32_000
}

// thinking spells the switch as each model wants it.
func thinking(model agent.Model) (config sdk.ThinkingConfigParamUnion) {
	switch {
	case model.Thinking == "true" && strings.Contains(model.Name, "-4-5"):
		config.OfEnabled = &sdk.ThinkingConfigEnabledParam{BudgetTokens: maxTokens(model) / 2}
	case model.Thinking == "true":
		config.OfAdaptive = &sdk.ThinkingConfigAdaptiveParam{}
	case model.Thinking == "false" && strings.Contains(model.Name, sdk.ModelClaudeSonnet5_5):
		config.OfBetweenTools = new(sdk.NewThinkingConfigBetweenToolsParam())
	case model.Thinking == "false" && !alwaysThinks(model):
		config.OfDisabled = new(sdk.NewThinkingConfigDisabledParam())
	}
	return config
}

func (c *conversation) Add(results []loop.Result, text string) {
	var blocks []sdk.ContentBlockParamUnion
	for _, result := range results {
		blocks = append(blocks, sdk.NewToolResultBlock(result.CallID, result.Text, result.IsError))
	}
	if text != "" {
		blocks = append(blocks, sdk.NewTextBlock(text))
	}
	c.params.Messages = append(c.params.Messages, sdk.NewUserMessage(blocks...))
	if c.oneTurn { // a write to the cache costs a quarter more, and nothing would read it
		return
	}
	if c.breakpoint != nil {
		*c.breakpoint = sdk.CacheControlEphemeralParam{}
	}
	c.breakpoint = blocks[len(blocks)-1].GetCacheControl()
	*c.breakpoint = sdk.NewCacheControlEphemeralParam()
}

func (c *conversation) Send(ctx context.Context, progress func(int)) (loop.Response, error) {
	var raw *http.Response
	sent := c.messages.NewStreaming(ctx, c.params, append(c.options, option.WithResponseInto(&raw))...)
	message := message{Stream: loop.Stream{Endpoint: c.Endpoint, Progress: progress}}
	if err := message.Read(raw, sent.Err(), message.read); err != nil {
		return message.Turn, err
	}
	response, blocks := message.turn()
	if len(blocks) > 0 { // The API may send an empty message, but takes none back.
		c.params.Messages = append(c.params.Messages, sdk.NewAssistantMessage(blocks...))
	}
	return response, nil
}
