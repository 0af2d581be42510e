package skim

import (
	"context"
	"fmt"
	"slices"

	"canvass/internal/memo"
	"canvass/internal/parallel"
	"canvass/runtime/source"
	"canvass/scan/rules"
	"canvass/scan/site"
	"canvass/shard"
)

// minPicked is the rating from which a block is a site.
const minPicked = 2

// pick rates the earlier sources' sites, and returns sites for the rest of what deserves a review.
func (s *Source) pick(ctx context.Context, in site.Input, files []*File) ([]*site.Site, error) {
	earlier := map[string][]*site.Site{}
	for _, one := range in.Earlier {
		if one.NeedsAgent() {
			earlier[one.Path] = append(earlier[one.Path], one)
		}
	}
	picked := make([][]*site.Site, len(files))
	err := parallel.Each(ctx, parallel.Cores(), len(files), func(i int) (err error) {
		f := files[i]
		for _, one := range earlier[f.Path] {
			s.mark(f, one)
			one.Why = "" // or its shard would be another with a skim than without
		}
		picked[i], err = s.sitesIn(in, f, earlier[f.Path])
		return err
	})
	return slices.Concat(picked...), err
}

// mark gives a site the highest rating of the blocks that it lies in, or that are parts of its function.
func (s *Source) mark(f *File, one *site.Site) {
	lines := [2]int{one.Line, one.EndLine}
	if one.Parts > 0 {
		lines = one.Block
	}
	first, _ := slices.BinarySearchFunc(f.blocks, lines[0], func(b block, line int) int { return int(b.EndLine) - line })
	for _, b := range f.blocks[first:] {
		if int(b.Line) > lines[1] {
			return
		}
		if r, ok := s.ratings.get(b.Key); ok && (!one.Rated || int(r.Rating) > one.Rating) {
			one.Rated, one.Rating, one.Why = true, int(r.Rating), r.Why
		}
	}
}

// sitesIn returns a file's sites: the blocks with a high rating, and those with a finding.
func (s *Source) sitesIn(in site.Input, f *File, earlier []*site.Site) ([]*site.Site, error) {
	var hasFinding func(*site.Site, string, []site.Site) bool
	if s.HasFinding != nil && len(f.blocks) > 0 {
		hasFinding = s.HasFinding(f.Path)
	}
	isHigh := func(b block) bool {
		r, _ := s.ratings.get(b.Key)
		return r.Rating >= minPicked
	}
	var offsets []int
	for _, b := range f.blocks {
		if hasFinding != nil || isHigh(b) {
			offsets = append(offsets, int(b.Offset))
		}
	}
	if len(offsets) == 0 {
		return nil, nil
	}
	key := memo.KeyOf(fmt.Sprint(f.key, offsets, site.IDs(earlier)))
	kept, known := s.picks.Get(key)
	if !known {
		doc, err := in.Tree.Load(f.Path)
		if err != nil {
			return nil, err
		}
		for _, one := range beside(in.Scan, doc, offsets, earlier) {
			kept = append(kept, *one)
		}
		s.picks.Put(key, kept)
	}
	var sites []*site.Site
	for _, one := range kept { // a copy, since later stages write on it
		s.mark(f, &one)
		one.Region = s.regions.of(f.Path)
		if one.Rating < minPicked {
			text, err := one.Text(in.Tree)
			if err != nil {
				return nil, err
			}
			if hasFinding == nil || !hasFinding(&one, text, kept) {
				continue
			}
		}
		sites = append(sites, &one)
	}
	return sites, nil
}

// beside makes sites of the blocks at some offsets, less what earlier sites show in full.
func beside(scan *rules.Scan, doc *source.Doc, offsets []int, earlier []*site.Site) (sites []*site.Site) {
	shown := make([]bool, doc.Lines()+2)
	for _, one := range earlier {
		for line := one.Line; line <= one.EndLine && one.Bytes == len(doc.Text(one.Line, one.EndLine)); line++ {
			shown[line] = true
		}
	}
	var rest []shard.Signal
	isPicked := func(s *site.Site) bool {
		_, found := slices.BinarySearch(offsets, s.Offset(doc))
		return found
	}
	all, inParts := site.Around(scan, doc, cover(doc)), map[[2]int]bool{}
	for _, s := range site.Filter(all, isPicked) {
		inParts[s.Block] = s.Parts > 0
	}
	for _, whole := range all {
		if !isPicked(whole) && !inParts[whole.Block] { // a function is reviewed whole
			continue
		}
		signals, divisible := unshown(doc, whole, shown)
		switch {
		case len(signals) == 0:
		case divisible && slices.Contains(shown[whole.Line:whole.EndLine+1], true):
			rest = append(rest, signals...)
		case !slices.ContainsFunc(earlier, func(one *site.Site) bool { return one.ID == whole.ID }):
			sites = append(sites, whole)
		}
	}
	return append(sites, site.Around(scan, doc, rest)...)
}

// unshown returns a signal for each run of a site's lines that no earlier site shows. They
// are divisible from the rest if each run is made of whole paragraphs.
func unshown(doc *source.Doc, whole *site.Site, shown []bool) (runs []shard.Signal, divisible bool) {
	open := false
	for line := whole.Line; line <= whole.EndLine; line++ {
		switch {
		case doc.Blank(line):
		case shown[line]:
			open = false
		case open:
			runs[len(runs)-1].EndLine = line
		default:
			runs, open = append(runs, shard.Signal{Line: line, EndLine: line, Rule: rules.SkimRule}), true
		}
	}
	runs = substantial(doc, runs)
	return runs, !slices.ContainsFunc(runs, func(run shard.Signal) bool {
		first, _ := doc.BlockAt(run.Line)
		last, _ := doc.BlockAt(run.EndLine)
		return first.Start != run.Line || last.End != run.EndLine
	})
}
