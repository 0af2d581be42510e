// Package scan is the pipeline: select, shard, map, verify, reduce, report.
//
// [Prepare] does all that is free: it selects, shards, and looks into the cache.
// The [Plan] that it returns can say what is left to pay for, or go on and do it.
package scan

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"canvass/internal/parallel"
	"canvass/journal"
	"canvass/runtime"
	"canvass/runtime/source"
	"canvass/scan/change"
	"canvass/scan/dismissal"
	"canvass/scan/planner"
	"canvass/scan/report"
	"canvass/scan/rules"
	"canvass/selectq"
)

// Options say what to scan.
type Options struct {
	Repo  *selectq.Repo
	Head  *source.Tree
	Scans []*rules.Scan

	// Goal is one that an agent must first plan a scan for.
	Goal string

	// Approve, if not nil, is shown the likely cost before agents are asked. Its error ends the scan.
	Approve func(report.Estimate) error

	// Base, if not nil, makes the scan a review of the change from it to Head.
	Base             *source.Tree
	BaseCommit       selectq.ObjectID
	AcceptDismissals bool

	Path   string // limits the sites to a folder or a file
	All    bool   // every block of source is a site
	Part   Part
	FailOn rules.Severity // "" leaves it to each scan

	// Insist names files that are in scope whatever the change touches, and
	// SkipReduce leaves the findings unordered. They are for checking a fix.
	Insist     []string
	SkipReduce bool

	// NoNotes neither carries earlier findings over nor remembers new ones, so that
	// the report is one agent's work alone.
	NoNotes bool

	// MemoDir is a local folder for sites kept by blob id; "" keeps none.
	MemoDir string
}

// Plan is a scan that has been prepared.
type Plan struct {
	run     *runtime.Run
	options Options
	head    *side
	files   []selectq.File // those in play
	sweeps  []*sweep

	// With a base:
	base   *side
	change *change.Change

	// settled are the base's decisions, and proposed the snapshot's own. With no
	// base they are the same.
	settled, proposed decisions

	// undone says what could not be done, and makes the report incomplete.
	// Remarks do not.
	undone, remarks []string
}

// sweep is one scan over the snapshot.
type sweep struct {
	*reviewer
	selectors *selectors
	sites     []*site // in the order of the files, then the hunks' sites
	reviews   []*review
	skipped   []report.Place

	// unreadable stand for files that should have been reviewed and cannot be.
	unreadable []unreadableFile

	// With a base: its sites, and the shards that a full scan of it has.
	baseReviewer *reviewer
	baseSites    []*site
	baseReviews  []*review

	lifted      map[string]bool   // excluded paths that the change has reviewed all the same
	passedOver  map[string]string // why a changed file's text is shown to nobody
	beyondReach map[*site]string  // why a site that depends on the change is not paid for
}

type unreadableFile struct {
	site   *site
	reason selectq.Reason
}

// Prepare selects and shards, and takes from the cache whatever still holds.
// It asks no agent.
func Prepare(ctx context.Context, run *runtime.Run, options Options) (*Plan, error) {
	p := &Plan{run: run, options: options, head: newSide(options.Head)}
	p.files = p.inPlay(options.Head.Files())
	if len(p.files) == 0 && options.Path != "" && options.Base == nil {
		return nil, fmt.Errorf("there is nothing to scan in %s: it is empty, or git ignores it", options.Path)
	}
	var err error
	if p.proposed, err = p.readDecisions(options.Head); err != nil {
		return nil, err
	}
	p.settled = p.proposed
	if options.Base != nil {
		if err := p.openChange(ctx); err != nil {
			return nil, err
		}
	}
	for _, scan := range options.Scans {
		w, err := p.newSweep(ctx, scan)
		if err != nil {
			return nil, err
		}
		p.sweeps = append(p.sweeps, w)
	}
	reviews := p.reviews()
	options.Part.deal(reviews)
	err = parallel.Each(ctx, p.lookups(), len(reviews), func(i int) error {
		p.dropWaived(reviews[i])
		reviews[i].recall(ctx)
		return nil
	})
	if err == nil && p.change != nil {
		err = p.narrowScope(ctx)
	}
	return p, cmp.Or(err, ctx.Err())
}

// lookups is how many shards to look up in the cache at once.
func (p *Plan) lookups() int {
	if p.run.Cache().IsRemote() {
		return 32
	}
	return parallel.Cores()
}

// isInPlay reports whether a file may hold sites. The dismissals quote findings,
// and are none themselves.
func (p *Plan) isInPlay(path string) bool {
	return IsUnder(path, p.options.Path) && path != dismissal.Path
}

// IsUnder reports whether path is the file or lies in the folder; "" is the root.
func IsUnder(path, folder string) bool {
	rest, ok := strings.CutPrefix(path, folder)
	return folder == "" || ok && (rest == "" || rest[0] == '/')
}

func (p *Plan) inPlay(files []selectq.File) []selectq.File {
	if _, dismissals := p.head.tree.Lookup(dismissal.Path); p.options.Path == "" && !dismissals {
		return files
	}
	return slices.DeleteFunc(slices.Clone(files), func(file selectq.File) bool { return !p.isInPlay(file.Path) })
}

func (p *Plan) newSweep(ctx context.Context, scan *rules.Scan) (*sweep, error) {
	if scan.NeedsBase() && p.change == nil && !p.options.All {
		return nil, fmt.Errorf("the scan %s reviews a change; say since when with --base, such as --base auto", scan.Name)
	}
	w := &sweep{reviewer: newReviewer(p.run, scan, p.head, newNotebook(p.run.Cache(), p.options))}
	var err error
	if w.selectors, err = p.newSelectors(ctx, scan); err != nil {
		return nil, err
	}
	defer w.selectors.known.Save(2 * len(p.head.tree.Files()))
	selections, err := w.selectors.run(ctx, p.head.tree, p.files)
	if err != nil {
		return nil, err
	}
	for i, selected := range selections {
		path := p.files[i].Path
		for at := range selected.Sites {
			w.sites = append(w.sites, &selected.Sites[at])
		}
		if selected.Skip == selectq.Changed {
			w.cannotReview(path, selected.Skip)
		} else if selected.Skip != "" {
			w.skipped = append(w.skipped, report.Place{Path: path, Reason: string(selected.Skip)})
		}
	}
	if p.change != nil {
		return w, p.addChange(ctx, w)
	}
	w.reviews = w.reviewer.reviews(w.sites)
	return w, nil
}

func (w *sweep) cannotReview(path string, reason selectq.Reason) {
	blob, _ := w.side.tree.BlobID(path) // with none, the file cannot be waived
	w.unreadable = append(w.unreadable, unreadableFile{&site{Path: path, Line: 1, EndLine: 1, Sum: string(blob)}, reason})
}

func (p *Plan) reviews() []*review {
	var all []*review
	for _, w := range p.sweeps {
		all = append(all, w.reviews...)
	}
	return all
}

// Execute asks agents for what the cache lacks, and reports. If ctx ends or the
// run halts, the report is of what was done, and says that it is incomplete.
func (p *Plan) Execute(ctx context.Context) (*report.Report, error) {
	reviews := p.reviews()
	for _, v := range reviews {
		v.noteReuse()
	}
	p.complete(ctx, "Map", reviews)
	findings, err := p.collect()
	if err != nil {
		return nil, err
	}
	var fixed []*finding
	if p.change != nil {
		if fixed, err = p.compareWithBase(ctx, findings); err != nil {
			return nil, err
		}
	}
	return p.report(ctx, findings, fixed)
}

// complete finishes the reviews, the most urgent first. Each worker takes a shard
// through both stages, so a run that stops early has verified what it found.
func (p *Plan) complete(ctx context.Context, phase string, reviews []*review) {
	urgency := map[*review]int{}
	var open []*review
	for _, v := range reviews {
		if !v.done() && p.run.HasAgent() {
			open, urgency[v] = append(open, v), v.urgency()
		}
	}
	if len(open) == 0 {
		return
	}
	slices.SortStableFunc(open, func(a, b *review) int { return urgency[b] - urgency[a] })
	p.run.Emit(journal.Event{Type: journal.Phase, Message: phase})
	var mu sync.Mutex
	work := journal.Work{Unit: "shards", Total: len(open)}
	advance := func(by int) {
		mu.Lock()
		defer mu.Unlock()
		work.Done += by
		p.run.Emit(journal.Event{Type: journal.Progress, Work: &work})
	}
	advance(0)
	// Every shard is visited even after a stop, so that each site gets its reason.
	_ = parallel.Each(context.WithoutCancel(ctx), p.run.Jobs(), len(open), func(i int) error {
		open[i].complete(ctx)
		if open[i].done() || ctx.Err() == nil && p.run.Halted() == nil {
			advance(1)
		}
		return nil
	})
}

// collect gathers the agents' findings and the exact ones.
func (p *Plan) collect() ([]*finding, error) {
	var findings []*finding
	for _, w := range p.sweeps {
		var made []*finding
		for _, v := range w.reviews {
			made = append(made, v.findings()...)
			for _, f := range v.findings() {
				// Out of scope, a finding that nobody verified is not worth failing for.
				if f.Status != report.Unverified || slices.Contains(v.wanted, f.site.ID) {
					findings = append(findings, f)
				}
			}
		}
		w.notes.remember(p.run.Journal().ID(), made)
		exact, err := w.exactFindings(p.head, w.sites)
		if err != nil {
			return nil, err
		}
		findings = append(findings, exact...)
	}
	return merge(findings), nil
}

// DryRun says what a scan would do. It asks no agent.
func DryRun(ctx context.Context, run *runtime.Run, options Options) (*report.DryRun, error) {
	p, err := Prepare(ctx, run, options)
	if err != nil {
		return nil, err
	}
	return p.DryRun(), nil
}

// Run plans a scan if it has to, and carries it out.
func Run(ctx context.Context, run *runtime.Run, options Options) (*report.Report, error) {
	if options.Approve == nil {
		options.Approve = func(report.Estimate) error { return nil }
	}
	if options.Goal != "" {
		if err := options.Approve(report.Estimate{}); err != nil {
			return nil, err
		}
		planned, err := planner.Plan(ctx, run, options.Head, options.Goal)
		if err != nil {
			return nil, err
		}
		options.Scans = append([]*rules.Scan{planned}, options.Scans...)
	}
	p, err := Prepare(ctx, run, options)
	if err != nil {
		return nil, err
	}
	if err := options.Approve(p.Estimate()); err != nil {
		return nil, err
	}
	return p.Execute(ctx)
}
