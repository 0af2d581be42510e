package scan

import (
	"cmp"
	"context"

	"canvass/runtime"
	"canvass/scan/finding"
	"canvass/scan/review"
	"canvass/scan/rules"
	"canvass/scan/selector"
	"canvass/scan/site"
	"canvass/scan/skim"
	"canvass/selectq"
)

// skimShare is how much of the cap the skim may take while sites wait for a review.
const skimShare = 1.0 / 3

// selected is what the sources have picked, in shards.
type selected struct {
	// There is one of each for each scan.
	selectors []*selector.Set
	reviews   []*review.Review

	skims   skims
	portion *runtime.Portion // of the cap, for all the skims

	// unselected is what the sources would spend, had they been allowed to ask.
	unselected runtime.Cost
}

// picker asks the sources for each scan in turn.
type picker struct {
	*subject
	selected
	mayAsk bool
}

func selectAll(ctx context.Context, in *subject, leave leave) (selected, error) {
	p := &picker{subject: in, mayAsk: leave >= askSources}
	p.portion = runtime.NewPortion(in.run, skimShare, leave == askAgain)
	for _, scan := range in.Scans {
		if err := p.selectFor(ctx, scan); err != nil {
			return selected{}, err
		}
	}
	in.Part.deal(review.Shards(p.reviews))
	return p.selected, nil
}

// selectFor asks the sources for one scan's sites and findings, and shards them.
func (p *picker) selectFor(ctx context.Context, scan *rules.Scan) error {
	config := selector.Config{Scan: scan, Head: p.Head, All: p.All && !scan.Imported, MemoDir: p.MemoDir, Root: p.Repo.Root()}
	atHead := review.Config{Run: p.run, Scan: scan, Tools: p.tools}
	if !p.NoNotes {
		atHead.Notes = review.NewNotes(p.run.Cache(), p.Repo)
	}
	if p.change != nil {
		config.Change, atHead.Change = p.change.Change, p.change.Change
	}
	selectors, err := selector.New(ctx, config)
	if err != nil {
		return err
	}
	r := p.newReview(atHead)
	skimmer := p.newSkim(r)
	p.selectors, p.reviews = append(p.selectors, selectors), append(p.reviews, r)
	if skimmer != nil {
		p.skims = append(p.skims, scanSkim{skimmer, scan})
	}
	if p.change != nil {
		return p.selectChange(ctx, r, selectors, skimmer)
	}
	selections, err := p.pick(ctx, r, p.siteSources(selectors, skimmer), p.files)
	if err != nil {
		return err
	}
	return p.fill(ctx, r, skimmer, selections, p.files)
}

// selectChange selects on both sides of a change. At the base, only the changed
// files need reading.
func (p *picker) selectChange(ctx context.Context, r *review.Review, selectors *selector.Set, skimmer *skim.Source) error {
	changed, err := p.change.Add(ctx, selectors)
	if err != nil {
		return err
	}
	changed.AtHead, r.Verifier.Trusted = r, p.Base
	changed.AtBase = p.newReview(review.Config{Run: p.run, Scan: r.Scan, Tools: p.change.Base, Notes: r.Notes, AtBase: true})
	sources := p.siteSources(changed.Selectors, skimmer)
	now, err := p.pick(ctx, r, append(sources, changed), p.files)
	if err != nil {
		return err
	}
	before, err := p.pick(ctx, changed.AtBase, sources, p.change.OldFiles())
	if err != nil {
		return err
	}
	for i := range before {
		before[i].Sites = append(p.change.Unchanged(now[i].Sites), before[i].Sites...)
	}
	return cmp.Or(p.fill(ctx, r, skimmer, now, p.files), p.fill(ctx, changed.AtBase, skimmer, before, p.bounds.filter(p.Base.Files())))
}

// pick asks each source in turn.
func (p *picker) pick(ctx context.Context, r *review.Review, sources []site.Source, files []selectq.File) (selections []site.Selection, err error) {
	in := site.Input{Scan: r.Scan, Tree: r.Tools.Tree(), Files: files, Run: p.run, MayAsk: p.mayAsk}
	for _, source := range sources {
		selection, err := source.Select(ctx, in)
		if err != nil {
			return nil, err
		}
		p.unselected, in.Skipped = p.unselected.Plus(selection.Cost), append(in.Skipped, selection.Skipped...)
		in.Earlier, selections = append(in.Earlier, selection.Sites...), append(selections, selection)
	}
	return selections, nil
}

// fill gives a review its sites, and the findings that need no mapping.
func (p *picker) fill(ctx context.Context, r *review.Review, skimmer *skim.Source, selections []site.Selection, files []selectq.File) error {
	for _, selection := range selections {
		p.decisions.Waive(selection.Sites)
		r.AddSites(selection.Sites)
		r.Skipped = append(r.Skipped, selection.Skipped...)
	}
	p.addPasses(r, skimmer)
	for _, source := range p.findingSources() {
		findings, err := source.Find(ctx, finding.Input{Scan: r.Scan, Tree: r.Tools.Tree(), Files: files, Sites: r.Sites})
		if err != nil {
			return err
		}
		r.Given = append(r.Given, findings...)
	}
	return nil
}

// newReview gives a review's verifier what people have decided.
func (p *picker) newReview(config review.Config) *review.Review {
	r := review.New(config)
	r.Verifier.Lessons, r.Verifier.NoIntent = p.Lessons, p.Barred.Intent
	return r
}

// newSkim returns the skim of a review's scan, or nil if it has none.
func (p *picker) newSkim(r *review.Review) *skim.Source {
	if !p.Skim || p.All || r.Scan.Skim == "" {
		return nil
	}
	config := skim.Config{Head: p.Head, Owns: p.Part.owns, Portion: p.portion, MemoDir: p.MemoDir, Root: p.Repo.Root()}
	if p.change != nil {
		config.Change = p.change.Change
	}
	if r.Notes != nil {
		config.HasFinding = func(path string) func(*site.Site, string, []site.Site) bool {
			return r.Notes.Skimmed(r.Scan.Name, path)
		}
	}
	return &skim.Source{Config: config}
}

// addPasses has the sites with the highest rating reviewed again, as often as the options ask.
func (p *picker) addPasses(r *review.Review, skimmer *skim.Source) {
	if skimmer == nil {
		return
	}
	highest := site.Filter(r.Sites, func(s *site.Site) bool { return s.Rating == site.MaxRating })
	for pass := 2; pass <= p.Passes; pass++ {
		copies := make([]*site.Site, len(highest))
		for i, s := range highest {
			copies[i] = new(*s)
			copies[i].Region, copies[i].Apart = skimmer.Region(s.Path), false // only the part that skims it knows its rating
		}
		r.AddPass(pass, copies)
	}
}
