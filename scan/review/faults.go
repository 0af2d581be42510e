package review

import (
	"cmp"
	"context"
	"slices"

	"canvass/scan/finding"
	"canvass/scan/report"
	"canvass/scan/site"
	"canvass/scan/verify"
)

// A finding may stand outside its site, as in a helper that many handlers call. Those
// wait until every shard is mapped, are grouped by their fault, and are verified once.

// regroup groups what the shards have found outside their sites so far, and takes
// the verdicts on that from the cache.
func (r *Review) regroup(ctx context.Context) {
	var confirmed, outside, faults []*finding.Finding
	shardOf := map[*site.Site]*Shard{}
	for _, s := range r.Shards {
		outside, s.faults = append(outside, s.remotes...), nil
		for _, f := range s.remotes {
			shardOf[f.Ways[0].Site] = s
		}
	}
	if len(outside) == 0 {
		return
	}
	// The line that was noted first gives a fault its id, whichever of its ways in are new or reviewed anew.
	since := map[*finding.Finding]int64{}
	for _, f := range outside {
		since[f] = r.Notes.since(f)
	}
	slices.SortFunc(outside, func(a, b *finding.Finding) int {
		return cmp.Or(cmp.Compare(since[a], since[b]), finding.ByPlace(a, b), site.ByPlace(a.Ways[0].Site, b.Ways[0].Site))
	})
	for _, s := range r.Shards {
		confirmed = append(confirmed, finding.Filter(s.findings(), func(f *finding.Finding) bool { return f.Status == report.Confirmed && !f.Removed })...)
	}
	r.joined, faults = finding.Group(confirmed, outside, r.mayPassFor)
	bySite := map[string][]*finding.Finding{}
	for _, f := range faults {
		for slices.Contains(finding.IDs(bySite[f.Site.ID]), f.ID) {
			f.Identify(f.ID, 0)
		}
		bySite[f.Site.ID] = append(bySite[f.Site.ID], f)
	}
	r.faults = nil
	for _, s := range finding.Sites(faults) {
		check := r.Verifier.Recall(ctx, bySite[s.ID])
		r.faults = append(r.faults, check)
		for _, f := range check.Findings {
			for _, way := range f.Ways {
				if shard := shardOf[way.Site]; shard != nil && !slices.Contains(shard.faults, check) {
					shard.faults = append(shard.faults, check)
				}
			}
		}
	}
}

// wantedFaults lists the checks of the faults to which a site in scope leads.
func (r *Review) wantedFaults() []*verify.Check {
	wanted := map[*verify.Check]bool{}
	for _, s := range r.Shards {
		for _, check := range s.faults {
			wanted[check] = wanted[check] || slices.ContainsFunc(check.Findings, func(f *finding.Finding) bool {
				return slices.ContainsFunc(f.Ways, func(way finding.Way) bool { return s.wants(way.Site) })
			})
		}
	}
	return slices.DeleteFunc(slices.Clone(r.faults), func(check *verify.Check) bool { return !wanted[check] })
}

// made lists what the mapping agents found, one finding for each fault. One that
// nobody verified is left out if it is out of scope, since it is not worth failing for.
func (r *Review) made() (findings []*finding.Finding) {
	for f, ways := range r.joined {
		f.AddWays(ways)
	}
	wanted := r.wantedFaults()
	for _, check := range r.faults { // first, since these may add their ways in to a shard's finding
		findings = append(findings, finding.Filter(check.Distinct(r.areOfOneAge), func(f *finding.Finding) bool { return !f.IsUnverified() || slices.Contains(wanted, check) })...)
	}
	for _, s := range r.Shards {
		for _, check := range s.checks {
			findings = append(findings, finding.Filter(check.Distinct(r.areOfOneAge), func(f *finding.Finding) bool { return !f.IsUnverified() || s.wants(f.Site) })...)
		}
	}
	return findings
}

// mayPassFor reports whether a finding may take another's id. One on a line that the change
// under review adds or removes never takes that of older code, which could excuse it.
func (r *Review) mayPassFor(f, other *finding.Finding) bool {
	byChange := func(f *finding.Finding) bool { return f.Removed || r.Change.File(f.Path).Writes(f.Line, f.EndLine) }
	return r.Change == nil || !byChange(f) || byChange(other)
}

// areOfOneAge reports whether the change under review wrote the lines of both findings, or of neither.
func (r *Review) areOfOneAge(f, other *finding.Finding) bool {
	return r.mayPassFor(f, other) && r.mayPassFor(other, f)
}
