package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"canvass/internal/app"
	"canvass/journal"
	"canvass/runtime/agent"
	"canvass/runtime/workflow"
)

// reference names a workflow and its input.
type reference struct {
	Script     string  `json:"script,omitempty" jsonschema:"a workflow's text"`
	Kind       string  `json:"kind,omitempty" jsonschema:"what script is: script (default) or plan"`
	ScriptPath string  `json:"scriptPath,omitempty" jsonschema:"a workflow's file"`
	Name       string  `json:"name,omitempty" jsonschema:"a saved workflow"`
	Args       payload `json:"args,omitempty" jsonschema:"the workflow's input; send an array as JSON text"`
}

func (in reference) named() bool { return in.Script != "" || in.ScriptPath != "" || in.Name != "" }

// resolve reads the workflow. Text whose kind is not given is of the fallback kind.
func (in reference) resolve(dir, fallback string) (*app.WorkflowRequest, error) {
	if !in.named() {
		var names []string
		for _, saved := range app.SavedWorkflows(dir) {
			names = append(names, saved.Name)
		}
		return nil, fmt.Errorf("give script, scriptPath or name; the saved workflows are: %s", cmp.Or(strings.Join(names, ", "), "none"))
	}
	return app.ResolveWorkflow(app.WorkflowRef{Path: in.ScriptPath, Text: in.Script, Name: in.Name, Kind: cmp.Or(in.Kind, fallback)}, dir)
}

// edits are what a call says of a workflow, whether it is new or stored.
type edits struct {
	reference
	choices
	TokenBudget int64 `json:"tokenBudget,omitempty" jsonschema:"start no agent after this many output tokens"`
}

// apply lays the edits over a request, whose files are found from dir.
func (e edits) apply(request app.Request, dir string) (app.Request, error) {
	if e.TokenBudget < 0 {
		return request, errors.New("tokenBudget cannot be negative; leave it out for none")
	}
	edited := *request.Workflow
	if e.named() || edited.Text == "" {
		found, err := e.resolve(dir, edited.Kind)
		if err != nil {
			return request, err
		}
		if edited.Text != "" && found.Kind != edited.Kind {
			return request, fmt.Errorf("the run is of the kind %s, and cannot go on as one of the kind %s; start a new one", edited.Kind, found.Kind)
		}
		if found.Text != edited.Text {
			edited.Called = nil // a review of another text says nothing of this one
		}
		edited.Kind, edited.Source = found.Kind, found.Source
	}
	if e.Args != nil {
		edited.Args = json.RawMessage(e.Args)
		if err := edited.HideSecrets(); err != nil {
			return request, err
		}
	}
	edited.OutputTokens = cmp.Or(e.TokenBudget, edited.OutputTokens)
	request.Workflow = &edited
	request.Settings.Model = cmp.Or(e.Model, request.Settings.Model)
	request.Settings.Agent = cmp.Or(string(e.Agent), request.Settings.Agent)
	return request, nil
}

// proposal is a workflow as a client wants it, within the grant.
type proposal struct {
	app.Request
	meta   workflow.Meta
	writes bool
}

func (t *workflowTools) propose(ctx context.Context, request app.Request, e edits, dir string) (p proposal, err error) {
	g, err := t.grant()
	if err != nil {
		return p, err
	}
	had := g.had(ctx, request)
	if request, err = e.apply(request, dir); err != nil {
		return p, err
	}
	if p.Request, err = g.adopt(request, e.choices); err != nil {
		return p, err
	}
	if p.meta, err = p.Workflow.Check(ctx); err != nil {
		return p, err
	}
	g.weigh(&p, had)
	return p, nil
}

// drafted describes the draft that a proposal has become.
func (p proposal) drafted(run journal.Folder) (runState, error) {
	state, err := stateOf(run)
	switch {
	case len(p.meta.Commands) > 0:
		state.Notices = []string{"It would run commands, which the user sees when reviewing it."}
	case p.writes && *p.Settings.Permission == agent.Read:
		state.Notices = []string{"It asks to write or run commands, and this server grants only read. The user can grant more when reviewing it."}
	case p.writes:
		state.Notices = []string{"Its agents could write or run commands, so it needs review. One that says permission: 'read' starts at once."}
	}
	return state, err
}

func (p proposal) draft(ctx context.Context) (runState, error) {
	run, err := app.NewDraft(ctx, p.Request)
	if err != nil {
		return runState{}, err
	}
	return p.drafted(run)
}

// proposeNew is for a workflow that has no run yet.
func (t *workflowTools) proposeNew(ctx context.Context, cwd string, blank *app.WorkflowRequest, e edits) (proposal, error) {
	dir, err := t.dir(cwd)
	if err != nil {
		return proposal{}, err
	}
	return t.propose(ctx, app.Request{Path: dir, Workflow: blank}, e, dir)
}

// launch starts a new run, unless a person must review it first.
func (p proposal) launch(ctx context.Context, review bool) (runState, error) {
	if p.writes || review {
		return p.draft(ctx)
	}
	return start(p.Request, "")
}
