package review

import (
	"context"
	"slices"

	"canvass/internal/parallel"
	"canvass/scan/finding"
	"canvass/scan/site"
)

// Settle puts each doubt to the verifier of its finding's scan, and reports whether
// all were answered. A finding that gets no answer restates nothing.
func Settle(ctx context.Context, reviews []*Review, doubts []finding.Doubt) (answered bool) {
	if len(doubts) == 0 {
		return true
	}
	answers := make([]bool, len(doubts))
	_ = parallel.Each(context.WithoutCancel(ctx), reviews[0].Run.Jobs(), len(doubts), func(i int) error {
		at := slices.IndexFunc(reviews, func(r *Review) bool { return r.Scan.Name == doubts[i].Scan })
		answers[i] = reviews[at].Verifier.Settle(ctx, doubts[i])
		return nil
	})
	return !slices.Contains(answers, false)
}

// FoldRepeats asks whether findings that meet are one fault, and returns those that are left.
// It comes once it is known which are new, and never joins a new one and an old one. So no answer moves the gate.
func FoldRepeats(ctx context.Context, reviews []*Review, findings []*finding.Finding) (left []*finding.Finding, answered bool) {
	var doubts []finding.Doubt
	others, reviewOf, wanted := map[*finding.Finding][]*finding.Finding{}, map[string]*Review{}, map[*site.Site]bool{}
	for _, s := range Shards(reviews) {
		for _, one := range s.Wanted {
			wanted[one] = true
		}
	}
	for _, r := range reviews {
		own := finding.Filter(findings, func(f *finding.Finding) bool { return f.Scan == r.Scan.Name && f.MayRestate() })
		repeatable := finding.Repeatable(r.Tools.Tree(), own)
		for _, f := range own {
			others[f] = finding.Filter(repeatable[f], func(other *finding.Finding) bool { return f.New == other.New && r.mayPassFor(f, other) })
			doubt := finding.Doubt{Finding: f, Unpaid: !slices.ContainsFunc(f.Ways, func(way finding.Way) bool { return wanted[way.Site] })}
			for _, other := range others[f] {
				doubt.Earlier = append(doubt.Earlier, other.Kind())
			}
			if len(doubt.Earlier) > 0 {
				doubts = append(doubts, doubt)
			}
		}
		reviewOf[r.Scan.Name] = r
	}
	answered = Settle(ctx, reviews, doubts)
	folds := finding.Folds{}
	for _, doubt := range doubts {
		f, r := doubt.Finding, reviewOf[doubt.Scan]
		if at := slices.IndexFunc(others[f], func(other *finding.Finding) bool { return f.Restates(other.Kind()) }); at >= 0 {
			for i := range f.Ways { // so that no decision on the other covers what a change brings
				f.Ways[i].New = f.Ways[i].New || r.Change != nil && f.New && f.RoseFrom == "" && f.Ways[i].Site == f.Site
			}
			folds.Add(f, others[f][at], r.mayPassFor)
		}
	}
	return folds.Left(findings), answered
}
