package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"canvass/internal/app"
	"canvass/journal"
	"canvass/runtime/workflow/flow"
)

const hostPatience = 3 * time.Second

type flowInput struct {
	Skill string `json:"skill,omitempty" jsonschema:"to start: a SKILL.md, or a folder of skills"`
	Cwd   string `json:"cwd,omitempty"`
	RunID string `json:"runId,omitempty"`
	Words string `json:"words,omitempty" jsonschema:"the user's, unchanged"`
}

type flowOutput struct {
	runState
	Said     string    `json:"said,omitempty"`
	Question *question `json:"question,omitempty"`
}

// question is a [flow.Question] cut to fit a page. The user sees it whole before any yes.
type question struct {
	Kind    flow.Kind `json:"kind"`
	Text    string    `json:"text"`
	Problem string    `json:"problem,omitempty"`
	Choices string    `json:"choices,omitempty"`
	Actions string    `json:"actions,omitempty"`
}

// flow is a client's only way to reply to a flow, and it only ever relays.
func (t *workflowTools) flow(ctx context.Context, in flowInput) (out flowOutput, err error) {
	if (in.Skill == "") == (in.RunID == "") {
		return out, errors.New("give skill to start a flow, or runId to go on with one")
	} else if in.Skill != "" {
		out.runState, err = t.startFlow(ctx, in)
		if err != nil {
			return out, err
		}
		in.RunID, in.Words = out.RunID, ""
	}
	run, summary, err := t.find(in.RunID)
	switch {
	case err != nil:
		return out, err
	case summary.Kind != app.FlowKind:
		return out, fmt.Errorf("run %s is no flow", run.ID())
	case summary.Status == journal.Draft:
		out.runState = describe(summary)
		return out, nil
	}
	patience, done := t.waiting.patience(nil, maxWait)
	defer done()
	if summary.Agent == string(hostAgent) { // the flow may be waiting for this very client
		patience = min(patience, hostPatience)
	}
	turn := 0
	if in.Words != "" {
		turn, err = app.RelayToFlow(ctx, run, in.Words)
		if err != nil {
			return out, err
		}
	}
	brief, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	q, err := flow.NextQuestion(brief, run, turn)
	if err != nil && brief.Err() == nil {
		return out, err
	} else if q == nil {
		summary, err = app.Wait(brief, run)
		return flowOutput{runState: describe(summary), Said: lastSaid(run, summary)}, err
	}
	return asking(summary, q), nil
}

func (t *workflowTools) startFlow(ctx context.Context, in flowInput) (runState, error) {
	p, err := t.proposeNew(ctx, in.Cwd, &app.WorkflowRequest{}, edits{reference: reference{ScriptPath: in.Skill}})
	if err != nil {
		return runState{}, err
	} else if err := p.Workflow.Tell(in.Words); err != nil { // which refuses what is no flow
		return runState{}, err
	}
	return p.launch(ctx, false)
}

func lastSaid(run journal.Folder, summary journal.Summary) string {
	var result flow.Result
	if value, err := app.LoadResult(run); err != nil || summary.Status != journal.Completed || json.Unmarshal(value, &result) != nil {
		return ""
	}
	return clip(strings.Join(result.Said, "\n"), pageBytes/2)
}

func asking(summary journal.Summary, q *flow.Question) flowOutput {
	var choices, actions []string
	for _, choice := range q.Choices {
		choices = append(choices, choice.String())
	}
	for _, action := range q.Actions {
		actions = append(actions, action.String())
	}
	lines := func(all ...string) string { return clip(strings.Join(all, "\n"), pageBytes/6) }
	out := flowOutput{describe(summary), lines(q.Said...), &question{q.Kind, lines(q.Text), lines(q.Problem), lines(choices...), lines(actions...)}}
	switch {
	case q.Kind == flow.Approval:
		out.Next = "It waits for a request to be approved, which you must not do. Tell the user, and call flow again later."
	case q.Kind.NeedsPerson():
		out.Next = fmt.Sprintf("Only the user can answer this, in `canvass dashboard` or with `canvass flow answer %s`. Do not run either yourself, or ask for a secret. Call flow again afterwards.", summary.ID)
	default:
		out.Next = "Put the question to the user, and call flow with their words."
	}
	return out
}
