package scan

import (
	"context"
	"fmt"

	"canvass/scan/finding"
	"canvass/scan/history"
	"canvass/scan/report"
)

// revisit returns the source that leads back to known findings, or nil. The review of a
// change pays only for that change, so it has one only when it checks a fix.
func (w *work) revisit() *history.Revisit {
	switch {
	case len(w.Revisit) > 0:
		return history.Revisiting(w.Revisit)
	case w.History == nil || w.Base != nil:
		return nil
	}
	source := w.History.Revisit()
	source.Rules = w.Rules
	source.Follow(w.Pulls.Merged)
	return source
}

// track sets the report against the branch's history. The report has been paid for, so a
// failure is only a notice.
func (w *work) track(ctx context.Context, r *report.Report, findings []*finding.Finding) {
	if w.History == nil {
		return
	}
	bounds := history.Bounds{InPlay: w.inPlay, Rules: w.Rules, Alerts: w.Alerts}
	if err := w.History.Record(context.WithoutCancel(ctx), r, history.Outcome{Tree: w.Head, Reviews: w.reviews, Bounds: bounds, Findings: findings}); err != nil {
		r.Notices = append(r.Notices, fmt.Sprintf("This scan is missing from the history of findings: %v", err))
	}
}
