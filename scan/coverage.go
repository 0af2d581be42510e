package scan

import (
	"cmp"
	"slices"

	"canvass/scan/finding"
	"canvass/scan/prompt"
	"canvass/scan/report"
	"canvass/scan/review"
	"canvass/scan/site"
)

// coverage counts the sites by their fates. In a dry run, what has not been asked
// yet is no gap, and the only gaps are files that cannot be read.
func (w *work) coverage(findings []*finding.Finding, dry bool) report.Coverage {
	c := report.Coverage{Files: len(w.files)}
	for _, r := range w.reviews {
		c.Skipped = append(c.Skipped, r.Skipped...)
	}
	c.Skipped = slices.CompactFunc(sortPlaces(c.Skipped), func(a, b report.Place) bool { return a.Path == b.Path })
	shares := newShares(w, c.Skipped)
	gaps := map[string]string{} // by path, why some of what changed in a file has no verdict
	reviewed := map[string][]*site.Site{}
	var left []review.Outcome
	for s := range review.Outcomes(w.reviews) {
		place := report.Place{Path: s.Path, Line: s.Line, Reason: s.Reason}
		isGap := s.Fate == review.Unreviewed && (!dry || !s.NeedsAgent())
		if isGap || s.Fate == review.Waived || s.Fate == review.OutOfScope {
			for _, path := range changedPaths(s.Site) {
				gaps[path] = cmp.Or(s.Reason, string(s.Fate))
			}
		}
		switch {
		case s.Fate == review.Waived:
			c.Waived = append(c.Waived, place)
			continue
		case s.Fate == review.Reviewed:
			c.Reviewed++
		case s.Fate == review.Cached:
			c.Cached++
		case s.Fate == review.OutOfScope:
			c.OutOfScope++
			if s.Reason != "" {
				c.BeyondReach = append(c.BeyondReach, place)
			}
		case isGap:
			left = append(left, s)
		}
		if (s.Fate == review.Reviewed || s.Fate == review.Cached) && s.NeedsAgent() {
			reviewed[s.Path] = append(reviewed[s.Path], s.Site)
		}
		c.Sites++
		for _, share := range shares.of(s.Path) {
			share.Sites++
			share.SiteBytes += int64(s.Bytes)
			if isGap {
				share.Unreviewed++
			}
		}
	}
	for _, f := range findings {
		for _, share := range shares.of(f.Path) {
			share.Findings++
		}
	}
	if w.change != nil {
		c.ChangedNotReviewed = w.change.NotReviewed(func(path string) string {
			switch {
			case w.bounds.whyOutside(path) != "":
				return w.bounds.whyOutside(path)
			case slices.Contains(prompt.TriageFiles, path):
				return "canvass's own file"
			}
			return gaps[path]
		})
	}
	sortPlaces(c.BeyondReach)
	c.Unreviewed, c.Source = riskiestFirst(left), w.source(reviewed, c.Skipped)
	if !dry {
		c.Unrated = w.skims.unrated()
	}
	sortPlaces(c.Waived)
	c.Languages, c.Folders = shares.lists()
	w.countAlerts(&c)
	return c
}

func riskiestFirst(left []review.Outcome) (places []report.Place) {
	risks := make(map[*site.Site]int, len(left))
	for _, s := range left {
		risks[s.Site] = s.Risk(s.Scan)
	}
	slices.SortStableFunc(left, func(a, b review.Outcome) int {
		return cmp.Or(risks[b.Site]-risks[a.Site], cmp.Compare(a.Path, b.Path), a.Line-b.Line)
	})
	for _, s := range left {
		places = append(places, report.Place{Path: s.Path, Line: s.Line, Reason: s.Reason, Rating: ratingOf(s.Site)})
	}
	return places
}

func ratingOf(s *site.Site) *int {
	if !s.Rated {
		return nil
	}
	return &s.Rating
}

// changedPaths lists the files whose change a site shows, or stands in for.
func changedPaths(s *site.Site) (paths []string) {
	if s.Edit == nil && s.NeedsAgent() {
		return nil
	}
	if s.Edit != nil {
		for _, removal := range s.Edit.Removed {
			paths = append(paths, removal.Path)
		}
	}
	return slices.Compact(append(paths, s.Path))
}

func sortPlaces(places []report.Place) []report.Place {
	slices.SortStableFunc(places, func(a, b report.Place) int { return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line) })
	return places
}
