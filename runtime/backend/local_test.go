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
