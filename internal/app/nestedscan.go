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
	"canvass/scan/report"
	"canvass/scan/rules"
	"canvass/selectq"
)

// scanRequest is the request for a scan that a workflow of any kind asks for.
func (f *workflowJob) scanRequest(options workflow.ScanOptions) (Request, error) {
	if options.Path != "" && !filepath.IsLocal(options.Path) {
		return Request{}, fmt.Errorf("the path %s leaves the repository", options.Path)
	}
	request := Request{Cwd: f.request.Cwd, Path: filepath.Join(f.Repo.Root(), options.Path), Settings: f.request.Settings}
	request.Scan = &ScanRequest{Goal: options.Goal, Base: options.Base, All: options.All}
	request.Settings.Scans, request.Settings.FailOn = slices.Clone(options.Scans), options.FailOn
	return request, request.Settings.check()
}

// nestedScan scans the work tree as it stands, as a part of the workflow's run.
func (f *workflowJob) nestedScan(ctx context.Context, workdir *tools.Workdir, options workflow.ScanOptions) (result workflow.ScanResult, err error) {
	job, err := f.openNestedScan(ctx, workdir, options)
	if err != nil {
		return result, err
	}
	r := madeUpReport()
	if f.scratch == "" {
		job.Run = f.Run // whose caps and journal it shares
		defer f.Run.Emit(journal.Event{Type: journal.Phase, Message: f.Run.Journal().Summary().Phase})
		if r, err = job.review(ctx); r == nil {
			return result, cmp.Or(ctx.Err(), err)
		}
	}
	var encoded bytes.Buffer
	err = report.Write(&encoded, report.JSON, r, report.Style{})
	return workflow.ScanResult{Report: encoded.Bytes(), Complete: ScanExit(r) != Incomplete}, err
}

// openNestedScan lets a workflow name only what is in the repository.
func (f *workflowJob) openNestedScan(ctx context.Context, workdir *tools.Workdir, options workflow.ScanOptions) (*scanJob, error) {
	request, err := f.scanRequest(options)
	if err != nil {
		return nil, err
	}
	toolset, err := workdir.Set(ctx)
	if err != nil {
		return nil, err
	}
	part := *f.workspace
	part.Head, part.request.Path = toolset.Tree(), request.Path
	part.settings.given.Scans, part.settings.given.FailOn = request.Settings.Scans, request.Settings.FailOn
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
	return job, job.read(ctx, *request.Scan)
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
