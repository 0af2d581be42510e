package mcp

import (
	"context"
	"errors"
	"fmt"

	"canvass/internal/app"
	"canvass/journal"
	"canvass/runtime/control"
)

func (t *workflowTools) resume(ctx context.Context, in runInput) (runState, error) {
	t.resuming.Lock()
	defer t.resuming.Unlock()
	run, summary, err := t.find(in.RunID)
	switch {
	case err != nil:
		return runState{}, err
	case summary.Status == journal.Draft:
		return runState{}, errDraft(run.ID())
	case summary.Status == journal.Completed:
		return runState{}, fmt.Errorf("run %s has completed; read it with workflow_results", run.ID())
	case summary.Status == journal.Running:
		return describe(summary), nil
	}
	return t.carryOn(ctx, run, summary)
}

// resumeWorkflow goes on with a run. Edits that need review leave it as it is, and make a repair of it.
func (t *workflowTools) resumeWorkflow(ctx context.Context, in workflowInput) (runState, error) {
	t.resuming.Lock()
	defer t.resuming.Unlock()
	run, summary, err := t.find(in.ResumeFromRunID)
	switch {
	case err != nil:
		return runState{}, err
	case summary.Status == journal.Draft:
		return runState{}, errDraft(run.ID())
	case summary.Kind == app.ScanKind:
		return runState{}, errScan(run.ID())
	case in.Demo && !summary.Demo:
		return runState{}, errors.New("a real run cannot go on as a demo; leave out demo or resumeFromRunId")
	}
	stored, err := app.ResumeRequest(run, app.Changes{})
	if err != nil {
		return runState{}, err
	}
	dir := app.Absolute(dirOf(stored), in.Cwd)
	edited, err := in.apply(stored, dir)
	if err != nil {
		return runState{}, err
	}
	if edited.Digest() == stored.Digest() && !in.Review {
		return t.carryOn(ctx, run, summary)
	}
	if _, err := app.ResumeRequest(run, app.Changes{Source: edited.Workflow}); err != nil { // some kinds cannot be edited under way
		return runState{}, err
	}
	p, err := t.propose(ctx, stored, in.edits, dir)
	switch {
	case err != nil:
		return runState{}, err
	case p.writes || in.Review:
		p.MakeRepairOf(run)
		return p.draft(ctx)
	}
	return start(p.Request, run)
}

// carryOn goes on with a run that is no draft, as it was asked for.
func (t *workflowTools) carryOn(ctx context.Context, run journal.Folder, summary journal.Summary) (runState, error) {
	g, err := t.grant()
	if err != nil {
		return runState{}, err
	}
	stored, err := app.LoadRequest(run)
	if err != nil {
		return runState{}, err
	}
	request, err := g.carryOn(stored, summary)
	if err != nil {
		return runState{}, err
	}
	if !summary.Status.Live() {
		return start(request, run)
	}
	// Not app.Resume, which would start the run afresh if it has ended meanwhile.
	if _, err := control.Resume.Call(ctx, run, control.Nothing{}); err != nil {
		return runState{}, err
	}
	return stateOf(run)
}
