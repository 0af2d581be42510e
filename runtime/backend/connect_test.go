package backend

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"canvass/internal/fakemodel"
	"canvass/runtime/agent"
	"canvass/runtime/backend/anthropic"
	"canvass/runtime/backend/openai"
)

func answerAtOnce(context.Context, request) response { return good() }

func listen(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestWrongKeyIsNamedButNotShown(t *testing.T) {
	onEachWire(t, func(t *testing.T, wire fakemodel.Wire) {
		server := fakemodel.Start(wire, key, answerAtOnce)
		defer server.Close()
		err := connect(t, wire, "s3cr3t", server.URL).Run(t.Context(), newTask(), &session{})
		if failure := wantFailure(t, err, agent.Auth, "_API_KEY"); strings.Contains(failure.Message, "s3cr3t") {
			t.Errorf("%q shows the key", failure.Message)
		}
		equal(t, "requests", len(server.Rejected()), 1)
		equal(t, "with a pasted key and URL", connect(t, wire, key+"\r\n", strings.TrimSuffix(server.URL, "/v1")+"/v1/").Run(t.Context(), newTask(), &session{}), nil)
	})
}

func TestOnlyTheConfigIsUsed(t *testing.T) {
	for _, name := range []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_PROFILE", "OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID"} {
		t.Setenv(name, "ambient")
	}
	onEachWire(t, func(t *testing.T, wire fakemodel.Wire) {
		server := fakemodel.Start(wire, "", func(_ context.Context, r request) response {
			if headers := fmt.Sprint(r.Header); strings.Contains(headers, "ambient") || strings.Contains(headers, "Authorization") {
				t.Errorf("sent %s", headers)
			}
			return good()
		})
		defer server.Close()
		equal(t, "error", connect(t, wire, "", server.URL).Run(t.Context(), newTask(), &session{}), nil)
	})
}

func TestBadConfig(t *testing.T) {
	failure := func(_ agent.Backend, err error) string { return fmt.Sprint(err) }
	for want, got := range map[string]string{
		"ANTHROPIC_API_KEY is not set": failure(anthropic.New(anthropic.Config{})),
		"OPENAI_API_KEY is not set":    failure(openai.New(openai.Config{BaseURL: "https://api.openai.com/v1/"})),
		"OPENAI_BASE_URL is not a URL": failure(openai.New(openai.Config{BaseURL: "localhost:11434/v1"})),
		"line break":                   failure(anthropic.New(anthropic.Config{APIKey: "a\nb"})),
		"use responses or chat":        failure(openai.New(openai.Config{APIKey: key, API: "completions"})),
	} {
		if !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestServersThatAreNoModel(t *testing.T) {
	onEachWire(t, func(t *testing.T, wire fakemodel.Wire) {
		run := func(url string) error { return connect(t, wire, key, url).Run(t.Context(), newTask(), &session{}) }

		page := listen(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>\n\nSign in</html>\n\n") })
		wantFailure(t, run(page), agent.NoModel, "text/html")

		elsewhere := listen(t, func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") })
		wantFailure(t, run(listen(t, http.RedirectHandler(elsewhere, http.StatusTemporaryRedirect).ServeHTTP)), agent.NoModel, "_BASE_URL")

		proxy := listen(t, func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "upstream is down", http.StatusBadGateway) })
		wantFailure(t, run(proxy), agent.Transient, "502: upstream is down")

		dropped := listen(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
		failure := wantFailure(t, run(strings.Replace(dropped, "//", "//me:hunter2@", 1)), agent.Transient, "cannot reach "+dropped)
		equal(t, "shows the password", strings.Contains(failure.Message, "hunter2"), false)
	})
}

func TestModelParameters(t *testing.T) {
	for _, test := range []struct {
		wire              fakemodel.Wire
		model, path, want string
	}{
		{fakemodel.Messages, "", "[model,thinking,output_config]", `["claude-sonnet-5-6"]`},
		{fakemodel.Messages, "", "[system.0.cache_control.type,messages.#.content.0.cache_control.type,messages.2.content.0.cache_control.type]", `["ephemeral",["ephemeral"],"ephemeral"]`},
		{fakemodel.Messages, "opus?effort=max&thinking=true", "[output_config.effort,thinking.type,max_tokens]", `["max","adaptive",64000]`},
		{fakemodel.Messages, "claude-haiku-4-5?thinking=true", "thinking.type", `"enabled"`},
		{fakemodel.Messages, "haiku?thinking=false", "thinking.type", `"disabled"`},
		{fakemodel.Messages, "claude-sonnet-5-5?thinking=false", "thinking.type", `"between_tools"`},
		{fakemodel.Messages, "sonnet?thinking=false", "[thinking,output_config.effort]", `["low"]`},
		{fakemodel.Responses, "", "[model,reasoning,store,include]", `["gpt-6.2-sol",false,["reasoning.encrypted_content"]]`},
		{fakemodel.Responses, "opus?effort=xhigh", "reasoning.effort", `"xhigh"`},
		{fakemodel.Responses, "haiku?thinking=false", "reasoning.effort", `"none"`},
		{fakemodel.Responses, "gpt-4.1", "include", ``},
		{fakemodel.Chat, "gpt-5.6-luna", "reasoning_effort", `"none"`},
		{fakemodel.Chat, "qwen3", "reasoning_effort", ``},
		{fakemodel.Chat, "qwen3?thinking=true", "reasoning_effort", `"medium"`},
	} {
		task := newTask()
		var err error
		if task.Model, err = agent.ParseModel(test.model); err != nil {
			t.Fatal(err)
		}
		last, err := play(t, test.wire, task, &session{}, calls("read", `{}`), good())
		equal(t, "error", err, nil)
		equal(t, test.model+" "+test.path, gjson.GetBytes(last.Body, test.path).Raw, test.want)
	}

	task := newTask()
	task.Model.Context = "1m"
	last, _ := play(t, fakemodel.Messages, task, &session{}, good())
	equal(t, "beta", last.Header.Get("Anthropic-Beta"), "context-1m-2025-08-07")
	equal(t, "the key for an older gateway", last.Header.Get("X-Api-Key"), key)
}

func TestSiblingsShareACacheKey(t *testing.T) {
	cacheKey := func(system, prompt string) string {
		task := newTask()
		task.System, task.Prompt = system, prompt
		last, _ := play(t, fakemodel.Responses, task, &session{}, good())
		return gjson.GetBytes(last.Body, "prompt_cache_key").Str
	}
	if first := cacheKey("map", "a"); first != cacheKey("map", "b") || first == cacheKey("verify", "a") {
		t.Errorf("cache key %q does not follow the system prompt alone", first)
	}
}

func TestTheAPIIsChosenOnce(t *testing.T) {
	for _, test := range []struct {
		has, model, uses string
		absent, wasted   int
	}{
		{"chat", "qwen3", "chat", 404, 0},
		{"chat", "", "chat", 404, 1},
		{"chat", "", "chat", 405, 1},
		{"chat", "", "chat", 400, 1},
		{"chat", "", "chat", 501, 1},
		{"chat", "", "chat", 200, 1},
		{"responses", "qwen3", "responses", 404, 1},
		{"responses", "", "responses", 404, 0},
		{"chat responses", "gpt-oss:20b", "chat", 404, 0},
		{"chat responses", "openai/gpt-6-sol", "responses", 404, 0},
	} {
		t.Run(fmt.Sprint(test), func(t *testing.T) {
			routes := map[string]http.Handler{}
			for wire := range strings.FieldsSeq(test.has) {
				_, routes[wire] = serve(t, fakemodel.Wire(wire), func(_ context.Context, r request) response {
					equal(t, "API", wire, test.uses)
					return []response{calls("read", `{}`), good()}[len(r.Turns)]
				})
			}
			var wasted atomic.Int32
			url := listen(t, func(w http.ResponseWriter, r *http.Request) {
				if route := routes[strings.Split(r.URL.Path, "/")[2]]; route != nil {
					route.ServeHTTP(w, r)
					return
				}
				wasted.Add(1)
				http.Error(w, "no such route", test.absent)
			})
			backend, task := connect(t, "", key, url+"/v1"), newTask()
			task.Model.Name = test.model
			for range 3 {
				equal(t, "error", backend.Run(t.Context(), task, &session{}), nil)
			}
			equal(t, "wasted requests", int(wasted.Load()), test.wasted)
		})
	}
}

func TestAMissingModelIsNotBlamedOnTheRoute(t *testing.T) {
	for _, wire := range []fakemodel.Wire{fakemodel.Responses, fakemodel.Chat} {
		_, server := serve(t, wire, func(context.Context, request) response { return response{Status: 404, Text: "no model x"} })
		wantFailure(t, connect(t, "", key, server.URL).Run(t.Context(), newTask(), &session{}), agent.NoModel, "no model x")
	}
}

// Compatible servers bend the format: calls with one index or no id, reasoning
// under other names, no [DONE].
func TestChatDialects(t *testing.T) {
	streams := make(chan []string, 2)
	streams <- []string{
		`{"choices":[{"delta":{"reasoning_details":[{"type":"reasoning.text","text":"Le"}]}}]}`,
		`{"choices":[{"delta":{"reasoning_details":[{"type":"reasoning.text","text":"t me","signature":"s"}]}}]}`,
		`{"choices":[{"delta":{"content":null,"tool_calls":[{"function":{"name":"read","arguments":"{\"path\":\"a\"}"}}]}}]}`,
		`{"choices":[{"delta":{"tool_calls":[{"function":{"name":"read","arguments":"{\"path\":\"b\"}"}}]}}]}`,
		`{"choices":[{"delta":{"tool_calls":[{"id":"x","function":{"name":"read","arguments":"{\"path\":"},"extra_content":{"google":1}}]}}]}`,
		`{"choices":[{"delta":{"tool_calls":[{"id":"x","function":{"name":"read","arguments":"\"c\"}"}}]},"finish_reason":"stop"}],"error":null,"usage":{"prompt_tokens":0,"completion_tokens":0}}`,
	}
	streams <- []string{`{"choices":[{"delta":{"content":"{}"},"finish_reason":"stop"}],"usage":{"prompt_tokens":7,"completion_tokens":2,"cost":0.5}}`, `[DONE]`}
	bodies := make(chan []byte, 2)
	url := listen(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		bodies <- body
		for _, data := range <-streams {
			fmt.Fprintf(w, "data:%s\r\n\r\n", data)
		}
	})
	s := &session{}
	if err := connect(t, fakemodel.Chat, "", url).Run(t.Context(), newTask(), s); err != nil {
		t.Fatal(err)
	}
	equal(t, "calls", s.calls, []string{"read a", "read b", "read c"})
	if len(s.spent) == 0 || s.spent[0].Input < 100 {
		t.Fatalf("a response with no counts was not estimated: %+v", s.spent)
	}
	equal(t, "spent", s.spent, []agent.Charge{{Input: s.spent[0].Input, Output: 11}, {Input: 7, Output: 2, USD: new(0.5)}})
	<-bodies
	history := gjson.GetBytes(<-bodies, "messages")
	equal(t, "reasoning", history.Get("2.reasoning_details").Raw, `[{"type":"reasoning.text","index":0,"text":"Let me","signature":"s"}]`)
	equal(t, "signature", history.Get("2.tool_calls.2.extra_content").Raw, `{"google":1}`)
	equal(t, "ids", history.Get("#.tool_call_id").Raw, `["call_2_0","call_2_1","x"]`)
}
