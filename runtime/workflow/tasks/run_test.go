//go:build unix

package tasks

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"canvass/journal"
	"canvass/runtime/agent"
)

func verdict(met bool, reason string) any {
	return map[string][]CriterionResult{"verdicts": {{"docs", met, reason}}}
}

func statuses(result Result) string {
	var words []string
	for _, task := range result.Tasks {
		words = append(words, task.ID+":"+string(task.Status))
	}
	return strings.Join(words, " ")
}

func TestTasksSeeTheirNeedsAndAFailureSkipsWhatFollows(t *testing.T) {
	const plan = `tasks:
- {id: last, prompt: last, needs: then}
- {id: then, prompt: then, needs: [look, echo]}
- {id: look, prompt: look, mode: read}
- {id: echo, command: echo hello}`
	w := newWorld(t)
	w.brain = func(j job) (any, error) {
		if j.name == "then" {
			return nil, errors.New("no luck")
		}
		return "a ``` fence", nil
	}
	result, jobs := w.want(plan, journal.Incomplete, "look then")
	contains(t, statuses(result), "last:skipped then:unfinished look:done echo:done")
	contains(t, jobs[1].Prompt, "## look\n````\na ``` fence\n````", "## echo\n```\nhello\n```")

	w.brain = func(job) (any, error) { return "ok", nil }
	_, jobs = w.want(plan, journal.Completed, "then last")
	contains(t, jobs[0].Prompt, "a ``` fence", "hello")
	w.want(plan, journal.Completed, "")

	result, _ = w.another().want("tasks: [{id: no, command: exit 4}, {id: slow, command: 'while :; do :; done', timeout: 20ms}, {id: b, prompt: b, needs: no}]", journal.Failed, "")
	contains(t, fmt.Sprint(result.Tasks), "no failed  exit status 4", "its timeout of 20ms", "b skipped")
}

func TestPermissionIsTheLowest(t *testing.T) {
	w := newWorld(t)
	for _, c := range []struct {
		asks, mode    string
		granted, want agent.Permission
	}{{"shell", "read", agent.Shell, agent.Read}, {"edits", "work", agent.Shell, agent.Edit}, {"", "work", agent.Shell, agent.Edit}, {"shell", "work", agent.Read, agent.Read}, {"shell", "work", agent.Shell, agent.Shell}} {
		w = w.another()
		w.granted, w.brain = c.granted, func(j job) (any, error) { return fmt.Sprint(j.write("new.txt", "x") == nil), nil }
		result, jobs := w.want(fmt.Sprintf("permission: %s\ntasks: [{id: a, prompt: a, mode: %s}]", c.asks, c.mode), journal.Completed, "a")
		if jobs[0].Permission != c.want || result.Tasks[0].Result != fmt.Sprint(c.want > agent.Read) {
			t.Errorf("%+v: it had %s, and its write gave %s", c, jobs[0].Permission, result.Tasks[0].Result)
		}
	}
}

func TestAResumeRedoesWhatHasLapsedAndNoOtherWork(t *testing.T) {
	const plan = "tasks: [{id: a, prompt: a, mode: read}, {id: b, prompt: b, needs: a}, {id: c, prompt: c, mode: read, needs: b}]"
	w := newWorld(t)
	w.granted = agent.Read
	w.want(plan, journal.Completed, "a b c")
	w.granted = agent.Edit
	w.want(plan, journal.Completed, "b c")
	edited := strings.Replace(plan, "prompt: a", "prompt: a again", 1)
	w.want(edited, journal.Completed, "a c")
	w.redo = []int{8} // b, as the last attempt reused it
	w.want(edited, journal.Completed, "b c")
	w.want(edited, journal.Completed, "")
}

func TestOneWorkTaskAtATimeAcrossRuns(t *testing.T) {
	var atWork atomic.Int32
	first := newWorld(t)
	first.brain = func(job) (any, error) {
		defer atWork.Add(-1)
		if atWork.Add(1) > 1 {
			t.Error("two work tasks ran at once")
		}
		time.Sleep(10 * time.Millisecond) // time for another to break in
		return "ok", nil
	}
	var runs sync.WaitGroup
	for _, w := range []*world{first, first.another()} {
		runs.Go(func() {
			w.want("tasks: [{id: a, prompt: a}, {id: b, prompt: b}, {id: c, prompt: c}]", journal.Completed, "a b c")
		})
	}
	runs.Wait()
}

func TestAnInterruptedTaskStartsThreeTimes(t *testing.T) {
	const plan = "tasks: [{id: a, prompt: a}]"
	w := newWorld(t)
	for range maxStarts {
		ctx, stop := context.WithCancel(t.Context())
		w.brain = func(j job) (any, error) { stop(); return nil, j.ctx.Err() }
		if outcome, _ := w.attempt(ctx, plan); outcome.Status != journal.Stopped {
			t.Fatalf("the run is %+v", outcome)
		}
	}
	contains(t, w.jobs[2].Prompt, "was interrupted")
	w.brain = func(job) (any, error) { return "ok", nil }
	result, _ := w.want(plan, journal.Incomplete, "")
	contains(t, result.Tasks[0].Error, "interrupted 3 times")
	w.started = Retry
	w.want(plan, journal.Completed, "a")
}

const contracted = `tasks:
- {id: code, prompt: code}
- {id: text, prompt: text, needs: code}
- {id: unit, command: "test -f ok || { echo no ok; exit 1; }", needs: text}
- {id: notes, prompt: notes, mode: read, needs: unit}
contract:
  repairs: 2
  criteria:
  - {id: passes, checks: unit, owners: code}
  - {id: docs, text: It is described., owners: text}`

func TestARejectionSendsBackOnlyTheOwners(t *testing.T) {
	w := newWorld(t)
	audits := 0
	w.brain = func(j job) (any, error) {
		if j.name == "audit" {
			audits++
			return verdict(audits > 1, "the guide is silent"), nil
		} else if j.name == "code" && strings.Contains(j.Prompt, "no ok") {
			return "mended", j.write("ok", "")
		}
		return "did " + j.name, nil
	}
	result, jobs := w.want(contracted, journal.Completed, "code text  code notes audit  text notes audit")
	contains(t, jobs[5].Prompt, "was rejected", "It is described.", "the guide is silent", "did text")
	if j := result.Contract; j.Status != Passed || j.Repairs != 2 || len(j.Criteria) != 2 || jobs[4].Permission != agent.Read {
		t.Errorf("the judgement is %+v, by an auditor that may %s", j, jobs[4].Permission)
	}
}

func TestABlockedRunSpendsNothingMoreUnasked(t *testing.T) {
	w := newWorld(t)
	w.Write("ok", "")
	met := false
	w.brain = func(j job) (any, error) {
		if j.name == "audit" {
			return verdict(met, "so I saw"), nil
		}
		return "ok", nil
	}
	const repairs = "text notes audit  text notes audit"
	w.want(contracted, journal.Blocked, "code text notes audit "+repairs)
	w.want(contracted, journal.Blocked, "")
	w.started = Retry
	w.want(contracted, journal.Blocked, repairs)
	w.started = VerifyOnly
	w.want(contracted, journal.Blocked, "audit")
	sound := w.brain
	w.brain = func(job) (any, error) { return nil, errors.New("the auditor is away") }
	w.want(contracted, journal.Blocked, "audit")
	met, w.brain = true, sound
	must(t, os.Remove(w.Path("ok")))
	w.want(contracted, journal.Blocked, "")
	w.Write("ok", "")
	w.want(contracted, journal.Completed, "audit")
}

func TestACheckCountsOnlyOnTheSnapshotThatIsJudged(t *testing.T) {
	w := newWorld(t)
	w.brain = func(j job) (any, error) { return "ok", j.write("bad", "") }
	result, _ := w.want(`tasks: [{id: early, command: test ! -f bad}, {id: spoil, prompt: spoil, needs: early}]
contract: {repairs: 0, criteria: [{id: clean, checks: early}]}`, journal.Blocked, "spoil")
	contains(t, result.Contract.Reason, "the check early failed")
}

func TestTheWorkTreeMustStandStillDuringAnAudit(t *testing.T) {
	const audited = "tasks: [{id: a, prompt: a, mode: read}]\ncontract: {checks: [{id: c, command: %q}], criteria: [{id: docs, text: t}, {id: x, checks: c}]}"
	w := newWorld(t)
	edits := 0
	w.brain = func(j job) (any, error) {
		if j.name != "audit" {
			return "ok", nil
		} else if edits > 0 {
			w.Write("a.txt", fmt.Sprint(edits))
			edits--
		}
		return verdict(true, "seen"), nil
	}
	w.want(fmt.Sprintf(audited, "echo > built"), journal.Completed, "a audit")
	result, _ := w.another().want(fmt.Sprintf(audited, "echo >> log"), journal.Blocked, "a")
	contains(t, result.Contract.Reason, "changed during the audit (log)")
	edits = 2
	result, _ = w.another().want(fmt.Sprintf(audited, ":"), journal.Blocked, "a audit audit")
	contains(t, result.Contract.Reason, "changed during the audit (a.txt)")
}

func TestAnAuditorThatLeavesOutACriterionPassesNothing(t *testing.T) {
	w := newWorld(t)
	w.Write("ok", "")
	w.brain = func(j job) (any, error) {
		if j.name == "audit" {
			return map[string][]CriterionResult{"verdicts": {}}, nil
		}
		return "ok", nil
	}
	w.want(contracted, journal.Incomplete, "code text notes audit")
}

// BenchmarkNoOpTasks is the whole cost of 1,000 tasks whose agent answers at once:
// reading the plan, scheduling, snapshots, locks and the journal.
func BenchmarkNoOpTasks(b *testing.B) {
	const tasks = 1000
	for _, shape := range []struct {
		name, mode string
		chained    bool
	}{{"read", "read", false}, {"read-chain", "read", true}, {"work-chain", "work", true}} {
		var plan strings.Builder
		plan.WriteString(`{"tasks": [`)
		for i := range tasks {
			needs := ""
			if shape.chained && i > 0 {
				needs = fmt.Sprintf(`"t%d"`, i-1)
			}
			fmt.Fprintf(&plan, "\n"+`{"kind": "agent", "id": "t%d", "mode": %q, "prompt": "Do nothing.", "needs": [%s]},`, i, shape.mode, needs)
		}
		text := strings.TrimSuffix(plan.String(), ",") + "]}"
		b.Run(shape.name, func(b *testing.B) {
			first := newWorld(b)
			for b.Loop() {
				w := first.another()
				if outcome, _ := w.attempt(b.Context(), text); outcome.Status != journal.Completed || len(w.jobs) != tasks {
					b.Fatalf("%d agents were asked: %s", len(w.jobs), outcome.Message)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*tasks), "µs/task")
		})
	}
}
