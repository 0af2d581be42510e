package backend

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"canvass/internal/fakemodel"
	"canvass/runtime/agent"
	"canvass/runtime/backend/anthropic"
	"canvass/runtime/backend/openai"
	"canvass/runtime/price"
)

const key = "test-key-0123456789"

var wires = []fakemodel.Wire{fakemodel.Messages, fakemodel.Responses, fakemodel.Chat}

type (
	request  = fakemodel.Request
	response = fakemodel.Response
)

func onEachWire(t *testing.T, test func(*testing.T, fakemodel.Wire)) {
	for _, wire := range wires {
		t.Run(string(wire), func(t *testing.T) { test(t, wire) })
	}
}

func connect(t testing.TB, wire fakemodel.Wire, key, url string) agent.Backend {
	t.Helper()
	backend, err := openai.New(openai.Config{APIKey: key, BaseURL: url, API: string(wire)})
	if wire == fakemodel.Messages {
		backend, err = anthropic.New(anthropic.Config{APIKey: key, BaseURL: url})
	}
	if err != nil {
		t.Fatal(err)
	}
	return backend
}

// serve starts a model that must find nothing to reject.
func serve(t testing.TB, wire fakemodel.Wire, model func(context.Context, request) response) (agent.Backend, *fakemodel.Server) {
	server := fakemodel.Start(wire, key, model)
	t.Cleanup(func() {
		server.Close()
		if rejected := server.Rejected(); len(rejected) > 0 {
			t.Errorf("the server rejected %q", rejected)
		}
	})
	return connect(t, wire, key, server.URL), server
}

// script is a model that gives its responses in order, and keeps the last request.
type script struct {
	mutex     sync.Mutex
	responses []response
	request   request
}

func (s *script) model(_ context.Context, r request) response {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.request = r
	next := s.responses[0]
	if len(s.responses) > 1 {
		s.responses = s.responses[1:]
	}
	return next
}

func play(t *testing.T, wire fakemodel.Wire, task agent.Task, s *session, responses ...response) (last request, err error) {
	script := &script{responses: responses}
	backend, _ := serve(t, wire, script.model)
	err = backend.Run(t.Context(), task, s)
	script.mutex.Lock()
	defer script.mutex.Unlock()
	return script.request, err
}

// calls takes each tool followed by its arguments.
func calls(pairs ...string) (r response) {
	for pair := range slices.Chunk(pairs, 2) {
		r.Calls = append(r.Calls, fakemodel.Call{Tool: pair[0], Args: json.RawMessage(pair[1])})
	}
	return r
}

func good() response { return calls("submit", `{"ok":true}`) }

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func TestToolsThenRepairThenAnswer(t *testing.T) {
	onEachWire(t, func(t *testing.T, wire fakemodel.Wire) {
		s, task := &session{}, newTask()
		reads := calls("read", `{"path":"Ávila/pay me.py"}`, "read", `{"path":"missing"}`, "read", `{"path":`, "read", `{"path":"empty"}`, "read", ``)
		reads.Text = "I will look."
		last, err := play(t, wire, task, s, reads,
			calls("submit", `{"wrong":1}`, "read", `{"path":"b"}`), calls("read", `{"path":"c"}`), calls("submit", `{"ok":`), good())
		if err != nil {
			t.Fatal(err)
		}
		equal(t, "prompt", last.Prompt, task.Prompt)
		equal(t, "tools", last.Tools, []string{"read", "submit"})
		equal(t, "calls", s.calls, []string{"read Ávila/pay me.py", "read missing", "read empty", "read ", "read b", "read c"})
		equal(t, "submitted", s.submitted, []string{`{"wrong":1}`, `{"ok":`, `{"ok":true}`})
		equal(t, "text", last.Turns[0].Text, "I will look.")
		equal(t, "results", last.Turns[0].Results, []fakemodel.Result{
			{Text: "text of Ávila/pay me.py"},
			{Text: "no such file", IsError: true},
			{Text: `The arguments are not a JSON object: {"path":`, IsError: true},
			{Text: "(nothing)"},
			{Text: "text of "},
		})
		if repair := last.Turns[1].Results[0]; !repair.IsError || !strings.Contains(repair.Text, "that is not it") {
			t.Errorf("the model was told %+v about a wrong answer", repair)
		}

		equal(t, "requests and spends", []int{s.requests, len(s.spent)}, []int{5, 5})
		prefix := int64(len(last.System) / 4)
		equal(t, "first cache write", s.spent[0].CacheWrite, prefix)
		equal(t, "last usage", s.spent[4], agent.Charge{Input: int64(last.Bytes/4) - prefix, CacheRead: prefix, Output: 12})
	})
}

func TestAnswers(t *testing.T) {
	const list = `{"$schema":"http://json-schema.org/draft-07/schema#","type":"array","items":{"$ref":"#/definitions/row"},"definitions":{"row":{"type":"array"}}}`
	object := string(newTask().Schema)
	for name, test := range map[string]struct {
		schema    string
		responses []response
		submitted []string
	}{
		"after a thought": {"", []response{{Text: "<think>Hm.</think>\n"}, {Text: "<think>Hm.</think>\nDone."}}, []string{`"Done."`}},
		"prose":           {object, []response{{Text: "Looks fine."}, good()}, []string{"Looks fine.", `{"ok":true}`}},
		"list":            {list, []response{calls("submit", `{"value":[[1]]}`)}, []string{`[[1]]`}},
		"list as text":    {list, []response{{Text: `[[1]]`}}, []string{`[[1]]`}},
		"union":           {`{"type":"object","oneOf":[{"required":["a"]}]}`, []response{calls("submit", `{"value":{"a":1}}`)}, []string{`{"a":1}`}},
		"anything":        {`true`, []response{calls("submit", `{"value":null}`)}, []string{`null`}},
		"no schema":       {"", []response{{Text: `{"a": "é"}`}}, []string{`"{\"a\": \"é\"}"`}},
		"nothing, nudged": {"", []response{{Text: "\n"}, {Text: "Done."}}, []string{`"Done."`}},
	} {
		t.Run(name, func(t *testing.T) {
			onEachWire(t, func(t *testing.T, wire fakemodel.Wire) {
				s, task := &session{}, newTask()
				task.Schema = json.RawMessage(test.schema)
				last, err := play(t, wire, task, s, test.responses...)
				equal(t, "error", err, nil)
				equal(t, "submitted", s.submitted, test.submitted)
				equal(t, "submit is offered", slices.Contains(last.Tools, "submit"), test.schema != "")
			})
		})
	}
}

func TestFailures(t *testing.T) {
	answer := good().Calls
	for name, test := range map[string]struct {
		response response
		kind     agent.Failure
		words    string
		paid     bool
	}{
		"refusal":          {response{Refuse: true, Calls: answer}, agent.Refusal, "declined", true},
		"output limit":     {response{Truncate: true, Calls: answer}, agent.TooLong, "out of tokens", true},
		"cut":              {response{Cut: true, Calls: answer}, agent.Transient, "http://127.0.0.1:", true},
		"overloaded":       {response{Overloaded: true}, agent.RateLimited, "reported an error|429", false},
		"quota":            {response{OutOfQuota: true}, agent.Quota, "Your credit|You exceeded", false},
		"402":              {response{Status: 402}, agent.Quota, "402", false},
		"403":              {response{Status: 403, Text: key + " may not"}, agent.Auth, "[key] may not; check the key in", false},
		"404":              {response{Status: 404}, agent.NoModel, "--model", false},
		"429":              {response{Status: 429, RetryAfter: 1500 * time.Millisecond}, agent.RateLimited, "429", false},
		"503":              {response{Status: 503}, agent.Transient, "503", false},
		"long prompt":      {response{Status: 400, Text: "prompt is too long: 1200000 tokens"}, agent.TooLong, "1200000", false},
		"escapes in error": {response{Status: 400, Text: "a\n\x1b[2Jb"}, agent.Other, `a \x1b[2Jb`, true},
	} {
		t.Run(name, func(t *testing.T) {
			onEachWire(t, func(t *testing.T, wire fakemodel.Wire) {
				s := &session{}
				_, err := play(t, wire, newTask(), s, test.response, good())
				failure := wantFailure(t, err, test.kind, "")
				if !slices.ContainsFunc(strings.Split(test.words, "|"), func(words string) bool { return strings.Contains(failure.Message, words) }) {
					t.Errorf("%q does not say %q", failure.Message, test.words)
				}
				equal(t, "wait", failure.RetryAfter, test.response.RetryAfter)
				equal(t, "submitted", s.submitted, nil)
				// Messages reports the input's usage before anything can go wrong.
				started := wire == fakemodel.Messages && test.response.Overloaded
				equal(t, "spent", len(s.spent) == 1, test.paid || started)
			})
		})
	}
}

func TestACutStreamIsCounted(t *testing.T) {
	onEachWire(t, func(t *testing.T, wire fakemodel.Wire) {
		for _, cut := range []response{{Text: strings.Repeat("and ", 2000)}, calls("read", `{"path":"`+strings.Repeat("and ", 2000)+`"}`)} {
			s := &session{}
			cut.Cut = true
			last, _ := play(t, wire, newTask(), s, cut)
			if len(s.spent) != 1 {
				t.Fatalf("it spent %+v", s.spent)
			}
			if used := s.spent[0]; used.Output < 2000 || used.Output > 2100 || used.Input+used.CacheRead+used.CacheWrite < int64(last.Bytes/4) {
				t.Errorf("%d bytes in and 2000 tokens out count as %+v", last.Bytes, used)
			}
		}
	})
}

func TestRetryLeavesNoTraceInTheHistory(t *testing.T) {
	onEachWire(t, func(t *testing.T, wire fakemodel.Wire) {
		s := &session{retries: 1}
		last, err := play(t, wire, newTask(), s, calls("read", `{"path":"a"}`), response{Cut: true, Calls: calls("read", `{"path":"b"}`).Calls}, good())
		equal(t, "error", err, nil)
		equal(t, "turns", len(last.Turns), 1)
		equal(t, "calls", s.calls, []string{"read a"})
	})
}

func TestLimits(t *testing.T) {
	onEachWire(t, func(t *testing.T, wire fakemodel.Wire) {
		s, task := &session{}, newTask()
		last, err := play(t, wire, task, s, calls("read", `{"path":"a"}`))
		wantFailure(t, err, agent.TooLong, "6 turns")
		equal(t, "requests", s.requests, 6)
		for i, turn := range last.Turns {
			equal(t, "warned", strings.Contains(turn.Reply, "last turn"), i == 4)
		}

		_, err = play(t, wire, task, &session{}, response{Text: "Prose."})
		equal(t, "out of tries", err, error(errTries))

		capped := agent.Errorf(agent.Capped, "spent")
		last, err = play(t, wire, task, &session{refusal: capped}, good())
		equal(t, "capped", err, error(capped))
		equal(t, "bytes sent when capped", last.Bytes, 0)

		task.Schema = nil
		_, err = play(t, wire, task, &session{}, response{})
		wantFailure(t, err, agent.Invalid, "empty")
	})
}

func TestPausedTurnGoesOn(t *testing.T) {
	s := &session{}
	last, err := play(t, fakemodel.Messages, newTask(), s, response{Pause: true, Text: "One moment."}, good())
	equal(t, "error", err, nil)
	equal(t, "turns", last.Turns, []fakemodel.Turn{{Text: "One moment."}})
	equal(t, "submitted", s.submitted, []string{`{"ok":true}`})
}

func TestSilenceAndCancellationLeaveNoRequest(t *testing.T) {
	onEachWire(t, func(t *testing.T, wire fakemodel.Wire) {
		cancelled, cancel := context.WithCancel(t.Context())
		defer cancel()
		backend, server := serve(t, wire, func(ctx context.Context, r request) response {
			switch r.Prompt {
			case "cancel":
				cancel()
			case "no headers":
				<-ctx.Done()
			}
			return response{Stall: true}
		})
		task := newTask()
		task.Prompt = "cancel"
		if err := backend.Run(cancelled, task, &session{}); !errors.Is(err, context.Canceled) {
			t.Errorf("cancelled: got %v", err)
		}
		task.FirstToken = 60 * time.Millisecond
		for _, task.Prompt = range []string{"only keep-alives", "no headers"} {
			wantFailure(t, backend.Run(t.Context(), task, &session{}), agent.TimedOut, "silent for 60ms")
		}
		eventually(t, "every request has ended", func() bool { return server.Open() == 0 })
	})
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("never true: " + what)
		}
	}
}

func TestConnectionsAreKept(t *testing.T) {
	onEachWire(t, func(t *testing.T, wire fakemodel.Wire) {
		const agents = 70
		var together sync.WaitGroup
		backend, server := serve(t, wire, func(context.Context, request) response {
			together.Done()
			together.Wait()
			return good()
		})
		for range 2 {
			together.Add(agents)
			var running sync.WaitGroup
			for range agents {
				running.Go(func() { equal(t, "error", backend.Run(t.Context(), newTask(), &session{}), nil) })
			}
			running.Wait()
		}
		// A starved machine may give up on draining a few.
		if got := server.Connections(); got > agents*3/2 {
			t.Errorf("%d agents, twice over, made %d connections", agents, got)
		}
	})
}

func TestEverySizeHasAPrice(t *testing.T) {
	onEachWire(t, func(t *testing.T, wire fakemodel.Wire) {
		info := connect(t, wire, key, "").Info()
		for _, model := range []string{info.Models.Default, info.Models.Large, info.Models.Middle, info.Models.Small} {
			if _, ok := price.Builtin().Lookup(model); !ok {
				t.Errorf("%q has no price", model)
			}
		}
		info.HasSmallModel = false
		equal(t, "info at another endpoint", connect(t, wire, "", "http://127.0.0.1:1").Info(), info)
	})
}

// BenchmarkScan reports how far 2,000 one-turn tasks, 64 at once, against a
// model that takes 200 ms, fall behind the ideal. The server shares the cores.
func BenchmarkScan(b *testing.B) {
	const tasks, jobs, latency = 2000, 64, 200 * time.Millisecond
	task := newTask()
	task.Prompt = strings.Repeat("\tif a < b { query(\"SELECT \" + name) }\n", 270)
	answer := calls("submit", `{"ok":"`+strings.Repeat("verdict ", 125)+`"}`)
	for _, wire := range wires {
		b.Run(string(wire), func(b *testing.B) {
			backend, _ := serve(b, wire, func(context.Context, request) response {
				time.Sleep(latency)
				return answer
			})
			for b.Loop() {
				var running sync.WaitGroup
				for job := range jobs {
					running.Go(func() {
						for i := job; i < tasks; i += jobs {
							if err := backend.Run(b.Context(), task, &session{}); err != nil {
								b.Error(err)
							}
						}
					})
				}
				running.Wait()
			}
			ideal := (tasks + jobs - 1) / jobs * latency
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(ideal), "×ideal")
		})
	}
}
