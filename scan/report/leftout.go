package report

// This file words what a scan did not cover, which every format says.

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
	for _, g := range gaps(c) {
		p.places(g)
	}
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

// gap is the sites, or the files, that were left out in one way.
type gap struct {
	Title, Noun string
	Tone        tone
	Places      []Place
}

// Groups has the places by reason.
func (g gap) Groups() []reasonGroup { return byReason(g.Places) }

func (g gap) count() string { return words.Count(len(g.Places), g.Noun) }

// gaps are those that a short report sums up by reason.
func gaps(c Coverage) []gap {
	return []gap{
		{"Not reviewed", "site", caution, c.Unreviewed},
		{"Not fully skimmed", "file", caution, c.Unrated},
		{"Waived", "site", neutral, c.Waived},
		{beyondReach, "site", neutral, c.BeyondReach},
	}
}

func changedGap(c Coverage) gap {
	return gap{changedNotReviewed, "file", neutral, c.ChangedNotReviewed}
}
