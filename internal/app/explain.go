package app

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"canvass/scan"
	"canvass/scan/report"
)

// Explanation is what a stored scan has on a finding or a place.
type Explanation struct {
	StoredScan
	Findings []report.Finding // those whose id starts with the subject

	// With no such finding, the subject is this path from the root, and holds these sites.
	Path  string
	Line  int // or 0
	Sites []scan.Located

	laterScans
}

// Explain looks up a finding's id, or a PATH[:LINE] as seen from the lookup's folder.
func Explain(ctx context.Context, from Lookup, subject string) (Explanation, error) {
	e, err := explain(from, subject)
	if err != nil {
		if kept, ok := from.inHistory(ctx, subject); ok {
			return explain(kept, subject)
		}
	}
	return e, err
}

func explain(from Lookup, subject string) (e Explanation, err error) {
	at, dir := parsePlace(subject), from.Dir
	if from.Report == "" {
		from.Dir = at.repo(dir)
	}
	exists := func(s StoredScan) bool {
		_, err := os.Lstat(filepath.Join(s.Root, at.in(s.Root, dir)))
		return err == nil
	}
	e.StoredScan, err = from.find(func(s StoredScan) bool {
		has := len(s.FindingsByID(subject)) > 0 || exists(s) && s.Covers(at.in(s.Root, dir))
		if !has {
			e.add(s)
		}
		return has
	})
	if err != nil {
		return e, err
	}
	e.Path, e.Line = at.in(e.Root, dir), at.line
	e.Findings, e.Sites = e.FindingsByID(subject), e.SitesAt(e.Path, at.line)
	if len(e.Findings) == 0 && len(e.Sites) == 0 && !exists(e.StoredScan) && len(e.FindingsThere()) == 0 {
		if e.IsFile() {
			return e, fmt.Errorf("%q is neither a finding of the report nor a path in this repository", subject)
		}
		return e, fmt.Errorf("%q is neither a finding of a stored scan nor a path in this repository; for a finding from CI, give that job's JSON report with --report FILE", subject)
	}
	return e, nil
}

// FindingsThere returns the findings that stand at the place, in a site or not.
func (e Explanation) FindingsThere() []report.Finding {
	return slices.DeleteFunc(e.Report.All(), func(f report.Finding) bool {
		return !report.IsUnder(f.Path, e.Path) || e.Line != 0 && (e.Line < f.Line || e.Line > f.EndLine)
	})
}

// laterScans are the whole scans that a search for a finding passed over, newest first.
type laterScans []laterScan

// laterScan says what a run looked at, without holding on to its report.
type laterScan struct {
	id, path string
	scans    []string
}

func (l *laterScans) add(s StoredScan) {
	if s.Report.Whole && s.Report.Scope.Rev == "" { // a later scan may be of an earlier commit
		*l = append(*l, laterScan{s.Report.Run.ID, s.Report.Scope.Path, s.Report.Scans})
	}
}

// LaterRunWithout returns the newest run that would have had the finding if it still stood, or "".
func (l laterScans) LaterRunWithout(f report.Finding) string {
	for _, s := range l {
		if report.IsUnder(f.Path, s.path) && slices.Contains(s.scans, f.Scan) {
			return s.id
		}
	}
	return ""
}
