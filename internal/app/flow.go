package app

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"canvass/journal"
	"canvass/runtime/workflow/flow"
)

// FlowKind is the kind of a skill with steps, or a folder of them.
const FlowKind = "flow"

func resolveFlow(path string) (*WorkflowRequest, error) {
	source, err := flow.Read(path)
	if os.IsNotExist(err) {
		err = fmt.Errorf("there is no flow at %s", path)
	}
	return &WorkflowRequest{Kind: FlowKind, Source: source}, err
}

// Flow returns the flow that a request names.
func (r *WorkflowRequest) Flow() (*flow.Program, error) {
	if r.Kind != FlowKind {
		return nil, fmt.Errorf("%s is a %s, and no flow; a flow is a SKILL.md with steps, or a folder of such skills", r.Name, r.Kind)
	}
	return flow.Open(r.Source)
}

// Tell gives a flow the user's opening words, less whatever looks like a secret.
func (r *WorkflowRequest) Tell(message string) error {
	program, err := r.Flow()
	if err == nil && message != "" {
		r.Args, err = json.Marshal(program.Redact(message))
	}
	return err
}

// HideSecrets is [WorkflowRequest.Tell] for a message that came as args, by whichever interface.
func (r *WorkflowRequest) HideSecrets() error {
	if r == nil || r.Kind != FlowKind || r.Args == nil {
		return nil
	}
	message, err := flow.ParseArgs(r.Args)
	if err != nil {
		return err
	}
	return r.Tell(message)
}

func (r *WorkflowRequest) refuseEditedFlow(edited *WorkflowRequest) error {
	if r.Kind == FlowKind && edited != nil && flow.Digest(edited.Source) != flow.Digest(r.Source) {
		return flow.ErrEdited
	}
	return nil
}

// WaitingFlow is a live run and its open question.
type WaitingFlow struct {
	Run      journal.Summary `json:"run"`
	Question flow.Question   `json:"question"`
}

// Approvals lists the requests to a role that these runs wait for.
func Approvals(ctx context.Context, runs journal.Runs, among []journal.Summary) []WaitingFlow {
	waiting := []WaitingFlow{}
	for _, summary := range among {
		if !isLiveFlow(summary) {
			continue
		}
		if run, err := runs.Find(summary.ID); err == nil {
			if q, _ := flow.OpenQuestion(ctx, run); q != nil && q.Kind == flow.Approval { // one that is just starting has none
				waiting = append(waiting, WaitingFlow{summary, *q})
			}
		}
	}
	return waiting
}

func isLiveFlow(run journal.Summary) bool { return run.Kind == FlowKind && run.Status.Live() }

// LiveFlow finds a flow that can be answered: the run with that id or, with none, the
// newest of the repository that holds dir.
func LiveFlow(id, dir string) (journal.Folder, error) {
	if id == "" {
		return newestLiveFlow(dir)
	}
	run, err := FindRun(id, dir)
	if err != nil {
		return "", err
	}
	switch summary, err := run.Summary(); {
	case err != nil || isLiveFlow(summary):
		return run, err
	case summary.Kind != FlowKind:
		return "", fmt.Errorf("run %s is no flow", run.ID())
	case summary.Status == journal.Completed || summary.Status == journal.Draft:
		return "", fmt.Errorf("run %s asks nothing: its status is %s", run.ID(), summary.Status)
	}
	return "", fmt.Errorf("run %s is not running; `canvass runs resume %[1]s` has it ask again", run.ID())
}

func newestLiveFlow(dir string) (journal.Folder, error) {
	runs, err := ListRuns(cmp.Or(dir, "."))
	if err != nil {
		return "", err
	}
	for run, summary := range runs {
		if isLiveFlow(summary) {
			return run, nil
		}
	}
	return "", errors.New("no flow of this repository is running; `canvass runs list` shows those that can be resumed")
}

// RelayToFlow passes on what an agent says that the user has said, and returns the turn
// of the question that it answers. It is never taken as a yes or as a secret.
func RelayToFlow(ctx context.Context, run journal.Folder, words string) (turn int, err error) {
	q, err := flow.OpenQuestion(ctx, run)
	if q == nil {
		return 0, cmp.Or(err, fmt.Errorf("run %s asks nothing now, so the words were not passed on; call flow without words", run.ID()))
	}
	return q.Turn, flow.FromAgent.Send(ctx, run, flow.Reply{Question: q.ID, Words: words})
}
