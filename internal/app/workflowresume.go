package app

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"canvass/journal"
)

// Changes are what a resume may give anew. A zero field keeps what the run has.
type Changes struct {
	Settings     Settings
	Source       *WorkflowRequest // only its kind and its source count
	Args         json.RawMessage
	OutputTokens int64
	Redo         []int
}

// ResumeRequest is a workflow's stored request with the changes made. Carry it
// out in the same run, from its Cwd.
func ResumeRequest(run journal.Folder, changes Changes) (Request, error) {
	summary, err := run.Summary()
	switch {
	case err != nil:
		return Request{}, err
	case summary.Status == journal.Draft:
		return Request{}, errDraft(run)
	case summary.Status.Live():
		return Request{}, fmt.Errorf("run %s is still running; wait for it or stop it first", run.ID())
	}
	request, err := LoadWorkflow(run)
	if err != nil {
		return request, err
	}
	stored := request.Workflow
	if source := changes.Source; source != nil && source.Kind != stored.Kind {
		return request, fmt.Errorf("run %s is of the kind %s, and cannot go on as one of the kind %s", run.ID(), stored.Kind, source.Kind)
	} else if err := stored.refuseEditedFlow(source); err != nil {
		return request, err
	} else if source != nil {
		stored.Source, stored.Called = source.Source, nil
	}
	if changes.Args != nil {
		stored.Args = changes.Args
	}
	if err := checkCalls(run, changes.Redo); err != nil {
		return request, err
	}
	stored.OutputTokens, stored.Redo = cmp.Or(changes.OutputTokens, stored.OutputTokens), slices.Concat(stored.Redo, changes.Redo)
	return request.withSettings(changes.Settings)
}

func checkCalls(run journal.Folder, numbers []int) error {
	if len(numbers) == 0 {
		return nil
	}
	view, err := run.View()
	if at := slices.IndexFunc(numbers, func(n int) bool { return n < 1 || n > len(view.List) }); err == nil && at >= 0 {
		err = fmt.Errorf("run %s has no agent %d; `canvass runs show %[1]s` lists them", run.ID(), numbers[at])
	}
	return err
}

// withSettings lays settings that were given in this folder over the stored ones.
func (r Request) withSettings(given Settings) (Request, error) {
	here, err := os.Getwd()
	if err != nil {
		return r, err
	}
	given = given.pathsFrom(here)
	if given.Agent != "" && given.Agent != r.Settings.Agent { // its command may be a relative path
		r = r.fromAnywhere()
		r.Cwd = here
	}
	set, err := json.Marshal(given) // which leaves out the fields that say nothing
	if err == nil {
		err = json.Unmarshal(set, &r.Settings)
	}
	return r, err
}

// RepairRequest is a request for a new run that takes what it can from an earlier
// one, less the calls in without. Edit its source, [Rehearse] it to see what would
// be reused, and make a draft of it. The earlier run stays as it is.
func RepairRequest(run journal.Folder, without []int) (Request, error) {
	request, err := ResumeRequest(run, Changes{Redo: without})
	if err != nil {
		return request, err
	}
	request.MakeRepairOf(run)
	return request, nil
}

// MakeRepairOf turns a request that would resume a run into one for its repair.
func (r *Request) MakeRepairOf(run journal.Folder) {
	r.Workflow.Repair, r.Workflow.Redo = &Repair{Run: run.ID(), Without: r.Workflow.Redo}, nil
	r.Loop = "" // no loop knows of the new run, or would wait for it
}
