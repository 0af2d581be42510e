package loop

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"canvass/internal/app"
	"canvass/runtime"
)

// New makes a loop for the repository that holds the current folder. A workflow is read
// now, so that no later commit changes what the loop runs. Approve is called before the
// request is validated, to ask about its commands. The warnings are about what was passed over.
func New(ctx context.Context, d Definition, settings app.Settings, per Period, approve func(app.Request) error) (l *Loop, warnings []string, err error) {
	l = &Loop{Name: d.Name, Trigger: d.Trigger, Per: per, Objective: strings.TrimSpace(d.Objective)}
	l.Repo, err = app.RepoRoot(".")
	if err := cmp.Or(err, checkName(d.Name), l.Trigger.settle(), per.check(), d.checkWork()); err != nil {
		return nil, nil, err
	}
	_, user, err := settings.WithUserFile()
	if err != nil {
		return nil, nil, err
	}
	budget, warnings := d.Budget.within(settings.Budget(), user.Budget())
	settings.DefaultUSD = settings.MaxUSD == nil && *budget.USD == runtime.DefaultCaps.USD
	settings.MaxUSD, settings.MaxTokens, settings.MaxAgents = budget.USD, budget.Tokens, budget.Agents
	if l.Request, err = l.newRequest(d, settings); err != nil {
		return nil, nil, err
	}
	if err := approve(l.Request); err != nil {
		return nil, nil, err
	}
	terms, err := app.Validate(ctx, l.Request)
	if l.Objective == "" { // an objective asks to write only so that the user's grant decides
		warnings = append(warnings, terms.Warnings...)
	}
	return l, warnings, err
}

func (l *Loop) newRequest(d Definition, settings app.Settings) (request app.Request, err error) {
	request = app.Request{Path: filepath.Join(l.Repo, d.Path), Settings: settings}
	if request.Cwd, err = os.Getwd(); err != nil {
		return request, err
	}
	switch {
	case l.Objective != "":
		request.Workflow, err = app.ResolveWorkflow(app.WorkflowRef{Kind: app.TasksKind, Text: l.objectiveTasks()}, ".")
	case d.Workflow != "":
		request.Workflow, err = app.ResolveWorkflow(app.WorkflowRef{Path: d.Workflow}, ".")
	default:
		request.Settings.Scans, request.Scan = d.Scans, &app.ScanRequest{Goal: d.Goal}
	}
	if err != nil || d.Args == nil {
		return request, err
	}
	if request.Workflow.Args, err = json.Marshal(d.Args); err != nil {
		return request, err
	}
	return request, request.Workflow.HideSecrets()
}

// idleAnswer is what an objective's agent says when it has found nothing.
const idleAnswer = "NOTHING"

// objectiveTasks is the text of a task plan with the loop's objective as its one
// task, which may do whatever the user grants.
func (l *Loop) objectiveTasks() string {
	prompt := l.Objective + "\n\nThis task comes back on a schedule. If there is nothing to do and nothing to report, answer with the one word " + idleAnswer + "."
	text, _ := json.Marshal(map[string]any{"name": l.Name, "permission": "shell", "tasks": []map[string]string{{"id": "objective", "prompt": prompt}}})
	return string(text)
}
