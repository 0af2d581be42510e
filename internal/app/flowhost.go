package app

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"canvass/journal"
	"canvass/runtime"
	"canvass/runtime/agent"
	"canvass/runtime/workflow/flow"
	"canvass/scan"
)

// flowHost runs those of a flow's tools that are canvass itself.
type flowHost struct {
	run    *workflowJob
	nested []journal.Summary // the runs that its tools have been
}

// attachFlow opens a flow to the interfaces. It does nothing for another kind of workflow.
func (f *workflowJob) attachFlow() {
	if program, ok := f.program.(*flow.Program); ok {
		program.Attach(&flowHost{run: f}, f.Control)
	}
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
func (h *flowHost) Nest(ctx context.Context, tool flow.Nested) (value json.RawMessage, whole bool, err error) {
	request, err := h.nestedRequest(tool)
	if err != nil {
		return nil, true, err
	}
	run, err := request.Save("")
	if err != nil {
		return nil, true, err
	}
	request.Folder = run
	err = execute(ctx, request, nil)
	summary, unstarted := run.Summary()
	if unstarted != nil {
		return nil, true, errors.Join(cmp.Or(err, unstarted), run.Delete())
	}
	h.nested = append(h.nested, summary)
	tool.Spent(summary.Usage)
	if summary.Status != journal.Completed {
		return nil, summary.Status == journal.Failed, fmt.Errorf("run %s is %s: %s", run.ID(), summary.Status, summary.Message)
	}
	if request.Scan != nil {
		value, err = scanValue(run)
	} else {
		value, err = LoadResult(run)
	}
	return value, true, err
}

func (h *flowHost) nestedRequest(tool flow.Nested) (request Request, err error) {
	request = Request{Cwd: h.run.request.Cwd, Path: h.run.Repo.Root(), Settings: h.run.request.Settings, Spent: h.spent()}
	if tool.ReadOnly {
		request.Settings.Permission = new(agent.Read)
	}
	if tool.Scan != "" {
		var inputs struct{ Path, Base string }
		if err := json.Unmarshal(tool.Inputs, &inputs); err != nil {
			return request, err
		} else if inputs.Path != "" && !filepath.IsLocal(inputs.Path) {
			return request, fmt.Errorf("the path %s leaves the repository", inputs.Path)
		}
		request.Path, request.Scan = filepath.Join(request.Path, inputs.Path), &ScanRequest{Base: inputs.Base}
		request.Settings.Scans = []string{ScanFrom(tool.Dir, tool.Scan)}
		return request, nil
	}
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

func (h *flowHost) spent() runtime.Spent {
	spent := h.run.Run.Queue.Spent()
	for _, run := range h.nested {
		spent = spent.Plus(runtime.SpentBy(run))
	}
	return spent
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
