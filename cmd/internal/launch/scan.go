package launch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"canvass/journal"
	"canvass/runtime/source"
	"canvass/scan"
	"canvass/scan/planner"
	"canvass/scan/report"
	"canvass/scan/rules"
)

// ScanKind is the kind of a run that is a scan.
const ScanKind = "scan"

// DefaultScan is the scan that runs when none is named.
const DefaultScan = "security"

// ScanRequest is the part of a [Request] that only a scan has.
type ScanRequest struct {
	Goal             string `json:"goal,omitempty"`
	PlanOnly         bool   `json:"planOnly,omitempty"` // plan the goal anew, and review nothing
	Base             string `json:"base,omitempty"`
	Rev              string `json:"rev,omitempty"` // a commit to scan, in place of the work tree
	Part             string `json:"part,omitempty"`
	All              bool   `json:"all,omitempty"`
	AcceptDismissals bool   `json:"acceptDismissals,omitempty"`

	// NoNotes is [scan.Options.NoNotes].
	NoNotes bool `json:"noNotes,omitempty"`

	// Outputs are the files that the report will be written to.
	Outputs []string `json:"outputs,omitempty"`
}

// Scan is a scan that has been checked, and has spent nothing yet.
type Scan struct {
	*Workspace
	options scan.Options
	started time.Time

	// unplanned is a goal that no kept plan serves.
	unplanned string
}

// OpenScan reads the settings, the scans and the snapshots.
func OpenScan(ctx context.Context, request Request) (*Scan, error) {
	s := &Scan{started: time.Now()}
	var err error
	if s.Workspace, err = openWorkspace(ctx, request, request.Scan.Outputs); err != nil {
		return nil, err
	}
	if err := s.read(ctx, *request.Scan); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Scan) finish(ctx context.Context) error {
	plan, err := s.Prepare(ctx)
	if err != nil || s.request.Scan.PlanOnly {
		return cmp.Or(err, s.End(journal.Completed, "planned"))
	}
	_, err = s.Execute(ctx, plan)
	return err
}

func (s *Scan) read(ctx context.Context, request ScanRequest) (err error) {
	if request.Rev != "" {
		if s.Head, err = s.commit(ctx, request.Rev); err != nil {
			return err
		}
	}
	s.options = scan.Options{Repo: s.Repo, Head: s.Head, All: request.All, AcceptDismissals: request.AcceptDismissals, NoNotes: request.NoNotes, MemoDir: memoDir()}
	if s.options.Path, err = s.Repo.Rel(s.request.Path); err != nil {
		return err
	}
	if request.Part != "" {
		if s.options.Part, err = scan.ParsePart(request.Part); err != nil {
			return err
		}
	}
	// With a base, what governs the review is read there, so that a change
	// cannot switch off its own.
	governing := s.Head
	if request.Base != "" {
		if err := s.mayReviewChange(); err != nil {
			return err
		}
		if s.options.BaseCommit, err = findBase(s.Repo, request.Base); err != nil {
			return err
		}
		if s.options.Base, err = s.commit(ctx, string(s.options.BaseCommit)); err != nil {
			return err
		}
		governing = s.options.Base
	}
	if err := s.configure(governing); err != nil {
		return err
	}
	if written := cmp.Or(s.settings.given.FailOn, s.settings.repo.FailOn, s.settings.user.FailOn); written != "" {
		s.options.FailOn, _ = rules.ParseSeverity(written) // each layer has been checked
	}
	names := []string{DefaultScan}
	for _, layer := range []Settings{s.settings.user, s.settings.repo, s.settings.given} {
		if len(layer.Scans) > 0 {
			names = layer.Scans
		}
	}
	if goal := strings.TrimSpace(request.Goal); goal != "" {
		names = s.settings.given.Scans // a goal stands in for the default ones
		if kept, ok := planner.Kept(s.Run.Cache(), s.Head, goal); ok && !request.PlanOnly {
			s.options.Scans = append(s.options.Scans, kept)
		} else if request.Part != "" {
			return s.NoPlan("parts that each planned this goal would not agree; run `canvass plan GOAL` once, and give the parts its file or its cache")
		} else if s.unplanned = goal; !s.Run.HasAgent() {
			return s.NoPlan("a goal needs an agent to plan its scan; set ANTHROPIC_API_KEY or OPENAI_API_KEY, or choose one with --agent")
		}
	}
	for _, name := range names {
		byRepo := len(s.settings.given.Scans) == 0 && len(s.settings.repo.Scans) > 0
		loaded, err := s.loadScan(name, governing.Read, byRepo)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(s.options.Scans, func(other *rules.Scan) bool { return other.Name == loaded.Name }) {
			return fmt.Errorf("two scans are named %q; give each a name of its own", loaded.Name)
		}
		s.options.Scans = append(s.options.Scans, loaded)
	}
	return nil
}

func (s *Scan) commit(ctx context.Context, rev string) (*source.Tree, error) {
	snapshot, err := s.Repo.Commit(ctx, rev)
	if err != nil {
		return nil, err
	}
	tree := s.tree(snapshot)
	tree.Live = s.Head.Live
	return tree, nil
}

// ScanFrom is a scan's name as it is, or its file's path as seen from dir.
func ScanFrom(dir, name string) string {
	if isScanFile(name) {
		return Absolute(dir, name)
	}
	return name
}

func isScanFile(name string) bool {
	return strings.ContainsAny(name, `/\`) || slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(name))
}

// loadScan finds a scan by name, or reads it from a file. A file that the
// repository's own settings name must be one of its files.
func (s *Scan) loadScan(name string, governing rules.Files, byRepo bool) (*rules.Scan, error) {
	if !isScanFile(name) {
		loaded, err := rules.Load(name, governing)
		if err != nil && s.options.Base != nil { // or the change that adds or mends it could never pass
			if !errors.Is(err, rules.ErrUnknownScan) {
				s.Warnings = append(s.Warnings, fmt.Sprintf("the base's scan was passed over for the change's own: %v", err))
			}
			return rules.Load(name, s.Head.Read)
		}
		return loaded, err
	}
	read := os.ReadFile
	if byRepo {
		read = governing
	}
	data, err := read(name)
	if err != nil {
		return nil, fmt.Errorf("the scan %s cannot be read: %w", name, err)
	}
	return rules.Parse(name, data, governing)
}

// NeedsPlanning reports whether an agent must write the scan first, so that the
// run has to be started before it can be prepared.
func (s *Scan) NeedsPlanning() bool { return s.unplanned != "" }

// NoPlan is the error for a goal that lacks a plan which it cannot do without: the
// advice, unless the plan may be in a shared cache that has failed.
func (s *Scan) NoPlan(advice string) error {
	if err := s.Run.Cache().RemoteTrouble(); err != nil {
		return fmt.Errorf("this goal's plan was not found, because the shared cache failed: %w; `canvass doctor` checks it", err)
	}
	return errors.New(advice)
}

// Scans are the scans that will run.
func (s *Scan) Scans() []*rules.Scan { return s.options.Scans }

// Path is the folder or file that the sites are limited to, from the root.
func (s *Scan) Path() string { return s.options.Path }

// Prepare plans the scan if it has to, and then does all that is free.
func (s *Scan) Prepare(ctx context.Context) (*scan.Plan, error) {
	if s.NeedsPlanning() {
		s.Run.Emit(journal.Event{Type: journal.Phase, Message: "Plan"})
		planned, err := planner.Plan(ctx, s.Run, s.Head, s.unplanned)
		if err != nil {
			return nil, s.Fail(fmt.Errorf("no scan could be planned: %w", cmp.Or(ctx.Err(), err)))
		}
		s.options.Scans, s.unplanned = append([]*rules.Scan{planned}, s.options.Scans...), ""
	}
	plan, err := scan.Prepare(ctx, s.Run, s.options)
	if err != nil {
		return nil, s.Fail(err)
	}
	return plan, nil
}

// Start makes the scan a run, in the given folder or else a new one. The context
// that it returns also ends when someone stops the run.
func (s *Scan) Start(ctx context.Context, folder journal.Folder) (context.Context, error) {
	var title []string
	if s.NeedsPlanning() {
		title = append(title, strconv.Quote(s.unplanned))
	}
	for _, loaded := range s.options.Scans {
		title = append(title, loaded.Name)
	}
	if s.options.Path != "" {
		title = append(title, "in", s.options.Path)
	}
	if s.options.Base != nil {
		title = append(title, "since", string(s.options.BaseCommit[:7]))
	}
	if s.options.Part.N != 0 {
		title = append(title, "(partial: part "+s.options.Part.String()+")")
	}
	return s.start(ctx, folder, ScanKind, strings.Join(title, " "))
}

// Execute carries out the plan, stores the report and ends the run.
func (s *Scan) Execute(ctx context.Context, plan *scan.Plan) (*report.Report, error) {
	log := s.Run.Journal()
	r, err := plan.Execute(ctx)
	if r == nil {
		return nil, s.Fail(err)
	}
	summary := log.Summary()
	head, _ := s.Repo.Resolve("HEAD") // a plain folder has none
	r.Run = report.Run{
		ID: summary.ID, Canvass: Version(), Agent: summary.Agent, Model: summary.Model, Commit: string(head),
		ExactOnly: !s.Run.HasAgent() && !s.Agent.NotFound,
		Started:   s.started.UTC(), Seconds: time.Since(s.started).Round(time.Millisecond).Seconds(),
	}
	r.Usage = report.Usage{
		Agents: summary.Calls.Started, InputTokens: summary.Usage.InputTokens, OutputTokens: summary.Usage.OutputTokens,
		USD: summary.USD(), Unreported: summary.Calls.Unreported,
	}
	status := journal.Completed
	if !r.Complete {
		status = journal.Incomplete
		if s.Agent.NotFound {
			r.Notices = append(r.Notices, noAgentNotice)
		}
		if ctx.Err() != nil {
			status = journal.Stopped
			r.Notices = append(r.Notices, "The run was interrupted. What it finished is kept, and the same command does the rest.")
		}
	}
	outcome := fmt.Sprintf("%s, %s unreviewed", report.Count(len(r.Findings), "finding"), report.Count(len(r.Coverage.Unreviewed), "site"))
	// The report has been paid for, so a run that cannot be stored still gives it.
	if err := cmp.Or(err, log.Save(scan.ReportFile, r), s.End(status, outcome)); err != nil {
		r.Notices = append(r.Notices, fmt.Sprintf("The run could not be stored: %v", err))
	}
	return r, nil
}
