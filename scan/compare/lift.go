package compare

import (
	"context"
	"maps"
	"slices"

	"canvass/runtime/source"
	"canvass/scan/change"
	"canvass/scan/rules"
	"canvass/scan/selector"
	"canvass/selectq"
	"canvass/shard/outline"
)

// lift returns the paths whose built-in exclusions would hide changed code. Those
// only guess from a name what a file is. The guess does not hold for a file that
// reviewed code refers to, nor for one that has a signal and is no test.
func lift(ctx context.Context, head *source.Tree, selectors *selector.Set, changed []*change.File) (map[string]bool, error) {
	scan := selectors.Scan
	var doubtful []*change.File
	var files []selectq.File
	paths := map[string]bool{}
	for _, f := range changed {
		isCode := outline.Detect(f.Path, "").Source || f.After != nil && f.After.Language().Source
		if file, ok := head.Lookup(f.Path); ok && isCode && scan.ExcludedByGuess(f.Path) && !isLockFile(f.Path) && (!f.SameContent || scan.Includes(f.OldPath)) {
			doubtful, files, paths[f.Path] = append(doubtful, f), append(files, file), true
		}
	}
	if len(doubtful) == 0 {
		return nil, nil
	}
	selections, err := selectors.Including(paths).InFiles(ctx, head, files)
	if err != nil {
		return nil, err
	}
	lifted := map[string]bool{}
	for i, f := range doubtful {
		for _, s := range selections[i].Sites {
			if slices.ContainsFunc(s.Rules(), func(id string) bool { return !scan.Rule(id).Everywhere }) && !f.After.IsTest() {
				lifted[f.Path] = true
				break
			}
		}
	}
	if err := liftReferred(ctx, head, scan, doubtful, lifted); err != nil {
		return nil, err
	}
	for _, f := range doubtful {
		if lifted[f.Path] && f.Renamed() && scan.ExcludedByGuess(f.OldPath) && !f.Before.IsTest() {
			lifted[f.OldPath] = true // or its old bugs would count as new
		}
	}
	return lifted, nil
}

// liftReferred adds the files that reviewed code refers to, and those that they refer to.
func liftReferred(ctx context.Context, head *source.Tree, scan *rules.Scan, doubtful []*change.File, lifted map[string]bool) error {
	for before := -1; before < len(lifted); {
		before = len(lifted)
		rest := slices.DeleteFunc(slices.Clone(doubtful), func(f *change.File) bool { return lifted[f.Path] })
		referred, err := change.Referred(ctx, head, rest, scan.Including(maps.Clone(lifted)).Includes)
		if err != nil {
			return err
		}
		for _, f := range rest {
			if referred[f] {
				lifted[f.Path] = true
			}
		}
	}
	return nil
}
