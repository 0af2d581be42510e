package app

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"canvass/internal/textfile"
	"canvass/scan"
	"canvass/scan/history"
	"canvass/scan/report"
)

// Lookup says where findings are looked up. With neither Run nor Report, each comes from
// the newest scan that has it.
type Lookup struct {
	Dir    string // a folder of the repository
	Run    string // a run's id
	Report string // a file that --format json wrote, as seen from Dir
	Cache  string // whose history is asked about a finding that no stored run has

	// Among are findings at hand, such as a history's, which outlive their runs. They stand for a report.
	Among []report.Finding
}

func (l Lookup) find(suits func(StoredScan) bool) (StoredScan, error) {
	if l.Among != nil {
		root, err := RepoRoot(cmp.Or(l.Dir, "."))
		return StoredScan{Stored: &scan.Stored{Report: report.Report{Findings: l.Among}}, Root: root}, err
	} else if l.Report == "" {
		s, err := FindScan(l.Run, l.Dir, suits)
		if errors.Is(err, errNoScan) {
			err = fmt.Errorf("%w, or for a finding from CI give that job's JSON report with --report FILE", err)
		}
		return s, err
	} else if l.Run != "" {
		return StoredScan{}, fmt.Errorf("give either the run %s or the report %s", l.Run, l.Report)
	}
	text, err := textfile.Read(Absolute(l.Dir, l.Report))
	if err != nil {
		return StoredScan{}, fmt.Errorf("the report cannot be read: %w", err)
	}
	s := StoredScan{Stored: &scan.Stored{}}
	err = json.Unmarshal([]byte(text), &s.Report)
	if s.Report.Version > report.Version {
		return s, fmt.Errorf("%s was written by a newer canvass; upgrade to read it", l.Report)
	} else if err == nil && s.Report.Run.Canvass == "" {
		err = errors.New("it names no run")
	}
	if err != nil {
		return s, fmt.Errorf("%s is not a scan's whole report as JSON (%w); have the scan write one with --output canvass.json", l.Report, err)
	}
	s.Root, err = RepoRoot(cmp.Or(l.Dir, "."))
	return s, err
}

// inHistory looks among the branch's findings instead, if they have all the ids.
func (l Lookup) inHistory(ctx context.Context, ids ...string) (_ Lookup, ok bool) {
	if l.Among != nil || l.Run+l.Report != "" {
		return l, false
	}
	found, _ := ListFindings(ctx, FindingsQuery{Dir: l.Dir, Cache: l.Cache}) // the caller has a better error to tell
	for _, id := range ids {
		entries, _ := history.Entries(slices.DeleteFunc(slices.Clone(found.Rows), func(row history.Row) bool {
			return row.State == report.StateFixed || !strings.HasPrefix(row.ID, id)
		}))
		if len(entries) != 1 {
			return l, false
		}
		if !slices.ContainsFunc(l.Among, func(f report.Finding) bool { return f.ID == entries[0].ID }) {
			l.Among = append(l.Among, entries[0].Finding)
		}
	}
	return l, l.Among != nil
}

// IsFile reports whether the scan was read from a report file, and so has no folder and no trail.
func (s StoredScan) IsFile() bool { return s.Folder == "" }
