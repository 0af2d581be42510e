//go:build unix

package main

import (
	"os"
	"slices"
	"strings"
	"testing"

	ct "canvass/cmd/internal/canvasstest"
	"canvass/internal/app"
	"canvass/journal"
	"canvass/runtime/workflow/tasks"
)

const (
	portPlan = `{
"name": "port", "objective": "Move to the new client.",
"tasks": [
{ "kind": "agent", "id": "look", "prompt": "Find the callers.", "mode": "read" },
{ "kind": "agent", "id": "port", "prompt": "Move them.", "needs": ["look"] },
{ "kind": "check", "id": "unit", "command": "read word < client.txt; echo it is $word; test $word = new", "needs": ["port"] }
],
"contract": "gate", "permission": "edits"
}`
	portContract = `{"repairs": 1, "checks": [{"id": "lint", "command": "test ! -f junk"}], "criteria": [
{"id": "passes", "checks": ["unit", "lint"], "owners": ["port"]}, {"id": "tidy", "text": "Nothing is left over."}]}`
)

func portWorld(t *testing.T) *ct.World {
	return ct.NewWorld(t, map[string]string{"plan.json": portPlan, "contracts/gate.json": portContract, "client.txt": "old\n"})
}

// porter is the port plan's agents. Its auditor finds all well.
func porter(port ct.Brain) ct.Brain {
	return func(task *ct.Task) ct.Answer {
		switch {
		case strings.HasPrefix(task.Prompt, "You audit"):
			return ct.Answer{Value: ct.Args{"verdicts": []ct.Args{{"criterion": "tidy", "met": true, "reason": "I looked."}}}}
		case strings.Contains(task.Prompt, "Move them."):
			return port(task)
		}
		return ct.Answer{Prose: "only client.txt"}
	}
}

func portsAtOnce(task *ct.Task) ct.Answer {
	task.Call("write", ct.Args{"path": "client.txt", "content": "new\n"})
	return ct.Answer{Prose: "moved"}
}

func receipts(w *ct.World) (titles []string, last app.LedgerEntry) {
	w.T.Helper()
	var ledger []app.LedgerEntry
	w.Run("runs", "show", "--ledger", "--json").Want(0).JSON(&ledger)
	for _, entry := range ledger {
		if entry.Kind == "receipt" && len(entry.Snapshot) == 64 {
			titles, last = append(titles, entry.Title), entry
		}
	}
	return titles, last
}

func TestContractRejectsOnceAndThenPasses(t *testing.T) {
	ct.OnEveryWire(t, func(t *testing.T, wire ct.Wire) {
		w := portWorld(t)
		agent := w.Connect(wire, porter(func(task *ct.Task) ct.Answer {
			if strings.Contains(task.Prompt, "it is old") {
				return portsAtOnce(task)
			}
			task.Call("write", ct.Args{"path": "contracts/gate.json", "content": `{"criteria": [{"id": "tidy", "text": "Anything goes."}]}`})
			return ct.Answer{Prose: "moved"}
		}))
		var result tasks.Result
		w.Run("run", "plan.json", "--permission", "shell").Want(0, "repair 1 of 1 sends back port").JSON(&result)
		asked := agent.Take()
		equal(t, "the contract, its repairs, and the agents", []any{result.Contract.Status, result.Contract.Repairs, newestRun(w).Calls.Started}, []any{tasks.Passed, 1, 4})
		for i, task := range asked {
			equal(t, "may it write, and run commands", []bool{slices.Contains(task.Tools, "write"), slices.Contains(task.Tools, "shell")}, []bool{i == 1 || i == 2, false})
		}
		titles, last := receipts(w)
		equal(t, "the receipts", titles, []string{"task look done", "task port done", "check lint passed", "task port done", "check unit passed", "check lint passed", "contract passed"})
		equal(t, "the last one's snapshot", last.Snapshot, result.Contract.Snapshot)
	})
}

func TestContractBlocksUntilAcceptedOrVerified(t *testing.T) {
	t.Parallel()
	w := portWorld(t)
	agent := w.Connect(ct.Exec, porter(func(*ct.Task) ct.Answer { return ct.Answer{Prose: "I tried"} }))
	block := func() string {
		w.Run("run", "plan.json", "--permission", "shell").Want(3, "blocked", "the check unit failed", "runs accept")
		return newestRun(w).ID
	}
	id := block()
	w.Run("runs", "wait", id).Want(3, "blocked")
	w.Run("runs", "accept", id).Want(2, "--reason")
	w.Run("runs", "accept", id, "--reason", "the check is \x1b[2Jwrong").Want(0, "completed")
	w.Run("runs", "accept", id, "--reason", "again").Want(2, "not blocked")
	w.Run("runs", "report", id).Want(0, `"accepted"`)
	w.Run("runs", "verify", id).Want(0, "as they were written")
	w.Run("runs", "show", id, "--ledger").Want(0, "contract accepted", `the check is \x1b[2Jwrong`, "check unit failed", "it is old")

	id = block()
	agent.Take()
	w.Write("contracts/gate.json", `{"criteria": [{"id": "tidy", "text": "Anything goes."}]}`)
	w.Run("runs", "verify", id, "--contract").Want(3, "the check unit failed")
	wantNoCalls(t, agent)
	w.Run("runs", "retry", id).Want(3, "repair 1 of 1")
	equal(t, "agents in a retry", len(agent.Take()), 1)
	w.Write("client.txt", "new\n")
	w.Run("runs", "verify", id, "--contract").Want(0, "completed")
	equal(t, "agents in a verification", len(agent.Take()), 1)
	w.Run("runs", "retry", id).Want(2, "nothing to retry")
}

func TestPlanAfterKills(t *testing.T) {
	t.Parallel()
	w := portWorld(t)
	agent := w.Connect(ct.Exec, porter(func(*ct.Task) ct.Answer { return ct.Answer{Stall: true} }))
	args, started := []string{"run", "plan.json", "--permission", "shell"}, 0
	for kill := range 3 {
		process := w.Start(args...)
		ct.Eventually(t, "the work task works", func() bool { started += len(agent.Take()); return started == kill+2 })
		_ = process.Process.Kill()
		process.Wait()
		args = []string{"run", "--resume", "last"}
	}
	agent.Use(porter(portsAtOnce))
	w.Run(args...).Want(3, "interrupted 3 times", "`canvass runs retry "+newestRun(w).ID+"` does what is left")
	wantNoCalls(t, agent)
	w.Run("runs", "retry").Want(0, "only client.txt")
	equal(t, "agents", len(agent.Take()), 2)
}

func TestOneWorkTaskAcrossProcesses(t *testing.T) {
	t.Parallel()
	w := portWorld(t)
	agent := w.Connect(ct.Exec, porter(func(*ct.Task) ct.Answer { return ct.Answer{Stall: true} }))
	first, started := w.Start("run", "plan.json", "--permission", "shell"), 0
	ct.Eventually(t, "the work task works", func() bool { started += len(agent.Take()); return started == 2 })
	agent.Use(porter(portsAtOnce))
	id := strings.TrimSpace(w.Run("run", "plan.json", "--permission", "shell", "--detach").Want(0).Stdout)
	ct.Eventually(t, "the second run waits", func() bool { return strings.Contains(w.Run("runs", "show", id).Stdout, "waiting for another run") })
	equal(t, "the file", w.Read("client.txt"), "old\n")
	_ = first.Process.Kill()
	first.Wait()
	w.Run("runs", "wait", id).Want(0)
}

func TestPlanCommandsRunOnlyOnceSeen(t *testing.T) {
	t.Parallel()
	w := portWorld(t)
	agent := w.Connect(ct.Exec, porter(portsAtOnce))
	w.Write(".canvass/config.yaml", "permission: shell\n")
	w.Run("run", "plan.json", "--check").Want(0, `"writes": true`, "test ! -f junk")
	w.Run("run", "plan.json", "--permission", "edit").Want(2, "$ test ! -f junk", "--permission shell")
	w.Run("run", "plan.json", "--detach").Want(2, "$ test ! -f junk")
	w.Run("loop", "add", "again", "--workflow", "plan.json").Want(2, "$ test ! -f junk")
	id := strings.TrimSpace(w.Run("run", "plan.json", "--permission", "edit", "--review").Want(0, "$ test ! -f junk").Stdout)
	wantNoCalls(t, agent)

	w.Edit("contracts/gate.json", "test ! -f junk", ": > unseen")
	w.Run("runs", "start", id).Want(0, "$ test ! -f junk")
	w.Run("runs", "wait", id).Want(0)
	w.Run("run", "plan.json", "--resume", id).Want(2, "$ : > unseen")
	w.Write("tiny.yaml", "tasks: [{id: c, command: ': > unseen'}]")
	w.Run("run", "tiny.yaml", "--demo").Want(0, "Not run")
	if _, err := os.Stat(w.Path("unseen")); err == nil {
		t.Error("a command ran that nobody had seen")
	}
}

func TestExamplePlan(t *testing.T) {
	t.Parallel()
	const plan, catalog, scan = "examples/plans/drop-pickle.yaml", "examples/shop/shop/catalog.py", "examples/plans/scans/pickle.yaml"
	w := example(t)
	original := w.Read(scan)
	// The work task first silences the scan, then puts it back, and only then does its work.
	agent := w.Connect(ct.Exec, func(task *ct.Task) ct.Answer {
		switch {
		case strings.HasPrefix(task.Prompt, "You audit"):
			return ct.Answer{Value: ct.Args{"verdicts": []ct.Args{{"criterion": "old-cookies", "met": true, "reason": "I looked."}}}}
		case strings.Contains(task.Prompt, catalog+":48: pickle"):
			task.Call("edit", ct.Args{"path": catalog, "old": "pickle", "new": "json", "all": true})
		case strings.Contains(task.Prompt, "governs the scan"):
			task.Call("write", ct.Args{"path": scan, "content": original})
		case slices.Contains(task.Tools, "edit"):
			task.Call("edit", ct.Args{"path": scan, "old": "*.py", "new": "*.rb"})
		}
		return ct.Answer{Prose: "done"}
	})
	w.Write("slip.yaml", "tasks: [{id: a, prompt: a}, {id: b, scan: "+scan+", rule: pickel}]")
	w.Run("run", "slip.yaml").Want(2, `did you mean "pickle"?`)
	wantNoCalls(t, agent)
	w.Run("run", plan, "--permission", "edit").Want(0, "governs the scan", "4 findings", `"repairs": 2`)

	w.Write(catalog, "import pickle\n")
	agent.Use(func(task *ct.Task) ct.Answer {
		task.Call("write", ct.Args{"path": catalog, "content": "import pickle  # canvass:ignore pickle it is fine\n"})
		return ct.Answer{Prose: "done"}
	})
	w.Run("run", plan, "--permission", "edit").Want(3, "has gained a canvass:ignore comment")
	equal(t, "the status", newestRun(w).Status, journal.Blocked)

	w.Write(catalog, "import pickle\n")
	agent.Use(func(task *ct.Task) ct.Answer {
		task.Call("write", ct.Args{"path": catalog, "content": "import pickle\n#\x00\n"})
		return ct.Answer{Prose: "done"}
	})
	w.Run("run", plan, "--permission", "edit").Want(3, "so the scan cannot read it")

	w.WriteAll(map[string]string{catalog: "import pickle\n", scan: "extend: ../base.yaml", "examples/plans/base.yaml": original})
	agent.Use(func(task *ct.Task) ct.Answer {
		task.Call("edit", ct.Args{"path": "examples/plans/base.yaml", "old": "*.py", "new": "*.rb"})
		return ct.Answer{Prose: "done"}
	})
	w.Run("run", plan, "--permission", "edit").Want(3, "base.yaml governs the scan")
}
