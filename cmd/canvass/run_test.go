package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	ct "canvass/cmd/internal/canvasstest"
	"canvass/journal"
)

const scriptHead = "export const meta = { description: 'A test.' }\n"

// taskOfScript is the one paragraph that a script gave as a prompt.
func taskOfScript(task *ct.Task) string {
	return task.Prompt[strings.LastIndex(task.Prompt, "\n\n")+2:]
}

func echoScript(task *ct.Task) ct.Answer { return ct.Answer{Prose: taskOfScript(task)} }

func newestRun(w *ct.World) journal.Summary {
	w.T.Helper()
	var runs []journal.Summary
	w.Run("runs", "list", "--json").Want(0).JSON(&runs)
	return runs[0]
}

func wantValue(t *testing.T, result ct.Result, want string) {
	t.Helper()
	var got, wanted any
	result.JSON(&got)
	if err := json.Unmarshal([]byte(want), &wanted); err != nil {
		t.Fatal(err)
	}
	equal(t, "the value", got, wanted)
}

func TestRunScriptOnEveryWire(t *testing.T) {
	ct.OnEveryWire(t, func(t *testing.T, wire ct.Wire) {
		w := ct.NewWorld(t, map[string]string{"flow.js": "\uFEFF" + scriptHead + "log('a\\x1b[2Jb')\r\n" +
			"return [await agent('say ' + args.word), await agent('count', { schema: { type: 'object', required: ['n'], properties: { n: { type: 'integer' } } } })]"})
		w.Connect(wire, func(task *ct.Task) ct.Answer {
			if taskOfScript(task) == "count" {
				return ct.Answer{Value: ct.Args{"n": 3}}
			}
			return echoScript(task)
		})
		result := w.Run("run", "flow.js", "--args", `{"word": "<hi>"}`).Want(0)
		wantValue(t, result, `["say <hi>", {"n": 3}]`)
		if strings.Contains(result.Stderr, "\x1b") || !strings.Contains(result.Stderr, "[2Jb") {
			t.Errorf("the log line came out as %q", result.Stderr)
		}
		for _, name := range []string{"script.js", "journal.jsonl", "result.json"} {
			if _, err := os.Stat(filepath.Join(w.State, "runs", newestRun(w).ID, name)); err != nil {
				t.Error(err)
			}
		}
	})
}

func TestRunResumesFromAnywhere(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{"flow.js": scriptHead + "return (await parallel(args.map((p) => () => agent(p)))).filter(Boolean)"})
	agent := w.Connect(ct.Exec, func(task *ct.Task) ct.Answer { return ct.Answer{Refuse: taskOfScript(task) != "a", Prose: "a"} })
	wantValue(t, w.Run("run", "flow.js", "--args", `["a", "b", "c"]`, "--model", "mine").Want(3, "2 of 3 agents", "I cannot help", "--resume"), `["a"]`)
	first := newestRun(w)
	equal(t, "the status", first.Status, journal.Incomplete)
	w.Run("runs", "show", first.ID).Want(0, "I cannot help")
	agent.Take()
	agent.Use(echoScript)

	elsewhere := *w
	elsewhere.Repo = w.At(t.TempDir())
	elsewhere.Run("run", "--resume", "no-such-run").Want(2, "there is no run")
	wantValue(t, elsewhere.Run("run", "--resume", first.ID).Want(0), `["a", "b", "c"]`)
	tasks := agent.Take()
	equal(t, "calls, and their model", []any{len(tasks), tasks[0].Model}, []any{2, "mine"})

	elsewhere.Write("edited.js", scriptHead+"await parallel(args.map((p) => () => agent(p))); return [await agent('more'), await select({ files: '*.js' })]")
	wantValue(t, elsewhere.Run("run", "edited.js", "--resume", first.ID, "--model", "other").Want(0), `["more", ["flow.js"]]`)
	tasks = agent.Take()
	equal(t, "calls, and their model", []any{len(tasks), tasks[0].Model}, []any{1, "other"})
}

func TestRunAfterAKill(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{"flow.js": scriptHead + "await agent('plan', { permission: 'read' }); return agent('edit')"})
	agent := w.Connect(ct.Exec, func(task *ct.Task) ct.Answer { return ct.Answer{Stall: taskOfScript(task) == "edit", Prose: "done"} })
	process := w.Start("run", "flow.js", "--permission", "edit")
	started := 0
	ct.Eventually(t, "the writer works", func() bool { started += len(agent.Take()); return started == 2 })
	id := newestRun(w).ID
	w.Run("run", "--resume", id).Want(2, "still running")
	_ = process.Process.Kill()
	process.Wait()
	agent.Use(echoScript)
	w.Run("run", "--resume", id).Want(3, "--redo 2")
	wantNoCalls(t, agent)
	wantValue(t, w.Run("run", "--resume", id, "--redo", "2").Want(0), `"edit"`)
	equal(t, "calls", len(agent.Take()), 1)
}

func TestRunDetachedAndSteered(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{"flow.js": scriptHead + "await agent('quick'); return agent('slow')"})
	agent := w.Connect(ct.Exec, func(task *ct.Task) ct.Answer { return ct.Answer{Stall: taskOfScript(task) == "slow", Prose: "done"} })
	id := strings.TrimSpace(w.Run("run", "flow.js", "--detach").Want(0).Stdout)
	started := 0
	ct.Eventually(t, "the second agent works", func() bool { started += len(agent.Take()); return started == 2 })
	w.Run("runs", "pause", id).Want(0, "paused")
	w.Run("runs", "resume", id).Want(0, "running")
	w.Run("runs", "stop", id).Want(0, "stopped")
	agent.Use(echoScript)
	w.Write("bad.js", scriptHead+"a b")
	w.Run("run", "bad.js", "--resume", id, "--detach").Want(2, "SyntaxError")
	w.Run("run", "--resume", id, "--detach", "--agent", "nobody").Want(2, "unknown agent")
	w.Run("runs", "resume", id).Want(0) // with the request that it had
	w.Run("runs", "wait", id).Want(0, "completed")
	equal(t, "calls", len(agent.Take()), 1)
	w.Run("runs", "report", id).Want(0, `"slow"`)
	var call struct{ Answer string }
	w.Run("runs", "show", id, "--call", "1", "--json").Want(0).JSON(&call)
	equal(t, "the first answer", call.Answer, `"done"`)
	w.Run("runs", "verify", id).Want(0)
	w.Run("runs", "delete", id).Want(0)
}

func TestRunSpendsNothingUntilAsked(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{"flow.js": scriptHead + "return agent('a', { cacheMode: 'independent' })", "bad.js": scriptHead + "a b", "throws.js": scriptHead + "null.x"})
	agent := w.Connect(ct.Exec, echoScript)
	wantValue(t, w.Run("run", "flow.js", "--check").Want(0), `{"name": "flow", "description": "A test.", "writes": false, "takesGrant": true}`)
	w.Run("run", "bad.js").Want(2, "bad.js:2:3: SyntaxError")
	w.Run("run", "bad.js", "--review").Want(2, "bad.js:2:3")
	w.Run("run", "flow.js", "--args", "{x}").Want(2, "--args must be JSON")
	w.Run("run", "flow.js", "--permission", "root").Want(2, "read, edit or shell")
	equal(t, "runs", w.Run("runs", "list", "--json").Stdout, "[]\n")
	w.Run("run", "throws.js").Want(1, "throws.js:2:6: TypeError")
	w.Run("run", "flow.js", "--agent", "none").Want(3, "there is no agent")

	w.Run("run", "flow.js", "--demo").Want(0, "A made-up answer")
	equal(t, "the demo's mark", newestRun(w).Demo, true)
	w.Run("runs", "list").Want(0, "DEMO script")
	w.Run("runs", "show").Want(0, "DEMO script")
	w.Run("runs", "report").Want(0, "was a DEMO")
	id := strings.TrimSpace(w.Run("run", "flow.js", "--review").Want(0).Stdout)
	equal(t, "the status", newestRun(w).Status, journal.Draft)
	w.Run("runs", "resume", id).Want(2, "is a draft")
	w.Run("run", "--resume", id).Want(2, "is a draft")
	wantNoCalls(t, agent)

	w.Run("runs", "start", id).Want(0)
	w.Run("runs", "wait", id).Want(0)
	equal(t, "calls", len(agent.Take()), 1) // so the demo left nothing in the cache
	w.Run("runs", "start", id).Want(2, "no draft")
	w.Run("run", "flow.js", "--demo").Want(0, "A made-up answer")
	wantValue(t, w.Run("run", "flow.js").Want(0), `"a"`)
	wantNoCalls(t, agent)
}

func TestRunCannotRaiseItsCaps(t *testing.T) {
	t.Parallel()
	asking := func(budget string) string {
		return "export const meta = { description: 'd', permission: 'shell', budget: " + budget + " }\nreturn pipeline([1, 2, 3, 4], (i) => agent('n' + i))"
	}
	w := ct.NewWorld(t, map[string]string{"high.js": asking("{ agents: 99 }"), "low.js": asking("{ agents: 1 }"), "brief.js": asking("{ minutes: 0.001 }")})
	agent := w.Connect(ct.Exec, echoScript)
	w.Run("run", "high.js", "--max-agents", "2").Want(3, "cap of 2 agents", "may only read")
	tasks := agent.Take()
	equal(t, "calls, and their tools", []int{len(tasks), len(tasks[0].Tools)}, []int{2, 5})
	w.Run("run", "low.js", "--max-agents", "2").Want(3, "meta.budget")
	equal(t, "calls", len(agent.Take()), 1)
	agent.Use(func(*ct.Task) ct.Answer { return ct.Answer{Stall: true} })
	w.Run("run", "brief.js").Want(3, "budget of 0.001 minutes")
}

func TestRunSavedWorkflows(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{
		".canvass/workflows/outer.js": scriptHead + "return Promise.all(['near', 'own', 'titled', { scriptPath: 'near.js' }, { scriptPath: '../notes.txt' }].map((w) => workflow(w).catch((e) => e.name)))",
		".canvass/workflows/near.js":  scriptHead + "return 'root'", "sub/.claude/workflows/near.js": scriptHead + "return 'sub'",
		".claude/workflows/file.js": "export const meta = { name: 'titled', description: 'd' }\nreturn 'by its meta'",
		"notes.txt":                 scriptHead + "return 'TODO'",
	})
	w.At(w.Home).Write(".claude/workflows/own.js", scriptHead+"return 'mine'")
	inside := *w
	inside.Repo = w.At(w.Path("sub"))
	wantValue(t, inside.Run("run", "outer").Want(0), `["sub", "mine", "by its meta", "root", "Error"]`)
	w.Run("run", "outr").Want(2, `"outer"`)

	w.Run("init", "workflow", "../up").Want(2, "cannot name")
	inside.Run("init", "workflow", "fresh").Want(0)
	w.Run("init", "workflow", "fresh").Want(2, "there already")
	w.Read(".canvass/workflows/canvass.d.ts")
	w.Run("run", "fresh", "--demo").Want(0, "advice")
}

func TestRunScanFromAScript(t *testing.T) {
	t.Parallel()
	files := ct.Project(3, map[int]string{1: "eval(x)"})
	files["flow.js"] = scriptHead + "const r = await scan(args); return [r.complete, r.findings.map((f) => f.path), await agent('then')]"
	w := ct.NewWorld(t, files)
	agent := w.Connect(ct.Exec, func(task *ct.Task) ct.Answer {
		if task.Role == "workflow" {
			return echoScript(task)
		}
		return ct.Reviewer(task)
	})
	w.Run("run", "flow.js", "--max-agents", "1").Want(3, "scan(): it is incomplete")
	equal(t, "calls", len(agent.Take()), 1)
	wantValue(t, w.Run("run", "flow.js").Want(0), `[true, ["m01/app.py"], "then"]`)
	agent.Take()
	w.Scan(0)
	wantNoCalls(t, agent)
	wantValue(t, w.Run("run", "flow.js", "--args", `{"path": "m00", "scan": ".canvass/scans/security.yaml"}`).Want(0), `[true, [], "then"]`)
	w.Run("run", "flow.js", "--args", `{"scan": "../outside.yaml"}`).Want(1, "no file of the repository")
	w.Run("run", "flow.js", "--args", `{"path": "none"}`).Want(1, "nothing at none")
}

func TestRunExamples(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{"a.py": "def f(x):\n    return eval(x)\n", "b.py": "old()\n", "c.py": "old()\n"})
	agent := w.Connect(ct.Exec, func(task *ct.Task) ct.Answer {
		value := ct.Args{
			"patterns": []string{`eval\(`}, "angles": []string{"one", "two"}, "stands": true, "reason": "r", "note": "too hard",
			"findings": []ct.Args{{"file": "a.py", "line": 2, "title": "t", "detail": "d", "claim": "c"}},
		}
		if strings.HasSuffix(task.Prompt, "those.\n\nb.py") {
			task.Call("write", ct.Args{"path": "b.py", "content": "new()\n"})
		}
		if !strings.Contains(string(task.Schema), "object") {
			return ct.Answer{Prose: "Text."}
		}
		return ct.Answer{Value: value}
	})
	example := func(name string, calls int, flags ...string) ct.Result {
		t.Helper()
		path, err := filepath.Abs("../../examples/workflows/" + name + ".js")
		if err != nil {
			t.Fatal(err)
		}
		result := w.Run(append([]string{"run", path}, flags...)...).Want(0)
		equal(t, name+"'s calls", len(agent.Take()), calls)
		return result
	}
	example("mapreduce", 3).Want(0, `"summary": "Text."`, `"file": "a.py"`)
	example("mapreduce", 0)
	example("research", 7, "--args", `"Why?"`).Want(0, `"answer": "Text."`)
	wantValue(t, example("migrate-many-files", 2, "--permission", "edit", "--args", `{"grep": "old\\(", "change": "Call new."}`),
		`{"migrated": ["b.py"], "left": [{"file": "c.py", "note": "too hard"}]}`)
	var review struct{ Confirmed []struct{ File string } }
	example("review-and-verify", 12).JSON(&review)
	equal(t, "confirmed findings", len(review.Confirmed), 3)
}
