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
func (w *work) profile(ctx context.Context) error {
	served := slices.DeleteFunc(slices.Clone(w.Scans), func(scan *rules.Scan) bool { return !w.Profiling.serves(scan) })
	if len(served) == 0 {
		return nil
	}
	p := w.Profiling.Committed
	if p == nil {
		p = profile.Kept(w.run.Cache(), w.governing(), w.Head)
	}
	if p != nil {
		w.remarks = append(w.remarks, p.Remarks(w.governing(), served)...)
	} else if p = w.newProfile(ctx, served); p == nil {
		return ctx.Err()
	}
	w.Scans = slices.Clone(w.Scans)
	for i, scan := range w.Scans {
		if w.Profiling.serves(scan) {
			w.Scans[i] = p.Apply(scan)
		}
	}
	return nil
}

// newProfile makes or prices a profile, or returns nil if the scan goes without.
func (w *work) newProfile(ctx context.Context, scans []*rules.Scan) *profile.Profile {
	const advice = "`canvass profile` writes one to commit, and then every site is reviewed again."
	tree := w.governing()
	switch {
	case w.Profiling.KeptOnly || w.change != nil && len(w.change.Files) == 0 || len(planner.SurveyOf(tree).Languages) == 0:
		return nil
	case w.Part.N != 0:
		w.remarks = append(w.remarks, "This scan has no profile, since parts that each made one would not agree. "+advice)
		w.forgoesProfile = true
		return nil
	case profile.Forgone(w.run, tree):
		w.remarks = append(w.remarks, "This scan has no profile, so that it can reuse the results of an earlier one that had none. "+advice)
		return nil
	case w.leave < askPlanner:
		w.unprofiled = profile.Cost(w.run, tree)
		return profile.Placeholder()
	case !w.run.HasAgent():
		return nil
	}
	p, err := profile.Make(ctx, w.run, tree, scans)
	if p == nil {
		w.remarks = append(w.remarks, fmt.Sprintf("The scan went on, though %v. %s", err, advice))
		w.forgoesProfile = w.run.Queue.Halted() == nil // a halted run pays for nothing that a profile would void
	} else if err != nil {
		w.remarks = append(w.remarks, fmt.Sprintf("The profile could not be kept: %v", err))
	}
	return p
}

// noteNoProfile has later scans go without a profile too, if this one does. That is
// also how the scan which joins the parts comes to agree with them.
func (w *work) noteNoProfile() {
	if w.forgoesProfile && w.run.HasAgent() && !profile.Forgone(w.run, w.governing()) {
		_ = profile.Forgo(w.run, w.governing()) // a full disk is told when a result cannot be stored
	}
}
