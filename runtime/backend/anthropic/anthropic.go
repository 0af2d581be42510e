// Package anthropic runs tasks on Anthropic's Messages API, at Anthropic or
// through Amazon Bedrock or Google's Vertex AI.
package anthropic

import (
	"errors"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"golang.org/x/net/http/httpguts"

	"canvass/runtime/agent"
	"canvass/runtime/backend/loop"
)

// Config is all that the backend goes by: it looks for no other credential.
type Config struct {
	// APIKey may be empty with a BaseURL whose server needs none.
	APIKey string

	// BaseURL is what comes before /v1/messages. Empty means Anthropic's own.
	BaseURL string

	// Workspace is the id of the workspace to act in, for a key that spans several.
	Workspace string

	// Headers are sent with every request. Each line is "Name: value".
	Headers string
}

type backend struct {
	loop.Backend
	messages sdk.MessageService

	// oldVersion is the API version of a cloud whose models before Claude 4.7 lack the SDK's.
	oldVersion string
}

// New checks the configuration. It sends nothing.
func New(config Config) (agent.Backend, error) {
	provider := loop.Provider{URL: "https://api.anthropic.com", KeyVariable: "ANTHROPIC_API_KEY", URLVariable: "ANTHROPIC_BASE_URL"}
	// Some tools want the same variable to end in /v1, which the SDK adds itself.
	endpoint, err := provider.Endpoint(config.APIKey, strings.TrimSuffix(strings.TrimRight(config.BaseURL, "/ \r\n"), "/v1"))
	if err != nil {
		return nil, err
	}
	var options []option.RequestOption
	if endpoint.Key != "" {
		options = append(options, option.WithAPIKey(endpoint.Key))
		if !endpoint.Official { // The SDK sends a bearer token, and some gateways know only the older header.
			options = append(options, option.WithHeader("X-Api-Key", endpoint.Key))
		}
	}
	headers := config.Headers
	if workspace := strings.TrimSpace(config.Workspace); workspace != "" {
		headers += "\nanthropic-workspace-id: " + workspace
	}
	for line := range strings.Lines(headers) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		name, value, found := strings.Cut(line, ":")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		if !found || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) { // The line may be a secret.
			return nil, errors.New(`each line of ANTHROPIC_CUSTOM_HEADERS must read "Name: value", and ANTHROPIC_WORKSPACE_ID must be an id alone`)
		}
		options = append(options, option.WithHeader(name, value))
	}
	return connect(agent.Info{Kind: "anthropic", Models: Models(""), HasSmallModel: endpoint.Official}, endpoint, options...), nil
}

func connect(info agent.Info, endpoint *loop.Endpoint, options ...option.RequestOption) *backend {
	options = append(options, option.WithBaseURL(endpoint.BaseURL), option.WithHTTPClient(endpoint.Client), option.WithMaxRetries(0))
	// Unlike the SDK's client, a bare service reads no credentials or profiles.
	b := &backend{messages: sdk.NewMessageService(options...)}
	b.Backend = loop.Backend{About: info, Endpoint: endpoint, Open: b.open}
	return b
}

// Models are Anthropic's models, each behind the prefix that a cloud gives it.
func Models(prefix string) agent.Models {
	return agent.Models{
		Default: prefix + "claude-sonnet-5-6",
		Large:   prefix + "claude-opus-5-6",
		Middle:  prefix + "claude-sonnet-5-6",
		Small:   prefix + sdk.ModelClaudeHaiku5_5,
	}
}
