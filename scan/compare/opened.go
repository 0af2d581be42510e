package compare

import (
	"context"
	"slices"

	"canvass/internal/parallel"
	"canvass/runtime"
	"canvass/scan/finding"
	"canvass/scan/report"
)

// askIfOpened asks about each old way in from which the change takes code, if its finding could fail
// the gate. The base's reviewer may have reported the fault from there though a guard kept that way shut.
func (s *Scan) askIfOpened(ctx context.Context, run *runtime.Run, findings []*finding.Finding, threshold Threshold) {
	var of []*finding.Finding
	var ways []*finding.Way
	for _, f := range findings {
		if f.Scan != s.AtHead.Scan.Name || f.New || f.Status != report.Confirmed || !f.Severity.Reaches(threshold(f.Scan)) {
			continue
		}
		for i, way := range f.Ways {
			// Its own site is a way in only if its verifier took it for a fault elsewhere.
			if (way.Site != f.Site || len(f.SameAs) > 0) && way.Edit != nil && len(way.Edit.Removed) > 0 {
				of, ways = append(of, f), append(ways, &f.Ways[i])
			}
		}
	}
	opened, answered := make([]bool, len(ways)), make([]bool, len(ways))
	_ = parallel.Each(context.WithoutCancel(ctx), run.Jobs(), len(ways), func(i int) error {
		alone := new(*of[i])
		alone.Ways, alone.Trace = []finding.Way{*ways[i]}, nil // which may start in another
		var older map[*finding.Finding]bool
		older, answered[i] = s.AtHead.Verifier.Older(ctx, []*finding.Finding{alone}, ways[i].Diff())
		isOlder, said := older[alone]
		opened[i] = said && !isOlder
		return nil
	})
	for i, way := range ways {
		if opened[i] {
			of[i].New, way.New = true, true
		}
	}
	if slices.Contains(answered, false) {
		s.Undone = append(s.Undone, "The verifier did not say whether the change opens a way to some older findings.")
	}
}
