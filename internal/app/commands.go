package app

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"canvass/internal/inert"
	"canvass/runtime/agent"
)

// UnseenCommands lists the commands that a workflow's text would run, and that
// the user has neither seen nor granted with the permission shell.
func (r Request) UnseenCommands(ctx context.Context) ([]string, error) {
	if r.Workflow == nil || r.Workflow.Kind == ScriptKind || r.Workflow.Demo { // a script has none
		return nil, nil
	}
	meta, err := r.Workflow.Check(ctx)
	if err != nil {
		return nil, err
	}
	given, user, err := r.Settings.WithUserFile()
	return r.Workflow.unseen(meta.Commands, layers{given: given, user: user}.config(nil).Permission), err
}

// Approve notes that the user has seen these commands, and lets them run.
func (r *WorkflowRequest) Approve(commands []string) { r.Approved = append(r.Approved, commands...) }

func (r *WorkflowRequest) unseen(commands []string, granted agent.Permission) []string {
	if granted == agent.Shell || r.Demo {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(commands), func(command string) bool { return slices.Contains(r.Approved, command) })
}

// ListCommands puts commands one to a line, with nothing in them hidden.
func ListCommands(commands []string) string {
	var list strings.Builder
	for _, command := range commands {
		list.WriteString("  $ " + inert.Line(command) + "\n")
	}
	return list.String()
}

// refuseUnseenCommands keeps a file from running code on its own say.
func (f *workflowJob) refuseUnseenCommands() error {
	unseen := f.request.Workflow.unseen(f.Meta.Commands, f.Run.Permission())
	if len(unseen) == 0 {
		return nil
	}
	return fmt.Errorf("nothing was started, because %s would run:\n%sto allow that, give --permission shell, say yes at a terminal, or start a draft made with --review",
		f.Meta.Name, ListCommands(unseen))
}
