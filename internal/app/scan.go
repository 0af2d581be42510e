package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"canvass/runtime/agent"
	"canvass/runtime/source"
	"canvass/scan"
	"canvass/scan/rules"
)

// ScanKind is the kind of a run that is a scan.
const ScanKind = "scan"

// DefaultScan is the scan that runs when none is named.
const DefaultScan = "security"

// ScanRequest is the part of a [Request] that only a scan has.
type ScanRequest struct {
	Goal             string `json:"goal,omitempty"`
	Like             string `json:"like,omitempty"`     // a commit or a range that fixed the mistake to look for
	PlanOnly         bool   `json:"planOnly,omitempty"` // plan the goal anew, and review nothing
	Base             string `json:"base,omitempty"`
	Rev              string `json:"rev,omitempty"` // a commit to scan, in place of the work tree
	Part             string `json:"part,omitempty"`
	All              bool   `json:"all,omitempty"`
	AcceptDismissals bool   `json:"acceptDismissals,omitempty"`

	Pulls scan.Pulls `json:"pulls,omitzero"`

	// Paths, as seen from the request's Path, limit the sites in its place.
	Paths   []string `json:"paths,omitempty"`
	Rules   []string `json:"rules,omitempty"`
	Exclude []string `json:"exclude,omitempty"`

	// Imports are SARIF files, whose alerts are verified.
	Imports []string `json:"imports,omitempty"`

	Profile *ProfileRequest `json:"profile,omitempty"`

	// Outputs are the files that the report will be written to.
	Outputs []string `json:"outputs,omitempty"`

	// judgesFix is set if the scan is led to known findings, and so needs no skim to reach them.
	judgesFix bool
}

// scanJob is a scan whose settings, rules and snapshots have been read.
type scanJob struct {
	*workspace
	options scan.Options
}

func openScan(ctx context.Context, request Request) (*scanJob, error) {
	request = request.anchored().AroundPaths("")
	w, err := openWorkspace(ctx, request, slices.Concat(request.Scan.Outputs, request.Scan.Imports))
	if err != nil {
		return nil, err
	}
	s := &scanJob{workspace: w}
	if err := s.read(ctx, *request.Scan); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *scanJob) read(ctx context.Context, request ScanRequest) (err error) {
	s.options = scan.Options{Repo: s.Repo, All: request.All, AcceptDismissals: request.AcceptDismissals, Pulls: request.Pulls, MemoDir: memoDir()}
	if request.Rev != "" {
		if s.Head, err = s.commit(ctx, request.Rev); err != nil {
			return err
		}
		if s.options.Rev, err = s.Repo.Resolve(request.Rev); err != nil {
			return err
		}
	}
	s.options.Head = s.Head
	if request.Part != "" {
		if s.options.Part, err = scan.ParsePart(request.Part); err != nil {
			return err
		}
	}
	if request.Base != "" {
		if err := s.Agent.mayReviewChange(s.settings.given.TrustRepo || s.settings.user.TrustRepo); err != nil {
			return err
		}
		if s.options.BaseCommit, err = findBase(s.Repo, request.Base, s.options.Rev); err != nil {
			return err
		}
		if s.options.Base, err = s.commit(ctx, string(s.options.BaseCommit)); err != nil {
			return err
		}
	}
	if err := s.narrow(request); err != nil {
		return err
	}
	governing := cmp.Or(s.options.Base, s.Head)
	if err := s.configure(governing.Read, request.Base != ""); err != nil {
		return err
	}
	files := scanFiles{settings: s.settings, warn: s.warn, governing: governing, head: s.Head}
	if request.Profile == nil { // a new profile may be what mends the file
		s.options.Profiling.For = s.settings.profiled(s.Run.Agent().HasSmallModel)
		if s.options.Profiling.Committed, err = files.readProfile(); err != nil {
			return err
		}
	}
	s.options.FailOn, s.options.AlsoFailOn = s.settings.failOn()
	s.options.Barred = s.settings.policy.barred()
	if s.options.Lessons, s.options.Notices, err = files.readLessons(); err != nil {
		return err
	}
	planned := strings.TrimSpace(request.Goal) != "" || request.Like != ""
	if planned {
		if err := s.readGoal(ctx, request); err != nil {
			return err
		}
	}
	if !planned && len(request.Imports) == 0 || len(s.settings.given.Scans) > 0 { // a plan or imports stand in for the default ones
		named, err := files.loadScans()
		if err != nil {
			return err
		}
		s.options.Scans = append(s.options.Scans, named...)
	}
	if err := s.readAlerts(request); err != nil {
		return err
	}
	_, err = rules.Only(s.options.Scans, request.Rules)
	return cmp.Or(scan.CheckNames(s.options.Scans), err, s.chooseSkim())
}

// chooseSkim decides whether the scans that ask for a skim get one.
func (s *scanJob) chooseSkim() error {
	on, asked := s.settings.skims(s.Run.Agent().HasSmallModel)
	s.options.Passes = limit(s.settings.given.Passes, s.settings.repo.Passes, s.settings.user.Passes, 1)
	s.options.Skim = on && s.Run.HasAgent()
	wanted := s.options.NeedsPlan() || slices.ContainsFunc(s.options.Scans, func(one *rules.Scan) bool { return one.Skim != "" })
	err := s.Run.Models.CheckPrices(agent.Skim)
	if err == nil || !s.options.Skim || !wanted {
		return nil
	} else if asked {
		return err
	}
	s.options.Skim = false
	s.warn("the skim is off: %v", err)
	return nil
}

func (s *scanJob) commit(ctx context.Context, rev string) (*source.Tree, error) {
	snapshot, err := s.Repo.Commit(ctx, rev)
	if err != nil {
		return nil, err
	}
	tree := source.New(snapshot, memoDir(), s.Repo.Root())
	tree.Live = s.Head.Live
	return tree, nil
}

// noPlan is the error for a goal that lacks a plan which it cannot do without: the
// advice, unless the plan may be in a shared cache that has failed.
func (s *scanJob) noPlan(advice error) error {
	if err := s.Run.Cache().RemoteTrouble(); err != nil {
		return fmt.Errorf("this goal's plan was not found, because the shared cache failed: %w; `canvass doctor` checks it", err)
	}
	return advice
}
