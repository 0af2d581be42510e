// Package openai runs tasks on OpenAI's Responses API, and on the Chat
// Completions API of compatible servers such as Ollama, vLLM and OpenRouter.
package openai

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync/atomic"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/responses"
	"github.com/tidwall/gjson"

	"canvass/runtime/agent"
	"canvass/runtime/backend/loop"
)

// Config is all that the backend goes by: it looks for no other credential.
type Config struct {
	// APIKey may be empty with a BaseURL whose server needs none.
	APIKey string

	// BaseURL is what comes before /responses or /chat/completions, and
	// usually ends in /v1. Empty means OpenAI's own.
	BaseURL string

	// API is "responses" or "chat". Empty means Responses at OpenAI, and
	// elsewhere whichever the server turns out to have.
	API string
}

type backend struct {
	loop.Backend
	responses responses.ResponseService
	chat      sdk.ChatCompletionService

	noBreakpoints atomic.Bool // the server has rejected one
}

// opener starts a conversation on one API.
type opener = func(loop.Setup) loop.Conversation

// New checks the configuration. It sends nothing.
func New(config Config) (agent.Backend, error) {
	provider := loop.Provider{URL: "https://api.openai.com/v1", KeyVariable: "OPENAI_API_KEY", URLVariable: "OPENAI_BASE_URL"}
	endpoint, err := provider.Endpoint(config.APIKey, config.BaseURL)
	if err != nil {
		return nil, err
	}
	var options []option.RequestOption
	if endpoint.Key != "" {
		options = append(options, option.WithAPIKey(endpoint.Key))
	}
	ownPrices := strings.HasPrefix(endpoint.BaseURL, "https://openrouter.ai/")
	return connect(agent.Info{Kind: "openai", Models: Models(), HasSmallModel: endpoint.Official, OwnPrices: ownPrices}, endpoint, config.API, options...)
}

func connect(info agent.Info, endpoint *loop.Endpoint, api string, options ...option.RequestOption) (agent.Backend, error) {
	options = append(options, option.WithBaseURL(endpoint.BaseURL), option.WithHTTPClient(endpoint.Client), option.WithMaxRetries(0))
	info.HasFlex, info.Regional = true, strings.Contains(endpoint.BaseURL, ".api.openai.com/") // as in eu.api.openai.com
	// Unlike the SDK's client, bare services read nothing from the environment.
	b := &backend{Backend: loop.Backend{About: info, Endpoint: endpoint}, responses: responses.NewResponseService(options...), chat: sdk.NewChatCompletionService(options...)}
	switch api := strings.ToLower(strings.TrimSpace(api)); {
	case api == "responses", api == "" && endpoint.Official:
		b.Open = b.openResponses
		return b, nil
	case api == "chat":
		b.Open = b.openChat
	case api == "":
		b.Open = chooseBetween(b.openResponses, b.openChat)
	default:
		return nil, fmt.Errorf("unknown OpenAI API %q: use responses or chat, or leave it unset", api)
	}
	// Newer GPT models cannot call tools on Chat Completions, so the default is one that
	// can, with reasoning off.
	if info.Models == Models() {
		b.About.Models.Default, b.About.Models.Middle = sdk.ChatModelGPT6Sol, sdk.ChatModelGPT6Sol
	}
	return b, nil
}

// Models are OpenAI's models.
func Models() agent.Models {
	return agent.Models{
		Default: sdk.ChatModelGPT6_2Sol,
		Large:   "gpt-6.3-astra",
		Middle:  sdk.ChatModelGPT6_2Sol,
		Small:   sdk.ChatModelGPT6Luna,
	}
}

// parameters gives a schema the SDK's type, and keeps the order of its properties.
func parameters(schema json.RawMessage) map[string]any {
	keywords := map[string]any{}
	for keyword, value := range gjson.ParseBytes(schema).ForEach {
		keywords[keyword.Str] = json.RawMessage(value.Raw)
	}
	return keywords
}

// resultText marks an error in words, since neither API has a field for it.
func resultText(result loop.Result) string {
	if result.IsError {
		return "Error: " + result.Text
	}
	return result.Text
}

// cacheCounts are the parts of a response's input that went through the cache.
type cacheCounts struct {
	Read    int64 `json:"cached_tokens"`
	Written int64 `json:"cache_write_tokens"`
}

func (c cacheCounts) usage(input, output int64, usd *float64) *agent.Charge {
	return &agent.Charge{Input: max(input-c.Read-c.Written, 0), CacheRead: c.Read, CacheWrite: c.Written, Output: output, USD: usd}
}

// charge is what OpenRouter says a response cost. With the user's own key for the
// provider, Cost is only its fee.
type charge struct {
	Cost    *float64
	OwnKey  bool `json:"is_byok"`
	Details struct {
		Upstream float64 `json:"upstream_inference_cost"`
	} `json:"cost_details"`
}

func (c charge) usd() *float64 {
	switch {
	case !c.OwnKey:
		return c.Cost
	case c.Cost == nil || c.Details.Upstream <= 0:
		return nil
	}
	return new(*c.Cost + c.Details.Upstream)
}
