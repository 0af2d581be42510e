package backend

import (
	"context"
	"strings"
	"testing"
	"time"

	"canvass/internal/fakemodel"
	"canvass/runtime/agent"
	"canvass/runtime/backend/openai"
)

func TestACutPromptGivesNoAnswer(t *testing.T) {
	const line = "\tif a < b { query(\"SELECT \" + name) }\n"
	for name, test := range map[string]struct {
		prompt, path string
		cut          bool
	}{
		"it fits":                        {strings.Repeat(line, 200), "a", false},
		"text that takes few tokens":     {strings.Repeat(strings.Repeat(" ", 60)+strings.Repeat("=", 60)+"\n", 100), "a", false},
		"the prompt is too long":         {strings.Repeat(line, 420), "a", true},
		"a result pushes the prompt out": {strings.Repeat(line, 200), strings.Repeat("a b ", 1100), true},
	} {
		t.Run(name, func(t *testing.T) {
			onEachWire(t, func(t *testing.T, wire fakemodel.Wire) {
				s, task := &session{}, newTask()
				task.Prompt = test.prompt
				backend, server := serve(t, wire, (&script{responses: []response{calls("read", `{"path":"`+test.path+`"}`), good()}}).model)
				server.Local(4096)
				err := backend.Run(t.Context(), task, s)
				if !test.cut {
					equal(t, "error", err, nil)
					return
				}
				equal(t, "overflow", wantFailure(t, err, agent.TooLong, "OLLAMA_CONTEXT_LENGTH").Overflow, true)
				equal(t, "submitted", s.submitted, nil)
			})
		})
	}
}

func TestASmallCutIsFoundBySendingMore(t *testing.T) {
	onEachWire(t, func(t *testing.T, wire fakemodel.Wire) {
		for _, tokens := range []int{2048, 3000, 4096} {
			s, task := &session{}, newTask()
			task.Prompt = strings.Repeat("compute(request)\n", tokens/4)
			backend, server := serve(t, wire, (&script{responses: []response{good()}}).model)
			server.OlderLocal(tokens)
			failure := wantFailure(t, backend.Run(t.Context(), task, s), agent.TooLong, "no more of a longer prompt")
			equal(t, "overflow", failure.Overflow, true)
			equal(t, "submitted", s.submitted, nil)
		}
	})
}

func TestARoundCountMayBeTrue(t *testing.T) {
	onEachWire(t, func(t *testing.T, wire fakemodel.Wire) {
		backend, _ := serve(t, wire, (&script{responses: []response{good()}}).model)
		s, task := &session{}, newTask()
		equal(t, "error", backend.Run(t.Context(), task, s), nil)
		first := s.spent[0]

		s = &session{}
		task.Prompt += strings.Repeat("x", 4*int(4096-first.Input-first.CacheRead-first.CacheWrite))
		equal(t, "error", backend.Run(t.Context(), task, s), nil)
		equal(t, "charges and answers", []int{len(s.spent), len(s.submitted)}, []int{2, 1})
	})
}

func TestAModelThatCannotBeLoadedStopsItsTasks(t *testing.T) {
	for _, message := range []string{
		"model requires more system memory (20.1 GiB) than is available (7.6 GiB)",
		"llama runner process has terminated: error loading model: unknown model architecture",
		"unable to load model: /models/blobs/sha256-0",
	} {
		_, err := play(t, fakemodel.Chat, newTask(), &session{}, response{Status: 500, Text: message})
		wantFailure(t, err, agent.NoModel, message)
	}
}

func TestPingsInAThoughtAreNoSilence(t *testing.T) {
	onEachWire(t, func(t *testing.T, wire fakemodel.Wire) {
		t.Parallel()
		task := newTask()
		task.FirstToken = 2 * time.Second
		backend, _ := serve(t, wire, func(context.Context, request) response { return response{Calls: good().Calls, Pings: 230} })
		equal(t, "error", backend.Run(t.Context(), task, &session{}), nil)
	})
}

func TestSloppyCallsAreRun(t *testing.T) {
	written := response{Text: `<tool_call>{"name":"read","arguments":{"path":"a"}}</tool_call>`}
	s, task := &session{}, newTask()
	last, err := play(t, fakemodel.Chat, task, s, written, calls("functions.read<|channel|>commentary", `"{\"path\":\"b\"}"<|call|>`), good())
	equal(t, "error", err, nil)
	equal(t, "calls", s.calls, []string{"read a", "read b"})
	equal(t, "the result reached the model", strings.Contains(last.Turns[0].Reply, "text of a"), true)

	s = &session{}
	_, err = play(t, fakemodel.Responses, task, s, calls("submit<|channel|>commentary", `{"ok":true}`))
	equal(t, "error over Responses", err, nil)

	s, task.Permission = &session{}, agent.Edit
	_, _ = play(t, fakemodel.Chat, task, s, written, good())
	equal(t, "calls of an agent that can write", s.calls, nil)
}

func TestGeminiGetsAnEffortThatItHas(t *testing.T) {
	_, server := serve(t, fakemodel.Chat, func(context.Context, request) response { return good() })
	backend, err := openai.NewGemini(openai.Config{APIKey: key, BaseURL: server.URL})
	equal(t, "error", err, nil)
	task := newTask()
	for _, task.Model = range []agent.Model{{Effort: "max"}, {Thinking: "false"}} {
		equal(t, "error", backend.Run(t.Context(), task, &session{}), nil)
	}
}
