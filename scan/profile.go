package scan

import (
	"context"
	"fmt"
	"slices"

	"canvass/scan/planner"
	"canvass/scan/profile"
	"canvass/scan/rules"
)

// Profiling says where a scan's profile comes from. The zero value has none.
type Profiling struct {
	// Committed, if not nil, serves every scan, and the rest is passed over.
	Committed *profile.Profile

	// For says which scans get the kept profile, or else a new one unless KeptOnly.
	For      Audience
	KeptOnly bool
}

// Audience is the scans that get a profile.
type Audience int

// The audiences.
const (
	NoScan Audience = iota
	ScansThatAsk
	EveryScan
)

func (p Profiling) serves(scan *rules.Scan) bool {
	asksAgent := scan.Changes || slices.ContainsFunc(scan.Rules, func(rule rules.Rule) bool { return rule.Exact == "" })
	return asksAgent && (p.Committed != nil || p.For == EveryScan || p.For == ScansThatAsk && scan.Profile)
}

// profile gives the scans their profile. One that cannot be had stops nothing.
func (p *planning) profile(ctx context.Context) error {
	served := slices.DeleteFunc(slices.Clone(p.Scans), func(scan *rules.Scan) bool { return !p.Profiling.serves(scan) })
	if len(served) == 0 {
		return nil
	}
	used := p.Profiling.Committed
	if used == nil {
		used = profile.Kept(p.run.Cache(), p.governing(), p.Head)
	}
	if used != nil {
		p.remarks = append(p.remarks, used.Remarks(p.governing(), served)...)
	} else if used = p.newProfile(ctx, served); used == nil {
		return ctx.Err()
	}
	p.Scans = slices.Clone(p.Scans)
	for i, scan := range p.Scans {
		if p.Profiling.serves(scan) {
			p.Scans[i] = used.Apply(scan)
		}
	}
	return nil
}

// newProfile makes or prices a profile, or returns nil if the scan goes without.
func (p *planning) newProfile(ctx context.Context, scans []*rules.Scan) *profile.Profile {
	const advice = "`canvass profile` writes one to commit, and then every site is reviewed again."
	tree := p.governing()
	switch {
	case p.Profiling.KeptOnly || p.change != nil && len(p.change.Files) == 0 || len(planner.SurveyOf(tree).Languages) == 0:
		return nil
	case p.Part.N != 0:
		p.remarks = append(p.remarks, "This scan has no profile, since parts that each made one would not agree. "+advice)
		p.forgoesProfile = true
		return nil
	case profile.Forgone(p.run, tree):
		p.remarks = append(p.remarks, "This scan has no profile, so that it can reuse the results of an earlier one that had none. "+advice)
		return nil
	case !p.mayAsk:
		p.unprofiled = profile.Cost(p.run, tree)
		return profile.Placeholder()
	case !p.run.HasAgent():
		return nil
	}
	made, err := profile.Make(ctx, p.run, tree, scans)
	if made == nil {
		p.remarks = append(p.remarks, fmt.Sprintf("The scan went on, though %v. %s", err, advice))
		p.forgoesProfile = p.run.Queue.Halted() == nil // a halted run pays for nothing that a profile would void
	} else if err != nil {
		p.remarks = append(p.remarks, fmt.Sprintf("The profile could not be kept: %v", err))
	}
	return made
}

// forgoProfile has later scans go without a profile too, as this one does. That is
// also how the scan which joins the parts comes to agree with them.
func (s *subject) forgoProfile() {
	if s.run.HasAgent() && !profile.Forgone(s.run, s.governing()) {
		_ = profile.Forgo(s.run, s.governing()) // a full disk is told when a result cannot be stored
	}
}
