package scan

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"canvass/internal/parallel"
	"canvass/internal/words"
	"canvass/scan/report"
	"canvass/scan/rules"
	"canvass/shard"
)

// maxDiffBytes bounds the change that a verifier is shown.
const maxDiffBytes = 32 << 10

// compareWithBase decides which findings are new, and returns those that stood at
// the base and are gone. It runs on every scan, for cached findings too, so that a
// re-run cannot pass with the bug still there.
func (p *Plan) compareWithBase(ctx context.Context, findings []*finding) (fixed []*finding, err error) {
	standing := slices.DeleteFunc(slices.Clone(findings), func(f *finding) bool { return f.Status == report.Refuted })
	slices.SortFunc(standing, byPlace)
	keys := p.twinKeysOf(p.head, standing)
	var atBase []*finding
	for _, w := range p.sweeps {
		found, err := p.findAtBase(ctx, w, keys)
		if err != nil {
			return nil, err
		}
		atBase = append(atBase, found...)
	}
	atBase = merge(atBase)
	slices.SortFunc(atBase, byPlace)
	gone := pair(standing, keys, atBase, p.twinKeysOf(p.base, atBase), p.threshold)
	p.askIfOlder(ctx, standing)

	// Nothing is called fixed while a site of its file waits for a verdict.
	open := map[string]bool{}
	for _, v := range p.reviews() {
		for _, s := range v.sitesWith(v.mapped.Missing(siteIDs(v.sites))) {
			open[p.change.OldPath(s.Path)] = true
		}
	}
	for _, w := range p.sweeps {
		for _, file := range w.unreadable {
			open[p.change.OldPath(file.site.Path)] = true
		}
	}
	return slices.DeleteFunc(gone, func(old *finding) bool { return open[old.Path] }), nil
}

// newOutright reports whether a finding is new whatever the base holds.
func newOutright(f *finding) bool {
	return f.Removed || f.Rule == rules.ChangeRule && f.site.edit.AddsAny(f.Line, f.EndLine)
}

// findAtBase returns the findings that stand at the base, as far as they bear on
// the change. It pays to review a site there only if it holds a twin of a
// finding's line.
func (p *Plan) findAtBase(ctx context.Context, w *sweep, keys twinKeys) ([]*finding, error) {
	reviews, err := p.reviewsAtBase(w, keys)
	if err != nil {
		return nil, err
	}
	_ = parallel.Each(context.WithoutCancel(ctx), p.lookups(), len(reviews), func(i int) error {
		reviews[i].recall(ctx)
		return nil
	})
	p.complete(ctx, "Base", reviews)
	atBase, err := w.exactFindings(p.base, w.baseSites)
	unfinished := 0
	for _, v := range reviews {
		if !v.done() {
			unfinished++
		}
		for _, f := range v.findings() {
			if f.Status == report.Confirmed {
				atBase = append(atBase, f)
			}
		}
	}
	if unfinished > 0 {
		p.undone = append(p.undone, fmt.Sprintf("%s could not be reviewed at the base, so some findings that count as new may be older.", words.Count(unfinished, "shard")))
	}
	return atBase, err
}

// sitesAtBase returns the base's sites that hold a twin of a finding's line: those
// that a full scan has, and new ones around lines that no selector picked there.
func (p *Plan) sitesAtBase(w *sweep, keys twinKeys) (selected map[*site]bool, others []*site, err error) {
	lines := p.twinLines(w, keys)
	selected, held := map[*site]bool{}, map[*shard.Signal]bool{}
	for _, s := range w.baseSites {
		for i, signal := range lines[s.Path] {
			if s.Line <= signal.Line && signal.Line <= s.EndLine && slices.Contains(s.Asks, signal.Rule) {
				selected[s], held[&lines[s.Path][i]] = true, true
			}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(lines)) {
		var signals []shard.Signal
		for i, signal := range lines[path] {
			if !held[&lines[path][i]] && w.selectors.couldAsk(signal.Rule, path) {
				signals = append(signals, signal)
			}
		}
		if len(signals) == 0 {
			continue
		}
		doc, err := p.base.tree.Doc(path)
		if err != nil {
			return nil, nil, err
		}
		for _, s := range sitesAround(w.scan, doc, signals) {
			others = append(others, &s)
		}
	}
	return selected, others, nil
}

// twinLines finds, by path, the base's lines that are twins of an agent's finding.
func (p *Plan) twinLines(w *sweep, keys twinKeys) map[string][]shard.Signal {
	lines := map[string][]shard.Signal{}
	sought := map[twinKey][]string{} // with no rule, to the rules
	var minified []*finding
	for f, both := range keys {
		switch file := p.change.File(f.Path); {
		case f.scan != w.scan || f.Status == report.Exact:
		case file == nil:
			lines[f.Path] = append(lines[f.Path], shard.Signal{Line: f.Line, Rule: f.Rule})
		case len(file.After.Text(f.Line, f.Line)) > maxQuotedLine:
			minified = append(minified, f)
		default:
			for _, key := range slices.Concat(both[:]...) {
				key.rule = ""
				sought[key] = append(sought[key], f.Rule)
			}
		}
	}
	for _, file := range p.change.Files {
		if file.Before == nil || len(sought)+len(minified) == 0 {
			continue
		}
		t := newTwinning(file, file.Before, file.OldPath, true)
		for line := 1; line <= file.Before.Lines(); line++ {
			for _, key := range slices.Concat(t.keys(line, "", file.Before.Essence(line))) {
				for _, rule := range slices.Compact(sought[key]) {
					lines[file.OldPath] = append(lines[file.OldPath], shard.Signal{Line: line, Rule: rule})
				}
			}
			for _, f := range minified {
				if at := strings.Index(file.Before.Text(line, line), f.Quote); at >= 0 && f.Path == file.Path {
					lines[file.OldPath] = append(lines[file.OldPath], shard.Signal{Line: line, Columns: []int{at}, Rule: f.Rule})
				}
			}
		}
	}
	return lines
}

// reviewsAtBase returns the base's shards that hold a twin, in which those sites
// are wanted, and the shards that may hold something that the change has fixed.
func (p *Plan) reviewsAtBase(w *sweep, keys twinKeys) ([]*review, error) {
	selected, others, err := p.sitesAtBase(w, keys)
	affected := map[string]bool{}
	for _, file := range p.change.Files {
		affected[file.OldPath] = true
	}
	for _, v := range w.reviews {
		for _, s := range v.sites {
			affected[s.Path] = affected[s.Path] || v.hasStale()
		}
	}
	reviews := w.baseReviewer.reviews(others)
	for _, v := range w.baseReviews {
		v.wanted = siteIDs(slices.DeleteFunc(slices.Clone(v.sites), func(s *site) bool { return !selected[s] }))
		if len(v.wanted) > 0 || slices.ContainsFunc(v.sites, func(s *site) bool { return affected[s.Path] }) {
			reviews = append(reviews, v)
		}
	}
	for _, v := range reviews {
		p.dropWaived(v)
	}
	return reviews, err
}

// askIfOlder gives a second opinion on new findings in code that the change did
// not touch, where a model may simply have missed them at the base.
func (p *Plan) askIfOlder(ctx context.Context, findings []*finding) {
	doubtful := map[*review][]*finding{}
	var reviews []*review
	for _, f := range findings {
		if f.New && f.RoseFrom == "" && f.Status == report.Confirmed && f.site.edit == nil {
			if doubtful[f.review] == nil {
				reviews = append(reviews, f.review)
			}
			doubtful[f.review] = append(doubtful[f.review], f)
		}
	}
	unanswered := make([]bool, len(reviews))
	_ = parallel.Each(context.WithoutCancel(ctx), p.run.Jobs(), len(reviews), func(i int) error {
		v := reviews[i]
		diff := p.change.Diff(v.filesSeen(), 2*maxDiffBytes)
		if len(diff) > maxDiffBytes { // the cause may be in the part that would be cut
			return nil
		}
		c := v.newCheck(doubtful[v], diff, 0)
		c.answers = c.batch.Recall(ctx, p.run)
		c.batch.Complete(ctx, p.run, c.answers, c.batch.IDs)
		for _, f := range c.findings {
			answer, _ := c.answers.Verdict(f.ID)
			f.New = !answer.Older
		}
		unanswered[i] = len(c.answers.Failures) > 0
		return nil
	})
	if slices.Contains(unanswered, true) {
		p.undone = append(p.undone, "The verifier did not say whether some findings are older than the change, so they count as new.")
	}
}

// filesSeen lists the shard's files, and those that its agents were shown.
func (v *review) filesSeen() []string {
	var paths []string
	for _, s := range v.sites {
		paths = append(paths, s.Path)
	}
	for _, answer := range v.trail().Answers {
		paths = append(paths, answer.saw...)
	}
	return paths
}
