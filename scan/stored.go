package scan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"canvass/journal"
	"canvass/scan/report"
	"canvass/scan/rules"
)

// minIDPrefix is how much of a finding's id is enough to name it.
const minIDPrefix = 4

// Stored is what a scan left in its run's folder.
type Stored struct {
	Report report.Report
	Trail  Trail

	index    sync.Once
	byPrefix map[string][]report.Finding // by the start of their ids
}

// LoadReport reads the report of a run.
func LoadReport(run journal.Folder) (*report.Report, error) {
	var r report.Report
	if err := run.Load(ReportFile, &r); err != nil {
		return nil, err
	}
	if r.Version > report.Version {
		return nil, fmt.Errorf("run %s was made by a newer canvass; upgrade to read it", run.ID())
	}
	return &r, nil
}

// Load reads the report and the trail of a run.
func Load(run journal.Folder) (*Stored, error) {
	r, err := LoadReport(run)
	if err != nil {
		return nil, err
	}
	stored := &Stored{Report: *r}
	return stored, run.Load(trailFile, &stored.Trail)
}

// FindingsByID returns the findings of every kind, folded ones too, whose id starts with prefix.
func (s *Stored) FindingsByID(prefix string) []report.Finding {
	if len(prefix) < minIDPrefix {
		return nil
	}
	s.index.Do(func() {
		s.byPrefix = map[string][]report.Finding{}
		listed := s.Report.All()
		for i, f := range append(listed, s.Report.Folded()...) {
			start := f.ID[:min(len(f.ID), minIDPrefix)]
			// What one scan has folded, another may list.
			if i < len(listed) || !slices.ContainsFunc(s.byPrefix[start], func(known report.Finding) bool { return known.ID == f.ID }) {
				s.byPrefix[start] = append(s.byPrefix[start], f)
			}
		}
	})
	return slices.DeleteFunc(slices.Clone(s.byPrefix[prefix[:minIDPrefix]]), func(f report.Finding) bool { return !strings.HasPrefix(f.ID, prefix) })
}

// Listed returns the finding that f is folded into, or else f.
func (s *Stored) Listed(f report.Finding) report.Finding {
	for _, other := range s.FindingsByID(f.DuplicateOf) {
		if slices.ContainsFunc(other.SameCause, func(folded report.Finding) bool { return folded.ID == f.ID }) {
			return other
		}
	}
	return f
}

// Located is a site with the shard that it was in, which is nil if it was in none.
type Located struct {
	SiteTrail
	Shard *ShardTrail
}

// SitesAt returns the sites in a file or a folder, and only those around a line
// if that is not 0.
func (s *Stored) SitesAt(path string, line int) []Located {
	var found []Located
	add := func(sites []SiteTrail, shard *ShardTrail) {
		for _, site := range sites {
			if report.IsUnder(site.Path, path) && (line == 0 || site.Line <= line && line <= site.EndLine) {
				found = append(found, Located{site, shard})
			}
		}
	}
	for i := range s.Trail.Shards {
		add(s.Trail.Shards[i].Sites, &s.Trail.Shards[i])
	}
	add(s.Trail.Unsharded, nil)
	slices.SortStableFunc(found, func(a, b Located) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line)
	})
	return found
}

// SitesOf returns the sites whose review led to a finding.
func (s *Stored) SitesOf(f report.Finding) []Located {
	places := f.WaysIn
	if len(places) == 0 {
		places = []report.WayIn{{Path: f.Path}}
	}
	var sites []Located
	seen := map[string]bool{}
	for _, place := range places {
		if !seen[place.Path] {
			sites = append(sites, slices.DeleteFunc(s.SitesAt(place.Path, 0), func(site Located) bool { return !s.LedTo(site, f) })...)
		}
		seen[place.Path] = true
	}
	return sites
}

// LedTo reports whether a site is one of a finding's ways in. A finding that has
// none, as an exact rule's may, came from the site that it stands in.
func (s *Stored) LedTo(site Located, f report.Finding) bool {
	if site.Shard != nil && site.Shard.Scan != f.Scan {
		return false
	}
	holds := func(path string, line int) bool {
		return site.Path == path && site.Line <= line && line <= site.EndLine
	}
	if len(f.WaysIn) > 0 {
		return slices.ContainsFunc(f.WaysIn, func(way report.WayIn) bool { return holds(way.Path, way.Line) })
	}
	return site.Code == s.Trail.Findings[f.ID].Code && slices.Contains(site.Rules, f.Rule) && (f.Removed || holds(f.Path, f.Line))
}

// Unselected reports whether a finding was met only in code that no selector picks:
// a changed hunk, a block that the skim chose, or one that was revisited for it.
func (s *Stored) Unselected(f report.Finding) bool {
	selects := func(rule string) bool { return rule != rules.ChangeRule && rule != rules.SkimRule }
	selected := func(site Located) bool { return !site.Revisited && slices.ContainsFunc(site.Rules, selects) }
	sites := s.SitesOf(f)
	return !selects(f.Rule) || len(sites) > 0 && !slices.ContainsFunc(sites, selected)
}

// Covers reports whether the scan was of a part of the repository that holds path.
func (s *Stored) Covers(path string) bool { return s.WhyOutside(path) == "" }

// WhyOutside says why the scan did not look at path, or is "" if it did.
func (s *Stored) WhyOutside(path string) string {
	b, _ := boundsOf(s.Report.Scope) // the scan has compiled the same globs
	return b.whyOutside(path)
}

// RatingAt returns the skim's highest rating of a line, or of a whole file if that is 0.
func (s *Stored) RatingAt(path string, line int) (rating int, rated bool) {
	for _, block := range s.Trail.Ratings[path] {
		if line == 0 || block[0] <= line && line <= block[1] {
			rating, rated = max(rating, block[2]), true
		}
	}
	return rating, rated
}
