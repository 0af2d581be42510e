package app

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"canvass/internal/userdir"
	"canvass/journal"
	"canvass/runtime/source"
	"canvass/runtime/tools"
	"canvass/runtime/workflow"
	"canvass/scan"
	"canvass/scan/report"
	"canvass/scan/rules"
	"canvass/selectq"
)

// env is what the workflow's engine is lent. The run must have its journal.
func (f *Workflow) env() workflow.Env {
	request, log := f.request.Workflow, f.Run.Journal()
	env := workflow.Env{
		Run: f.Run, Repo: f.Repo, Desk: f.lazyDesk(), Folder: log.Folder, Control: f.Control,
		Args:    request.Args,
		Resumed: log.Summary().Attempts > 1, Redo: request.Redo, Reuse: f.reuse, MadeUp: f.scratch != "",
		OpenDesk: f.openDesk, Find: f.find, AgentDirs: savedDirs(f.dir(), f.Repo.Root(), "agents"), OnLog: f.events.notice,
	}
	env.MaxAgents = *cmp.Or(f.settings.given.MaxAgents, f.settings.user.MaxAgents, new(0))
	env.WorktreeDir, _ = userdir.State("worktrees") // beside the runs
	env.LockDir, _ = userdir.State("locks")
	env.Scan = func(ctx context.Context, options workflow.ScanOptions) (workflow.ScanResult, error) {
		r, err := f.scan(ctx, env.Desk, options)
		if err != nil {
			return workflow.ScanResult{}, err
		}
		var encoded bytes.Buffer
		err = report.Write(&encoded, report.JSON, r, report.Style{})
		return workflow.ScanResult{Report: encoded.Bytes(), Complete: ScanVerdict(r) != Incomplete}, err
	}
	return env
}

// dir is the folder that the workflow works from.
func (f *Workflow) dir() string {
	dir, _ := filepath.Abs(f.request.Path) // the repository has been opened there
	return dir
}

// lazyDesk is the work tree for the workflow's agents. It is pinned on first use.
func (f *Workflow) lazyDesk() *tools.Desk {
	pinned := false // the desk takes one snapshot at a time
	return tools.NewDesk(f.Repo.Root(), func(ctx context.Context) (*source.Tree, error) {
		if !pinned {
			err := f.pin(ctx, nil)
			pinned = err == nil
			return f.Head, err
		}
		return f.repin(ctx, f.Repo, f.omitted)
	})
}

// find reads a workflow that another one names: beside that one, or from where the user stood.
func (f *Workflow) find(ref string) (workflow.Source, error) {
	dirs := []string{f.dir()}
	if file := f.request.Workflow.File; file != "" {
		dirs = append(dirs, filepath.Dir(file))
	}
	if isWorkflowFile(ref) && kindOfFile(ref) == ScriptKind { // a workflow has no other files read for it
		for _, dir := range dirs {
			if found, err := readWorkflow(Absolute(dir, ref)); !os.IsNotExist(err) {
				return found, err
			}
		}
		return workflow.Source{}, fmt.Errorf("there is no workflow at %s", ref)
	}
	return findSaved(ref, f.dir())
}

// scan runs a scan of the desk as it stands, as a part of the workflow's run.
func (f *Workflow) scan(ctx context.Context, desk *tools.Desk, options workflow.ScanOptions) (*report.Report, error) {
	box, err := desk.Box(ctx)
	if err != nil {
		return nil, err
	}
	part := *f.Workspace
	part.Head, part.request.Path = box.Tree(), filepath.Join(f.Repo.Root(), options.Path)
	part.settings.given.Scans, part.settings.given.FailOn = slices.Clone(options.Scans), options.FailOn
	if err := part.settings.given.check(); err != nil {
		return nil, err
	}
	if options.Path != "" && !slices.ContainsFunc(part.Head.Files(), func(file selectq.File) bool {
		return strings.HasPrefix(file.Path+"/", strings.TrimPrefix(filepath.ToSlash(filepath.Clean(options.Path))+"/", "./"))
	}) {
		return nil, fmt.Errorf("the repository has nothing at %s", options.Path)
	}
	for i, name := range options.Scans {
		if file, ok := part.Head.Lookup(filepath.ToSlash(filepath.Clean(name))); ok && file.Skip == "" && filepath.Ext(name) != "" {
			part.settings.given.Scans[i] = filepath.Join(f.Repo.Root(), name)
		} else if strings.ContainsAny(name, `/\.`) {
			return nil, fmt.Errorf("the scan %s is no file of the repository", name)
		}
	}
	s := &scanJob{Workspace: &part}
	if err := s.read(ctx, ScanRequest{Goal: options.Goal, Base: options.Base, All: options.All}); err != nil {
		return nil, err
	}
	if f.scratch != "" {
		return madeUpReport(), nil
	}
	phase := f.Run.Journal().Summary().Phase
	defer f.Run.Emit(journal.Event{Type: journal.Phase, Message: phase})
	r, err := scan.Run(ctx, f.Run, s.options)
	if r == nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	r.Run = report.Run{ID: f.Run.Journal().ID(), Canvass: Version(), Agent: f.Run.Agent().Kind}
	if f.Agent.NotFound && !r.Complete {
		r.Notices = append(r.Notices, noAgentNotice)
	}
	return r, nil
}

func madeUpReport() *report.Report {
	return &report.Report{
		Version: report.Version, Complete: true, Whole: true, Refuted: []report.Finding{}, Dismissed: []report.Finding{},
		Findings: []report.Finding{{
			ID: "made-up", Rule: "made-up", Severity: rules.High, Title: "A made-up finding", Detail: "No scan was run.",
			Path: "made-up.txt", Line: 1, EndLine: 1, Status: report.Confirmed, New: true,
		}},
	}
}
