package app

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"time"

	"canvass/journal"
	"canvass/runtime/workflow"
)

const rehearsalTime = 10 * time.Second

// Rehearsal is one possible path through a workflow, found with made-up answers.
type Rehearsal struct {
	Meta   workflow.Meta `json:"meta"`
	Phases []string      `json:"phases"`
	Terms  Terms         `json:"terms"`

	// Uses has the texts of the files in [Terms.Uses], with secrets masked.
	Uses map[string]string `json:"uses,omitempty"`

	// Calls have their labels, phases and needs. One whose status is
	// [journal.Reused] would cost nothing, and names the run that it comes from.
	Calls []*journal.Call `json:"calls"`

	// Outcome is how this path ended. Real answers may take another.
	Outcome workflow.Outcome `json:"outcome"`

	// Fates says, for a repair, which of the earlier run's results would be
	// reused, and why each other one would not.
	Fates []workflow.Fate `json:"fates,omitempty"`
}

// Rehearse runs a request against an agent that makes its answers up. It spends
// nothing, changes no file, leaves no run or cache entry, and ends within seconds.
func Rehearse(ctx context.Context, request Request) (*Rehearsal, error) {
	if request.Workflow == nil {
		return nil, errors.New("only a workflow can be rehearsed")
	}
	f, err := openWorkflow(ctx, request.fromAnywhere())
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return f.rehearse(ctx, func(workflow.Source) {})
}

// rehearse uses the workflow up. It tells onCall of each workflow that this one calls, one at a time.
func (f *workflowJob) rehearse(ctx context.Context, onCall func(workflow.Source)) (*Rehearsal, error) {
	spender := f.Run
	terms, uses := f.reviewTerms()
	if err := f.makeUp(0); err != nil {
		return nil, err
	}
	folder := journal.Folder(filepath.Join(f.scratch, "rehearsal"))
	if err := os.Mkdir(string(folder), 0o700); err != nil {
		return nil, err
	}
	log, err := folder.Start(journal.Header{Kind: f.request.Workflow.Kind, Title: f.Meta.Name, Demo: true})
	if err != nil {
		return nil, err
	}
	f.Run.Start(log)
	f.ended = true // it is ended here, as nothing listens for it and nothing is to be trimmed

	r := &Rehearsal{Meta: f.Meta, Terms: terms, Uses: uses}
	env := f.env()
	env.Redo = nil
	var finding sync.Mutex
	env.Find = func(ref string) (workflow.Source, error) {
		finding.Lock()
		defer finding.Unlock()
		found, err := f.find(ref)
		if err == nil {
			onCall(found)
		}
		return found, err
	}
	if !f.request.Workflow.Demo {
		env.Real = spender
	}
	bounded, cancel := context.WithTimeout(ctx, rehearsalTime)
	defer cancel()
	r.Outcome = f.program.Run(bounded, env)
	if bounded.Err() != nil {
		r.Outcome.Message = "the rehearsal was cut short after " + rehearsalTime.String()
	}
	if err := errors.Join(log.End(r.Outcome.Status, r.Outcome.Message), ctx.Err()); err != nil {
		return nil, err
	}
	view, err := folder.View()
	r.Phases, r.Calls, r.Fates = view.Phases, view.List, r.Outcome.Fates
	return r, err
}
