package app

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"canvass/internal/userdir"
	"canvass/journal"
	"canvass/runtime"
	"canvass/runtime/workflow/loop"
	"canvass/scan"
)

// Loop repeats a scan or a workflow.
type Loop = loop.Loop[LoopRequest]

// LoopRequest makes a request a [loop.Request].
type LoopRequest struct{ Request }

// Caps are the request's own, since [NewLoop] has written the user's into it.
func (r LoopRequest) Caps() runtime.Caps { return runtime.DefaultCaps.Set(r.Settings.budget()) }

// NewRun saves the request in a new run's folder.
func (r LoopRequest) NewRun(loop string, spent runtime.Spent) (journal.Folder, error) {
	r.Loop, r.Spent = loop, spent
	r.Settings.DefaultUSD = r.Caps().USD == runtime.DefaultCaps.USD // a stored loop may not say
	return r.Save("")
}

// Findings lists the ids in a run's report.
func (LoopRequest) Findings(run journal.Folder) (ids []string, complete bool, err error) {
	r, err := scan.LoadReport(run)
	if err != nil {
		return nil, false, err
	}
	for _, finding := range r.Findings {
		ids = append(ids, finding.ID)
	}
	return ids, r.Complete, nil
}

// Result is [LoadResult].
func (LoopRequest) Result(run journal.Folder) (json.RawMessage, error) { return LoadResult(run) }

// Loops holds each of the user's loops, with its spending.
func Loops() (loop.Store[LoopRequest], error) {
	dir, dirErr := userdir.State("loops")
	runs, err := Runs()
	return loop.Store[LoopRequest]{Dir: dir, Runs: runs}, cmp.Or(dirErr, err)
}

// LoopRunner keeps the system's time, and starts each run in a process of its own.
func LoopRunner(tell func(loop, news string)) loop.Runner[LoopRequest] {
	return loop.Runner[LoopRequest]{Now: time.Now, Sleep: loop.Sleep, Start: func(run journal.Folder) error { return Detach(run, WholeCaps) }, Wait: Wait, Stop: Stop, Tell: tell}
}

// NewLoop makes a loop for the repository that holds the current folder. A workflow
// is read now, so that no later commit changes what the loop runs. Approve is called
// before the request is validated, to ask about its commands. The warnings are about
// what was passed over.
func NewLoop(ctx context.Context, d loop.Definition, settings Settings, per loop.Period, approve func(Request) error) (l *Loop, warnings []string, err error) {
	root, err := RepoRoot(".")
	if err != nil {
		return nil, nil, err
	}
	if l, err = loop.New[LoopRequest](d, root, per); err != nil {
		return nil, nil, err
	}
	_, user, err := settings.WithUserFile()
	if err != nil {
		return nil, nil, err
	}
	budget, warnings := d.Budget.Within(settings.budget(), user.budget())
	settings.DefaultUSD = settings.MaxUSD == nil && *budget.USD == runtime.DefaultCaps.USD
	settings.MaxUSD, settings.MaxTokens, settings.MaxAgents = budget.USD, budget.Tokens, budget.Agents
	if l.Request.Request, err = loopRequest(l, d, settings); err != nil {
		return nil, nil, err
	}
	if err := approve(l.Request.Request); err != nil {
		return nil, nil, err
	}
	terms, err := Validate(ctx, l.Request.Request)
	if l.Objective == "" { // an objective asks to write only so that the user's grant decides
		warnings = append(warnings, terms.Warnings...)
	}
	return l, warnings, err
}

func loopRequest(l *Loop, d loop.Definition, settings Settings) (request Request, err error) {
	request = Request{Path: filepath.Join(l.Repo, d.Path), Settings: settings}
	if request.Cwd, err = os.Getwd(); err != nil {
		return request, err
	}
	switch {
	case l.Objective != "":
		request.Workflow, err = ResolveWorkflow(WorkflowRef{Kind: TasksKind, Text: l.ObjectiveTasks()}, ".")
	case d.Workflow != "":
		request.Workflow, err = ResolveWorkflow(WorkflowRef{Path: d.Workflow}, ".")
	default:
		request.Settings.Scans, request.Scan = d.Scans, &ScanRequest{Goal: d.Goal}
	}
	if err != nil || d.Args == nil {
		return request, err
	}
	if request.Workflow.Args, err = json.Marshal(d.Args); err != nil {
		return request, err
	}
	return request, request.Workflow.HideSecrets()
}
