package app

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"

	"canvass/journal"
	"canvass/runtime"
	"canvass/runtime/agent"
	"canvass/runtime/workflow"
	"canvass/runtime/workflow/flow"
	"canvass/scan"
)

// flowHost runs those of a flow's tools that are canvass itself.
type flowHost struct {
	run    *workflowJob
	nested runtime.Spent // by the runs that its tools have been
}

// Self hands on the run's settings as variables, but not its permission.
func (h *flowHost) Self(args []string) (*exec.Cmd, error) {
	settings := h.run.request.Settings
	here, _ := os.Getwd() // the run has opened its cache from here
	settings = settings.pathsFrom(here)
	settings.Permission = nil
	if settings.DefaultUSD {
		settings.MaxUSD = nil
	}
	var given map[string]json.RawMessage
	program, err := commandLine()
	encoded, encodeErr := json.Marshal(settings)
	decodeErr := json.Unmarshal(encoded, &given)
	if err := cmp.Or(err, encodeErr, decodeErr); err != nil {
		return nil, err
	}
	cmd := exec.Command(program, args...)
	cmd.Env = os.Environ()
	capital := regexp.MustCompile(`[A-Z]`)
	for name, value := range given {
		text := string(value)
		_ = json.Unmarshal(value, &text) // a number stays as it is written
		cmd.Env = append(cmd.Env, "CANVASS_"+strings.ToUpper(capital.ReplaceAllString(name, "_$0"))+"="+text)
	}
	return cmd, nil
}

// Nest runs a scan or a workflow under what is left of the flow's caps. As a run
// of its own, a scan can be shown, explained and fixed like any other.
func (h *flowHost) Nest(ctx context.Context, tool flow.Nested) (run journal.Summary, value json.RawMessage, err error) {
	request, err := h.nestedRequest(tool)
	if err != nil {
		return run, nil, err
	}
	request.Spent = h.run.Run.Queue.Spent().Plus(h.nested)
	if tool.ReadOnly {
		request.Settings.Permission = new(agent.Read)
	}
	if request.Folder, err = request.Save(""); err != nil {
		return run, nil, err
	}
	err = execute(ctx, request, nil)
	run, unstarted := request.Folder.Summary()
	if unstarted != nil {
		return journal.Summary{}, nil, errors.Join(cmp.Or(err, unstarted), request.Folder.Delete())
	}
	h.nested = h.nested.Plus(runtime.SpentBy(run))
	switch {
	case run.Status != journal.Completed:
		err = fmt.Errorf("run %s is %s: %s", run.ID, run.Status, run.Message)
	case request.Scan != nil:
		value, err = scanValue(request.Folder)
	default:
		value, err = LoadResult(request.Folder)
	}
	return run, value, err
}

func (h *flowHost) nestedRequest(tool flow.Nested) (request Request, err error) {
	if tool.Scan != "" {
		var inputs struct{ Path, Base string }
		if err := json.Unmarshal(tool.Inputs, &inputs); err != nil {
			return request, err
		}
		return h.run.scanRequest(workflow.ScanOptions{Scans: []string{ScanFrom(tool.Dir, tool.Scan)}, Path: inputs.Path, Base: inputs.Base})
	}
	request = Request{Cwd: h.run.request.Cwd, Path: h.run.Repo.Root(), Settings: h.run.request.Settings}
	request.Workflow, err = resolveTool(tool, request.Path)
	if err != nil {
		return request, err
	} else if request.Workflow.Kind == FlowKind {
		return request, errors.New("a flow cannot be another's tool")
	}
	caller := h.run.request.Workflow
	request.Workflow.Args, request.Workflow.Called = tool.Inputs, caller.Called
	request.Workflow.Source, err = caller.asReviewed(request.Workflow.Source)
	return request, err
}

// resolveTool reads the workflow that a flow's tool names.
func resolveTool(tool flow.Nested, root string) (*WorkflowRequest, error) {
	if isWorkflowFile(tool.Workflow) {
		tool.Workflow = Absolute(tool.Dir, tool.Workflow)
	}
	return ResolveWorkflow(WorkflowRef{Path: tool.Workflow}, root)
}

func scanValue(run journal.Folder) (json.RawMessage, error) {
	r, err := scan.LoadReport(run)
	if err != nil {
		return nil, err
	}
	findings := []map[string]string{}
	for _, f := range r.Findings {
		findings = append(findings, map[string]string{"id": f.ID, "title": fmt.Sprintf("%s  %s:%d  %s", f.Severity, f.Path, f.Line, f.Title)})
	}
	return json.Marshal(map[string]any{"run": run.ID(), "complete": r.Complete, "findings": findings})
}
