package app

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"canvass/journal"
	"canvass/runtime/tools"
	"canvass/runtime/workflow"
	"canvass/scan"
	"canvass/scan/report"
	"canvass/scan/rules"
	"canvass/selectq"
)

// nestedScan scans the work tree as it stands, as a part of the workflow's run.
func (f *workflowJob) nestedScan(ctx context.Context, workdir *tools.Workdir, options workflow.ScanOptions) (result workflow.ScanResult, err error) {
	job, err := f.openNestedScan(ctx, workdir, options)
	if err != nil {
		return result, err
	}
	r := madeUpReport()
	if f.scratch == "" {
		if r, err = f.runNestedScan(ctx, job); err != nil {
			return result, err
		}
	}
	var encoded bytes.Buffer
	err = report.Write(&encoded, report.JSON, r, report.Style{})
	return workflow.ScanResult{Report: encoded.Bytes(), Complete: ScanExit(r) != Incomplete}, err
}

func (f *workflowJob) runNestedScan(ctx context.Context, job *scanJob) (*report.Report, error) {
	phase := f.Run.Journal().Summary().Phase
	defer f.Run.Emit(journal.Event{Type: journal.Phase, Message: phase})
	r, err := scan.Run(ctx, f.Run, job.options)
	if r == nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	r.Run = report.Run{ID: f.Run.Journal().ID(), Canvass: Version(), Agent: f.Run.Agent().Kind}
	if f.Agent.NotFound && !r.Complete {
		r.Notices = append(r.Notices, noAgentNotice)
	}
	return r, nil
}

// openNestedScan lets a workflow name only what is in the repository.
func (f *workflowJob) openNestedScan(ctx context.Context, workdir *tools.Workdir, options workflow.ScanOptions) (*scanJob, error) {
	toolset, err := workdir.Set(ctx)
	if err != nil {
		return nil, err
	}
	part := *f.workspace
	part.Head, part.request.Path = toolset.Tree(), filepath.Join(f.Repo.Root(), options.Path)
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
	job := &scanJob{workspace: &part}
	return job, job.read(ctx, ScanRequest{Goal: options.Goal, Base: options.Base, All: options.All})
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
