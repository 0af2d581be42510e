// Package scantest gives the tests of a scan's stages a snapshot and a scripted agent, in process.
package scantest

import (
	"context"
	"encoding/json"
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
	"canvass/scan/rules"
	"canvass/scan/selector"
	"canvass/scan/site"
	"canvass/selectq"
)

// Evals is a scan with one rule that asks about each call of eval.
const Evals = `{goal: Find bugs., rules: [{id: eval, severity: high, ask: "Is it safe?", select: [{grep: 'eval\('}]}]}`

// Must fails the test on an error.
func Must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// Scan parses a scan, which is named "test".
func Scan(t testing.TB, yaml string) *rules.Scan {
	return Must(rules.Parse("test.yaml", []byte(yaml), nil))(t)
}

// Repo is a repository with a cache.
type Repo struct {
	*selectq.Repo
	git   *gittest.Repo
	cache string
	t     testing.TB
}

// NewRepo returns a repository with no commit, and an empty cache.
func NewRepo(t testing.TB) *Repo {
	git := gittest.New(t)
	return &Repo{git: git, cache: t.TempDir(), t: t}
}

// Commit writes files, and returns tools on the commit that holds them. An empty text deletes its file.
func (r *Repo) Commit(files map[string]string) *tools.Set {
	for name, text := range files {
		if text == "" {
			r.git.Remove(name)
		} else {
			r.git.Write(name, text)
		}
	}
	commit := r.git.Commit("a change")
	repo := Must(selectq.Open(r.git.Dir, selectq.Options{}))(r.t)
	r.t.Cleanup(func() { _ = repo.Close() })
	r.Repo = repo
	return tools.New(source.New(Must(repo.Commit(r.t.Context(), commit))(r.t), "", ""), tools.IgnoreLines)
}

// Run starts a run on the repository's cache.
func (r *Repo) Run(a *Agent) *runtime.Run { return r.RunWith(runtime.Config{Backend: a}) }

// RunWith is [Repo.Run] with settings.
func (r *Repo) RunWith(config runtime.Config) *runtime.Run {
	log := Must(journal.Folder(r.t.TempDir()).Start(journal.Header{}))(r.t)
	r.t.Cleanup(func() { _ = log.Release() })
	config.Cache = cache.Open(r.cache)
	run := runtime.New(config)
	run.Start(log)
	return run
}

// Sites are those that a scan's selectors pick.
func Sites(t testing.TB, scan *rules.Scan, tree *source.Tree) []*site.Site {
	selectors := Must(selector.New(t.Context(), selector.Config{Scan: scan, Head: tree}))(t)
	return Must(selectors.Select(t.Context(), site.Input{Scan: scan, Tree: tree, Files: tree.Files()}))(t).Sites
}

// Agent reports every line that holds Flag, and refutes a finding if the
// definition of `guard` holds "safe". Answer, if set, answers in its place.
type Agent struct {
	Flag   string
	LookUp string // a name whose definition it reads first
	Answer func(agent.Task) string

	mu    sync.Mutex
	tasks []agent.Task
}

// Info describes the agent.
func (*Agent) Info() agent.Info { return agent.Info{Kind: "scripted"} }

// Asked lists the tasks of a role that the agent has been given.
func (a *Agent) Asked(role agent.Role) (tasks []agent.Task) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, task := range a.tasks {
		if task.Role == role {
			tasks = append(tasks, task)
		}
	}
	return tasks
}

// Run gives the same answer until it is accepted or the tries are used up.
func (a *Agent) Run(ctx context.Context, task agent.Task, session agent.Session) error {
	a.mu.Lock()
	a.tasks = append(a.tasks, task)
	a.mu.Unlock()
	answer, err := a.answer(ctx, task, session)
	for problems := []string{""}; err == nil && len(problems) > 0; {
		problems, err = session.Submit(answer)
	}
	return err
}

func (a *Agent) answer(ctx context.Context, task agent.Task, session agent.Session) (json.RawMessage, error) {
	if a.LookUp != "" {
		if _, err := session.Call(ctx, "definition", json.RawMessage(`{"name":"`+a.LookUp+`"}`)); ctx.Err() != nil {
			return nil, err
		}
	}
	if a.Answer != nil {
		if answer := a.Answer(task); answer != "" {
			return json.RawMessage(answer), nil
		}
	}
	type object = map[string]any
	var input struct {
		Sites []struct {
			ID, Text string
			Rules    []string
		}
		Findings []struct{ ID string }
	}
	if err := json.Unmarshal(task.Input, &input); err != nil {
		return nil, err
	}
	verdicts, order := []object{}, []string{}
	for _, f := range input.Findings {
		verdict := "confirmed"
		if guard, _ := session.Call(ctx, "definition", json.RawMessage(`{"name":"guard"}`)); strings.Contains(guard, "safe") {
			verdict = "refuted"
		}
		verdicts, order = append(verdicts, object{"finding": f.ID, "verdict": verdict, "reason": "Checked."}), append(order, f.ID)
	}
	switch task.Role {
	case agent.Reduce:
		return json.Marshal(object{"summary": "Done.", "order": order})
	case agent.Map:
		for _, s := range input.Sites {
			findings := []object{}
			for line := range strings.Lines(s.Text) {
				if a.Flag != "" && strings.Contains(line, a.Flag) {
					findings = append(findings, object{"rule": s.Rules[0], "severity": "high", "title": "A bug", "detail": "It is one.", "quote": line})
				}
			}
			verdicts = append(verdicts, object{"site": s.ID, "findings": findings})
		}
	}
	return json.Marshal(object{"verdicts": verdicts})
}
