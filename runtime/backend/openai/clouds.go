package openai

import (
	"errors"
	"strings"

	"github.com/openai/openai-go/v3/option"

	"canvass/runtime/agent"
	"canvass/runtime/backend/loop"
)

// NewAzure reaches an Azure OpenAI resource through its v1 API, where a model's
// name is a deployment's. The key may also be an Entra token.
func NewAzure(config Config) (agent.Backend, error) {
	provider := loop.Provider{URL: "https://RESOURCE.openai.azure.com", KeyVariable: "AZURE_OPENAI_API_KEY", URLVariable: "AZURE_OPENAI_ENDPOINT"}
	resource, _, _ := strings.Cut(strings.TrimRight(config.BaseURL, "/ \r\n")+"/", "/openai/")
	if resource == "/" || strings.TrimSpace(config.APIKey) == "" {
		return nil, errors.New("azure needs AZURE_OPENAI_ENDPOINT, such as " + provider.URL + ", and AZURE_OPENAI_API_KEY")
	}
	endpoint, err := provider.Endpoint(config.APIKey, strings.TrimSuffix(resource, "/")+"/openai/v1")
	if err != nil {
		return nil, err
	}
	// A deployment's name says nothing of its model, so the API is not left to a trial.
	if strings.TrimSpace(config.API) == "" {
		config.API = "responses"
	}
	return connect(agent.Info{Kind: "azure", Models: Models(), HasSmallModel: true}, endpoint, config.API, option.WithAPIKey(endpoint.Key))
}

// NewGemini reaches the Gemini API through its Chat Completions endpoint.
func NewGemini(config Config) (agent.Backend, error) {
	provider := loop.Provider{URL: "https://generativelanguage.googleapis.com/v1beta/openai", KeyVariable: "GEMINI_API_KEY", URLVariable: "GEMINI_BASE_URL"}
	endpoint, err := provider.Endpoint(config.APIKey, config.BaseURL)
	if err != nil {
		return nil, err
	}
	models := agent.Models{Default: "gemini-flash-latest", Large: "gemini-pro-latest", Middle: "gemini-flash-latest", Small: "gemini-flash-lite-latest"}
	return connect(agent.Info{Kind: "gemini-api", Models: models, HasSmallModel: endpoint.Official}, endpoint, "chat", option.WithAPIKey(endpoint.Key))
}
