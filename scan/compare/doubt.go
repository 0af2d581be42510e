package compare

import (
	"context"
	"slices"

	"canvass/scan/finding"
	"canvass/scan/review"
)

// pairRestated pairs the findings that a verifier takes for one of the base's, and returns
// the rest of gone. It asks only about code that the change leaves as it was, so
// no line that the change adds or guard that it removes there can pass for an old bug.
func (c *Change) pairRestated(ctx context.Context, findings, atBase, gone []*finding.Finding, threshold Threshold) []*finding.Finding {
	sameCode := func(f, old *finding.Finding) bool {
		line := c.File(f.Path).OldLine(f.Line)
		return old.Scan == f.Scan && old.Path == c.OldPath(f.Path) && old.Within == f.Within && len(old.Ways) > 0 &&
			old.Site.Line <= line && line <= old.Site.EndLine && old.Site.Code() == f.Site.Code() &&
			(!f.IsOwn() || slices.Contains(gone, old)) // a caller's review may tell of one that still stands
	}
	var doubts []finding.Doubt
	for _, f := range findings {
		if !f.New || f.Was != nil || !f.MayRestate() || c.File(f.Path).Touches(f.Site.Line, f.Site.EndLine) {
			continue
		}
		doubt := finding.Doubt{Finding: f}
		for _, old := range atBase {
			if sameCode(f, old) {
				doubt.Earlier = append(doubt.Earlier, old.Kind())
			}
		}
		if len(doubt.Earlier) > 0 {
			doubts = append(doubts, doubt)
		}
	}
	var reviews []*review.Review
	for _, s := range c.scans {
		reviews = append(reviews, s.AtHead)
	}
	if !review.Settle(ctx, reviews, doubts) {
		c.Undone = append(c.Undone, "The verifier did not say whether some findings are the base's in other words, so they count as new.")
	}
	var paired []*finding.Finding
	for _, doubt := range doubts {
		f := doubt.Finding
		if at := slices.IndexFunc(atBase, func(old *finding.Finding) bool { return sameCode(f, old) && f.Restates(old.Kind()) }); at >= 0 {
			markOld(f, atBase[at], threshold)
			paired, gone = append(paired, f), finding.Filter(gone, func(old *finding.Finding) bool { return old != f.Was })
		}
	}
	return c.markWays(paired, atBase, gone)
}
