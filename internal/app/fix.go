package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"canvass/internal/userdir"
	"canvass/internal/words"
	"canvass/journal"
	"canvass/runtime/agent"
	"canvass/scan"
	"canvass/scan/alert"
	"canvass/scan/fix"
	"canvass/scan/report"
)

// FixRequest is the part of a [Request] that only a fix has.
type FixRequest struct {
	// Run is the scan whose findings to fix; "" is the repository's last. The
	// next three narrow them down.
	Run   string   `json:"run,omitempty"`
	IDs   []string `json:"ids,omitempty"`
	Rules []string `json:"rules,omitempty"`
	Paths []string `json:"paths,omitempty"`

	Branch       string `json:"branch,omitempty"`
	Instructions string `json:"instructions,omitempty"`
	Setup        string `json:"setup,omitempty"`
	Check        string `json:"check,omitempty"`

	// DryRun only says what each agent would get.
	DryRun bool `json:"-"`
}

// fixJob is a fix that has been laid out, and has changed nothing yet.
type fixJob struct {
	*workspace
	*fix.Job
	scan   *scanJob
	stored StoredScan
}

// Fix has agents fix a stored scan's findings, on a branch of their own. It may
// return a result together with an error, if only storing the run failed.
func Fix(ctx context.Context, request Request, handle Handler) (*fix.Result, error) {
	request.Settings.CacheReadOnly = request.Settings.CacheReadOnly || request.Fix.DryRun
	f, err := openFix(ctx, request)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	ctx, err = f.announce(ctx, handle)
	switch {
	case err != nil:
		return nil, err
	case request.Fix.DryRun:
		return f.Result(ctx)
	case !f.workspace.Run.HasAgent():
		return nil, errors.New("fixing needs an agent; set ANTHROPIC_API_KEY or OPENAI_API_KEY, or choose one with --agent")
	}
	if err := f.start(ctx, "fix", words.Count(len(f.Findings), "finding")+" on "+f.Branch); err != nil {
		return nil, err
	}
	return f.execute(ctx)
}

// openFix finds the findings, the scan that made them, and the branch.
func openFix(ctx context.Context, request Request) (*fixJob, error) {
	asked := *request.Fix
	stored, err := FindScan(asked.Run, cmp.Or(request.Path, "."), func(s StoredScan) bool {
		return !slices.ContainsFunc(asked.IDs, func(id string) bool { return len(s.FindingsByID(id)) == 0 })
	})
	if err != nil {
		return nil, err
	}
	part := stored.Report.Scope.Part
	if part != "" && asked.Run == "" && len(asked.IDs) == 0 {
		return nil, fmt.Errorf("the last scan is partial: it has the findings of part %s alone; scan without --part first, or take those with --run %s", part, stored.Folder.ID())
	}
	asked.Run, asked.Branch = stored.Folder.ID(), cmp.Or(asked.Branch, fix.DefaultBranch)
	request.Fix, request.Path = &asked, stored.Root
	request.Settings.Permission = cmp.Or(request.Settings.Permission, new(agent.Edit))
	if *request.Settings.Permission == agent.Read {
		return nil, errors.New("an agent that can only read fixes nothing; give --permission edit or shell")
	}
	f := &fixJob{stored: stored}
	if f.scan, err = reopenScan(ctx, request, stored); err != nil {
		return nil, err
	}
	f.workspace = f.scan.workspace
	if part != "" {
		f.warn("run %s is partial: it has the findings of part %s alone", asked.Run, part)
	}
	if how := stored.Report.Scope.Narrowing(); how != "" {
		f.warn("run %s was narrowed (%s), so it may lack findings", asked.Run, how)
	}
	if rev := stored.Report.Scope.Rev; rev != "" {
		f.warn("run %s was of the commit %.7s, and fixes start from HEAD", asked.Run, rev)
	}
	if err := f.layOut(ctx, asked, stored); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// reopenScan opens the scans of a stored run with this request's agent and caps.
func reopenScan(ctx context.Context, request Request, stored StoredScan) (*scanJob, error) {
	original, err := LoadRequest(stored.Folder)
	if err != nil {
		return nil, err
	}
	again := request
	again.Settings.Scans, again.Scan = slices.Clone(original.Settings.Scans), &ScanRequest{Goal: original.Scan.Goal, Like: original.Scan.Like, All: original.Scan.All, judgesFix: true}
	again.Settings.Profile = cmp.Or(again.Settings.Profile, original.Settings.Profile)
	again.Settings.Policy = cmp.Or(again.Settings.Policy, original.Settings.pathsFrom(original.Cwd).Policy)
	for i, name := range again.Settings.Scans {
		again.Settings.Scans[i] = ScanFrom(original.Cwd, name)
	}
	s, err := openScan(ctx, again)
	if err != nil {
		return nil, err
	}
	s.request, s.options.Profiling.KeptOnly = request, true // a fix is judged as the finding was
	if s.options.NeedsPlan() {
		s.Close()
		return nil, s.noPlan(errors.New("the plan of that scan is no longer kept, so a fix could not be checked; scan again first"))
	}
	return s, nil
}

func (f *fixJob) layOut(ctx context.Context, asked FixRequest, stored StoredScan) (err error) {
	options := fix.Options{
		Repo: f.Repo.Root(), Branch: asked.Branch, Instructions: asked.Instructions, Setup: asked.Setup, Check: asked.Check,
		OpenWorkdir: f.checkout.openWorktree, Rescan: f.rescan, Snapshot: f.scan.commit,
		Known: slices.Concat(stored.Report.Findings, stored.Report.Dismissed, stored.Report.Intended),
	}
	if options.Dir, err = userdir.State("worktrees"); err != nil {
		return err
	}
	if options.Findings, err = f.choose(asked, stored); err != nil {
		return err
	}
	f.Job, err = fix.Prepare(ctx, options)
	return err
}

func (f *fixJob) choose(asked FixRequest, stored StoredScan) ([]report.Finding, error) {
	findings := slices.Clone(stored.Report.Findings)
	if len(asked.IDs) > 0 {
		findings = nil
	}
	for _, id := range asked.IDs {
		found := stored.FindingsByID(id)
		if len(found) != 1 || found[0].Status == report.Refuted {
			return nil, fmt.Errorf("%q names no one finding that stands in run %s", id, asked.Run)
		}
		found[0] = stored.Listed(found[0])
		if !slices.ContainsFunc(findings, func(other report.Finding) bool { return other.ID == found[0].ID }) {
			findings = append(findings, found[0])
		}
	}
	filter, err := ResolveFilter(report.Filter{Rules: asked.Rules, Paths: asked.Paths}, stored, ".")
	findings = filter.Select(findings)
	own := slices.DeleteFunc(slices.Clone(findings), alert.IsImported)
	if left := len(findings) - len(own); left > 0 && err == nil {
		why := words.Count(left, "imported alert") + " cannot be fixed here, since no rescan could tell a fix; mend them by hand, and run their scanner again"
		if len(own) == 0 {
			return nil, errors.New(why)
		}
		f.warn("%s", why)
	}
	return own, err
}

func (f *fixJob) rescan(ctx context.Context, base, head string, paths []string, findings []report.Finding) (_ *report.Report, err error) {
	options := f.scan.options
	options.Insist, options.SkipReduce = paths, true
	options.Revisit = slices.DeleteFunc(slices.Clone(findings), func(one report.Finding) bool { return !f.stored.Unselected(one) })
	if options.Base, err = f.scan.commit(ctx, base); err != nil {
		return nil, err
	}
	if options.Head, err = f.scan.commit(ctx, head); err != nil {
		return nil, err
	}
	return scan.Run(ctx, f.workspace.Run, options)
}

// execute makes the fixes, stores what came of them, and ends the run.
func (f *fixJob) execute(ctx context.Context) (*fix.Result, error) {
	if err := f.Job.Run(ctx, f.workspace.Run); err != nil {
		return nil, f.Fail(err)
	}
	result, err := f.Result(context.WithoutCancel(ctx))
	if err != nil {
		return nil, f.Fail(err)
	}
	status := journal.Completed
	if !result.Complete {
		status = journal.Incomplete
	} else if len(result.Unfixed) > 0 {
		status = journal.Failed
	}
	outcome := fmt.Sprintf("%d fixed, %d not", len(result.Fixed), len(result.Unfixed))
	return result, cmp.Or(f.workspace.Run.Journal().Save(ResultFile, result), f.End(status, outcome))
}
