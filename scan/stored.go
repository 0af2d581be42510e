package scan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"canvass/journal"
	"canvass/scan/report"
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

// FindingsByID returns the findings of every kind whose id starts with prefix.
func (s *Stored) FindingsByID(prefix string) []report.Finding {
	if len(prefix) < minIDPrefix {
		return nil
	}
	s.index.Do(func() {
		s.byPrefix = map[string][]report.Finding{}
		for _, f := range slices.Concat(s.Report.Findings, s.Report.Dismissed, s.Report.Refuted) {
			start := f.ID[:min(len(f.ID), minIDPrefix)]
			s.byPrefix[start] = append(s.byPrefix[start], f)
		}
	})
	return slices.DeleteFunc(slices.Clone(s.byPrefix[prefix[:minIDPrefix]]), func(f report.Finding) bool { return !strings.HasPrefix(f.ID, prefix) })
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
			if IsUnder(site.Path, path) && (line == 0 || site.Line <= line && line <= site.EndLine) {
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

// SiteOf returns the site that a finding came from.
func (s *Stored) SiteOf(f report.Finding) (Located, bool) {
	for _, site := range s.SitesAt(f.Path, 0) {
		if site.Code == s.Trail.Findings[f.ID].Code && slices.Contains(site.Rules, f.Rule) && (f.Removed || site.Line <= f.Line && f.Line <= site.EndLine) {
			return site, true
		}
	}
	return Located{}, false
}

// Covers reports whether the scan was of a part of the repository that holds path.
func (s *Stored) Covers(path string) bool { return IsUnder(path, s.Report.Scope.Path) }
