package mcp

import (
	"context"

	"canvass/internal/app"
	"canvass/journal"
)

type validateInput struct {
	reference
	Cwd      string `json:"cwd,omitempty"`
	Rehearse bool   `json:"rehearse,omitempty" jsonschema:"also follow one path through it, on made-up answers"`
}

type validateOutput struct {
	Valid       bool       `json:"valid"`
	Kind        string     `json:"kind"`
	Name        string     `json:"name"`
	Description string     `json:"description"`
	Phases      []string   `json:"phases,omitempty"`
	NeedsReview bool       `json:"needsReview"`
	Rehearsal   *rehearsed `json:"rehearsal,omitempty"`
}

type rehearsed struct {
	Agents  int            `json:"agents"`
	Status  journal.Status `json:"status"`
	Message string         `json:"message,omitempty"`
}

func (t *workflowTools) validate(ctx context.Context, in validateInput) (out validateOutput, err error) {
	p, err := t.proposeNew(ctx, in.Cwd, &app.WorkflowRequest{}, edits{reference: in.reference})
	if err != nil {
		return out, err
	}
	out = validateOutput{Valid: true, Kind: p.Workflow.Kind, Name: clip(p.meta.Name, 200), Description: clip(p.meta.Description, 1000), NeedsReview: p.writes}
	for _, phase := range p.meta.Phases[:min(len(p.meta.Phases), 50)] {
		out.Phases = append(out.Phases, clip(phase.Title, 100))
	}
	if !in.Rehearse {
		return out, nil
	}
	rehearsal, err := app.Rehearse(ctx, p.Request)
	if err == nil {
		out.Rehearsal = &rehearsed{len(rehearsal.Calls), rehearsal.Outcome.Status, clip(rehearsal.Outcome.Message, 1000)}
	}
	return out, err
}
