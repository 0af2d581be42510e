package canvasstest

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"testing"

	"canvass/internal/fakemodel"
)

// Wire is a way for canvass to reach an agent.
type Wire string

// The wires.
const (
	Exec      Wire = "exec"
	Messages       = Wire(fakemodel.Messages)
	Responses      = Wire(fakemodel.Responses)
	Chat           = Wire(fakemodel.Chat)
)

// OnEveryWire runs a test once for each wire.
func OnEveryWire(t *testing.T, test func(t *testing.T, wire Wire)) {
	t.Parallel()
	for _, wire := range []Wire{Exec, Messages, Responses, Chat} {
		t.Run(string(wire), func(t *testing.T) {
			t.Parallel()
			test(t, wire)
		})
	}
}

// Task is what an agent is given, the same on every wire.
type Task struct {
	Role, Model, Prompt string
	Schema              json.RawMessage // on Exec only
	Tools               []string
	Input

	// Problems are why the last answer was sent back, if it was.
	Problems string

	// Done ends when canvass has given up on the task.
	Done <-chan struct{}

	call func(tool string, args json.RawMessage) (text string, ok bool)
}

// Input is a task's material.
type Input struct {
	Sites    []Site
	Findings []Finding
	Earlier  []Finding
	Lessons  []string
	Diff     string

	// These are given on Exec only, but for the blocks' ids.
	Blocks []Site
	Commit struct{ Message, Diff string }
}

// Site is a site in a task.
type Site struct {
	ID, Path, Text, Diff string
	Line                 int
	Rules                []string
}

// Finding is a finding in a task.
type Finding struct{ ID, Site, Path, Rule, Quote, Title string }

// Args are a tool's arguments, or any other JSON object.
type Args map[string]any

// Call calls a tool. If it is not ok, the text is the tool's error.
func (t *Task) Call(tool string, args Args) (text string, ok bool) {
	encoded, _ := json.Marshal(args)
	return t.call(tool, encoded)
}

// Paths lists the files of the task's sites.
func (t *Task) Paths() []string {
	var paths []string
	for _, site := range t.Sites {
		paths = append(paths, site.Path)
	}
	return slices.Compact(paths)
}

// Answer is what an agent does with a task: one of these.
type Answer struct {
	Value any
	Prose string

	Refuse, Stall, OutOfQuota bool

	// Raw is the response itself, for what only an API can do.
	Raw *fakemodel.Response
}

// Brain answers tasks. It must be deterministic in its tool calls, because on an
// API's wire it is run again from the top for each turn.
type Brain func(*Task) Answer

// Agent is a brain on a wire.
type Agent struct {
	open func() int

	mu      sync.Mutex
	brain   Brain
	tasks   []*Task
	traffic []string
}

// Connect makes the brain the world's agent.
func (w *World) Connect(wire Wire, brain Brain) *Agent {
	w.T.Helper()
	a := &Agent{brain: brain}
	if wire == Exec {
		w.Env = append(w.Env, "CANVASS_AGENT=exec:"+program(w.T, "relay"), "RELAY_ADDRESS="+a.listen(w.T))
		return a
	}
	const key = "test-key"
	server := fakemodel.Start(fakemodel.Wire(wire), key, a.respond)
	a.open = server.Open
	w.T.Cleanup(func() {
		server.Close()
		for _, reason := range server.Rejected() {
			w.T.Errorf("the API would reject a request: %s", reason)
		}
	})
	if wire == Messages {
		w.Env = append(w.Env, "ANTHROPIC_API_KEY="+key, "ANTHROPIC_BASE_URL="+server.URL)
	} else {
		w.Env = append(w.Env, "OPENAI_API_KEY="+key, "OPENAI_BASE_URL="+server.URL, "CANVASS_MODEL=test-model")
	}
	return a
}

// Use changes the brain, and nothing that canvass can see.
func (a *Agent) Use(brain Brain) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.brain = brain
}

// Open counts the agent's processes, or its requests in flight.
func (a *Agent) Open() int { return a.open() }

// Tasks is a list of tasks in the order in which they came.
type Tasks []*Task

// Take returns the tasks that have come since it was last called.
func (a *Agent) Take() Tasks {
	a.mu.Lock()
	defer a.mu.Unlock()
	tasks := a.tasks
	a.tasks = nil
	return tasks
}

// Of keeps the tasks of one role.
func (tasks Tasks) Of(role string) Tasks {
	return slices.DeleteFunc(slices.Clone(tasks), func(t *Task) bool { return t.Role != role })
}

// Paths lists the files of the tasks' sites, sorted, each once.
func (tasks Tasks) Paths() []string {
	var paths []string
	for _, task := range tasks {
		paths = append(paths, task.Paths()...)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Traffic is everything that canvass has sent the agent.
func (a *Agent) Traffic() []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.traffic)
}

// receive notes a message, and a task if it starts one, and returns the brain.
func (a *Agent) receive(message []byte, task *Task) Brain {
	commands.Load()
	a.mu.Lock()
	defer a.mu.Unlock()
	a.traffic = append(a.traffic, string(message))
	if task != nil {
		a.tasks = append(a.tasks, task)
	}
	return a.brain
}

// toolCall unwinds a brain that wants a tool's answer from a later turn.
type toolCall fakemodel.Call

// respond runs the brain from the top, answering its tool calls from the turns so far.
func (a *Agent) respond(ctx context.Context, request fakemodel.Request) (response fakemodel.Response) {
	task := parsePrompt(request.System, request.Prompt)
	task.Model, task.Tools, task.Done = request.Model, request.Tools, ctx.Done()
	results := map[string]fakemodel.Result{}
	for _, turn := range request.Turns {
		task.Problems = turn.Reply
		for i, call := range turn.Calls {
			results[call.Tool+string(call.Args)] = turn.Results[i]
			if call.Tool == "submit" {
				task.Problems = turn.Results[i].Text
			}
		}
	}
	task.call = func(tool string, args json.RawMessage) (string, bool) {
		result, ok := results[tool+string(args)]
		if !ok {
			panic(toolCall{Tool: tool, Args: args})
		}
		return result.Text, !result.IsError
	}
	defer func() {
		switch wanted := recover().(type) {
		case nil:
		case toolCall:
			response = fakemodel.Response{Calls: []fakemodel.Call{fakemodel.Call(wanted)}}
		default:
			panic(wanted)
		}
	}()
	starts := task
	if len(request.Turns) > 0 {
		starts = nil
	}
	answer := a.receive(request.Body, starts)(task)
	if answer.Raw != nil {
		return *answer.Raw
	}
	response = fakemodel.Response{Text: answer.Prose, Refuse: answer.Refuse, Stall: answer.Stall, OutOfQuota: answer.OutOfQuota}
	if answer.Value != nil {
		value, _ := json.Marshal(answer.Value)
		response.Calls = []fakemodel.Call{{Tool: "submit", Args: value}}
	}
	return response
}
