package report

// This file words what the review of a change did not cover, which every format says.

import (
	"fmt"

	"canvass/internal/words"
)

const (
	changedNotReviewed = "Changed but not reviewed"
	beyondReach        = "Depends on the change but not reviewed"
)

// leftOut names every changed file that was not reviewed, in texts of about limit
// bytes at most, and then sums up the sites beyond reach.
func leftOut(c Coverage, limit int) (texts []string) {
	for _, group := range byReason(c.ChangedNotReviewed) {
		for i, file := range group.Places {
			last := len(texts) - 1
			if i > 0 && len(texts[last])+len(", ")+len(file.Path) <= limit {
				texts[last] += ", " + file.Path
			} else {
				texts = append(texts, fmt.Sprintf("%s (%s): %s", changedNotReviewed, clip(group.Reason, roomTitle), file.Path))
			}
		}
	}
	for _, group := range byReason(c.BeyondReach) {
		texts = append(texts, beyondReachText(group))
	}
	return texts
}

func beyondReachText(g reasonGroup) string {
	return fmt.Sprintf("%s (%s, %s): %s", beyondReach, words.Count(len(g.Places), "site"), g.Reason, g.examples())
}

func (p *printer) leftOut(c Coverage) {
	p.places(beyondReach, "site", plain, c.BeyondReach)
	if len(c.ChangedNotReviewed) > 0 {
		p.heading(plain, changedNotReviewed, words.Count(len(c.ChangedNotReviewed), "file"))
	}
	for _, group := range byReason(c.ChangedNotReviewed) {
		p.phrase(plain, clip(group.Reason, roomTitle), margin(2))
		for _, file := range group.Places {
			p.line(margin(4), faint.of("- "+file.Path))
		}
	}
}

func mdChangedNotReviewed(files []Place, room int) string {
	return details(changedNotReviewed+" · "+words.Count(len(files), "file"), false, bullets(files, room, "file", func(file Place) string {
		return mdCode(file.Path, roomPlace) + " · " + mdLine(file.Reason, roomTitle)
	}))
}
