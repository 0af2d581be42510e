package app

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"canvass/internal/atomicfile"
	"canvass/journal"
	"canvass/runtime/workflow"
	"canvass/runtime/workflow/script"
	"canvass/runtime/workflow/tasks"
)

// ScriptKind is the kind of a workflow whose file, if it has one, suggests no other.
const ScriptKind = "script"

// IsWorkflow reports whether a run of that kind has a source that can be edited and repaired.
func IsWorkflow(kind string) bool { return sourceFile(kind) != "" }

// sourceFile names the copy of a workflow's source in its run's folder.
func sourceFile(kind string) string {
	return map[string]string{ScriptKind: "script.js", TasksKind: "plan.yaml", FlowKind: "SKILL.md"}[kind]
}

// kindOfFile is "" for a file that is no workflow by its extension. Markdown is
// none, or any README would be a saved workflow.
func kindOfFile(path string) string {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".js", ".mjs":
		return ScriptKind
	case ".json", ".yaml", ".yml":
		return TasksKind
	}
	return ""
}

// open validates the workflow. It spends nothing and runs none of it.
func (r WorkflowRequest) open(ctx context.Context) (program workflow.Program, meta workflow.Meta, err error) {
	switch {
	case !IsWorkflow(r.Kind):
		err = fmt.Errorf("this canvass runs no workflow of the kind %q", r.Kind)
	case r.Args != nil && !json.Valid(r.Args):
		err = errors.New(`the workflow's args must be JSON, such as '{"dir": "src"}' or '"some text"'`)
	case r.Kind == ScriptKind:
		program, err = script.Open(ctx, r.Source)
	case r.Kind == TasksKind:
		program, err = tasks.Parse(r.Source)
	default:
		program, err = r.Flow()
	}
	if err != nil {
		return nil, meta, err
	}
	meta = program.Meta()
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
	return atomicfile.Write(run.Path(sourceFile(r.Kind)), []byte(r.Text), 0o600)
}

// Extension is that of a file which would hold the source.
func (r WorkflowRequest) Extension() string {
	if kindOfFile(r.File) == r.Kind {
		return filepath.Ext(r.File)
	}
	return filepath.Ext(sourceFile(r.Kind))
}
