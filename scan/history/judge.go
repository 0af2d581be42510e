package history

import (
	"cmp"
	"slices"

	"canvass/scan/alert"
	"canvass/scan/report"
	"canvass/scan/review"
	"canvass/scan/site"
)

// sight is what one of a run's scans looked at, which decides what it may call fixed.
type sight struct {
	*review.Review
	bounds Bounds

	sites  map[string][]*site.Site // that need an agent
	fates  map[*site.Site]review.Fate
	shards map[*site.Site]*review.Shard

	skipped, unreviewed map[string]bool // files
}

// Bounds say what a run was limited to.
type Bounds struct {
	InPlay func(path string) bool
	Rules  []string    // nil for all
	Alerts *alert.List // nil with no import
}

func sightOf(r *review.Review, bounds Bounds) *sight {
	s := &sight{
		Review: r, bounds: bounds, sites: byPath(r.Sites), fates: map[*site.Site]review.Fate{}, shards: map[*site.Site]*review.Shard{},
		skipped: map[string]bool{}, unreviewed: map[string]bool{},
	}
	for _, file := range r.Skipped {
		s.skipped[file.Path] = true
	}
	for outcome := range review.Outcomes([]*review.Review{r}) {
		s.fates[outcome.Site] = outcome.Fate
		if outcome.Fate == review.Unreviewed {
			s.unreviewed[outcome.Path] = true
		}
		s.skipped[outcome.Path] = s.skipped[outcome.Path] || outcome.Unreadable != ""
	}
	for _, shard := range r.Shards {
		for _, one := range shard.Sites {
			s.shards[one] = shard
		}
	}
	return s
}

// fixes reports whether the scan shows that a finding which it lacks is fixed. At is
// where the finding's code is now.
func (s *sight) fixes(e *Entry, at place) bool {
	excluded := !s.Scan.Includes(at.path)
	switch {
	case at.path != "" && !s.bounds.InPlay(at.path):
		return false
	case s.Scan.Imported: // its rules are only those that its tool still raises
		return (len(s.bounds.Rules) == 0 || slices.Contains(s.bounds.Rules, e.Rule)) && s.bounds.Alerts.Tool(e.Scan).Clears(e.Rule, cmp.Or(at.path, e.Path))
	case !asksAbout(s.Scan, s.bounds.Rules, e):
		return at.path == "" && s.lacksRuleOf(e)
	case at.path != "" && (excluded && !s.Scan.Rule(e.firstRule()).Everywhere || s.skipped[at.path] && !excluded):
		return false
	case e.Status == report.Exact: // a rule that follows a change matches only while that is under review
		return at.line == 0 || !s.Scan.FollowsChange()
	case !s.Run.HasAgent():
		return false
	case e.Removed && !e.OfFile && at.line == 0 && at.path != "": // what was taken out is still missing, and only that change's review shows it
		doc, err := s.Tools.Tree().Doc(at.path)
		isGone := err == nil && e.Within != "" && len(function(doc, e.Within)) == 0
		return isGone && len(s.unreviewed) == 0 || s.showsChangeAt(at)
	}
	return s.reviewedAgain(e, at)
}

// lacksRuleOf reports whether the rule of a finding has been taken out of the scan.
func (s *sight) lacksRuleOf(e *Entry) bool {
	return !s.Scan.Imported && len(s.bounds.Rules) == 0 && !asksAbout(s.Scan, nil, e)
}

// showsChangeAt reports whether a site of the place's name was reviewed with a diff.
func (s *sight) showsChangeAt(at place) bool {
	return !s.unreviewed[at.path] && slices.ContainsFunc(s.sites[at.path], func(one *site.Site) bool {
		return one.Name == at.within && one.Edit != nil && s.hasVerdict(one)
	})
}

func (s *sight) reviewedAgain(e *Entry, at place) bool {
	spots := spotsOf(s.Tools.Tree(), e, at, func(path string) bool { return len(s.sites[path]) > 0 })
	if at.line == 0 && (s.unreviewed[at.path] || len(spots) == 0 && len(s.unreviewed) > 0) {
		return false // the fault may have moved to code that waits for a verdict
	}
	if slices.ContainsFunc(e.WaysIn, func(way report.WayIn) bool { return !s.bounds.InPlay(way.Path) }) {
		return false
	}
	for _, spot := range spots {
		sites := spot.among(s.sites)
		if len(sites) == 0 && (at.line > 0 || e.Unselected) {
			return false
		}
		for _, one := range sites {
			// An answer that is as old as the finding, as one pass's is among several, is no second look. Nor is the small model's.
			isOld := s.fates[one] == review.Cached && spot.own && e.hasCodeOf(one) && !s.shards[one].HasStale() ||
				at.line > 0 && s.shards[one] != nil && s.shards[one].BySmall(one)
			if !s.hasVerdict(one) || isOld {
				return false
			}
		}
	}
	return true
}

func (s *sight) hasVerdict(one *site.Site) bool {
	return s.fates[one] == review.Reviewed || s.fates[one] == review.Cached
}
