package app

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"canvass/internal/atomicfile"
	"canvass/journal"
	"canvass/runtime/workflow"
	"canvass/runtime/workflow/script"
)

// ScriptKind is the kind of a workflow whose file, if it has one, suggests no other.
const ScriptKind = "script"

// engine runs one kind of workflow.
type engine struct {
	kind       string
	extensions []string
	copyName   string // of the source, in a run's folder

	// open validates a source. It spends nothing and runs none of it.
	open func(context.Context, workflow.Source) (workflow.Program, error)
}

func engines() []engine {
	return []engine{
		{ScriptKind, []string{".js", ".mjs"}, "script.js", script.Open},
		{PlanKind, []string{".json", ".yaml", ".yml"}, "plan.yaml", openPlan},
		{FlowKind, nil, "SKILL.md", openFlow}, // no saved workflow is one, or any README would be
	}
}

// IsWorkflow reports whether a run of that kind has a source that can be edited and repaired.
func IsWorkflow(kind string) bool {
	return slices.ContainsFunc(engines(), func(e engine) bool { return e.kind == kind })
}

func kindOfFile(path string) string {
	for _, e := range engines() {
		if slices.Contains(e.extensions, strings.ToLower(filepath.Ext(path))) {
			return e.kind
		}
	}
	return ScriptKind
}

func (r WorkflowRequest) engine() (engine, error) {
	for _, e := range engines() {
		if e.kind == r.Kind {
			return e, nil
		}
	}
	return engine{}, fmt.Errorf("this canvass runs no workflow of the kind %q", r.Kind)
}

func (r WorkflowRequest) open(ctx context.Context) (workflow.Program, workflow.Meta, error) {
	e, err := r.engine()
	if err == nil && r.Args != nil && !json.Valid(r.Args) {
		err = errors.New(`the workflow's args must be JSON, such as '{"dir": "src"}' or '"some text"'`)
	}
	if err != nil {
		return nil, workflow.Meta{}, err
	}
	program, err := e.open(ctx, r.Source)
	if err != nil {
		return nil, workflow.Meta{}, err
	}
	meta := program.Meta()
	meta.Name = cmp.Or(meta.Name, r.Name, "inline")
	return program, meta, nil
}

// Check validates the workflow and says what it is. It spends nothing.
func (r WorkflowRequest) Check(ctx context.Context) (workflow.Meta, error) {
	program, meta, err := r.open(ctx)
	if err == nil {
		program.Close()
	}
	return meta, err
}

// saveSource puts a copy of the source in a run's folder, for people to read and edit.
func (r WorkflowRequest) saveSource(run journal.Folder) error {
	e, err := r.engine()
	if err != nil {
		return err
	}
	return atomicfile.Write(run.Path(e.copyName), []byte(r.Text), 0o600)
}

// Extension is that of a file which would hold the source.
func (r WorkflowRequest) Extension() string {
	e, _ := r.engine() // an unknown kind has none
	if own := filepath.Ext(r.File); slices.Contains(e.extensions, own) {
		return own
	}
	return filepath.Ext(e.copyName)
}
