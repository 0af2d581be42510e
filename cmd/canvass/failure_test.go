package main

import (
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	ct "canvass/cmd/internal/canvasstest"
	"canvass/internal/fakemodel"
	"canvass/journal"
	"canvass/scan/report"
)

func isTroubled(site ct.Site) bool { return strings.Contains(site.Text, "def m01_2(") }

// troubled is a reviewer that goes wrong whenever it is shown one site.
func troubled(goWrong func(*ct.Task) ct.Answer) ct.Brain {
	return func(task *ct.Task) ct.Answer {
		if task.Role == "map" && slices.ContainsFunc(task.Sites, isTroubled) {
			return goWrong(task)
		}
		return ct.Reviewer(task)
	}
}

// withVerdict answers soundly, but for the troubled site gives findings of its own, or no verdict.
func withVerdict(findings any) func(*ct.Task) ct.Answer {
	return func(task *ct.Task) ct.Answer {
		answer := ct.Reviewer(task)
		verdicts := answer.Value.(ct.Args)["verdicts"].([]ct.Args)
		at := slices.IndexFunc(task.Sites, isTroubled)
		if verdicts[at]["findings"] = findings; findings == nil {
			verdicts = slices.Delete(verdicts, at, at+1)
		}
		return ct.Answer{Value: ct.Args{"verdicts": verdicts}}
	}
}

func TestNothingIsSilentlyClean(t *testing.T) {
	t.Parallel()
	for _, fault := range []struct {
		name, reason string
		answer       func(*ct.Task) ct.Answer
	}{
		{"left out", "no verdict", withVerdict(nil)},
		{"prose", "JSON", func(*ct.Task) ct.Answer { return ct.Answer{Prose: "All of this looks fine to me."} }},
		{"refusal", "refusal", func(*ct.Task) ct.Answer { return ct.Answer{Refuse: true} }},
		{"invented quote", "quote", withVerdict([]ct.Args{ct.Claim(ct.Site{Rules: []string{"eval"}}, "exec(y)")})},
		{"wrong type", "want array", withVerdict("none")},
		{"stall", "time-out", func(*ct.Task) ct.Answer { return ct.Answer{Stall: true} }},
	} {
		t.Run(fault.name, func(t *testing.T) {
			ct.OnEveryWire(t, func(t *testing.T, wire ct.Wire) {
				w := ct.NewWorld(t, ct.Project(3, map[int]string{0: "eval(x)", 1: "eval(x)"}))
				agent := w.Connect(wire, troubled(fault.answer))
				args := []string{"--fail-on", "low"}
				if fault.name == "stall" {
					args = append(args, "--first-token-timeout", "3s")
				}
				r := w.Scan(3, args...)
				equal(t, "findings", places(r.Findings), []string{at(0, 0), at(1, 0)})
				if u := r.Coverage.Unreviewed; r.Complete || len(u) != 1 || u[0].Path != ct.ModulePath(1) || !strings.Contains(u[0].Reason, fault.reason) {
					t.Fatalf("complete: %v, unreviewed: %+v", r.Complete, u)
				}
				agent.Take()
				agent.Use(ct.Reviewer)
				r = w.Scan(1, "--fail-on", "low")
				if tasks := agent.Take(); len(tasks) != 1 || len(tasks[0].Sites) != 1 || !isTroubled(tasks[0].Sites[0]) {
					t.Errorf("the next run made %d calls for %v, want one for the missing site", len(tasks), tasks.Paths())
				}
				equal(t, "reviewed, cached", []int{r.Coverage.Reviewed, r.Coverage.Cached}, []int{1, 8})
			})
		})
	}
}

func TestWrongAnswerIsRepaired(t *testing.T) {
	ct.OnEveryWire(t, func(t *testing.T, wire ct.Wire) {
		w := ct.NewWorld(t, ct.Project(2, nil))
		agent := w.Connect(wire, troubled(func(task *ct.Task) ct.Answer {
			if strings.Contains(task.Problems, "exec(y)") {
				return ct.Reviewer(task)
			}
			return withVerdict([]ct.Args{ct.Claim(task.Sites[0], "exec(y)")})(task)
		}))
		equal(t, "reviewed", w.Scan(0).Coverage.Reviewed, 6)
		equal(t, "calls", len(agent.Take()), 2)
	})
}

func TestFindingStaysWhenTheVerifierFails(t *testing.T) {
	ct.OnEveryWire(t, func(t *testing.T, wire ct.Wire) {
		w := ct.NewWorld(t, ct.Project(2, map[int]string{0: "eval(x)"}))
		agent := w.Connect(wire, func(task *ct.Task) ct.Answer {
			if task.Role == "verify" {
				return ct.Answer{Refuse: true, Raw: &fakemodel.Response{Status: 404, Text: "no such model"}}
			}
			return ct.Reviewer(task)
		})
		r := w.Scan(3, "--jobs", "1", "--verify-model", "retired")
		if r.Complete || len(r.Findings) != 1 || r.Findings[0].Status != report.Unverified || len(r.Coverage.Unreviewed) > 0 {
			t.Fatalf("%+v", r)
		}
		agent.Take()
		agent.Use(ct.Reviewer)
		equal(t, "status", w.Scan(0).Findings[0].Status, report.Confirmed)
		if tasks := agent.Take(); len(tasks) != 1 || tasks[0].Role != "verify" {
			t.Errorf("%d calls, want one to verify", len(tasks))
		}
	})
}

// afterThree reviews the first three shards that it sees, and no other.
func afterThree(then ct.Answer, waiting *atomic.Int64) ct.Brain {
	var mu sync.Mutex
	var served []string
	return func(task *ct.Task) ct.Answer {
		mu.Lock()
		if len(served) < 3 && !slices.Contains(served, task.Sites[0].Path) {
			served = append(served, task.Sites[0].Path)
		}
		ok := slices.Contains(served, task.Sites[0].Path)
		mu.Unlock()
		if ok {
			return ct.Reviewer(task)
		}
		waiting.Add(1)
		return then
	}
}

func TestQuotaLosesNothing(t *testing.T) {
	ct.OnEveryWire(t, func(t *testing.T, wire ct.Wire) {
		w := ct.NewWorld(t, ct.Project(10, nil))
		var refused atomic.Int64
		agent := w.Connect(wire, afterThree(ct.Answer{OutOfQuota: true}, &refused))
		r := w.Scan(3, "--jobs", "1")
		equal(t, "reviewed, unreviewed, calls into the spent quota", []int{r.Coverage.Reviewed, len(r.Coverage.Unreviewed), int(refused.Load())}, []int{9, 21, 1})
		agent.Take()
		agent.Use(ct.Reviewer)
		w.Scan(0)
		equal(t, "calls", len(agent.Take()), 7)
	})
}

func TestSignalLosesNothing(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("there are no signals to send")
	}
	for signal, status := range map[os.Signal]journal.Status{os.Interrupt: journal.Stopped, os.Kill: journal.Interrupted} {
		t.Run(signal.String(), func(t *testing.T) {
			ct.OnEveryWire(t, func(t *testing.T, wire ct.Wire) {
				w := ct.NewWorld(t, ct.Project(10, nil))
				var stalled atomic.Int64
				agent := w.Connect(wire, afterThree(ct.Answer{Stall: true}, &stalled))
				scan := w.Start("scan", "--jobs", "4", "--format", "json")
				ct.Eventually(t, "every job has stalled", func() bool { return stalled.Load() == 4 })
				if err := scan.Process.Signal(signal); err != nil {
					t.Fatal(err)
				}
				if result := scan.Wait(); signal == os.Interrupt {
					equal(t, "reviewed", result.Want(3).Report().Coverage.Reviewed, 9)
				}
				ct.Eventually(t, "no child or request is left", func() bool { return agent.Open() == 0 })
				var runs []journal.Summary
				w.Run("runs", "list", "--json").Want(0).JSON(&runs)
				equal(t, "status", runs[0].Status, status)
				w.Run("runs", "verify", runs[0].ID).Want(0)

				agent.Take()
				agent.Use(ct.Reviewer)
				w.Scan(0)
				equal(t, "calls", len(agent.Take()), 7)
			})
		})
	}
}

func TestCapsStopTheRunAndTheNextGoesOn(t *testing.T) {
	t.Parallel()
	for flag, value := range map[string]string{"--max-agents": "3", "--max-tokens": "20000", "--max-usd": "0.03"} {
		t.Run(flag, func(t *testing.T) {
			t.Parallel()
			w := ct.NewWorld(t, ct.Project(12, nil))
			agent := w.Connect(ct.Messages, ct.Reviewer)
			result := w.Run("scan", "--format", "json", flag, value).Want(3, "raise "+flag, "past the cap")
			first := result.Report()
			if calls := len(agent.Take()); first.Coverage.Reviewed == 0 || calls > 4 {
				t.Errorf("%d calls reviewed %d sites for %+v", calls, first.Coverage.Reviewed, first.Usage)
			}
			equal(t, "cached", w.Scan(0).Coverage.Cached, first.Coverage.Reviewed)
		})
	}
}

func TestWrongKeyCostsOneCall(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, ct.Project(8, nil))
	agent := w.Connect(ct.Messages, func(*ct.Task) ct.Answer {
		return ct.Answer{Raw: &fakemodel.Response{Status: 401, Text: "invalid x-api-key"}}
	})
	w.Run("scan").Want(3, "ANTHROPIC_API_KEY")
	equal(t, "calls", len(agent.Take()), 1)
}

func TestRateLimitHoldsBackEveryAgent(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, ct.Project(4, nil))
	var mu sync.Mutex
	var times []time.Time
	w.Connect(ct.Responses, func(task *ct.Task) ct.Answer {
		mu.Lock()
		times = append(times, time.Now())
		nth := len(times)
		mu.Unlock()
		switch nth {
		case 1:
			return ct.Answer{Raw: &fakemodel.Response{Status: 429, RetryAfter: time.Second}}
		case 3:
			return ct.Answer{Raw: &fakemodel.Response{Status: 529}}
		case 5:
			return ct.Answer{Raw: &fakemodel.Response{Status: 500}}
		}
		return ct.Reviewer(task)
	})
	equal(t, "agents", w.Scan(0).Usage.Agents, 4)
	if wait := times[1].Sub(times[0]); wait < time.Second {
		t.Errorf("the second request came %v after a Retry-After of 1s", wait)
	}
}

func TestAgentThatNeverWorksIsGivenUpOn(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, ct.Project(30, nil))
	notToday := ct.Answer{Raw: &fakemodel.Response{Status: 400, Text: "not today"}}
	agent := w.Connect(ct.Messages, func(*ct.Task) ct.Answer { return notToday })
	w.Run("scan", "--jobs", "1").Want(3, "rejects the simplest request too", "not today", "Fix what the error names")
	if calls := len(agent.Take()); calls > 2 {
		t.Errorf("%d calls for an error that every request gets", calls)
	}

	var calls atomic.Int64
	agent.Use(func(task *ct.Task) ct.Answer {
		if len(task.Sites) == 0 { // the test request
			return ct.Answer{Raw: &fakemodel.Response{Text: "ok"}}
		}
		calls.Add(1)
		return notToday
	})
	w.Run("scan", "--jobs", "2").Want(3, "in a row failed", "not today")
	if calls.Load() > 60 {
		t.Errorf("%d calls for 90 sites", calls.Load())
	}
}

func TestFileThatChangesUnderARunIsNeverMisread(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, ct.Project(1, map[int]string{0: "eval(clean(x))"}))
	w.Write("lib/clean.py", "def clean(x):\n    return x\n")
	var once sync.Once
	agent := w.Connect(ct.Exec, func(task *ct.Task) ct.Answer {
		once.Do(func() { w.Write("lib/clean.py", "def clean(x):\n    return escape(x)\n") })
		return ct.Reviewer(task)
	})
	if r := w.Run("scan", "--format", "json").Report(); r.Complete && len(r.Findings) != 1 {
		t.Errorf("the agent was shown a file from after the snapshot: %+v", r.Findings)
	}
	agent.Use(ct.Reviewer)
	equal(t, "findings after the edit", len(w.Scan(0).Findings), 0)
	w.Write("lib/clean.py", "def clean(x):\n    return x\n")
	equal(t, "findings before the edit", len(w.Scan(0).Findings), 1)
}
