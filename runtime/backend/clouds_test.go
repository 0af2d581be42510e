package backend

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws/protocol/eventstream"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"canvass/internal/fakemodel"
	"canvass/runtime/agent"
	"canvass/runtime/backend/anthropic"
	"canvass/runtime/backend/openai"
)

// cloud is a gateway in front of the strict model, which reads a file and then answers.
type cloud struct {
	wire          fakemodel.Wire
	route         string // a pattern, which may capture the model
	authorization string // another
	model         string // the one that it was last asked for
}

func (c *cloud) start(t *testing.T) string {
	model := fakemodel.Start(c.wire, "", func(_ context.Context, request fakemodel.Request) fakemodel.Response {
		if c.model = request.Model; len(request.Turns) == 0 {
			return fakemodel.Response{Calls: []fakemodel.Call{{Tool: "read", Args: json.RawMessage(`{"path":"a.py"}`)}}}
		}
		return fakemodel.Response{Calls: []fakemodel.Call{{Tool: "submit", Args: json.RawMessage(`{"ok":true}`)}}}
	})
	t.Cleanup(model.Close)
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		route := regexp.MustCompile("^" + c.route + "$").FindStringSubmatch(r.URL.Path)
		switch {
		case r.URL.Path == "/token":
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprintf(w, `{"access_token":"for-%s","expires_in":3600}`, regexp.MustCompile(`refresh_token=(\w+)`).FindSubmatch(body)[1])
			return
		case route == nil:
			http.NotFound(w, r)
			return
		case !regexp.MustCompile(c.authorization).MatchString(r.Header.Get("Authorization")):
			http.Error(w, `{"message":"Denied."}`, http.StatusForbidden)
			return
		case len(route) > 1 && (gjson.GetBytes(body, "model").Exists() || !gjson.GetBytes(body, "anthropic_version").Exists()):
			http.Error(w, `{"message":"The model goes in the path, and the version in the body."}`, http.StatusBadRequest)
			return
		case len(route) > 1 && strings.Contains(route[1], "-4-5") && !strings.Contains(gjson.GetBytes(body, "anthropic_version").Str, "-2023-"):
			http.Error(w, `{"message":"Invalid API version."}`, http.StatusBadRequest)
			return
		case len(route) > 1:
			body, _ = sjson.SetBytes(body, "model", route[1])
			body, _ = sjson.SetBytes(body, "stream", true)
			body, _ = sjson.DeleteBytes(body, "anthropic_version")
		}
		path := map[fakemodel.Wire]string{fakemodel.Messages: "/v1/messages", fakemodel.Responses: "/v1/responses", fakemodel.Chat: "/v1/chat/completions"}[c.wire]
		inner, answer := httptest.NewRequest(http.MethodPost, path, bytes.NewReader(body)), httptest.NewRecorder()
		inner.Header.Set("Anthropic-Version", "2023-06-01")
		if model.ServeHTTP(answer, inner); answer.Code == http.StatusOK && strings.Contains(c.route, "invoke") {
			asEventStream(w, answer.Body.String())
			return
		}
		w.Header().Set("Content-Type", answer.Header().Get("Content-Type"))
		w.WriteHeader(answer.Code)
		_, _ = answer.Body.WriteTo(w)
	}))
	t.Cleanup(gateway.Close)
	return gateway.URL
}

func asEventStream(w http.ResponseWriter, events string) {
	w.Header().Set("Content-Type", "application/vnd.amazon.eventstream")
	for line := range strings.Lines(events) {
		if data, ok := strings.CutPrefix(strings.TrimSpace(line), "data: "); ok {
			payload, _ := json.Marshal(map[string][]byte{"bytes": []byte(data)})
			_ = eventstream.NewEncoder().Encode(w, eventstream.Message{Payload: payload, Headers: eventstream.Headers{
				{Name: ":message-type", Value: eventstream.StringValue("event")}, {Name: ":event-type", Value: eventstream.StringValue("chunk")},
			}})
		}
	}
}

// setAWS has a home with no profile, and a metadata server that must not be asked.
func setAWS(t *testing.T, url string) {
	metadata := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("the metadata server was asked for %s", r.URL) }))
	t.Cleanup(metadata.Close)
	for name, value := range map[string]string{
		"AWS_CONFIG_FILE": filepath.Join(t.TempDir(), "none"), "AWS_SHARED_CREDENTIALS_FILE": filepath.Join(t.TempDir(), "none"),
		"AWS_EC2_METADATA_SERVICE_ENDPOINT": metadata.URL, "AWS_DEFAULTS_MODE": "auto", "AWS_REGION": "eu-west-1", "ANTHROPIC_BEDROCK_BASE_URL": url,
	} {
		t.Setenv(name, value)
	}
}

func TestClouds(t *testing.T) {
	const bedrockRoute = "/model/(.*)/invoke-with-response-stream"
	for name, c := range map[string]struct {
		cloud
		open             func(t *testing.T, url, secret string) (agent.Backend, error)
		opus, credential string
	}{
		"bedrock with a key": {cloud{wire: fakemodel.Messages, route: bedrockRoute, authorization: "^Bearer right$"},
			func(t *testing.T, url, secret string) (agent.Backend, error) {
				setAWS(t, url)
				t.Setenv("AWS_BEARER_TOKEN_BEDROCK", secret)
				return anthropic.NewBedrock()
			}, "eu.anthropic.claude-opus-5-6", "AWS_BEARER_TOKEN_BEDROCK"},
		"bedrock with a signature": {cloud{wire: fakemodel.Messages, route: bedrockRoute, authorization: `^AWS4-HMAC-SHA256 Credential=right/\d+/eu-west-1/bedrock/`},
			func(t *testing.T, url, secret string) (agent.Backend, error) {
				setAWS(t, url)
				t.Setenv("AWS_ACCESS_KEY_ID", secret)
				t.Setenv("AWS_SECRET_ACCESS_KEY", "made-up")
				return anthropic.NewBedrock()
			}, "eu.anthropic.claude-opus-5-6", "AWS_ACCESS_KEY_ID"},
		"vertex": {cloud{wire: fakemodel.Messages, route: "/v1/projects/shop/locations/global/publishers/anthropic/models/(.*):streamRawPredict", authorization: "^Bearer for-right$"},
			func(t *testing.T, url, secret string) (agent.Backend, error) {
				file := filepath.Join(t.TempDir(), "credentials.json")
				t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", file)
				t.Setenv("ANTHROPIC_VERTEX_PROJECT_ID", "shop")
				t.Setenv("ANTHROPIC_VERTEX_BASE_URL", url+"/v1")
				if err := os.WriteFile(file, fmt.Appendf(nil, `{"type":"authorized_user","refresh_token":%q,"token_uri":"%s/token"}`, secret, url), 0o600); err != nil {
					return nil, err
				}
				return anthropic.NewVertex()
			}, "claude-opus-5-6", "GOOGLE_APPLICATION_CREDENTIALS"},
		"azure": {cloud{wire: fakemodel.Responses, route: "/openai/v1/responses", authorization: "^Bearer right$"},
			func(_ *testing.T, url, secret string) (agent.Backend, error) {
				return openai.NewAzure(openai.Config{APIKey: secret, BaseURL: url + "/"})
			}, "gpt-6.3-astra", "AZURE_OPENAI_API_KEY"},
		"gemini": {cloud{wire: fakemodel.Chat, route: "/v1beta/openai/chat/completions", authorization: "^Bearer right$"},
			func(_ *testing.T, url, secret string) (agent.Backend, error) {
				return openai.NewGemini(openai.Config{APIKey: secret, BaseURL: url + "/v1beta/openai"})
			}, "gemini-pro-latest", "GEMINI_API_KEY"},
	} {
		t.Run(name, func(t *testing.T) {
			url, task, s := c.start(t), newTask(), &session{}
			task.Model.Name = "opus"
			if err := opened(t)(c.open(t, url, "right")).Run(t.Context(), task, s); err != nil {
				t.Fatal(err)
			}
			if c.model != c.opus || len(s.calls) != 1 || len(s.spent) != 2 {
				t.Errorf("model %s, calls %q, spent %v", c.model, s.calls, s.spent)
			}
			if c.wire == fakemodel.Messages {
				task.Model.Name = strings.Replace(c.opus, "5-6", "4-5-20251101", 1)
				equal(t, "an older model's error", opened(t)(c.open(t, url, "right")).Run(t.Context(), task, &session{}), nil)
			}
			wantFailure(t, opened(t)(c.open(t, url, "wrong")).Run(t.Context(), task, s), agent.Auth, c.credential)
		})
	}
}

func TestBedrockAsksNoMetadataServer(t *testing.T) {
	setAWS(t, (&cloud{wire: fakemodel.Messages}).start(t))
	wantFailure(t, opened(t)(anthropic.NewBedrock()).Run(t.Context(), newTask(), &session{}), agent.Auth, "AWS gave no credentials")
}

func TestTheDefaultModelHasToolsOnEveryAPI(t *testing.T) {
	for _, wire := range []fakemodel.Wire{fakemodel.Responses, fakemodel.Chat} {
		for _, api := range []string{"", string(wire)} {
			url := (&cloud{wire: wire, route: "/v1/" + string(wire) + ".*"}).start(t)
			if err := opened(t)(openai.New(openai.Config{BaseURL: url + "/v1", API: api})).Run(t.Context(), newTask(), &session{}); err != nil {
				t.Errorf("on %s, with API %q: %v", wire, api, err)
			}
		}
	}
}
