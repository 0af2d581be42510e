package scan

import (
	"context"
	"fmt"

	"canvass/scan/finding"
	"canvass/scan/history"
	"canvass/scan/report"
	"canvass/scan/review"
)

// revisit returns the source that leads back to known findings, or nil. The review of a
// change pays only for that change, so it has one only when it checks a fix.
func (p *picker) revisit() *history.Revisit {
	switch {
	case len(p.Revisit) > 0:
		return history.Revisiting(p.Revisit)
	case p.History == nil || p.Base != nil:
		return nil
	}
	source := p.History.Revisit()
	source.Rules = p.Rules
	source.Follow(p.Pulls.Merged)
	return source
}

// track sets the report against the branch's history. The report has been paid for, so a
// failure is only a notice.
func (w *work) track(ctx context.Context, r *report.Report, findings []*finding.Finding) {
	if w.History == nil {
		return
	}
	bounds := history.Bounds{InPlay: w.bounds.inPlay, Rules: w.Rules, Alerts: w.Alerts}
	settle := func(doubts []finding.Doubt) { review.Settle(ctx, w.reviews, doubts) } // with no answer, a finding is new
	if err := w.History.Record(context.WithoutCancel(ctx), r, history.Outcome{Tree: w.Head, Reviews: w.reviews, Bounds: bounds, Findings: findings, Settle: settle}); err != nil {
		r.Notices = append(r.Notices, fmt.Sprintf("This scan is missing from the history of findings: %v", err))
	}
}
