package scan

import (
	"context"
	"maps"
	"slices"

	"canvass/internal/memo"
	"canvass/scan/change"
	"canvass/scan/report"
	"canvass/selectq"
	"canvass/shard/outline"
)

// liftExclusions takes back the built-in exclusions that would hide changed code.
// They only guess from a name what a file is. The guess does not hold for a file
// that reviewed code refers to, nor for one that has a signal and is no test.
func (w *sweep) liftExclusions(ctx context.Context, changed []*change.File) error {
	var doubtful []*change.File
	var files []selectq.File
	paths := map[string]bool{}
	for _, f := range changed {
		_, wasExcluded := w.scan.Excluded(f.OldPath)
		isCode := outline.Detect(f.Path, "").Source || f.After != nil && f.After.Language().Source
		if file, ok := w.side.tree.Lookup(f.Path); ok && isCode && w.scan.ExcludedByGuess(f.Path) && !isLockFile(f.Path) && (!f.SameContent || !wasExcluded) {
			doubtful, files, paths[f.Path] = append(doubtful, f), append(files, file), true
		}
	}
	if len(doubtful) == 0 {
		return nil
	}
	selections, err := w.selectors.including(paths).run(ctx, w.side.tree, files)
	if err != nil {
		return err
	}
	w.lifted = map[string]bool{}
	for i, f := range doubtful {
		hasSignal := slices.ContainsFunc(selections[i].Sites, func(s site) bool {
			return slices.ContainsFunc(s.rules(), func(id string) bool { return !ruleOf(w.scan, id).Everywhere })
		})
		if hasSignal && !change.IsTest(f.After) {
			w.lifted[f.Path] = true
		}
	}
	if err := w.liftReferred(ctx, doubtful); err != nil || len(w.lifted) == 0 {
		return err
	}
	w.sites = slices.DeleteFunc(w.sites, func(s *site) bool { return w.lifted[s.Path] })
	w.skipped = slices.DeleteFunc(w.skipped, func(place report.Place) bool { return w.lifted[place.Path] })
	for i, f := range doubtful {
		if !w.lifted[f.Path] {
			continue
		}
		for at := range selections[i].Sites {
			w.sites = append(w.sites, &selections[i].Sites[at])
		}
		if f.Renamed() && w.scan.ExcludedByGuess(f.OldPath) && !change.IsTest(f.Before) {
			w.lifted[f.OldPath] = true // or its old bugs would count as new
		}
	}
	w.selectors = w.selectors.including(w.lifted)
	return nil
}

// liftReferred lifts the files that reviewed code refers to, and those that they refer to.
func (w *sweep) liftReferred(ctx context.Context, doubtful []*change.File) error {
	for before := -1; before < len(w.lifted); {
		before = len(w.lifted)
		scan := w.scan.Including(maps.Clone(w.lifted))
		rest := slices.DeleteFunc(slices.Clone(doubtful), func(f *change.File) bool { return w.lifted[f.Path] })
		referred, err := change.Referred(ctx, w.side.tree, rest, func(path string) bool { _, excluded := scan.Excluded(path); return !excluded })
		if err != nil {
			return err
		}
		for _, f := range rest {
			if referred[f] {
				w.lifted[f.Path] = true
			}
		}
	}
	return nil
}

// including returns the selectors with no exclusion of some paths. What they
// select holds for one change only, so it is not kept.
func (s *selectors) including(paths map[string]bool) *selectors {
	wider := *s
	wider.scan, wider.known = s.scan.Including(paths), memo.Open[selection]("", "", "")
	return &wider
}

// shardLiftedApart leaves the other sites in the shards that a full scan has cached.
func (w *sweep) shardLiftedApart(r *reviewer, sites []*site) []*review {
	if len(w.lifted) == 0 {
		return r.reviews(sites)
	}
	usual := slices.DeleteFunc(slices.Clone(sites), func(s *site) bool { return w.lifted[s.Path] })
	lifted := slices.DeleteFunc(slices.Clone(sites), func(s *site) bool { return !w.lifted[s.Path] })
	return append(r.reviews(usual), r.reviews(lifted)...)
}
