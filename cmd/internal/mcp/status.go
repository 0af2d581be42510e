package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"canvass/internal/app"
	"canvass/journal"
)

// runState is where a run stands, and what a client should do about it.
type runState struct {
	RunID   string         `json:"runId,omitempty"`
	Status  journal.Status `json:"status,omitempty"`
	Title   string         `json:"title,omitempty"`
	Message string         `json:"message,omitempty"`
	Agent   string         `json:"agent,omitempty"`
	Model   string         `json:"model,omitempty"`
	Cap     string         `json:"cap,omitempty"`
	Demo    bool           `json:"demo,omitempty"`
	Notices []string       `json:"notices,omitempty"`
	Next    string         `json:"next,omitempty"`
}

func stateOf(run journal.Folder) (runState, error) {
	summary, err := run.Summary()
	return describe(summary), err
}

func describe(s journal.Summary) runState {
	return runState{
		RunID: s.ID, Status: s.Status, Title: clip(s.Title, 200), Message: clip(s.Message, 1000),
		Agent: s.Agent, Model: clip(s.Model, 200), Cap: s.Cap, Demo: s.Demo, Next: nextStep(s),
	}
}

func nextStep(s journal.Summary) string {
	switch {
	case s.Status == journal.Draft:
		return "It has spent nothing. " + askToStart(s.ID)
	case s.Status == journal.Running && s.Kind == app.FlowKind:
		return "Call flow with its runId for its next question. If its agent is host, first answer any task from work_next."
	case s.Status == journal.Running && s.Agent == string(hostAgent):
		return "You are its agent: take tasks with work_next and answer them with work_submit, until it has ended."
	case s.Status == journal.Running:
		return "Call workflow_wait until it has ended."
	case s.Status == journal.Paused:
		return "workflow_resume lets it go on."
	case s.Status == journal.Completed:
		return "workflow_results has all that it found."
	case s.Status == journal.Blocked:
		return "Its contract does not pass, and it waits for the user. Tell them why; workflow_results has the details."
	case s.Status == journal.Incomplete && s.Agent == string(noAgent):
		return "It had no agent, so only what needs none was done. workflow_results has that."
	case s.Status == journal.Failed && app.IsWorkflow(s.Kind):
		return "Mend it, and call workflow with resumeFromRunId; finished agents are not paid for again."
	case s.Status == journal.Incomplete:
		return "Its work is not all done. workflow_results has what there is. workflow_resume does the rest, with what is left of its cap. " +
			"If it stopped at its cap, ask the user, who can renew that with `canvass runs resume " + s.ID + "`. Do not run that yourself."
	}
	return "Its work is not all done. workflow_results has what there is, and workflow_resume does the rest."
}

type statusInput struct {
	RunID           string `json:"runId,omitempty"`
	VerifyIntegrity bool   `json:"verifyIntegrity,omitempty" jsonschema:"check the run's journal for edited, dropped or moved lines"`
	Cwd             string `json:"cwd,omitempty" jsonschema:"list only this project's runs"`
	Cursor          string `json:"cursor,omitempty"`
}

// progress is one run in detail. Its cost does not grow with the run.
type progress struct {
	runState
	Phase    string          `json:"phase,omitempty"`
	Work     journal.Work    `json:"work,omitzero"`
	Agents   *journal.Counts `json:"agents,omitempty"`
	Usage    *usage          `json:"usage,omitempty"`
	Seconds  float64         `json:"seconds,omitempty"`
	Logs     []string        `json:"logs,omitempty"`
	Failures []string        `json:"failures,omitempty"`
	Result   json.RawMessage `json:"result,omitempty"`
	Folder   string          `json:"folder,omitempty"`
}

type usage struct {
	InputTokens  int64    `json:"inputTokens"`
	OutputTokens int64    `json:"outputTokens"`
	USD          *float64 `json:"usd,omitempty"` // absent if it is not known
}

type statusOutput struct {
	progress
	Integrity *journal.Integrity `json:"integrity,omitempty"`
	Runs      []listedRun        `json:"runs,omitzero"`
	Cursor    string             `json:"cursor,omitempty"`
}

type listedRun struct {
	RunID   string         `json:"runId"`
	Status  journal.Status `json:"status"`
	Kind    string         `json:"kind"`
	Title   string         `json:"title"`
	Repo    string         `json:"repo"`
	Message string         `json:"message,omitempty"`
	Demo    bool           `json:"demo,omitempty"`
}

func (t runTools) status(_ context.Context, in statusInput) (out statusOutput, err error) {
	if in.RunID == "" {
		return t.list(in)
	}
	run, summary, err := t.find(in.RunID)
	if err != nil {
		return out, err
	}
	if in.VerifyIntegrity {
		integrity, err := run.Verify()
		out.Integrity = &integrity
		if err != nil {
			return out, err
		}
	}
	out.progress, err = progressOf(run, summary)
	return out, err
}

// list pages by id, so that a run which starts meanwhile moves nothing.
func (t runTools) list(in statusInput) (out statusOutput, err error) {
	if in.VerifyIntegrity {
		return out, errors.New("verifyIntegrity checks one run; give its runId")
	}
	if in.Cwd != "" {
		in.Cwd = app.Absolute(t.cwd, in.Cwd)
	}
	runs, err := app.ListRuns(in.Cwd)
	if err != nil {
		return out, err
	}
	listed := page[listedRun]{items: []listedRun{}}
	for _, r := range runs {
		if in.Cursor != "" && r.ID > in.Cursor {
			continue
		}
		if !listed.add(listedRun{r.ID, r.Status, r.Kind, clip(r.Title, 100), r.Repo, clip(r.Message, 100), r.Demo}) {
			out.Cursor = r.ID
			break
		}
	}
	out.Runs = listed.items
	return out, nil
}

const (
	latestBytes = 128 << 10 // of a journal, which is some hundreds of events
	latestLines = 5
	inlineBytes = 3 << 10 // of a result that is given with the status
)

func progressOf(run journal.Folder, s journal.Summary) (progress, error) {
	p := progress{
		runState: describe(s), Phase: clip(s.Phase, 200), Work: s.Work, Agents: &s.Calls, Folder: string(run),
		Usage: &usage{s.Usage.InputTokens, s.Usage.OutputTokens, s.USD()}, Seconds: s.Took().Round(time.Millisecond).Seconds(),
	}
	keep := func(lines *[]string, line string) {
		*lines = append((*lines)[max(0, len(*lines)+1-latestLines):], clip(line, 300))
	}
	err := run.Latest(latestBytes, func(event journal.Event) {
		switch {
		case event.Type == journal.RunStarted:
			p.Logs, p.Failures = nil, nil // an earlier attempt's
		case event.Type == journal.Log:
			keep(&p.Logs, event.Message)
		case event.Outcome != nil && event.Outcome.Failure != "":
			keep(&p.Failures, fmt.Sprintf("agent %d: %s", event.Call, event.Outcome.Error))
		}
	})
	if value, err := app.LoadResult(run); err == nil && len(value) <= inlineBytes && !s.Status.Live() {
		p.Result = value
		if s.Status == journal.Completed {
			p.Next = ""
		}
	}
	return p, err
}

type waitInput struct {
	runInput
	TimeoutSeconds *float64 `json:"timeoutSeconds,omitempty"`
}

func (t runTools) wait(ctx context.Context, in waitInput) (progress, error) {
	run, _, err := t.find(in.RunID)
	if err != nil {
		return progress{}, err
	}
	patience, done := t.waiting.patience(in.TimeoutSeconds, maxWait)
	defer done()
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	summary, err := app.Wait(ctx, run)
	if err != nil {
		return progress{}, err
	}
	return progressOf(run, summary)
}
