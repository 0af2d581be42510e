package tasks

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"canvass/internal/words"
	"canvass/journal"
	"canvass/runtime/agent"
	"canvass/runtime/tools"
	"canvass/runtime/workflow"
)

const (
	defaultCheckTime = 30 * time.Minute
	listedFindings   = 50
)

// checked is what a check found: its output and, unless it passes, the problem.
type checked struct{ output, problem string }

// what says what a check does.
func (t *Task) what() string {
	if t.Command != "" {
		return t.Command
	}
	what := "scan " + t.Scan
	if t.Rule != "" {
		what += ", rule " + t.Rule
	}
	if t.Path != "" {
		what += ", in " + t.Path
	}
	return what
}

// check runs a check as a call of the run, and records how that went.
func (a *attempt) check(ctx context.Context, t *Task) {
	r, log := a.records[t.ID], a.Run.Journal()
	if ctx.Err() != nil {
		r.status, r.problem = Unfinished, ctx.Err().Error()
		return
	}
	number := log.Append(journal.Event{Type: journal.CallQueued, Task: &journal.Task{
		Role: journal.CheckRole, Label: t.ID, Phase: a.phase, Needs: a.callsOf(t.needs), Prompt: log.Keep(t.what()), Key: t.ID, Content: t.digest(),
	}})
	found, on, err := a.runCheck(ctx, t, number)
	*r = record{status: Done, shown: number, latest: r.latest, content: t.digest(), text: found.output, problem: found.problem, snapshot: on.digest}
	answer, _ := json.Marshal(found.output) // text
	outcome := journal.Outcome{Answer: log.Keep(string(answer))}
	entry := journal.Entry{Kind: journal.Receipt, Title: "check " + t.ID + " passed", Detail: t.what(), Snapshot: on.digest}
	switch {
	case ctx.Err() != nil && err != nil:
		r.status, r.problem, r.snapshot, outcome.Failure = Unfinished, "the run was interrupted", "", string(agent.Stopped)
	case err != nil:
		r.status, r.problem, r.snapshot, outcome.Failure = Unfinished, err.Error(), "", string(agent.Other)
	case found.problem != "":
		r.status, outcome.Failure = Failed, checkKind
		entry.Kind, entry.Title = journal.Artifact, "check "+t.ID+" failed"
		entry.Detail = strings.TrimSpace(t.what() + ": " + found.problem + "\n" + shorten(found.output, 2<<10))
	default:
		r.call = number
	}
	outcome.Error = r.problem
	log.Append(journal.Event{Type: journal.CallEnded, Call: number, Outcome: &outcome})
	if err == nil && !a.MadeUp {
		log.Append(journal.Event{Type: journal.Noted, Call: number, Entry: &entry})
	}
}

// runCheck returns an error if it cannot tell whether the check passes.
func (a *attempt) runCheck(ctx context.Context, t *Task, number int) (found checked, on snapshot, err error) {
	a.SitOutPause(ctx)
	release, err := a.tree.lock(ctx, shared)
	if err != nil {
		return found, on, err
	}
	defer release()
	if on, err = a.tree.fresh(ctx); err != nil {
		return found, on, err
	}
	a.Run.Emit(journal.Event{Type: journal.CallStarted, Call: number})
	switch {
	case a.MadeUp:
		found.output = "Not run, since the answers are made up: " + t.what()
	case t.Scan != "":
		found, err = a.runScan(ctx, t, on)
	default:
		found, err = a.runCommand(ctx, t)
	}
	return found, on, err
}

func (a *attempt) runCommand(ctx context.Context, t *Task) (checked, error) {
	defer a.Workdir.Touch()
	deadline := cmp.Or(t.Timeout, defaultCheckTime)
	ended, err := tools.RunCommand(ctx, tools.ShellCommand(a.Workdir.Dir(), t.Command), deadline)
	found := checked{output: ended.Output}
	if ended.TimedOut {
		found.problem = fmt.Sprintf("it did not end within its timeout of %s", deadline)
	} else if ended.Exit != 0 {
		found.problem = fmt.Sprintf("exit status %d", ended.Exit)
	}
	return found, err
}

// runScan passes if the scan is complete, and has no finding of the task's rule.
func (a *attempt) runScan(ctx context.Context, t *Task, on snapshot) (checked, error) {
	now, err := readScanInputs(ctx, on.tree, a.graph)
	if err != nil {
		return checked{}, err
	} else if breach := a.scanInputs.breach(now); breach != "" {
		return checked{problem: breach}, nil
	}
	result, err := a.Scan(ctx, workflow.ScanOptions{Scans: []string{t.Scan}, Path: t.Path})
	if err != nil {
		return checked{}, err
	}
	var report struct {
		Findings []struct {
			Rule, Path, Title, Quote string
			Line                     int
		}
	}
	if err := json.Unmarshal(result.Report, &report); err != nil {
		return checked{}, err
	}
	var lines []string
	for _, f := range report.Findings {
		if t.Rule == "" || f.Rule == t.Rule {
			lines = append(lines, fmt.Sprintf("%s:%d: %s: %s: %s", f.Path, f.Line, f.Rule, f.Title, f.Quote))
		}
	}
	switch {
	case len(lines) > 0:
		return checked{list(lines, listedFindings, "\n"), words.Count(len(lines), "finding")}, nil
	case !result.Complete:
		return checked{}, fmt.Errorf("the scan %s left sites unreviewed, so it cannot show that none has a finding", t.Scan)
	}
	return checked{output: "no findings"}, nil
}
