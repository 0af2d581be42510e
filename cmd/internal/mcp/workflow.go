package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"canvass/cmd/internal/launch"
	"canvass/journal"
	"canvass/runtime/agent"
	"canvass/runtime/workflow"
)

const scriptHelp = "A script starts with `export const meta = {name, description, permission: 'read'}`, may await " +
	"agent(prompt, {label, schema}), parallel(thunks), pipeline(items, ...stages), select({grep|files|changed}), shard(matches) and scan(), " +
	"has args, phase(title) and log(), and returns the result. One that would edit files or run commands becomes a draft for the user to start."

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
func (in reference) resolve(dir, fallback string) (*launch.WorkflowRequest, error) {
	if !in.named() {
		var names []string
		for _, saved := range launch.SavedWorkflows(dir) {
			names = append(names, saved.Name)
		}
		return nil, fmt.Errorf("give script, scriptPath or name; the saved workflows are: %s", cmp.Or(strings.Join(names, ", "), "none"))
	}
	return launch.ResolveWorkflow(launch.WorkflowRef{Path: in.ScriptPath, Text: in.Script, Name: in.Name, Kind: cmp.Or(in.Kind, fallback)}, dir)
}

// edits are what a call says of a workflow, whether it is new or stored.
type edits struct {
	reference
	choices
	TokenBudget int64 `json:"tokenBudget,omitempty" jsonschema:"start no agent after this many output tokens"`
}

// apply lays the edits over a request, whose files are found from dir.
func (e edits) apply(request launch.Request, dir string) (launch.Request, error) {
	if e.TokenBudget < 0 {
		return request, errors.New("tokenBudget cannot be negative; leave it out for none")
	}
	flow := *request.Workflow
	if e.named() || flow.Text == "" {
		found, err := e.resolve(dir, flow.Kind)
		if err != nil {
			return request, err
		}
		if flow.Text != "" && found.Kind != flow.Kind {
			return request, fmt.Errorf("the run is of the kind %s, and cannot go on as one of the kind %s; start a new one", flow.Kind, found.Kind)
		}
		flow.Kind, flow.Source = found.Kind, found.Source
	}
	if err := e.giveArgs(&flow); err != nil {
		return request, err
	}
	flow.OutputTokens = cmp.Or(e.TokenBudget, flow.OutputTokens)
	request.Workflow = &flow
	request.Settings.Model = cmp.Or(e.Model, request.Settings.Model)
	request.Settings.Agent = cmp.Or(string(e.Agent), request.Settings.Agent)
	return request, nil
}

func (e edits) giveArgs(to *launch.WorkflowRequest) error {
	var message string
	switch {
	case e.Args == nil:
	case to.Kind != launch.FlowKind:
		to.Args = json.RawMessage(e.Args)
	case json.Unmarshal(e.Args, &message) != nil:
		return errors.New("a flow's args are the user's opening words, as text")
	default:
		return to.Tell(message) // which keeps secrets out of the stored request
	}
	return nil
}

// proposal is a workflow as a client wants it, within the grant.
type proposal struct {
	launch.Request
	meta   workflow.Meta
	writes bool
}

func (s *Server) propose(ctx context.Context, request launch.Request, e edits, dir string) (p proposal, err error) {
	g, err := s.grant()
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
	run, err := launch.NewDraft(ctx, p.Request)
	if err != nil {
		return runState{}, err
	}
	return p.drafted(run)
}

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
	p, err := s.propose(ctx, launch.Request{Path: dir, Workflow: &launch.WorkflowRequest{Demo: in.Demo}}, in.edits, dir)
	switch {
	case err != nil:
		return runState{}, err
	case p.writes || in.Review:
		return p.draft(ctx)
	}
	return start(p.Request)
}

func start(request launch.Request) (runState, error) {
	run, err := request.Save("")
	if err == nil {
		err = launch.Detach(run)
	}
	if err != nil {
		return runState{}, err
	}
	return stateOf(run)
}

func dirOf(request launch.Request) string { return launch.Absolute(request.Cwd, request.Path) }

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
	case summary.Kind == scanKind:
		return runState{}, errScan(run.ID())
	case in.Demo && !summary.Demo:
		return runState{}, errors.New("a real run cannot go on as a demo; leave out demo or resumeFromRunId")
	}
	stored, err := launch.ResumeRequest(run, launch.Changes{})
	if err != nil {
		return runState{}, err
	}
	dir := launch.Absolute(dirOf(stored), in.Cwd)
	edited, err := in.apply(stored, dir)
	if err != nil {
		return runState{}, err
	}
	if edited.Digest() == stored.Digest() && !in.Review {
		return s.carryOn(ctx, run, summary)
	}
	if _, err := launch.ResumeRequest(run, launch.Changes{Source: edited.Workflow}); err != nil { // some kinds cannot be edited under way
		return runState{}, err
	}
	p, err := s.propose(ctx, stored, in.edits, dir)
	switch {
	case err != nil:
		return runState{}, err
	case p.writes || in.Review:
		repair, err := launch.RepairRequest(run, nil)
		if err != nil {
			return runState{}, err
		}
		p.Workflow.Repair, p.Workflow.Redo = repair.Workflow.Repair, nil
		return p.draft(ctx)
	}
	return restart(run, stored, p.Request)
}

func errScan(id string) error {
	return fmt.Errorf("run %s is a scan; workflow_resume does what is left of it, and a new scan pays only for what changed", id)
}

// restart goes on with a run under a new request. If that cannot start, the stored one stays.
func restart(run journal.Folder, stored, request launch.Request) (runState, error) {
	if _, err := request.Save(run); err != nil {
		return runState{}, err
	}
	if err := launch.DetachWithinCaps(run); err != nil {
		_, saveErr := stored.Save(run)
		return runState{}, errors.Join(err, saveErr)
	}
	return stateOf(run)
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
	stored, err := launch.LoadRequest(run)
	if err != nil {
		return runState{}, err
	}
	p, err := s.propose(ctx, stored, in.edits, dirOf(stored))
	if err == nil {
		err = launch.UpdateDraft(ctx, run, p.Request)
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
	case summary.Kind == scanKind:
		return out, errScan(run.ID())
	}
	stored, err := launch.RepairRequest(run, in.Without)
	if err != nil {
		return out, err
	}
	p, err := s.propose(ctx, stored, in.edits, dirOf(stored))
	if err != nil {
		return out, err
	}
	rehearsal, err := launch.Rehearse(ctx, p.Request)
	if err != nil {
		return out, err
	}
	lost := slices.DeleteFunc(slices.Clone(rehearsal.Fates), func(fate workflow.Fate) bool { return fate.Reused })
	out.Reused, out.NotReused = len(rehearsal.Fates)-len(lost), len(lost)
	out.Why, _, _ = pageOf(slices.Values(lost), "", itself) // the first page needs no cursor
	out.runState, err = p.draft(ctx)
	return out, err
}

func itself[T any](value T) T { return value }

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

func (s *Server) validate(ctx context.Context, in validateInput) (out validateOutput, err error) {
	dir, err := s.dir(in.Cwd)
	if err != nil {
		return out, err
	}
	p, err := s.propose(ctx, launch.Request{Path: dir, Workflow: &launch.WorkflowRequest{}}, edits{reference: in.reference}, dir)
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
	rehearsal, err := launch.Rehearse(ctx, p.Request)
	if err == nil {
		out.Rehearsal = &rehearsed{len(rehearsal.Calls), rehearsal.Outcome.Status, clip(rehearsal.Outcome.Message, 1000)}
	}
	return out, err
}
