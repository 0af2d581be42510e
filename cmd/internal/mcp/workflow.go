package mcp

import (
	"context"
	"fmt"
	"slices"

	"canvass/internal/app"
	"canvass/journal"
	"canvass/runtime/workflow"
)

const scriptHelp = "A script starts with `export const meta = {name, description, permission: 'read'}`, may await " +
	"agent(prompt, {label, schema}), parallel(thunks), pipeline(items, ...stages), select({grep|files|changed}), shard(matches) and scan(), " +
	"has args, phase(title) and log(), and returns the result. One that would edit files or run commands becomes a draft for the user to start."

type workflowInput struct {
	edits
	Cwd             string `json:"cwd,omitempty" jsonschema:"the project's absolute path"`
	ResumeFromRunID string `json:"resumeFromRunId,omitempty" jsonschema:"go on with this run, paying only for what is left or was edited"`
	Review          bool   `json:"review,omitempty" jsonschema:"make a draft for the user to start"`
	Demo            bool   `json:"demo,omitempty" jsonschema:"run on made-up answers, for free"`
}

func (t *workflowTools) workflow(ctx context.Context, in workflowInput) (runState, error) {
	if in.ResumeFromRunID != "" {
		return t.resumeWorkflow(ctx, in)
	}
	p, err := t.proposeNew(ctx, in.Cwd, &app.WorkflowRequest{Demo: in.Demo}, in.edits)
	if err != nil {
		return runState{}, err
	}
	return p.launch(ctx, in.Review)
}

func dirOf(request app.Request) string { return app.Absolute(request.Cwd, request.Path) }

func errScan(id string) error {
	return fmt.Errorf("run %s is a scan; workflow_resume does what is left of it, and a new scan pays only for what changed", id)
}

type updateInput struct {
	runInput
	edits
}

func (t *workflowTools) update(ctx context.Context, in updateInput) (runState, error) {
	run, summary, err := t.find(in.RunID)
	if err != nil {
		return runState{}, err
	}
	if summary.Status != journal.Draft {
		return runState{}, fmt.Errorf("run %s is no draft: it is %s; workflow_repair makes a draft of a run that has ended", run.ID(), summary.Status)
	}
	stored, err := app.LoadRequest(run)
	if err != nil {
		return runState{}, err
	}
	p, err := t.propose(ctx, stored, in.edits, dirOf(stored))
	if err == nil {
		err = app.UpdateDraft(ctx, run, p.Request)
	}
	if err != nil {
		return runState{}, err
	}
	return p.drafted(run)
}

type repairInput struct {
	runInput
	edits
	Without []int `json:"without,omitempty" jsonschema:"numbers of agents whose results must not be reused"`
}

type repairOutput struct {
	runState
	Reused    int             `json:"reused"`
	NotReused int             `json:"notReused"`
	Why       []workflow.Fate `json:"why,omitempty"` // for the first of those
}

func (t *workflowTools) repair(ctx context.Context, in repairInput) (out repairOutput, err error) {
	run, summary, err := t.find(in.RunID)
	if err != nil {
		return out, err
	}
	switch {
	case summary.Status == journal.Draft:
		return out, fmt.Errorf("run %s is a draft, with no results to reuse; edit it with workflow_update", run.ID())
	case summary.Kind == app.ScanKind:
		return out, errScan(run.ID())
	}
	stored, err := app.RepairRequest(run, in.Without)
	if err != nil {
		return out, err
	}
	p, err := t.propose(ctx, stored, in.edits, dirOf(stored))
	if err != nil {
		return out, err
	}
	rehearsal, err := app.Rehearse(ctx, p.Request)
	if err != nil {
		return out, err
	}
	lost := slices.DeleteFunc(slices.Clone(rehearsal.Fates), func(fate workflow.Fate) bool { return fate.Reused })
	out.Reused, out.NotReused = len(rehearsal.Fates)-len(lost), len(lost)
	out.Why, _, _ = pageOf(lost, "", itself) // the first page needs no cursor
	out.runState, err = p.draft(ctx)
	return out, err
}

// start starts a request, in the given run or else a new one.
func start(request app.Request, run journal.Folder) (runState, error) {
	run, err := request.Detach(run, app.WhatIsLeft)
	if err != nil {
		return runState{}, err
	}
	return stateOf(run)
}
