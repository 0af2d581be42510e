package mcp

import (
	"context"
	"errors"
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

func (s *Server) workflow(ctx context.Context, in workflowInput) (runState, error) {
	if in.ResumeFromRunID != "" {
		return s.resumeWorkflow(ctx, in)
	}
	dir, err := s.dir(in.Cwd)
	if err != nil {
		return runState{}, err
	}
	p, err := s.propose(ctx, app.Request{Path: dir, Workflow: &app.WorkflowRequest{Demo: in.Demo}}, in.edits, dir)
	switch {
	case err != nil:
		return runState{}, err
	case p.writes || in.Review:
		return p.draft(ctx)
	}
	return start(p.Request, "")
}

func dirOf(request app.Request) string { return app.Absolute(request.Cwd, request.Path) }

// resumeWorkflow goes on with a run. Edits that need review leave it as it is, and make a repair of it.
func (s *Server) resumeWorkflow(ctx context.Context, in workflowInput) (runState, error) {
	s.resuming.Lock()
	defer s.resuming.Unlock()
	run, summary, err := s.find(in.ResumeFromRunID)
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
		return s.carryOn(ctx, run, summary)
	}
	if _, err := app.ResumeRequest(run, app.Changes{Source: edited.Workflow}); err != nil { // some kinds cannot be edited under way
		return runState{}, err
	}
	p, err := s.propose(ctx, stored, in.edits, dir)
	switch {
	case err != nil:
		return runState{}, err
	case p.writes || in.Review:
		p.MakeRepairOf(run)
		return p.draft(ctx)
	}
	return start(p.Request, run)
}

func errScan(id string) error {
	return fmt.Errorf("run %s is a scan; workflow_resume does what is left of it, and a new scan pays only for what changed", id)
}

type updateInput struct {
	runInput
	edits
}

func (s *Server) update(ctx context.Context, in updateInput) (runState, error) {
	run, summary, err := s.find(in.RunID)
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
	p, err := s.propose(ctx, stored, in.edits, dirOf(stored))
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

func (s *Server) repair(ctx context.Context, in repairInput) (out repairOutput, err error) {
	run, summary, err := s.find(in.RunID)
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
	p, err := s.propose(ctx, stored, in.edits, dirOf(stored))
	if err != nil {
		return out, err
	}
	rehearsal, err := app.Rehearse(ctx, p.Request)
	if err != nil {
		return out, err
	}
	lost := slices.DeleteFunc(slices.Clone(rehearsal.Fates), func(fate workflow.Fate) bool { return fate.Reused })
	out.Reused, out.NotReused = len(rehearsal.Fates)-len(lost), len(lost)
	out.Why, _, _ = pageOf(slices.Values(lost), "", itself) // the first page needs no cursor
	out.runState, err = p.draft(ctx)
	return out, err
}
