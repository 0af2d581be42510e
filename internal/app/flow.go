package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"canvass/journal"
	"canvass/runtime/control"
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

// HideSecrets is [WorkflowRequest.Tell] for a message that came as args, by whichever face.
func (r *WorkflowRequest) HideSecrets() error {
	var message string
	if r == nil || r.Kind != FlowKind || r.Args == nil {
		return nil
	} else if json.Unmarshal(r.Args, &message) != nil {
		return flow.ErrArgs
	}
	return r.Tell(message)
}

func (r *WorkflowRequest) refuseEditedFlow(edited *WorkflowRequest) error {
	if r.Kind == FlowKind && edited != nil && flow.Digest(edited.Source) != flow.Digest(r.Source) {
		return flow.ErrEdited
	}
	return nil
}

// The four ways to reply to a flow. Each face calls only those for which it can vouch.

// AnswerFlow passes on what a person has typed.
func AnswerFlow(ctx context.Context, run journal.Folder, reply flow.Reply) error {
	return replyToFlow(ctx, run, flow.Answer, reply)
}

// RelayToFlow passes on what an agent says that the user has said. It is never taken
// as a yes or as a secret.
func RelayToFlow(ctx context.Context, run journal.Folder, reply flow.Reply) error {
	return replyToFlow(ctx, run, flow.Relay, reply)
}

// ApproveFlow answers a request to a role, with yes or no.
func ApproveFlow(ctx context.Context, run journal.Folder, reply flow.Reply) error {
	return replyToFlow(ctx, run, flow.Approve, reply)
}

// LeaveFlow ends a run that still waits at that question. It can be resumed.
func LeaveFlow(ctx context.Context, run journal.Folder, reply flow.Reply) error {
	return replyToFlow(ctx, run, flow.Leave, reply)
}

func replyToFlow(ctx context.Context, run journal.Folder, op flow.ReplyOp, reply flow.Reply) error {
	_, err := op.Call(ctx, run, reply)
	return err
}

// OpenQuestion is what a flow waits for at this moment, or nil.
func OpenQuestion(ctx context.Context, run journal.Folder) (*flow.Question, error) {
	return nilOnceOver(flow.Peek.Call(ctx, run, control.Nothing{}))
}

// NextQuestion waits for a question whose turn is after the given one. It is nil
// once the flow is over.
func NextQuestion(ctx context.Context, run journal.Folder, after int) (*flow.Question, error) {
	return nilOnceOver(flow.Await.Call(ctx, run, after))
}

func nilOnceOver(q *flow.Question, err error) (*flow.Question, error) {
	if errors.Is(err, control.ErrNotRunning) {
		return nil, nil
	}
	return q, err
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
		if summary.Kind != FlowKind || !summary.Status.Live() {
			continue
		}
		if run, err := runs.Find(summary.ID); err == nil {
			if q, _ := OpenQuestion(ctx, run); q != nil && q.Kind == flow.Approval { // one that is just starting has none
				waiting = append(waiting, WaitingFlow{summary, *q})
			}
		}
	}
	return waiting
}

// NewestLiveFlow finds the flow that a user in dir most likely means.
func NewestLiveFlow(dir string) (journal.Folder, error) {
	runs, err := Runs()
	if err != nil {
		return "", err
	}
	root, err := RepoRoot(dir)
	if err != nil {
		return "", err
	}
	for run, summary := range runs.List(root) {
		if summary.Kind == FlowKind && summary.Status.Live() {
			return run, nil
		}
	}
	return "", errors.New("no flow of this repository is running; `canvass runs list` shows those that can be resumed")
}
