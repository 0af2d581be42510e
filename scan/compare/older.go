package compare

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"canvass/internal/parallel"
	"canvass/internal/words"
	"canvass/runtime"
	"canvass/scan/finding"
	"canvass/scan/report"
	"canvass/scan/review"
	"canvass/scan/rules"
	"canvass/scan/site"
	"canvass/shard"
)

// maxDiffBytes bounds the change that a verifier is shown.
const maxDiffBytes = 32 << 10

// Threshold gives the severity from which the findings of a scan, by name, fail the gate.
type Threshold func(scan string) rules.Severity

// MarkOlder decides which findings are new, and returns those that stood at the
// base and are gone. It runs on every scan, for cached findings too, so that a
// re-run cannot pass with the bug still there.
func (c *Change) MarkOlder(ctx context.Context, run *runtime.Run, findings []*finding.Finding, threshold Threshold) (fixed []*finding.Finding, err error) {
	standing := finding.Filter(findings, (*finding.Finding).Stands)
	slices.SortFunc(standing, finding.ByPlace)
	keys := c.keysOf(standing, false)
	var atBase []*finding.Finding
	for _, s := range c.scans {
		found, err := s.findAtBase(ctx, keys)
		if err != nil {
			return nil, err
		}
		atBase = append(atBase, found...)
	}
	atBase = finding.Merge(atBase)
	slices.SortFunc(atBase, finding.ByPlace)
	gone := pair(standing, keys, atBase, c.keysOf(atBase, true), threshold)
	gone = c.markWays(standing, atBase, gone)
	gone = c.pairRestated(ctx, standing, atBase, gone, threshold)
	c.askIfOlder(ctx, run, standing)
	for _, s := range c.scans {
		s.askIfOpened(ctx, run, standing, threshold)
	}

	// Nothing is called fixed while a site of its file waits for a verdict.
	open := map[string]bool{}
	for _, s := range c.scans {
		for _, one := range s.AtHead.Sites {
			if one.Unreadable != "" {
				open[c.OldPath(one.Path)] = true
			}
		}
		for _, shard := range s.AtHead.Shards {
			for _, one := range shard.Sites {
				if !shard.Mapped(one) {
					open[c.OldPath(one.Path)] = true
				}
			}
		}
	}
	stays := finding.FoldedIDs(standing)
	for _, f := range findings {
		stays[f.ID] = stays[f.ID] || f.IsSlight()
	}
	gone = slices.DeleteFunc(gone, func(old *finding.Finding) bool {
		return stays[old.ID] || open[old.Path] || slices.ContainsFunc(old.Ways, func(way finding.Way) bool { return open[way.Path] })
	})
	for _, old := range gone {
		old.New = false
	}
	return gone, nil
}

// findAtBase returns the findings that stand at the base, as far as they bear on
// the change. It pays to review a site there only if it holds a finding's line.
func (s *Scan) findAtBase(ctx context.Context, keys findingKeys) ([]*finding.Finding, error) {
	if err := s.wantAtBase(s.oldLines(keys)); err != nil {
		return nil, err
	}
	review.Recall(ctx, s.AtBase.Run, s.AtBase)
	review.Complete(ctx, s.AtBase.Run, s.AtBase)
	if unfinished := s.AtBase.Unfinished(); unfinished > 0 {
		s.Undone = append(s.Undone, fmt.Sprintf("%s could not be reviewed at the base, so some findings that count as new may be older.", words.Count(unfinished, "shard")))
	}
	return finding.Filter(s.AtBase.Findings(), func(f *finding.Finding) bool { return f.Stands() && !f.IsUnverified() }), nil
}

// wantAtBase narrows the base's review to the sites that hold these lines, making
// new ones around lines that nothing picked there. It also keeps, unwanted, the
// shards whose cached findings the change may have fixed.
func (s *Scan) wantAtBase(lines map[string][]shard.Signal) error {
	affected := map[string]bool{}
	for _, file := range s.Files {
		affected[file.OldPath] = true
	}
	for _, atHead := range s.AtHead.Shards {
		for _, one := range atHead.Sites {
			affected[one.Path] = affected[one.Path] || atHead.HasStale()
		}
	}
	held := map[*shard.Signal]bool{}
	holdsLine := func(one *site.Site) (holds bool) {
		for i, signal := range lines[one.Path] {
			if one.Line <= signal.Line && signal.Line <= one.EndLine && slices.Contains(one.Asks, signal.Rule) {
				holds, held[&lines[one.Path][i]] = true, true
			}
		}
		return holds
	}
	s.AtBase.Shards = slices.DeleteFunc(s.AtBase.Shards, func(atBase *review.Shard) bool {
		holding := site.Filter(atBase.Sites, holdsLine)
		atBase.Wanted = site.Filter(holding, func(one *site.Site) bool { return one.Waiver == nil })
		return len(holding) == 0 && !slices.ContainsFunc(atBase.Sites, func(one *site.Site) bool { return affected[one.Path] })
	})
	var others []*site.Site
	for _, path := range slices.Sorted(maps.Keys(lines)) {
		var signals []shard.Signal
		for i, signal := range lines[path] {
			if !held[&lines[path][i]] && s.Selectors.CouldAsk(signal.Rule, path) {
				signals = append(signals, signal)
			}
		}
		if len(signals) == 0 {
			continue
		}
		doc, err := s.Base.Tree().Doc(path)
		if err != nil {
			return err
		}
		others = append(others, site.Around(s.AtBase.Scan, doc, signals)...)
	}
	s.AtBase.AddSites(others)
	return nil
}

// oldLines finds, by path, the base's lines that may be those of this scan's
// findings. Those of sources need none, since the base's are all known.
func (s *Scan) oldLines(keys findingKeys) map[string][]shard.Signal {
	lines := map[string][]shard.Signal{}
	sought := map[lineKey][]string{} // with no rule, to the rules
	given := map[*finding.Finding]bool{}
	for _, f := range s.AtHead.Given {
		given[f] = true
	}
	var minified []*finding.Finding
	for f, both := range keys {
		if f.Scan != s.AtHead.Scan.Name || given[f] {
			continue
		}
		s.addOldWays(lines, f)
		switch file := s.File(f.Path); {
		case !f.IsOwn(): // only its ways in lead there
		case file == nil:
			lines[f.Path] = append(lines[f.Path], shard.Signal{Line: f.Line, Rule: askedBy(f)})
		case len(file.After.Text(f.Line, f.Line)) > finding.MaxQuotedLine:
			minified = append(minified, f)
		default:
			for _, key := range slices.Concat(both[:]...) {
				key.rule = ""
				sought[key] = append(sought[key], askedBy(f))
			}
		}
	}
	for _, file := range s.Files {
		if file.Before == nil || len(sought)+len(minified) == 0 {
			continue
		}
		keyer := newKeyer(file, file.Before, file.OldPath, true)
		for line := 1; line <= file.Before.Lines(); line++ {
			for _, key := range slices.Concat(keyer.keys(line, "", file.Before.Essence(line))) {
				for _, rule := range slices.Compact(sought[key]) {
					lines[file.OldPath] = append(lines[file.OldPath], shard.Signal{Line: line, Rule: rule})
				}
			}
			for _, f := range minified {
				if at := strings.Index(file.Before.Text(line, line), f.Quote); at >= 0 && f.Path == file.Path {
					lines[file.OldPath] = append(lines[file.OldPath], shard.Signal{Line: line, Columns: []int{at}, Rule: askedBy(f)})
				}
			}
		}
	}
	return lines
}

// askIfOlder gives a second opinion on new findings in code that the change did
// not touch, where a model may simply have missed them at the base.
func (c *Change) askIfOlder(ctx context.Context, run *runtime.Run, findings []*finding.Finding) {
	doubtful := map[*site.Site][]*finding.Finding{}
	for _, f := range findings {
		if f.New && f.RoseFrom == "" && f.Status == report.Confirmed && len(f.Ways) > 0 && !c.touches(f) {
			doubtful[f.Ways[0].Site] = append(doubtful[f.Ways[0].Site], f)
		}
	}
	var shards []*review.Shard
	for _, s := range c.scans {
		shards = append(shards, s.AtHead.Shards...)
	}
	unanswered := make([]bool, len(shards))
	_ = parallel.Each(context.WithoutCancel(ctx), run.Jobs(), len(shards), func(i int) error {
		var asked []*finding.Finding
		for _, s := range shards[i].Sites {
			asked = append(asked, doubtful[s]...)
		}
		if len(asked) == 0 {
			return nil
		}
		diff := c.Diff(filesSeen(shards[i]), 2*maxDiffBytes)
		if len(diff) > maxDiffBytes { // the cause may be in the part that would be cut
			return nil
		}
		older, answered := shards[i].Verifier.Older(ctx, asked, diff)
		for _, f := range finding.Filter(asked, func(f *finding.Finding) bool { return older[f] }) {
			f.New = false
			for way := range f.Ways {
				f.Ways[way].New = false
			}
		}
		unanswered[i] = !answered
		return nil
	})
	if slices.Contains(unanswered, true) {
		c.Undone = append(c.Undone, "The verifier did not say whether some findings are older than the change, so they count as new.")
	}
}

// filesSeen lists a shard's files, and those that its agents were shown.
func filesSeen(shard *review.Shard) (paths []string) {
	for _, s := range shard.Sites {
		paths = append(paths, s.Path)
	}
	for _, answer := range shard.Answers() {
		paths = append(paths, answer.Saw...)
	}
	return paths
}
