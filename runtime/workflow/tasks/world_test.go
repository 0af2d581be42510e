//go:build unix

package tasks

import (
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"canvass/cache"
	"canvass/internal/gittest"
	"canvass/journal"
	"canvass/runtime"
	"canvass/runtime/agent"
	"canvass/runtime/source"
	"canvass/runtime/tools"
	"canvass/runtime/workflow"
	"canvass/selectq"
)

// job is a task as an agent gets it. Its name is its prompt's first word.
type job struct {
	agent.Task
	name    string
	ctx     context.Context
	session agent.Session
}

func (j job) write(path, content string) error {
	args, _ := json.Marshal(map[string]string{"path": path, "content": content})
	_, err := j.session.Call(j.ctx, "write", args)
	return err
}

// world is a repository, one run in it, and the agent of that run.
type world struct {
	*gittest.Repo
	t       testing.TB
	state   string
	folder  journal.Folder
	granted agent.Permission
	redo    []int
	brain   func(job) (answer any, err error)
	started func(*journal.Writer)

	mu   sync.Mutex
	jobs []job
}

func newWorld(t testing.TB) *world {
	w := &world{Repo: gittest.New(t), t: t, state: t.TempDir(), granted: agent.Edit}
	w.Write("a.txt", "a\n")
	w.Commit("start")
	w.brain = func(j job) (any, error) { return "did " + j.name, nil }
	return w.another()
}

// another is a new run in the same repository.
func (w *world) another() *world {
	folder, err := journal.Runs(filepath.Join(w.state, "runs")).New()
	must(w.t, err)
	return &world{Repo: w.Repo, t: w.t, state: w.state, folder: folder, granted: w.granted, brain: w.brain}
}

func (*world) Info() agent.Info { return agent.Info{Kind: "test"} }

func (w *world) Run(ctx context.Context, task agent.Task, session agent.Session) error {
	j := job{task, "audit", ctx, session}
	if task.Schema == nil {
		first, _, _ := strings.Cut(task.Prompt, "\n")
		j.name, _, _ = strings.Cut(first, " ")
	}
	w.mu.Lock()
	w.jobs = append(w.jobs, j)
	w.mu.Unlock()
	session.Spend(agent.Charge{})
	for {
		answer, err := w.brain(j)
		if err != nil {
			return err
		}
		value, _ := json.Marshal(answer)
		if problems, err := session.Submit(value); len(problems) == 0 {
			return err
		}
	}
}

// attempt starts the run, or resumes it.
func (w *world) attempt(ctx context.Context, text string) (workflow.Outcome, Result) {
	w.t.Helper()
	plan, err := Parse(workflow.Source{Text: text})
	must(w.t, err)
	repo, err := selectq.Open(w.Dir, selectq.Options{})
	must(w.t, err)
	defer repo.Close()
	log, err := w.folder.Start(journal.Header{})
	must(w.t, err)
	run := runtime.New(runtime.Config{Backend: w, Permission: w.granted, Cache: cache.Open(filepath.Join(w.state, "cache"))})
	if run.Start(log); w.started != nil {
		w.started(log)
	}
	workdir := tools.NewWorkdir(repo.Root(), func(ctx context.Context) (*source.Tree, error) {
		snapshot, err := repo.WorkTree(ctx)
		return source.New(snapshot, "", ""), err
	})
	outcome := plan.Run(ctx, workflow.Env{Run: run, Repo: repo, Workdir: workdir, Folder: w.folder, Redo: w.redo, LockDir: filepath.Join(w.state, "locks")})
	must(w.t, log.End(outcome.Status, outcome.Message))
	var result Result
	if outcome.Value != nil {
		must(w.t, json.Unmarshal(outcome.Value, &result))
	}
	return outcome, result
}

// want makes an attempt, which must end so and ask just those agents, in that order.
func (w *world) want(text string, status journal.Status, asked string) (Result, []job) {
	w.t.Helper()
	w.jobs = nil
	outcome, result := w.attempt(w.t.Context(), text)
	var names []string
	for _, j := range w.jobs {
		names = append(names, j.name)
	}
	if outcome.Status != status || !slices.Equal(names, strings.Fields(asked)) {
		w.t.Fatalf("the run is %s (%s) and asked %q; want %s and %q", outcome.Status, outcome.Message, names, status, asked)
	}
	return result, w.jobs
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}
