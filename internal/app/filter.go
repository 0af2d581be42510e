package app

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"canvass/scan/report"
)

// ResolveFilter checks a filter as a user typed it against a stored scan. Its paths
// may be as seen from dir, or as a report prints them.
func ResolveFilter(filter report.Filter, s StoredScan, dir string) (_ report.Filter, err error) {
	filter.Paths, err = resolvePaths(filter.Paths, s.Root, dir, func(there report.Filter) bool {
		return slices.ContainsFunc(slices.Concat(s.Report.All(), s.Report.Fixed), there.Keeps)
	})
	if err != nil {
		return filter, err
	}
	return filter, filter.Check(&s.Report)
}

// resolvePaths gives typed paths from the root. It refuses one that is not in the work
// tree and has had no findings, which would pass for a clean folder.
func resolvePaths(typed []string, root, dir string, hadFindings func(there report.Filter) bool) (paths []string, _ error) {
	for _, given := range typed {
		path := place{typed: given}.in(root, dir)
		_, err := os.Lstat(filepath.Join(root, path))
		if (err != nil || path != "" && !filepath.IsLocal(path)) && !hadFindings(report.Filter{Paths: []string{path}}) {
			return nil, fmt.Errorf("%q is no file or folder of the repository %s", given, root)
		}
		paths = append(paths, path)
	}
	return paths, nil
}
