package app

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"canvass/internal/userdir"
	"canvass/runtime/workflow"
)

// env is what the workflow's engine is lent. The run must have its journal.
func (f *workflowJob) env() workflow.Env {
	request, log := f.request.Workflow, f.Run.Journal()
	env := workflow.Env{
		Run: f.Run, Repo: f.Repo, Workdir: f.checkout.workdir(f.settings.given), Folder: log.Folder,
		Args: request.Args,
		Redo: request.Redo, Reuse: f.reuse, MadeUp: f.scratch != "",
		OpenWorkdir: f.checkout.openWorktree, Find: f.find, AgentDirs: savedDirs(f.dir(), f.Repo.Root(), "agents"), OnLog: f.events.notice,
	}
	env.MaxAgents = *cmp.Or(f.settings.given.MaxAgents, f.settings.user.MaxAgents, new(0))
	env.WorktreeDir, _ = userdir.State("worktrees") // beside the runs
	env.LockDir, _ = userdir.State("locks")
	env.Scan = func(ctx context.Context, options workflow.ScanOptions) (workflow.ScanResult, error) {
		return f.nestedScan(ctx, env.Workdir, options)
	}
	return env
}

// dir is the folder that the workflow works from.
func (f *workflowJob) dir() string {
	dir, _ := filepath.Abs(f.request.Path) // the repository has been opened there
	return dir
}

func (f *workflowJob) find(ref string) (workflow.Source, error) {
	found, err := findCalled(ref, f.dir(), f.request.Workflow.Source)
	if err != nil {
		return found, err
	}
	return f.request.Workflow.asReviewed(found)
}

// findCalled reads a workflow that another one names: from where the user stood, or beside that one.
func findCalled(ref, from string, caller workflow.Source) (workflow.Source, error) {
	dirs := []string{from}
	if caller.File != "" {
		dirs = append(dirs, filepath.Dir(caller.File))
	}
	if kindOfFile(ref) == ScriptKind { // a workflow has no other files read for it
		for _, dir := range dirs {
			if found, err := readWorkflow(Absolute(dir, ref)); !os.IsNotExist(err) {
				return found, err
			}
		}
		return workflow.Source{}, fmt.Errorf("there is no workflow at %s", ref)
	}
	return findSaved(ref, from)
}
