package app

import (
	"context"
	"errors"
	"fmt"
	"os"

	"canvass/journal"
	"canvass/runtime"
)

const (
	requestFile    = "request.json"
	requestVersion = 1
)

// Request is a run as a user asks for it. It is kept in the run's folder, so that
// any process can start the run, or resume it.
type Request struct {
	Version int `json:"version"`

	// Cwd is where the user stood, which relative paths start from, and Path is
	// a place in the repository to work on.
	Cwd  string `json:"cwd"`
	Path string `json:"path,omitempty"`

	Settings Settings `json:"settings"`

	// Spent is what earlier runs have used of the same caps.
	Spent runtime.Spent `json:"spent,omitzero"`

	// carried is what this run's earlier attempts have used, if its caps are not
	// granted anew. That holds for one start, so it is not stored.
	carried runtime.Spent

	verifyOnly bool // see [VerifyRequest]
	halted     bool // see [Salvage]

	// Folder is the run to go on with, or "" for a new one.
	Folder journal.Folder `json:"-"`

	// One of these says what to run.
	Scan     *ScanRequest     `json:"scan,omitempty"`
	Fix      *FixRequest      `json:"fix,omitempty"`
	Workflow *WorkflowRequest `json:"workflow,omitempty"`

	// Loop names the loop that made the request, if one did.
	Loop string `json:"loop,omitempty"`
}

// LoadRequest reads what a run was asked to do.
func LoadRequest(run journal.Folder) (request Request, err error) {
	if err := run.Load(requestFile, &request); err != nil {
		return request, fmt.Errorf("run %s does not say what it was asked to do: %w", run.ID(), err)
	}
	if request.Version > requestVersion {
		return request, fmt.Errorf("run %s was made by a newer canvass; upgrade to go on with it", run.ID())
	}
	return request, nil
}

// LoadWorkflow is [LoadRequest] for a run that must be a workflow.
func LoadWorkflow(run journal.Folder) (Request, error) {
	request, err := LoadRequest(run)
	if err == nil && request.Workflow == nil {
		err = fmt.Errorf("run %s is no workflow; `canvass runs resume` goes on with it", run.ID())
	}
	return request, err
}

// Save keeps the request in a run's folder, which is made if run is "".
func (r Request) Save(run journal.Folder) (_ journal.Folder, err error) {
	r.Version = requestVersion
	if r.Cwd == "" {
		if r.Cwd, err = os.Getwd(); err != nil {
			return "", err
		}
	}
	if err := r.Workflow.HideSecrets(); err != nil {
		return "", err
	}
	if run == "" {
		runs, err := Runs()
		if err != nil {
			return "", err
		}
		if run, err = runs.New(); err != nil {
			return "", err
		}
	}
	return run, run.Save(requestFile, r)
}

// fromAnywhere makes a request's paths absolute, for a process that stands elsewhere.
func (r Request) fromAnywhere() Request {
	if r.Cwd != "" {
		r.Path, r.Settings = Absolute(r.Cwd, r.Path), r.Settings.pathsFrom(r.Cwd)
	}
	return r
}

// Execute carries out a run's stored request in this process, which it moves to
// the folder that the request was made in. It calls started once the run is live.
func Execute(ctx context.Context, run journal.Folder, allowance Allowance, started func()) error {
	request, err := LoadRequest(run)
	if err != nil {
		return err
	}
	switch allowance {
	case nothing:
		request.halted = true
	case WhatIsLeft:
		summary, err := run.Summary()
		if err != nil {
			return err
		}
		request.carried = runtime.SpentBy(summary)
	}
	if err := os.Chdir(request.Cwd); err != nil {
		return err
	}
	request.Folder = run
	return execute(ctx, request, func(event Event) error {
		if event.Kind == Started {
			started()
		}
		return nil
	})
}

// Validate says on what terms a request would run, or why it could not. It spends nothing.
func Validate(ctx context.Context, request Request) (terms Terms, err error) {
	checked := errors.New("checked")
	err = execute(ctx, request, func(opened Event) error {
		terms = opened.Terms
		return checked
	})
	if errors.Is(err, checked) {
		return terms, nil
	}
	return terms, err
}

// execute carries out a request of any kind. What came of it is in the run's folder.
func execute(ctx context.Context, request Request, handle Handler) (err error) {
	switch {
	case request.Scan != nil && request.Scan.PlanOnly:
		_, _, err = Plan(ctx, request, handle)
	case request.Scan != nil && request.Scan.Profile != nil:
		_, err = Profile(ctx, request, handle)
	case request.Scan != nil:
		_, err = Scan(ctx, request, handle)
	case request.Fix != nil:
		_, err = Fix(ctx, request, handle)
	case request.Workflow != nil:
		_, err = Run(ctx, request, handle)
	default:
		err = errors.New("the run's request names nothing to run")
	}
	return err
}
