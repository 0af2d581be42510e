package app

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"canvass/scan/dismissal"
)

// Dismissals reads the work tree's dismissals file, which may be missing.
func Dismissals(root string) (*dismissal.File, error) {
	repo, err := os.OpenRoot(root)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	data, err := repo.ReadFile(dismissal.Path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return dismissal.Parse(dismissal.Path, data)
}

// Dismiss adds findings and waived sites to the repository's dismissals file.
func Dismiss(root, reason string, findings, sites []dismissal.Entry) error {
	if reason = strings.TrimSpace(reason); reason == "" {
		return errors.New("give a --reason, for whoever reviews the dismissal")
	}
	if slices.ContainsFunc(slices.Concat(findings, sites), func(entry dismissal.Entry) bool { return entry.Code == "" }) {
		return errors.New("that has no code in the scan to tie a dismissal to; mend what the report says of it")
	}
	file, err := Dismissals(root)
	if err != nil {
		return err
	}
	for _, entry := range findings {
		entry.Reason = reason
		file.Findings = dismissal.Add(file.Findings, entry)
	}
	for _, entry := range sites {
		entry.Reason = reason
		file.Sites = dismissal.Add(file.Sites, entry)
	}
	data, err := file.Bytes()
	if err != nil {
		return err
	}
	return writeInRepo(root, dismissal.Path, data)
}

// writeInRepo replaces a file whole. A symlink in the repository cannot lead the write outside.
func writeInRepo(root, name string, data []byte) error {
	repo, err := os.OpenRoot(root)
	if err != nil {
		return err
	}
	defer repo.Close()
	temp := fmt.Sprintf("%s.%d", name, os.Getpid())
	if err := errors.Join(repo.MkdirAll(path.Dir(temp), 0o777), repo.WriteFile(temp, data, 0o666)); err != nil {
		return errors.Join(err, repo.Remove(temp))
	}
	return repo.Rename(temp, name)
}

// DismissFindings dismisses the findings whose ids start with these. Each comes from the given run
// or else from the newest scan of dir's repository that has it, unless a later one shows it fixed.
func DismissFindings(runID, dir, reason string, ids []string) ([]dismissal.Entry, error) {
	root, entries, err := findEntries(runID, dir, ids, laterScans.findingEntry)
	if err != nil {
		return nil, err
	}
	return entries, Dismiss(root, reason, entries, nil)
}

// WaiveSites is [DismissFindings] for sites, each named as PATH:LINE.
func WaiveSites(runID, dir, reason string, places []string) ([]dismissal.Entry, error) {
	root, entries, err := findEntries(runID, dir, places, func(_ laterScans, s StoredScan, place string) (dismissal.Entry, error) {
		return siteEntry(s, dir, place)
	})
	if err != nil {
		return nil, err
	}
	return entries, Dismiss(root, reason, nil, entries)
}

// findEntries takes each entry from the newest scan that has it.
func findEntries(runID, dir string, names []string, find func(laterScans, StoredScan, string) (dismissal.Entry, error)) (root string, entries []dismissal.Entry, err error) {
	var later laterScans
	entries = make([]dismissal.Entry, len(names))
	takeFrom := func(s StoredScan) (missing error) {
		for i, name := range names {
			if entries[i].Path == "" {
				entry, err := find(later, s, name)
				entries[i], missing = entry, cmp.Or(missing, err)
			}
		}
		return missing
	}
	var gone error
	stored, err := FindScan(runID, dir, func(s StoredScan) bool {
		missing := takeFrom(s)
		if errors.Is(missing, errGone) {
			gone = cmp.Or(gone, missing)
		}
		later.add(s)
		return missing == nil
	})
	if err == nil {
		err = cmp.Or(gone, takeFrom(stored))
	}
	return stored.Root, entries, err
}

var errGone = errors.New("it seems to be fixed")

func (l laterScans) findingEntry(s StoredScan, id string) (dismissal.Entry, error) {
	switch found := s.FindingsByID(id); len(found) {
	case 0:
		return dismissal.Entry{}, fmt.Errorf("no stored scan of this repository has the finding %q; if it comes from CI, run the same scan here first", id)
	case 1:
		if run := l.LaterRunWithout(found[0]); run != "" {
			return dismissal.Entry{}, fmt.Errorf("the later run %s does not have the finding %s, so %w; if it still stands, add --run %s", run, id, errGone, s.Report.Run.ID)
		}
		return s.Trail.Findings[found[0].ID], nil
	default:
		return dismissal.Entry{}, fmt.Errorf("%d findings start with %q; give the whole id", len(found), id)
	}
}

func siteEntry(s StoredScan, dir, arg string) (dismissal.Entry, error) {
	at := parsePlace(arg)
	sites := s.SitesAt(at.in(s.Root, dir), at.line)
	if len(sites) == 0 {
		return dismissal.Entry{}, fmt.Errorf("no stored scan has a site at %s; a report lists its unreviewed sites as PATH:LINE", arg)
	}
	for _, site := range sites {
		if site.Code != sites[0].Code {
			return dismissal.Entry{}, fmt.Errorf("%s holds %d sites; name one, such as %s:%d", arg, len(sites), site.Path, site.Line)
		}
	}
	return sites[0].Waiver(), nil
}
