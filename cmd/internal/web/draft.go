package web

import (
	"encoding/json"
	"strings"

	"canvass/cmd/internal/runreport"
	"canvass/internal/app"
	"canvass/journal"
	"canvass/runtime/agent"
)

// form is the part of a draft that the page can edit. An empty setting is left to the config files.
type form struct {
	// Digest stands for the whole request that the form was filled in from.
	Digest string `json:"digest"`

	Source     string            `json:"source"`
	Args       string            `json:"args"`
	Permission *agent.Permission `json:"permission"`
	Model      string            `json:"model"`
	MaxUSD     *float64          `json:"maxUsd"`
	MaxTokens  *int64            `json:"maxTokens"`
	MaxAgents  *int              `json:"maxAgents"`
	Jobs       int               `json:"jobs,omitempty"`

	OutputTokens int64 `json:"outputTokens,omitempty"`

	// Without lists the unticked calls of the run that is repaired.
	Without []int `json:"without"`
}

// draft is all that a person reviews, but for the rehearsal.
type draft struct {
	Form     form              `json:"form"`
	Includes map[string]string `json:"includes,omitempty"` // files that the source names
	File     string            `json:"file,omitempty"`
	Repairs  string            `json:"repairs,omitempty"` // a run's id
}

func showDraft(r request) (any, error) {
	request, err := app.LoadWorkflow(r.run)
	if err != nil {
		return nil, err
	}
	flow, given := request.Workflow, request.Settings
	d := draft{File: flow.File, Includes: flow.Files(), Form: form{
		Digest: request.Digest(), Source: flow.Text, Args: runreport.Indented(flow.Args), Permission: given.Permission, Model: given.Model,
		MaxUSD: given.MaxUSD, MaxTokens: given.MaxTokens, MaxAgents: given.MaxAgents, Jobs: given.Jobs, OutputTokens: flow.OutputTokens,
	}}
	if flow.Repair != nil {
		d.Repairs, d.Form.Without = flow.Repair.Run, flow.Repair.Without
	}
	return d, nil
}

func editDraft(r request, edited form) (any, error) {
	request, err := app.LoadAsSeen(r.run, edited.Digest)
	if err != nil {
		return nil, err
	}
	flow, given := request.Workflow, &request.Settings
	flow.Text, flow.Args, flow.OutputTokens = edited.Source, nil, max(edited.OutputTokens, 0)
	if strings.TrimSpace(edited.Args) != "" {
		flow.Args = json.RawMessage(edited.Args)
	}
	given.Permission, given.Model, given.Jobs = edited.Permission, strings.TrimSpace(edited.Model), edited.Jobs
	given.MaxUSD, given.MaxTokens, given.MaxAgents = edited.MaxUSD, edited.MaxTokens, edited.MaxAgents
	if flow.Repair != nil {
		flow.Repair.Without = edited.Without
	}
	if err := app.UpdateDraft(r.Context(), r.run, request); err != nil {
		return nil, err
	}
	return showDraft(r)
}

// rehearsal is a [app.Rehearsal] with its calls as the graph takes them.
type rehearsal struct {
	*app.Rehearsal
	Calls []agentRow `json:"calls"`

	// Commands are those that starting the draft lets run, whatever its permission.
	Commands []string `json:"commands,omitempty"`
}

func rehearse(r request) (any, error) {
	request, err := app.LoadAsSeen(r.run, r.FormValue("digest"))
	if err != nil {
		return nil, err
	}
	path, err := app.Rehearse(r.Context(), request)
	if err != nil {
		return nil, err
	}
	unseen, err := request.UnseenCommands(r.Context())
	if err != nil {
		return nil, err
	}
	shown := rehearsal{Rehearsal: path, Commands: append(unseen, request.Workflow.Approved...)}
	shown.Outcome.Value, shown.Calls = nil, []agentRow{} // a made-up value says nothing
	for _, call := range shown.Rehearsal.Calls {
		row := rowOf(call)
		row.progress = (progress{Status: "planned"})
		if call.Status == journal.Reused {
			row.Status = journal.Reused
		}
		shown.Calls = append(shown.Calls, row)
	}
	return shown, nil
}
