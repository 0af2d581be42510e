package app

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"canvass/internal/fakemodel"
	"canvass/internal/gittest"
	"canvass/journal"
	"canvass/runtime/agent"
	"canvass/runtime/workflow/flow"
)

// scriptRequest is a request for a script in a new repository, by a user with no key.
func scriptRequest(t *testing.T, body string) (request Request, home string) {
	repo, home := gittest.New(t), t.TempDir()
	repo.Write("a.txt", "text\n")
	repo.Commit("start")
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); name != "" && name != "PATH" {
			t.Setenv(name, "")
			_ = os.Unsetenv(name)
		}
	}
	t.Setenv("PATH", "")
	t.Setenv("HOME", repo.Home)
	t.Setenv("CANVASS_HOME", home)
	request = Request{Cwd: repo.Dir, Path: repo.Dir, Settings: Settings{Agent: "none"}, Workflow: &WorkflowRequest{Kind: ScriptKind}}
	request.Workflow.Text = "export const meta = { description: 'A test.' }\n" + body
	return request, home
}

func TestRehearsalLeavesNothing(t *testing.T) {
	request, home := scriptRequest(t, `
		phase('Find')
		const { items } = await agent('find', { schema: { properties: { items: { type: 'array' } } }, cacheMode: 'independent' })
		await new Promise((resolve) => setTimeout(resolve, 3600e3))
		const report = await scan()
		await pipeline(items, (_, __, i) => agent('fix ' + i, { phase: 'Fix', isolation: 'worktree' }))
		return report.findings.length`)
	request.Settings.Permission = new(agent.Shell)
	r, err := Rehearse(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	var graph []string
	for _, call := range r.Calls {
		graph = append(graph, fmt.Sprint(call.Phase, " ", call.Label, call.Needs))
	}
	if want := []string{"Find find[]", "Fix fix 0[1]", "Fix fix 1[1]"}; !slices.Equal(graph, want) || r.Outcome.Status != journal.Completed {
		t.Errorf("the graph is %q, and the outcome %+v", graph, r.Outcome)
	}
	for _, name := range []string{"runs", "worktrees", "cache/v1"} {
		if _, err := os.Stat(filepath.Join(home, name)); err == nil {
			t.Errorf("the rehearsal made %s", name)
		}
	}
}

func TestARelativeCommandStartsWhereTheRequestWasMade(t *testing.T) {
	request, _ := scriptRequest(t, "return agent('a')")
	if err := os.WriteFile(filepath.Join(request.Cwd, "agent.exe"), nil, 0o700); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"exec:./agent.exe a.txt", "acp:./agent.exe"} {
		request.Settings.Agent = name
		if _, err := Rehearse(t.Context(), request); err != nil {
			t.Errorf("a rehearsal with %s: %v", name, err)
		}
		if _, err := NewDraft(t.Context(), request); err != nil {
			t.Errorf("a draft with %s: %v", name, err)
		}
	}
}

func TestAScanInAScriptHasNoNullLists(t *testing.T) {
	request, _ := scriptRequest(t, "const { chains, coverage } = await scan(); return [chains, coverage.unreviewed, coverage.skipped]")
	r, err := Rehearse(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	if got := string(r.Outcome.Value); got != "[[],[],[]]" {
		t.Errorf("the lists are %s: %s", got, r.Outcome.Message)
	}
}

func TestRehearsalOfARepair(t *testing.T) {
	request, _ := scriptRequest(t, "await parallel([() => agent('kept'), () => agent('cached', { cacheMode: 'independent' }), () => agent('unticked')]); await agent('last')")
	server := fakemodel.Start(fakemodel.Messages, "test-key", fakeAnswer)
	defer server.Close()
	t.Setenv("ANTHROPIC_API_KEY", "test-key")
	t.Setenv("ANTHROPIC_BASE_URL", server.URL)
	request.Settings.Agent = "anthropic"
	var run journal.Folder
	outcome, err := Run(t.Context(), request, func(event Event) error {
		run = event.Folder
		return nil
	})
	if err != nil || outcome.Status != journal.Completed {
		t.Fatalf("%+v, %v", outcome, err)
	}
	repair, err := RepairRequest(run, []int{3})
	if err != nil {
		t.Fatal(err)
	}
	r, err := Rehearse(t.Context(), repair)
	if err != nil {
		t.Fatal(err)
	}
	const want = `[{"call":1,"label":"kept","reused":true},{"call":2,"label":"cached","reused":true},{"call":3,"label":"unticked","reused":false,"why":"it is unticked"},` +
		`{"call":4,"label":"last","reused":false,"why":"it builds on a result that is unticked"}]`
	if got, _ := json.Marshal(r.Fates); string(got) != want {
		t.Errorf("the fates are %s", got)
	}
}

func fakeAnswer(context.Context, fakemodel.Request) fakemodel.Response {
	return fakemodel.Response{Text: "An answer."}
}

func TestADraftStartsOnlyAsItWasSeen(t *testing.T) {
	request, _ := scriptRequest(t, "return 1")
	run, err := NewDraft(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	request, _ = LoadRequest(run)
	seen := request.Digest()
	if request.Workflow.Text += " +"; UpdateDraft(t.Context(), run, request) == nil {
		t.Error("a draft took a script that does not parse")
	}
	request.Workflow.Text += " 1"
	if err := UpdateDraft(t.Context(), run, request); err != nil {
		t.Fatal(err)
	}
	if err := StartDraft(run, Review{Digest: seen}); err == nil || !strings.Contains(err.Error(), "has been edited") {
		t.Errorf("starting an edited draft gives %v", err)
	}
	if summary, _ := run.Summary(); summary.Status != journal.Draft || summary.Attempts != 0 {
		t.Errorf("the draft is %+v", summary)
	}
}

func TestAFlowsDraftHoldsTheWorkflowsThatItRuns(t *testing.T) {
	request, _ := scriptRequest(t, "return workflow({ scriptPath: 'leaf.js' })")
	script := request.Workflow.Text
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(request.Cwd, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write("SKILL.md", "---\nname: outer\nsteps:\n  - do: inner\n---\n")
	write("tools.yaml", "inner: {workflow: inner.js, readOnly: true}")
	write("inner.js", script)
	write("leaf.js", "reviewed")
	var err error
	if request.Workflow, err = ResolveWorkflow(WorkflowRef{Path: "SKILL.md"}, request.Cwd); err != nil {
		t.Fatal(err)
	}
	if _, err := NewDraft(t.Context(), request); err != nil {
		t.Fatal(err)
	}
	write("inner.js", "edited")
	f, err := openWorkflow(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	nested, err := (&flowHost{run: f}).nestedRequest(flow.Nested{Workflow: "inner.js", Dir: request.Cwd})
	if err != nil || nested.Workflow.Text != script || len(nested.Workflow.Called) != 2 || nested.Workflow.Called[1].Text != "reviewed" {
		t.Errorf("the tool would run %+v: %v", nested.Workflow, err)
	}
}
