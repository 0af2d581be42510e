// Package scan is the pipeline: plan, profile, select, shard, map, verify, reduce, report.
// Each stage has a package of its own; this one calls them in order.
package scan

import (
	"context"
	"slices"

	"canvass/runtime"
	"canvass/runtime/source"
	"canvass/scan/alert"
	"canvass/scan/finding"
	"canvass/scan/history"
	"canvass/scan/lesson"
	"canvass/scan/planner"
	"canvass/scan/report"
	"canvass/scan/review"
	"canvass/scan/rules"
	"canvass/scan/selector"
	"canvass/scan/site"
	"canvass/scan/skim"
	"canvass/selectq"
)

// Options say what to scan.
type Options struct {
	Repo  *selectq.Repo
	Head  *source.Tree
	Scans []*rules.Scan

	// A Goal, a fix or both have an agent plan one more scan first.
	Goal string
	Like *planner.Fix

	// Alerts, if not nil, are other scanners'. Their scans are among Scans.
	Alerts *alert.List

	Profiling Profiling

	Lessons lesson.List
	Barred  Barred

	// Notices are put in the report.
	Notices []string

	// Rev is the commit that Head is, or "" for the work tree.
	Rev selectq.ObjectID

	// These narrow the scan, and are as in [report.Scope].
	Paths, Rules, Exclude []string

	// Base, if not nil, makes the scan a review of the change from it to Head.
	Base             *source.Tree
	BaseCommit       selectq.ObjectID
	AcceptDismissals bool

	Pulls Pulls

	Path   string // limits the sites to a folder or a file
	All    bool   // every block of source is a site
	Skim   bool   // a small model rates all the source, for the scans that ask for it
	Passes int    // how often the sites rated 3 are reviewed; 0 is once
	Part   Part
	FailOn rules.Severity // "" leaves it to each scan

	// AlsoFailOn, if not "", lowers any threshold that is above it.
	AlsoFailOn rules.Severity

	// History, if not nil, gives the findings their states, and is told what the scan finds.
	History *history.Tracker

	// Insist names files that are in scope whatever the change touches, and Revisit findings
	// whose code is a site whatever selects it. SkipReduce leaves the findings unordered.
	// They are for checking a fix.
	Insist     []string
	Revisit    []report.Finding
	SkipReduce bool

	// NoNotes neither carries earlier findings over nor remembers new ones, so that
	// the report is one agent's work alone.
	NoNotes bool

	// MemoDir is a local folder for sites kept by blob id; "" keeps none.
	MemoDir string

	// Approve, if not nil, is shown the likely cost before agents are asked, and
	// again if their answers have changed it. Its error ends the scan.
	Approve func(report.Estimate) error
}

// siteSources lists where sites come from. Each sees the sites of those before it.
func (p *picker) siteSources(selectors *selector.Set, skimmer *skim.Source) []site.Source {
	sources := []site.Source{selectors}
	if skimmer != nil {
		sources = append(sources, skimmer)
	}
	if revisit := p.revisit(); revisit != nil {
		sources = append(sources, revisit)
	}
	return sources
}

// findingSources lists where findings come from, besides the map stage.
func (p *picker) findingSources() []finding.Source {
	return []finding.Source{finding.Exact{}, p.alertSource()}
}

// DryRun says what a scan would do. It asks no agent.
func DryRun(ctx context.Context, run *runtime.Run, options Options) (*report.DryRun, error) {
	w, err := prepare(ctx, run, options, askNobody)
	if err != nil {
		return nil, err
	}
	return w.dryRun(), nil
}

// Run carries a scan out. If ctx ends or the run halts, the report is of what was
// done, and says that it is incomplete. An error that comes with a report means
// only that its trail could not be stored.
func Run(ctx context.Context, run *runtime.Run, options Options) (*report.Report, error) {
	w, err := prepareApproved(ctx, run, options) // plan, select, skim, shard, and look into the cache
	if err != nil {
		return nil, err
	}
	if w.forgoesProfile {
		w.forgoProfile()
	}
	findings := w.mapAndVerify(ctx)
	for w.portion.RanOut() && ctx.Err() == nil && run.Queue.Halted() == nil { // no site waits any longer
		if w, err = w.advance(ctx, askAgain); err != nil {
			return nil, err
		}
		findings = w.mapAndVerify(ctx)
	}
	var fixed []*finding.Finding
	if w.change != nil {
		if fixed, err = w.change.MarkOlder(ctx, run, findings, w.gate.threshold); err != nil {
			return nil, err
		}
	}
	if !review.Settle(ctx, w.reviews, w.decisions.Doubts(w.Pulls.Grants, findings)) {
		w.remarks = append(w.remarks, "The verifier did not say whether some findings are dismissed ones in other words, so they stay open.")
	}
	findings = w.decisions.Dismiss(findings)
	w.decisions.Grant(w.Pulls.Grants, findings)
	findings = w.foldRepeats(ctx, findings)
	unmerged := slices.Clone(findings)
	findings, fixed = w.merge(findings), w.merge(fixed)
	r := w.report(ctx, findings, fixed) // decide the gate, then reduce
	w.track(ctx, r, unmerged)
	return r, w.saveTrail(findings)
}

// foldRepeats leaves every finding in its place when a fix is checked, or one could pass for fixed.
func (w *work) foldRepeats(ctx context.Context, findings []*finding.Finding) []*finding.Finding {
	if w.SkipReduce {
		return findings
	}
	left, answered := review.FoldRepeats(ctx, w.reviews, findings)
	if !answered {
		w.remarks = append(w.remarks, "The verifier did not say whether some findings repeat others, so each is listed.")
	}
	return left
}

// merge leaves one finding for each fault that several scans or scanners have found.
func (w *work) merge(findings []*finding.Finding) []*finding.Finding {
	return finding.MergeScans(w.Alerts.Merge(w.Scans, findings, w.gate.fails), w.gate.fails)
}

func (w *work) mapAndVerify(ctx context.Context) (findings []*finding.Finding) {
	for _, r := range w.reviews {
		r.NoteReuse()
	}
	review.Complete(ctx, w.run, w.reviews...)
	for _, r := range w.reviews {
		r.Remember()
		findings = slices.Concat(findings, r.Findings())
	}
	return finding.Merge(findings)
}
