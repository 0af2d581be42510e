package main

import (
	"encoding/json"
	"strings"
	"sync/atomic"
	"testing"

	ct "canvass/cmd/internal/canvasstest"
	"canvass/journal"
)

type hostTask struct {
	Task, Role, Status string
	Input              ct.Input
}

func takeTask(w *ct.World, args ...string) (task hostTask) {
	w.T.Helper()
	w.Run(append([]string{"work", "next", "--json"}, args...)...).JSON(&task)
	return task
}

func TestHostAnswersTasks(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{scanFile: ct.EvalScan, "a.py": bug})
	w.Run("work", "next").Want(2, "--agent host")
	run := strings.TrimSpace(w.Run("scan", "--agent", "host", "--detach", "--fail-on", "high").Want(0).Stdout)

	dropped := takeTask(w, "--lease", "1ms")
	w.Run("work", "next").Want(0, "Task "+dropped.Task, "return eval(x)", "definition:", "canvass work submit")
	equal(t, "a third taker", takeTask(w, "--wait", "0s"), hostTask{Status: "running"})
	w.Run("work", "call", dropped.Task, "definition", `{"name":"run"}`).Want(0, "def run(x)")
	w.Run("work", "call", dropped.Task, "read", `{"path":"../x"}`).Want(2, "not a file")
	w.Run("work", "submit", dropped.Task, "looks fine").Want(1, "JSON")

	for task := dropped; task.Task != ""; task = takeTask(w) {
		answer, _ := json.Marshal(ct.Reviewer(&ct.Task{Role: task.Role, Input: task.Input}).Value)
		w.Stdin = string(answer)
		w.Run("work", "submit", task.Task).Want(0, "Accepted")
	}
	w.Run("runs", "wait", run).Want(1, "completed")
	w.Run("work", "next").Want(1, "has ended")
	w.Run("work", "submit", dropped.Task).Want(2, "not running")

	// Its own reads are unseen, so any change at all is a miss.
	equal(t, "cached", w.Scan(0, "--agent", "host").Coverage.Cached, 1)
	w.Write("unrelated.txt", "x\n")
	_, dry := selected(w, "--agent", "host")
	equal(t, "misses", dry.Estimate.Misses.Evidence, 1)
	equal(t, "a dry run's intro", w.Run("scan", "--dry-run", "--agent", "host").Want(0).Stderr, "canvass: agent host, cap 5,000 agents\n")
}

// hostScan plays the host of a scan, and calls meanwhile before each answer.
func hostScan(w *ct.World, meanwhile func(), args ...string) {
	w.T.Helper()
	run := strings.TrimSpace(w.Run(append([]string{"scan", "--agent", "host", "--detach"}, args...)...).Want(0).Stdout)
	for task := takeTask(w, run); task.Task != ""; task = takeTask(w, run) {
		meanwhile()
		answer, _ := json.Marshal(ct.Reviewer(&ct.Task{Role: task.Role, Input: task.Input}).Value)
		w.Run("work", "submit", task.Task, string(answer)).Want(0, "Accepted")
	}
	w.Run("runs", "wait", run).Want(0, "completed")
}

func TestAHostsVerdictIsNotReusedForOtherText(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{scanFile: ct.EvalScan, "a.py": bug, "guard.py": "old\n"})
	toAsk := func(args ...string) int {
		_, dry := selected(w, append(args, "--agent", "host")...)
		return dry.Estimate.Misses.NewCode + dry.Estimate.Misses.Evidence
	}
	hostScan(w, func() { w.Write("guard.py", "new\n") })
	w.Run("runs", "show").Want(0, "not cached")
	w.Write("guard.py", "old\n")
	equal(t, "shards to ask about once the change is undone", toAsk(), 1)

	w.Write("guard.py", "new\n")
	hostScan(w, func() {}, "--rev", "HEAD")
	equal(t, "shards of the commit beside the same work tree", toAsk("--rev", "HEAD"), 0)
	w.Write("guard.py", "old\n")
	equal(t, "shards of the commit once it is checked out", toAsk(), 1)

	hostScan(w, func() {})
	w.Write("guard.py", "newer\n")
	equal(t, "shards of a commit that was reviewed while checked out", toAsk("--rev", "HEAD"), 0)
}

func TestRunIsSteeredFromAnotherProcess(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, ct.Project(4, nil))
	var started atomic.Int64
	proceed := make(chan struct{}, 4)
	agent := w.Connect(ct.Exec, func(task *ct.Task) ct.Answer {
		started.Add(1)
		select {
		case <-proceed:
		case <-task.Done:
		}
		return ct.Reviewer(task)
	})
	summary := func() (s journal.Summary) {
		w.Run("runs", "show", "--json").Want(0).JSON(&s)
		return s
	}
	w.Run("scan", "--scan", "nope", "--detach").Want(2, "unknown scan")
	run := strings.TrimSpace(w.Run("scan", "--jobs", "1", "--detach").Want(0).Stdout)
	ct.Eventually(t, "an agent has started", func() bool { return started.Load() == 1 })
	w.Run("runs", "pause", run).Want(0, "paused")
	proceed <- struct{}{}
	ct.Eventually(t, "the next waits", func() bool { s := summary(); return s.Calls.Done == 1 && s.Calls.Queued == 1 })
	w.Run("runs", "wait", "--timeout", "10ms").Want(3, "paused")
	w.Run("runs", "delete", run).Want(2, "stop it first")
	equal(t, "agents while paused", started.Load(), 1)
	w.Run("runs", "resume", run).Want(0, "running")
	ct.Eventually(t, "the next has started", func() bool { return started.Load() == 2 })
	w.Run("runs", "stop", run).Want(0, "stopped")
	ct.Eventually(t, "no agent is left", func() bool { return agent.Open() == 0 })

	close(proceed)
	w.Run("runs", "resume", run).Want(0)
	w.Run("runs", "wait", run).Want(0, "completed")
	equal(t, "agents in all", started.Load(), 5)
	w.Run("runs", "verify", run).Want(0)
	w.Run("runs", "delete", run).Want(0)
	w.Run("runs", "show", run).Want(2, "no run")
}
