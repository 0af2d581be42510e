package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"canvass/internal/words"
	"canvass/journal"
	"canvass/runtime/agent"
	"canvass/runtime/backend/anthropic"
	"canvass/scan"
	"canvass/scan/history"
	"canvass/scan/report"
	"canvass/scan/rules"
)

// ErrNoPlan is the error of a dry run whose goal or fix has not been planned.
var ErrNoPlan = errors.New("a dry run asks no agent, and this scan has no plan yet")

// Scan runs a scan and stores its report. If ctx ends or a cap is reached, the
// report is of what was done, and says that it is incomplete.
func Scan(ctx context.Context, request Request, handle Handler) (*report.Report, error) {
	began := time.Now()
	s, err := openScan(ctx, request)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	if ctx, err = s.announce(ctx, handle); err != nil {
		return nil, err
	}
	s.openHistory()
	return s.run(ctx, began)
}

// DryRun says what a scan would review and what that would cost. It asks no agent.
func DryRun(ctx context.Context, request Request, handle Handler) (*report.DryRun, error) {
	request.Settings.CacheReadOnly = true
	s, err := openScan(ctx, request)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	if ctx, err = s.announce(ctx, handle); err != nil {
		return nil, err
	}
	if s.options.NeedsPlan() {
		return nil, s.noPlan(ErrNoPlan)
	}
	if s.Agent.NotFound { // price it for the agent that would be looked for first
		if err := s.assume(anthropic.Models("")); err != nil {
			return nil, err
		}
	}
	s.openHistory()
	return scan.DryRun(ctx, s.Run, s.options)
}

// openHistory is for a scan that somebody asked for as such: neither `eval` nor the check
// of a fix has a history. A part leaves it to the scan that joins the parts, to which
// their findings would otherwise not be new.
func (s *scanJob) openHistory() {
	branch := findBranch(s.Repo, s.request.Scan.Rev, s.request.Scan.Base)
	branch.ReadOnly = branch.ReadOnly || s.options.Part.N != 0
	var err error
	if s.options.History, err = history.Open(s.Run.Cache(), s.Repo, branch); err != nil {
		s.events.notice(fmt.Sprintf("The findings have no states: %v", err))
	} else if s.options.History.Lost() {
		s.events.notice("This branch's history is damaged or out of reach, so old findings may count as new.")
	}
}

// Plan has an agent write a scan for the request's goal or fix, and says what it would do.
func Plan(ctx context.Context, request Request, handle Handler) (*rules.Scan, *report.DryRun, error) {
	s, err := openScan(ctx, request)
	if err != nil {
		return nil, nil, err
	}
	defer s.Close()
	if ctx, err = s.announce(ctx, handle); err != nil {
		return nil, nil, err
	}
	if err := s.start(ctx, ScanKind, s.title()); err != nil {
		return nil, nil, err
	}
	planned, err := s.options.Plan(ctx, s.Run)
	if err != nil {
		return nil, nil, s.Fail(err)
	}
	dry, err := scan.DryRun(ctx, s.Run, s.options)
	if err != nil {
		return nil, nil, s.Fail(err)
	}
	dry.Planned = true
	return planned, dry, s.End(journal.Completed, "planned "+planned.Name)
}

// FirstScan is a dry run with an empty cache, as a new CI job's would be, priced
// for a backend that is not connected here. It also names the model.
func FirstScan(ctx context.Context, root string, models agent.Models, model string) (*report.DryRun, string, error) {
	s, err := openScan(ctx, Request{Path: root, Settings: Settings{Agent: "none", Model: model}, Scan: &ScanRequest{}})
	if err != nil {
		return nil, "", err
	}
	defer s.Close()
	if err := s.assume(models); err != nil {
		return nil, "", err
	}
	dry, err := scan.DryRun(ctx, s.Run, s.options)
	return dry, s.settings.given.Model, err
}

// assume has a dry run with no agent priced as if it had a provider's models.
func (s *scanJob) assume(models agent.Models) error {
	s.options.Skim, _ = s.settings.skims(true)
	s.options.Profiling.For = s.settings.profiled(true)
	given := &s.settings.given
	skimModel := cmp.Or(given.SkimModel, s.settings.repo.SkimModel, s.settings.user.SkimModel, "haiku")
	small, _ := agent.ParseModel(skimModel) // each layer has been checked
	for role, name := range map[agent.Role]*string{"": &given.Model, agent.Map: &given.MapModel, agent.Verify: &given.VerifyModel, agent.Reduce: &given.ReduceModel} {
		*name = models.Resolve(s.Run.Models.For(role)).String()
	}
	given.SkimModel = models.Resolve(small).String()
	return s.buildRun()
}

// run starts the run only once there is an estimate, so that a scan which is
// refused leaves none. One that has its folder already is being waited for.
func (s *scanJob) run(ctx context.Context, began time.Time) (*report.Report, error) {
	start := func() error {
		if s.Run.Journal() != nil {
			return nil
		}
		return s.startScan(ctx)
	}
	if s.request.Folder != "" {
		if err := start(); err != nil {
			return nil, err
		}
	}
	s.options.Approve = func(estimate report.Estimate) error {
		if err := s.events.emit(Event{Kind: Estimated, Estimate: estimate}); err != nil {
			return err
		}
		return start()
	}
	r, err := s.review(ctx)
	if refusal := s.events.refusal(); r == nil && refusal != nil { // which stops a run, and does not fail it
		return nil, refusal
	} else if r == nil {
		return nil, s.Fail(err)
	}
	s.store(ctx, r, began, err)
	return r, s.events.refusal()
}

// review carries out every scan, whether it is a run of its own or a part of a workflow's.
func (s *scanJob) review(ctx context.Context) (*report.Report, error) {
	r, err := scan.Run(ctx, s.Run, s.options)
	if r == nil {
		return nil, err
	}
	r.Run = report.Run{ID: s.Run.Journal().ID(), Canvass: Version(), Agent: s.Run.Agent().Kind}
	if s.Agent.NotFound && !r.Complete {
		r.Notices = append(r.Notices, noAgentNotice)
	}
	return r, err
}

func (s *scanJob) title() string {
	var title []string
	if s.options.Goal != "" {
		title = append(title, strconv.Quote(s.options.Goal))
	}
	if s.options.Like != nil {
		title = append(title, "like", s.options.Like.String())
	}
	for _, loaded := range s.options.Scans {
		title = append(title, loaded.Name)
	}
	if s.options.Path != "" {
		title = append(title, "in", s.options.Path)
	}
	if how := (report.Scope{Paths: s.options.Paths, Rules: s.options.Rules, Exclude: s.options.Exclude}).Narrowing(); how != "" {
		title = append(title, "("+how+")")
	}
	if s.options.Rev != "" {
		title = append(title, "at", string(s.options.Rev[:7]))
	}
	if s.options.Base != nil {
		title = append(title, "since", string(s.options.BaseCommit[:7]))
	}
	if s.options.Part.N != 0 {
		title = append(title, "(partial: part "+s.options.Part.String()+")")
	}
	return strings.Join(title, " ")
}

// store adds what the run knows to its report, saves that, and ends the run. The
// report has been paid for, so a failure to store it is only a notice.
func (s *scanJob) store(ctx context.Context, r *report.Report, began time.Time, unstored error) {
	log := s.Run.Journal()
	summary := log.Summary()
	head, _ := s.Repo.Resolve("HEAD") // a plain folder has none
	r.Run.Model, r.Run.Commit, r.Run.ExactOnly = summary.Model, string(cmp.Or(s.options.Rev, head)), !s.Run.HasAgent() && !s.Agent.NotFound
	r.Run.Started, r.Run.Seconds = began.UTC(), time.Since(began).Round(time.Millisecond).Seconds()
	r.Usage = report.Spending{
		Agents: summary.Calls.Started, InputTokens: summary.Usage.InputTokens, OutputTokens: summary.Usage.OutputTokens,
		USD: summary.USD(), Unreported: summary.Calls.Unreported,
	}
	status := journal.Completed
	if !r.Complete {
		status = journal.Incomplete
		if ctx.Err() != nil {
			status = journal.Stopped
			r.Notices = append(r.Notices, "The run was interrupted. What it finished is kept, and the same command does the rest.")
		}
	}
	outcome := fmt.Sprintf("%s, %s unreviewed", words.Count(len(r.Findings), "finding"), words.Count(len(r.Coverage.Unreviewed), "site"))
	if err := cmp.Or(unstored, log.Save(scan.ReportFile, r), s.End(status, outcome)); err != nil {
		r.Notices = append(r.Notices, fmt.Sprintf("The run could not be stored: %v", err))
	}
}
