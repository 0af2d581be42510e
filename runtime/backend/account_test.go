package backend

import (
	"context"
	"net/http/httptest"
	"strings"
	"testing"

	"canvass/internal/fakemodel"
	"canvass/runtime/agent"
	"canvass/runtime/backend/anthropic"
)

func TestAKeyThatSpansWorkspaces(t *testing.T) {
	server := fakemodel.Start(fakemodel.Messages, fakemodel.SpanningKey, func(context.Context, request) response { return good() })
	defer server.Close()
	run := func(workspace, headers string) error {
		backend, err := anthropic.New(anthropic.Config{APIKey: fakemodel.SpanningKey, BaseURL: server.URL, Workspace: workspace, Headers: headers})
		if err != nil {
			return agent.AsError(err)
		}
		return backend.Run(t.Context(), newTask(), &session{})
	}
	equal(t, "with the id", run(fakemodel.Workspace+"\r\n", ""), nil)
	equal(t, "with the header", run("", "X-Team: a:b\r\n\r\nAnthropic-Workspace-Id:"+fakemodel.Workspace), nil)
	wantFailure(t, run("", ""), agent.Auth, "set ANTHROPIC_WORKSPACE_ID")
	wantFailure(t, run("Default", ""), agent.Auth, "set ANTHROPIC_WORKSPACE_ID")
	wantFailure(t, run("", "no colon"), agent.Other, "ANTHROPIC_CUSTOM_HEADERS")
	equal(t, "requests rejected", len(server.Rejected()), 2)
}

func TestAnErrorOfEveryRequestIsToldFromOneOfATask(t *testing.T) {
	for _, test := range []struct {
		wire         fakemodel.Wire
		failure      response
		ofOne, ofAll agent.Failure
		advice       string
	}{
		{fakemodel.Responses, response{Status: 400, Code: "cyber_policy"}, agent.Refusal, agent.Auth, "the account is blocked"},
		{fakemodel.Chat, response{Status: 400, Code: "cyber_policy"}, agent.Refusal, agent.Auth, "the account is blocked"},
		{fakemodel.Responses, response{Status: 400, Text: "Your organization must be verified."}, agent.Other, agent.NoModel, "the account's settings"},
		{fakemodel.Messages, response{Status: 400, Text: "Something new."}, agent.Other, agent.NoModel, "its parameters"},
	} {
		s := &session{}
		_, err := play(t, test.wire, newTask(), s, test.failure, response{Text: "ok"})
		wantFailure(t, err, test.ofOne, "400")
		equal(t, "answers and charges", []int{len(s.submitted), len(s.spent)}, []int{0, 1})

		s = &session{}
		_, err = play(t, test.wire, newTask(), s, test.failure)
		wantFailure(t, err, test.ofAll, test.advice)
		equal(t, "requests", s.requests, 2)
	}
}

func TestAServerThatWasNeverUpStopsItsTasks(t *testing.T) {
	down := httptest.NewServer(nil)
	down.Close()
	wantFailure(t, connect(t, fakemodel.Chat, "", down.URL).Run(t.Context(), newTask(), &session{}), agent.NoModel, "OPENAI_BASE_URL")
}

func TestOnlyABilledRefusalIsCounted(t *testing.T) {
	for category, charges := range map[string]int{"cyber": 0, "general_harms": 0, "bio": 1} {
		s := &session{}
		_, err := play(t, fakemodel.Messages, newTask(), s, response{Category: category})
		wantFailure(t, err, agent.Refusal, category)
		equal(t, category, len(s.spent), charges)
	}
}

func TestSiblingsReadTheirPrefixFromOpenAIsCache(t *testing.T) {
	backend, _ := serve(t, fakemodel.Responses, func(context.Context, request) response { return good() })
	for _, model := range []string{"gpt-5.5", "gpt-5.6-luna", "opus"} {
		s, task := &session{}, newTask()
		for _, prompt := range []string{"one shard", "another"} {
			task.Model.Name, task.Prompt = model, prompt
			equal(t, "error", backend.Run(t.Context(), task, s), nil)
		}
		if written := s.spent[0].CacheWrite; written == 0 || s.spent[1].CacheRead != written {
			t.Errorf("%s: spent %+v", model, s.spent)
		}
	}
}

func TestFlexIsChargedAsServed(t *testing.T) {
	for _, wire := range []fakemodel.Wire{fakemodel.Responses, fakemodel.Chat} {
		for _, tier := range []string{"", "flex"} {
			s, task := &session{}, newTask()
			task.Model.Tier = tier
			_, err := play(t, wire, task, s, good())
			equal(t, "error", err, nil)
			equal(t, "flex over "+string(wire), s.spent[0].Flex, tier == "flex")
		}
	}
}

func TestAGatewayMayTakeNoBreakpoint(t *testing.T) {
	last, err := play(t, fakemodel.Responses, newTask(), &session{}, response{Status: 400, Text: "Unknown parameter: prompt_cache_breakpoint"}, good())
	equal(t, "error", err, nil)
	equal(t, "the last request has one", strings.Contains(string(last.Body), "breakpoint"), false)
}

func TestAServerThatRejectsTheToolsStopsTheScan(t *testing.T) {
	backend, _ := serve(t, fakemodel.Chat, func(_ context.Context, r request) response {
		if len(r.Tools) > 0 {
			return response{Status: 400, Text: "Unknown name in function_declarations."}
		}
		return response{Text: "ok"}
	})
	wantFailure(t, backend.Run(t.Context(), newTask(), &session{}), agent.NoModel, "function_declarations")
}
