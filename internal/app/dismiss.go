package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"canvass/runtime/source"
	"canvass/scan/dismissal"
	"canvass/scan/lesson"
	"canvass/scan/report"
)

// Decision is why findings may stand, as a person types it.
type Decision struct {
	Reason string `json:"reason"`
	Kind   string `json:"kind,omitempty"`  // a [report.DismissalKind]
	Until  string `json:"until,omitempty"` // the last day on which it holds, as in 2027-03-31

	// Lesson teaches the verifier about the findings' rules, in the files of Glob or else in all.
	Lesson string `json:"lesson,omitempty"`
	Glob   string `json:"glob,omitempty"`

	// Author is taken from git if it is "".
	Author string `json:"-"`

	// ByAgent signs it as the decision of the author's agent.
	ByAgent bool `json:"-"`
}

// Dismissed is what a decision has added to the repository.
type Dismissed struct {
	Entries []dismissal.Entry // one for each that was named, in order
	Folded  []dismissal.Entry // one for each other finding that those showed as the same cause
	Lessons lesson.List
	Files   []string // to be committed, from the root

	// Barred is set if the policy of a finding's scan does not let its dismissal count.
	Barred bool
}

// DismissFindings dismisses the findings whose ids start with these, and those folded into them: all of them, or with an error none.
func DismissFindings(ctx context.Context, from Lookup, decision Decision, ids []string) (Dismissed, error) {
	var workTree *source.Tree // to which the findings of a report file are tied
	if from.Report != "" || from.Among != nil {
		repo, err := OpenRepo(cmp.Or(from.Dir, "."))
		if err != nil {
			return Dismissed{}, err
		}
		defer repo.Close()
		snapshot, err := repo.WorkTree(ctx)
		if err != nil {
			return Dismissed{}, err
		}
		workTree = source.New(snapshot, memoDir(), repo.Root())
	}
	entryFor := func(s StoredScan, f report.Finding) (dismissal.Entry, error) {
		if s.IsFile() {
			return dismissal.Reported(f, workTree)
		}
		return s.Trail.Findings[f.ID], nil
	}
	barred := false
	var folded []dismissal.Entry
	root, entries, err := findEntries(from, ids, func(later laterScans, s StoredScan, id string) (dismissal.Entry, error) {
		f, err := later.finding(s, id)
		if err != nil {
			return dismissal.Entry{}, err
		} else if decision.Lesson != "" && f.Status == report.Exact {
			return dismissal.Entry{}, fmt.Errorf("the finding %s comes from an exact rule, which no verifier checks; dismiss it without a lesson", id)
		}
		barred = barred || s.Report.Gate.NoDismissals
		for _, part := range f.SameCause {
			if part.Anchor == nil {
				continue
			}
			entry, err := entryFor(s, part)
			if err != nil {
				return entry, err
			}
			folded = append(folded, entry)
		}
		return entryFor(s, f)
	})
	if err != nil {
		if kept, ok := from.inHistory(ctx, ids...); ok {
			return DismissFindings(ctx, kept, decision, ids)
		}
		return Dismissed{}, err
	}
	folded = slices.DeleteFunc(folded, func(entry dismissal.Entry) bool { return slices.ContainsFunc(entries, entry.Same) })
	done, err := decision.record(ctx, root, entries, folded, func(file *dismissal.File) *[]dismissal.Entry { return &file.Findings })
	done.Barred = barred
	return done, err
}

// WaiveSites is [DismissFindings] for sites, each named as PATH:LINE.
func WaiveSites(ctx context.Context, from Lookup, decision Decision, places []string) (Dismissed, error) {
	if decision.Lesson != "" {
		return Dismissed{}, errors.New("a lesson is about a finding, and a waived site has none; leave out --lesson")
	} else if from.Report != "" {
		return Dismissed{}, errors.New("a report does not list sites; run the scan here, with --agent none if it should cost nothing, and leave out --report")
	}
	root, entries, err := findEntries(from, places, func(_ laterScans, s StoredScan, place string) (dismissal.Entry, error) {
		return siteEntry(s, from.Dir, place)
	})
	if err != nil {
		return Dismissed{}, err
	}
	return decision.record(ctx, root, entries, nil, func(file *dismissal.File) *[]dismissal.Entry { return &file.Sites })
}

// entryFinder finds the entry for a name in a scan, given the later scans that lack it.
type entryFinder func(laterScans, StoredScan, string) (dismissal.Entry, error)

// findEntries takes each entry from the newest scan that has it.
func findEntries(from Lookup, names []string, find entryFinder) (root string, entries []dismissal.Entry, err error) {
	if len(names) == 0 {
		return "", nil, errors.New("name at least one finding")
	}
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
	stored, err := from.find(func(s StoredScan) bool {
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

func (l laterScans) finding(s StoredScan, id string) (f report.Finding, err error) {
	switch found := s.FindingsByID(id); {
	case len(found) == 0 && s.IsFile():
		return f, fmt.Errorf("the report has no finding %q", id)
	case len(found) == 0:
		return f, fmt.Errorf("no stored scan of this repository has the finding %q; if it comes from CI, give that job's JSON report with --report FILE", id)
	case len(found) > 1:
		return f, fmt.Errorf("%d findings start with %q; give the whole id", len(found), id)
	case l.LaterRunWithout(found[0]) != "":
		return f, fmt.Errorf("the later run %s does not have the finding %s, so %w; if it still stands, add --run %s", l.LaterRunWithout(found[0]), id, errGone, s.Report.Run.ID)
	default:
		return found[0], nil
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
