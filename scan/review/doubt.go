package review

import (
	"context"
	"slices"

	"canvass/internal/parallel"
	"canvass/scan/finding"
	"canvass/scan/report"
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

// FoldRepeats asks whether findings that meet are one fault, and returns those that are left. It joins
// only those on which nobody has decided, and never a new one and an old one. So no answer moves the gate or a decision.
func FoldRepeats(ctx context.Context, reviews []*Review, findings []*finding.Finding) (left []*finding.Finding, answered bool) {
	var doubts []finding.Doubt
	others, reviewOf, wanted := map[*finding.Finding][]*finding.Finding{}, map[string]*Review{}, map[*site.Site]bool{}
	for _, s := range Shards(reviews) {
		for _, one := range s.Wanted {
			wanted[one] = true
		}
	}
	folds := finding.Folds{}
	for _, r := range reviews {
		open := finding.Filter(findings, func(f *finding.Finding) bool {
			return f.Scan == r.Scan.Name && f.Status == report.Confirmed && f.Dismissal == nil && f.Lapsed == nil
		})
		folds.AddMarked(open, r.mayFold)
		own := finding.Filter(folds.Left(open), (*finding.Finding).MayRestate)
		repeatable := finding.Repeatable(r.Tools.Tree(), own)
		for _, f := range own {
			others[f] = finding.Filter(repeatable[f], func(other *finding.Finding) bool { return r.mayFold(f, other) })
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
	for _, doubt := range doubts {
		f := doubt.Finding
		if at := slices.IndexFunc(others[f], func(other *finding.Finding) bool { return f.Restates(other.Kind()) }); at >= 0 {
			folds.Add(f, others[f][at], reviewOf[f.Scan].mayFold)
		}
	}
	return folds.Left(findings), answered
}

func (r *Review) mayFold(f, into *finding.Finding) bool {
	return f.New == into.New && r.mayPassFor(f, into)
}
