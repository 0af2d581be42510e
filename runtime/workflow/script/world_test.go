package script

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"canvass/cache"
	"canvass/internal/gittest"
	"canvass/internal/proc"
	"canvass/journal"
	"canvass/runtime"
	"canvass/runtime/agent"
	"canvass/runtime/source"
	"canvass/runtime/tools"
	"canvass/runtime/workflow"
	"canvass/runtime/workflow/script/sandbox"
	"canvass/selectq"
)

func TestMain(m *testing.M) {
	proc.ServeHelper(sandbox.Command, sandbox.Serve)
	home, err := os.MkdirTemp("", "canvass-test-")
	if err != nil {
		panic(err)
	}
	os.Clearenv()
	_ = errors.Join(os.Setenv("PATH", filepath.Dir(gittest.Binary)), os.Setenv("HOME", home), os.Setenv("GIT_CONFIG_NOSYSTEM", "1"))
	m.Run()
	_ = os.RemoveAll(home)
}

// job is a task as a test's agent sees it.
type job struct {
	agent.Task
	agent.Session
	ctx context.Context
}

func (j job) tool(name, args string) string {
	text, _ := j.Call(j.ctx, name, json.RawMessage(args))
	return text
}

// world is a repository, a cache and a scripted agent.
type world struct {
	*gittest.Repo
	t      *testing.T
	state  string
	config runtime.Config
	env    workflow.Env

	busy, idle time.Duration
	unattended bool

	// brain answers each task. With none, the prompt comes back.
	brain func(job) (any, error)

	mu    sync.Mutex
	asked []string
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	w := &world{Repo: gittest.New(t), t: t, state: t.TempDir(), busy: time.Minute, idle: time.Minute}
	w.Write("a.py", "def f(x):\n    return eval(x)\n")
	w.Commit("start")
	return w
}

// Info says Attended so that no first agent works alone.
func (w *world) Info() agent.Info { return agent.Info{Kind: "test", Attended: !w.unattended} }

func (w *world) Run(ctx context.Context, task agent.Task, session agent.Session) error {
	w.mu.Lock()
	w.asked = append(w.asked, task.Prompt)
	w.mu.Unlock()
	for {
		var value any = task.Prompt
		if w.brain != nil {
			var err error
			if value, err = w.brain(job{task, session, ctx}); err != nil {
				return err
			}
		}
		session.Spend(agent.Charge{Output: 10})
		encoded, _ := json.Marshal(value)
		if problems, err := session.Submit(encoded); len(problems) == 0 {
			return err
		}
	}
}

func workdirAt(dir string) (*selectq.Repo, *tools.Workdir, error) {
	repo, err := selectq.Open(dir, selectq.Options{})
	return repo, tools.NewWorkdir(dir, func(ctx context.Context) (*source.Tree, error) {
		snapshot, err := repo.WorkTree(ctx)
		return source.New(snapshot, "", ""), err
	}), err
}

// ran is one attempt at a run.
type ran struct {
	workflow.Outcome
	t      *testing.T
	folder journal.Folder
	asked  []string // in order
	view   *journal.View
}

const meta = "export const meta = { description: 'A test.' }\n"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (w *world) run(body string) ran { return w.resume(ran{}, body) }

func (w *world) resume(earlier ran, body string) ran {
	return w.attempt(w.t.Context(), earlier.folder, body)
}

func (w *world) attempt(ctx context.Context, folder journal.Folder, body string) ran {
	if !strings.HasPrefix(body, "export") {
		body = meta + body
	}
	program := must(open(ctx, sandbox.Opening{Source: workflow.Source{Text: body}, Busy: w.busy, Idle: w.idle}))
	defer program.Close()
	if folder == "" {
		folder = must(journal.Runs(filepath.Join(w.state, "runs")).New())
	}
	config, env := w.config, w.env
	config.Backend, config.Cache = w, cache.Open(filepath.Join(w.state, "cache"))
	env.Run, env.Folder = runtime.New(config), folder
	env.Run.Start(must(folder.Start(journal.Header{})))
	env.Real, env.WorktreeDir, env.AgentDirs = env.Run, filepath.Join(w.state, "worktrees"), []string{w.Path(".claude/agents")}
	var err error
	if env.Repo, env.Workdir, err = workdirAt(w.Dir); err != nil {
		w.t.Fatal(err)
	}
	defer env.Repo.Close()
	env.OpenWorkdir = func(dir string) (*tools.Workdir, func(), error) {
		repo, workdir, err := workdirAt(dir)
		return workdir, func() { _ = repo.Close() }, err
	}
	env.Find = func(name string) (workflow.Source, error) {
		text, err := os.ReadFile(w.Path(name))
		return workflow.Source{Text: string(text), File: name}, err
	}
	w.asked = nil
	outcome := program.Run(ctx, env)
	if err := env.Run.Journal().End(outcome.Status, outcome.Message); err != nil {
		w.t.Fatal(err)
	}
	return ran{outcome, w.t, folder, w.asked, must(folder.View())}
}

// cacheEntries counts the files in the cache.
func (w *world) cacheEntries() (count int) {
	_ = filepath.WalkDir(filepath.Join(w.state, "cache"), func(path string, _ fs.DirEntry, _ error) error {
		if filepath.Ext(path) == ".json" {
			count++
		}
		return nil
	})
	return count
}

// ends checks the status, and that the message holds each of the texts.
func (r ran) ends(status journal.Status, texts ...string) ran {
	r.t.Helper()
	if r.Status != status || slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(r.Message, text) }) {
		r.t.Fatalf("the run is %s: %s\nwant %s: %q\nlogs: %q", r.Status, r.Message, status, texts, r.view.Logs)
	}
	return r
}

func (r ran) gives(value string) ran {
	r.t.Helper()
	if string(r.Value) != value {
		r.t.Fatalf("the value is %.2000s\n         want %s\n%s; logs: %q", r.Value, value, r.Message, r.view.Logs)
	}
	return r
}

// asks checks the prompts that reached an agent, in any order.
func (r ran) asks(prompts ...string) ran {
	r.t.Helper()
	if !slices.Equal(slices.Sorted(slices.Values(r.asked)), slices.Sorted(slices.Values(prompts))) {
		r.t.Fatalf("agents were asked %q, want %q\n%s", r.asked, prompts, r.Message)
	}
	return r
}

func (r ran) logs(text string) ran {
	r.t.Helper()
	if !strings.Contains(strings.Join(r.view.Logs, "\n"), text) {
		r.t.Fatalf("the logs %q lack %q", r.view.Logs, text)
	}
	return r
}

// call is the last call with that label.
func (r ran) call(label string) *journal.Call {
	r.t.Helper()
	for _, call := range slices.Backward(r.view.List) {
		if call.Label == label {
			return call
		}
	}
	r.t.Fatalf("no call is labelled %q", label)
	return nil
}

// failing is a brain that fails on one prompt.
func failing(prompt string, kind agent.Failure) func(job) (any, error) {
	return func(j job) (any, error) {
		if j.Prompt == prompt {
			return nil, agent.Errorf(kind, "it broke")
		}
		return j.Prompt, nil
	}
}

// writing is a brain that makes a file of each prompt that starts with "write".
func writing(j job) (any, error) {
	if strings.HasPrefix(j.Prompt, "write") {
		j.tool("write", `{"path": "`+j.Prompt+`", "content": "new\n"}`)
	}
	return j.Prompt, nil
}
