package review

import (
	"context"
	"slices"

	"canvass/internal/parallel"
	"canvass/scan/finding"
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
