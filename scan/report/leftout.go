package report

import (
	"fmt"
	"slices"

	"canvass/internal/words"
)

// leftOut is a list of places that the review of a change did not cover, which
// every format names.
type leftOut struct {
	Title, Noun string
	Check       string // its name in GitLab's report
	Places      []Place
}

func leftOutOf(c Coverage) []leftOut {
	return slices.DeleteFunc([]leftOut{
		{"Changed but not reviewed", "file", "changed-not-reviewed", c.ChangedNotReviewed},
		{"Depends on the change but not reviewed", "site", "beyond-reach", c.BeyondReach},
	}, func(l leftOut) bool { return len(l.Places) == 0 })
}

// messages names every place with its reason, in texts of about limit bytes at most.
func (l leftOut) messages(limit int) (texts []string) {
	for _, group := range byReason(l.Places) {
		for i, place := range group.Places {
			at, last := location(place.Path, place.Line), len(texts)-1
			if i > 0 && len(texts[last])+len(", ")+len(at) <= limit {
				texts[last] += ", " + at
			} else {
				texts = append(texts, fmt.Sprintf("%s (%s): %s", l.Title, clip(group.Reason, roomTitle), at))
			}
		}
	}
	return texts
}

func (p *printer) leftOut(c Coverage) {
	for _, l := range leftOutOf(c) {
		p.heading(plain, l.Title, words.Count(len(l.Places), l.Noun))
		for _, group := range byReason(l.Places) {
			p.phrase(plain, clip(group.Reason, roomTitle), margin(2))
			for _, place := range group.Places {
				p.line(margin(4), faint.of("- "+location(place.Path, place.Line)))
			}
		}
	}
}

// mdLeftOut shares out the room that the rest of a comment leaves.
func mdLeftOut(c Coverage, room int) string {
	var blocks []string
	lists := leftOutOf(c)
	for _, l := range lists {
		blocks = append(blocks, details(l.Title+" · "+words.Count(len(l.Places), l.Noun), false, bullets(l.Places, room/len(lists), l.Noun, func(place Place) string {
			return mdCode(location(place.Path, place.Line), roomPlace) + " · " + mdLine(place.Reason, roomTitle)
		})))
	}
	return join("\n\n", blocks...)
}
