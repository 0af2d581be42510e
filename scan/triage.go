package scan

import (
	"fmt"
	"slices"

	"canvass/scan/dismissal"
	"canvass/scan/finding"
	"canvass/scan/review"
)

// Barred are the ways of setting a finding aside that a policy keeps from the repository.
type Barred struct {
	dismissal.Barred
	Intent bool // its text saying that a finding is by design
}

// newReview gives a review's verifier what people have decided.
func (w *work) newReview(config review.Config) *review.Review {
	r := review.New(config)
	r.Verifier.Lessons, r.Verifier.NoIntent = w.Lessons, w.Barred.Intent
	return r
}

// expiredLessons tells of the lessons that were for some of these findings, and no longer apply.
func (w *work) expiredLessons(open []*finding.Finding) (notices []string) {
	for _, l := range w.Lessons {
		if l.Until.Passed() && slices.ContainsFunc(open, func(f *finding.Finding) bool { return l.Covers(f.FirstRule(), f.Path) }) {
			notices = append(notices, fmt.Sprintf("A lesson held until %s, and no longer applies: %s", l.Until, finding.Prose(l.Text, finding.MaxTitleBytes)))
		}
	}
	return notices
}
