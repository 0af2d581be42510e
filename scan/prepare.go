package scan

import (
	"cmp"
	"context"
	"fmt"

	"canvass/runtime"
	"canvass/runtime/tools"
	"canvass/scan/compare"
	"canvass/scan/dismissal"
	"canvass/scan/finding"
	"canvass/scan/prompt"
	"canvass/scan/review"
	"canvass/scan/rules"
	"canvass/scan/selector"
	"canvass/scan/site"
	"canvass/scan/skim"
	"canvass/selectq"
)

// work is a scan that has been selected and sharded, with all that the cache knows of it.
type work struct {
	Options
	run   *runtime.Run
	leave leave
	given Options // as they were before any stage added to them

	tools     *tools.Set
	bounds    bounds
	files     []selectq.File  // those in play
	change    *compare.Change // nil with no base
	decisions *dismissal.Decisions
	gate      gate

	// There is one of each for each scan.
	selectors []*selector.Set
	skims     []*skim.Source // nil for a scan that has none
	reviews   []*review.Review

	portion *runtime.Portion // of the cap, for all the skims

	// What the stages before map would spend, had they been allowed to ask.
	unplanned, unprofiled, unselected runtime.Cost

	remarks []string

	forgoesProfile bool // see [work.noteNoProfile]
}

// leave says which of the stages before map may ask agents. Each includes those before it.
type leave int

const (
	askNobody  leave = iota
	askPlanner       // and the profile
	askSources
	askAgain // the skim goes on, after the sites that waited have been reviewed
)

// prepareApproved prepares for nothing first, and then lets one stage after another
// ask, so that none spends before there is an estimate of it.
func prepareApproved(ctx context.Context, run *runtime.Run, options Options) (*work, error) {
	w, err := prepare(ctx, run, options, askNobody)
	for err == nil {
		if options.Approve != nil && ctx.Err() == nil {
			err = options.Approve(w.estimate())
		}
		switch {
		case err != nil:
		case w.unplanned.Agents+w.unprofiled.Agents > 0 && w.leave < askPlanner:
			w, err = w.advance(ctx, askPlanner)
		case w.unselected.Agents > 0 && w.leave < askSources && ctx.Err() == nil:
			w, err = w.advance(ctx, askSources)
		default:
			return w, nil
		}
	}
	return nil, err
}

// advance prepares again with more leave. If the sources are interrupted, what they
// have paid for is selected all the same, so that there is a report.
func (w *work) advance(ctx context.Context, leave leave) (*work, error) {
	w.given.Profiling.KeptOnly = w.given.Profiling.KeptOnly || w.leave >= askPlanner // one that failed is not paid for again
	next, err := prepare(ctx, w.run, w.given, leave)
	if err != nil && ctx.Err() != nil && leave >= askSources {
		next, err = prepare(context.WithoutCancel(ctx), w.run, w.given, askNobody)
	}
	if err == nil && w.leave >= askPlanner {
		next.remarks, next.forgoesProfile = w.remarks, w.forgoesProfile
	}
	return next, err
}

func prepare(ctx context.Context, run *runtime.Run, options Options, leave leave) (*work, error) {
	w := &work{Options: options, given: options, run: run, leave: leave, tools: prompt.Tools(options.Head)}
	if err := w.open(ctx); err != nil {
		return nil, err
	}
	if err := w.plan(ctx); err != nil {
		return nil, err
	}
	if err := w.profile(ctx); err != nil {
		return nil, err
	}
	scans, err := rules.Only(w.Scans, w.Rules) // the profile is for all the rules
	if err != nil {
		return nil, err
	}
	w.Scans = scans
	w.gate, w.portion = newGate(w.Options), runtime.NewPortion(run, skimShare, leave == askAgain)
	for _, scan := range w.Scans {
		if err := w.selectFor(ctx, scan); err != nil {
			return nil, err
		}
	}
	w.Part.deal(review.Shards(w.reviews))
	review.Recall(ctx, run, w.reviews...)
	if w.change != nil {
		return w, cmp.Or(w.change.Narrow(ctx, w.Insist), ctx.Err())
	}
	return w, ctx.Err()
}

// open reads what all the scans share: the files, the change and the dismissals.
func (w *work) open(ctx context.Context) (err error) {
	if err := w.findFiles(); err != nil {
		return err
	}
	if w.decisions, err = dismissal.Read(w.Head, w.Barred.Barred); err != nil || w.Base == nil {
		return err
	}
	if w.change, err = compare.New(ctx, prompt.Tools(w.Base), w.tools, w.inPlay); err != nil {
		return err
	}
	if err := w.decisions.Since(w.Base, w.change.Change, w.AcceptDismissals); err != nil { // or the change that mends the file could never pass
		w.remarks = append(w.remarks, fmt.Sprintf("The base's dismissals were passed over: %v", err))
	}
	return nil
}

// selectFor asks the sources for one scan's sites and findings, and shards them.
func (w *work) selectFor(ctx context.Context, scan *rules.Scan) error {
	config := selector.Config{Scan: scan, Head: w.Head, All: w.All && !scan.Imported, MemoDir: w.MemoDir, Root: w.Repo.Root()}
	atHead := review.Config{Run: w.run, Scan: scan, Tools: w.tools}
	if !w.NoNotes {
		atHead.Notes = review.NewNotes(w.run.Cache(), w.Repo)
	}
	if w.change != nil {
		config.Change, atHead.OldPath = w.change.Change, w.change.OldPath
	}
	selectors, err := selector.New(ctx, config)
	if err != nil {
		return err
	}
	r := w.newReview(atHead)
	skimmer := w.newSkim(r)
	w.selectors, w.skims, w.reviews = append(w.selectors, selectors), append(w.skims, skimmer), append(w.reviews, r)
	if w.change != nil {
		return w.selectChange(ctx, r, selectors, skimmer)
	}
	selections, err := w.pick(ctx, r, w.siteSources(selectors, skimmer), w.files)
	if err != nil {
		return err
	}
	return w.fill(ctx, r, skimmer, selections, w.files)
}

// selectChange selects on both sides of a change. At the base, only the changed
// files need reading.
func (w *work) selectChange(ctx context.Context, r *review.Review, selectors *selector.Set, skimmer *skim.Source) error {
	changed, err := w.change.Add(ctx, selectors)
	if err != nil {
		return err
	}
	changed.AtHead, r.Verifier.Trusted = r, w.Base
	changed.AtBase = w.newReview(review.Config{Run: w.run, Scan: r.Scan, Tools: w.change.Base, Notes: r.Notes, AtBase: true})
	sources := w.siteSources(changed.Selectors, skimmer)
	now, err := w.pick(ctx, r, append(sources, changed), w.files)
	if err != nil {
		return err
	}
	before, err := w.pick(ctx, changed.AtBase, sources, w.change.OldFiles())
	if err != nil {
		return err
	}
	for i := range before {
		before[i].Sites = append(w.change.Unchanged(now[i].Sites), before[i].Sites...)
	}
	return cmp.Or(w.fill(ctx, r, skimmer, now, w.files), w.fill(ctx, changed.AtBase, skimmer, before, w.filesInPlay(w.Base.Files())))
}

// pick asks each source in turn.
func (w *work) pick(ctx context.Context, r *review.Review, sources []site.Source, files []selectq.File) (selections []site.Selection, err error) {
	in := site.Input{Scan: r.Scan, Tree: r.Tools.Tree(), Files: files, Run: w.run, MayAsk: w.leave >= askSources}
	for _, source := range sources {
		selection, err := source.Select(ctx, in)
		if err != nil {
			return nil, err
		}
		w.unselected, in.Skipped = w.unselected.Plus(selection.Cost), append(in.Skipped, selection.Skipped...)
		in.Earlier, selections = append(in.Earlier, selection.Sites...), append(selections, selection)
	}
	return selections, nil
}

// fill gives a review its sites, and the findings that need no mapping.
func (w *work) fill(ctx context.Context, r *review.Review, skimmer *skim.Source, selections []site.Selection, files []selectq.File) error {
	for _, selection := range selections {
		w.decisions.Waive(selection.Sites)
		r.AddSites(selection.Sites)
		r.Skipped = append(r.Skipped, selection.Skipped...)
	}
	w.addPasses(r, skimmer)
	for _, source := range w.findingSources() {
		findings, err := source.Find(ctx, finding.Input{Scan: r.Scan, Tree: r.Tools.Tree(), Files: files, Sites: r.Sites})
		if err != nil {
			return err
		}
		r.Given = append(r.Given, findings...)
	}
	return nil
}
