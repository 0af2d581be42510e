package main

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	ct "canvass/cmd/internal/canvasstest"
	"canvass/journal"
)

func loopOf(w *ct.World, name string) (status loopStatus) {
	w.T.Helper()
	w.Run("loop", "show", name, "--json").Want(0).JSON(&status)
	return status
}

func TestLoopNightlyAcrossDaylightSaving(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{"app.py": "x = 1\n"})
	nightly, err := os.ReadFile("../../examples/loops/nightly.yaml")
	if err != nil {
		t.Fatal(err)
	}
	w.Write("nightly.yaml", string(nightly))
	w.Run("loop", "add", "nightly.yaml", "--per", "month", "--agent", "none", "--now", "2027-03-27T12:00:00+01:00").Want(0, "2027-03-28 03:00:00 CEST")
	for _, step := range []struct {
		now  string
		runs bool
	}{
		{"2027-03-28T01:59:59+01:00", false}, {"2027-03-28T03:00:00+02:00", true}, {"2027-03-28T03:30:00+02:00", false}, // there is no 02:30
		{"2027-03-29T02:29:59+02:00", false}, {"2027-03-29T02:30:00+02:00", true},
		{"2027-10-30T12:00:00+02:00", true}, {"2027-10-30T12:00:01+02:00", false}, // seven months missed
		{"2027-10-31T02:30:00+02:00", true}, {"2027-10-31T02:30:00+01:00", false}, // there are two
		{"2027-11-01T02:29:59+01:00", false}, {"2027-11-01T02:30:00+01:00", true},
	} {
		equal(t, "a run at "+step.now, strings.Contains(w.Run("loop", "run", "--now", step.now).Want(0).Stderr, "completed"), step.runs)
	}
	var runs []journal.Summary
	w.Run("runs", "list", "--json").Want(0).JSON(&runs)
	equal(t, "runs, and their kind", []any{len(runs), runs[0].Kind}, []any{5, "scan"})
	w.Run("runs", "show", "--ledger").Want(0, "run started", "run completed")
}

func TestLoopBudgetHoldsAcrossRunsAndKills(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{"flow.js": "export const meta = { description: 'A test.', budget: { agents: 2 } }\nawait agent('a'); return agent('b')"})
	agent := w.Connect(ct.Exec, func(task *ct.Task) ct.Answer { return ct.Answer{Stall: taskOfScript(task) == "b", Prose: "ok"} })
	w.Run("loop", "add", "twice", "--workflow", "flow.js", "--every", "1h", "--max-agents", "5").Want(0, "0 of 5 agents")
	w.Write("flow.js", "what a later commit makes of it")

	server, started := w.Start("loop", "run"), 0
	ct.Eventually(t, "the second agent works", func() bool { started += len(agent.Take()); return started == 2 })
	w.Run("loop", "fire", "twice").Want(3, "under way")
	_ = server.Process.Kill()
	server.Wait()
	w.Run("loop", "fire", "twice").Want(3, "under way") // its run goes on
	if process, err := os.FindProcess(newestRun(w).PID); err != nil || process.Kill() != nil {
		t.Fatal("the run could not be killed")
	}
	w.Run("runs", "wait").Want(3, "interrupted")

	agent.Use(echoScript)
	w.Run("loop", "fire", "twice").Want(0)
	w.Run("loop", "fire", "twice").Want(3, "cap of 5 agents")
	w.Run("loop", "fire", "twice").Want(3, "budget is spent")
	w.Run("loop", "run").Want(3, "budget is spent")
	equal(t, "agents after the kill", len(agent.Take()), 3)

	w.Run("loop", "add", "twice", "--objective", "Tidy up.", "--max-agents", "6").Want(0, "5 of 6 agents")
	w.Run("loop", "remove", "twice").Want(0)
	w.Run("loop", "fire", "twice").Want(2, "no loops")
}

func TestLoopFileGrantsNothing(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{
		"greedy.yaml": "objective: Tidy up.\npermission: shell\n", "watch.yaml": "objective: Tidy up.\nmin: 1h\nmax: 8h\nbudget: {usd: 900, agents: 7}\n",
	})
	agent := w.Connect(ct.Exec, func(*ct.Task) ct.Answer { return ct.Answer{Prose: "Nothing."} })
	w.Run("loop", "add", "greedy.yaml").Want(2, "greedy.yaml:2", "cannot grant a permission")
	w.Run("loop", "add", "typo", "--scan", "secrity").Want(2, "security")
	w.Run("loop", "add", "watch.yaml").Want(0, "cannot raise a cap", "of $10.00, 0 of 7 agents")
	w.Run("loop", "run", "--once").Want(0, "completed")
	equal(t, "may it write", slices.Contains(agent.Take()[0].Tools, "write"), false)
	equal(t, "the interval", time.Duration(loopOf(w, "watch").Interval), 2*time.Hour)

	agent.Use(func(task *ct.Task) ct.Answer {
		task.Call("write", ct.Args{"path": "tidy.txt", "content": "tidy"})
		return ct.Answer{Prose: "NOTHING"}
	})
	w.Run("loop", "add", "watch.yaml", "--permission", "edit").Want(0)
	w.Run("loop", "fire", "watch").Want(0)
	equal(t, "the interval", time.Duration(loopOf(w, "watch").Interval), time.Hour)
	w.Run("loop", "list").Want(0, "adaptive", "2 of 7 agents")
}

func TestLoopRunsDoNotOverlapWhenOneIsResumed(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{"app.py": "x = 1\n"})
	agent := w.Connect(ct.Exec, func(*ct.Task) ct.Answer { return ct.Answer{Refuse: true} })
	w.Run("loop", "add", "tidy", "--objective", "Tidy up.").Want(0)
	first := strings.TrimSpace(w.Run("loop", "fire", "tidy").Want(3).Stdout)
	agent.Take()

	agent.Use(func(*ct.Task) ct.Answer { return ct.Answer{Stall: true} })
	second := w.Start("loop", "fire", "tidy")
	ct.Eventually(t, "the second run's agent works", func() bool { return len(agent.Take()) > 0 })
	agent.Use(func(*ct.Task) ct.Answer { return ct.Answer{Prose: "Done."} })
	w.Run("run", "--resume", first).Want(2, "a run of the loop tidy is under way")
	w.Run("runs", "resume", first).Want(2, "a run of the loop tidy is under way")
	w.Run("runs", "stop", loopOf(w, "tidy").Last().ID).Want(0)
	second.Wait()
	w.Run("run", "--resume", first).Want(0, "Done.")
}

func TestLoopKeepsNoSecretOfAFlow(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{
		"skills/pay/SKILL.md": "---\nsteps:\n- {ask: {code: Code?}, type: secret, pattern: '[0-9]{6}'}\n---\n",
		"loops/pay.yaml":      "workflow: ../skills/pay\nargs: Pay with 918273.\n",
	})
	for _, args := range [][]string{{"loops/pay.yaml"}, {"pay", "--workflow", "skills/pay", "--args", `"Pay with 918273."`}} {
		w.Run(append([]string{"loop", "add"}, args...)...).Want(0)
		equal(t, "the stored message", string(loopOf(w, "pay").Request.Workflow.Args), `"Pay with (secret)."`)
	}
	w.Run("loop", "add", "pay", "--workflow", "skills/pay", "--args", `{"code": "918273"}`).Want(2, "a flow's args are the user's message")
}
