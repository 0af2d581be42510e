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
func ResolveFilter(typed report.Filter, s StoredScan, dir string) (report.Filter, error) {
	filter := typed
	filter.Paths = nil
	for _, given := range typed.Paths {
		path := place{typed: given}.in(s.Root, dir)
		_, err := os.Lstat(filepath.Join(s.Root, path))
		there := report.Filter{Paths: []string{path}}
		if (err != nil || path != "" && !filepath.IsLocal(path)) && !slices.ContainsFunc(slices.Concat(s.Report.All(), s.Report.Fixed), there.Keeps) {
			return filter, fmt.Errorf("%q is no file or folder of the repository %s", given, s.Root)
		}
		filter.Paths = append(filter.Paths, path)
	}
	return filter, filter.Check(&s.Report)
}
