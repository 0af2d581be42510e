package scan

import (
	"cmp"
	"slices"
	"strings"

	"canvass/scan/change"
	"canvass/scan/dismissal"
	"canvass/scan/report"
	"canvass/scan/rules"
)

// fate is how a site ended.
type fate string

const (
	reviewed   fate = "reviewed"
	cached     fate = "cached"
	outOfScope fate = "out of scope"
	unreviewed fate = "unreviewed"
	waived     fate = "waived"
)

// fateOf is the one place that decides what became of a site. Only a verdict
// that is at hand, with its findings checked or meant to be, counts as a review.
func (p *Plan) fateOf(v *review, s *site) (fate, string) {
	if reason, ok := p.waiver(s); ok {
		return waived, reason
	}
	wanted := slices.Contains(v.wanted, s.ID)
	_, from := v.mapped.Verdict(s.ID)
	switch {
	case v.lost[s.ID] != nil:
		return unreviewed, v.lost[s.ID].Error()
	case !wanted && (from == nil || slices.ContainsFunc(v.findings(), func(f *finding) bool { return f.site == s && f.Status == report.Unverified })):
		return outOfScope, ""
	case from != nil && from.Reused:
		return cached, ""
	case from != nil:
		return reviewed, ""
	case v.mapped.Failures[s.ID] != nil:
		return unreviewed, v.mapped.Failures[s.ID].Error()
	case !p.run.HasAgent():
		return unreviewed, "no agent"
	}
	return unreviewed, "not asked yet"
}

// eachSite visits every site with its fate.
func (p *Plan) eachSite(visit func(s *site, fate fate, reason string)) {
	for _, w := range p.sweeps {
		for _, s := range w.sites {
			if len(s.Asks) == 0 { // exact rules need nobody
				visit(s, reviewed, "")
			}
		}
		for _, v := range w.reviews {
			for _, s := range v.sites {
				fate, reason := p.fateOf(v, s)
				if fate == outOfScope {
					reason = w.beyondReach[s]
				}
				visit(s, fate, reason)
			}
		}
		for _, file := range w.unreadable {
			if reason, ok := p.waiver(file.site); ok && file.site.Sum != "" {
				visit(file.site, waived, reason)
			} else {
				visit(file.site, unreviewed, "the file cannot be reviewed: "+string(file.reason))
			}
		}
	}
}

// coverage counts the sites by their fates. While a scan is only planned, what has
// not been asked yet is the plan, and the only gaps are files that cannot be read.
func (p *Plan) coverage(findings []*finding, planned bool) report.Coverage {
	c := report.Coverage{Files: len(p.files)}
	for _, w := range p.sweeps {
		c.Skipped = append(c.Skipped, w.skipped...)
	}
	c.Skipped = slices.CompactFunc(sortPlaces(c.Skipped), func(a, b report.Place) bool { return a.Path == b.Path })
	shares := p.newShares(c.Skipped)
	gaps := map[string]string{} // by path, why some of what changed in a file has no verdict
	p.eachSite(func(s *site, fate fate, reason string) {
		place := report.Place{Path: s.Path, Line: s.Line, Reason: reason}
		isGap := fate == unreviewed && (!planned || len(s.Asks) == 0)
		if isGap || fate == waived || fate == outOfScope {
			for _, path := range s.changedPaths() {
				gaps[path] = cmp.Or(reason, string(fate))
			}
		}
		switch {
		case fate == waived:
			c.Waived = append(c.Waived, place)
			return
		case fate == reviewed:
			c.Reviewed++
		case fate == cached:
			c.Cached++
		case fate == outOfScope:
			c.OutOfScope++
			if reason != "" {
				c.BeyondReach = append(c.BeyondReach, place)
			}
		case isGap:
			c.Unreviewed = append(c.Unreviewed, place)
		}
		c.Sites++
		for _, share := range shares.of(s.Path) {
			share.Sites++
			share.SiteBytes += int64(s.Bytes)
			if isGap {
				share.Unreviewed++
			}
		}
	})
	for _, f := range findings {
		for _, share := range shares.of(f.Path) {
			share.Findings++
		}
	}
	if p.change != nil {
		c.ChangedNotReviewed = changedNotReviewed(p.change, p.sweeps, p.options.Path, gaps)
	}
	sortPlaces(c.BeyondReach)
	sortPlaces(c.Unreviewed)
	sortPlaces(c.Waived)
	c.Languages, c.Folders = shares.lists()
	return c
}

// changedPaths lists the files whose change the site shows, or stands in for.
func (s *site) changedPaths() (paths []string) {
	if s.edit == nil && len(s.Asks) > 0 {
		return nil
	}
	if s.edit != nil {
		for _, removal := range s.edit.Removed {
			paths = append(paths, removal.Path)
		}
	}
	return slices.Compact(append(paths, s.Path))
}

// changedNotReviewed names the changed files that no scan looks at, and those with gaps.
func changedNotReviewed(c *change.Change, sweeps []*sweep, under string, gaps map[string]string) []report.Place {
	places := []report.Place{}
	for _, file := range c.Files {
		name := file.Name()
		reason := cmp.Or(gaps[name], gaps[file.OldPath])
		switch {
		case !IsUnder(name, under):
			reason = "outside the path that was scanned"
		case name == dismissal.Path:
			reason = "canvass's own file"
		case reason == "" && !slices.ContainsFunc(sweeps, func(w *sweep) bool { return w.passedOver[name] == "" }):
			reason = sweeps[0].passedOver[name]
		}
		if reason != "" {
			places = append(places, report.Place{Path: name, Reason: reason})
		}
	}
	return places
}

func sortPlaces(places []report.Place) []report.Place {
	slices.SortStableFunc(places, func(a, b report.Place) int { return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line) })
	return places
}

// rules describes every rule that ran, with how many sites it selected.
func (p *Plan) rules() []report.Rule {
	var list []report.Rule
	for _, w := range p.sweeps {
		sites := map[string]int{}
		for _, rule := range w.scan.Rules {
			sites[rule.ID] = 0
		}
		for _, s := range w.sites {
			for _, id := range s.rules() {
				sites[id]++
			}
		}
		for id, count := range sites {
			list = append(list, describeRule(w.scan, ruleOf(w.scan, id), count))
		}
	}
	slices.SortFunc(list, func(a, b report.Rule) int { return cmp.Or(cmp.Compare(a.Scan, b.Scan), cmp.Compare(a.ID, b.ID)) })
	return list
}

func describeRule(scan *rules.Scan, rule *rules.Rule, sites int) report.Rule {
	return report.Rule{
		Scan: scan.Name, ID: rule.ID, Title: cmp.Or(rule.Title, rule.ID), Text: strings.TrimSpace(cmp.Or(rule.Exact, rule.Ask)),
		Severity: rule.Severity, CWE: rule.CWE, Sites: sites,
	}
}
