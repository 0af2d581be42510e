package history

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"
	"time"

	"canvass/cache"
	"canvass/scan/report"
	"canvass/selectq"
)

// Branch says whose history a scan belongs to.
type Branch struct {
	Name    string   // "" in a folder without git
	Default string   // the repository's default branch, if that is known
	Bases   []string // it starts from the first of these that has a history

	Commit selectq.ObjectID // that is scanned, or that the work tree stands on

	// ReadOnly compares the scan with the history, and leaves that as it is. So does a
	// scan of a commit that the history has passed, such as an old job's, unless MayRewind.
	ReadOnly, MayRewind bool
}

// Tracker follows one scan's findings in the history of its branch.
type Tracker struct {
	Now func() time.Time

	store  *cache.Store
	repo   *selectq.Repo
	branch Branch
	head   Revision
	files  repository

	branchHistory
	stored    []byte   // the history as it was read, with no origin, if there was one
	inherited []*Entry // the base's findings, which the branch gets once it has their code
	reached   map[string]bool
}

// Open reads a branch's history. A branch that has none starts from its base's, as that
// stood where the two parted.
func Open(store *cache.Store, repo *selectq.Repo, branch Branch) (_ *Tracker, err error) {
	t := &Tracker{Now: time.Now, store: store, repo: repo, branch: branch, files: openRepository(store, repo.Identity()), reached: map[string]bool{}}
	if t.branchHistory, err = t.files.load(branch.Name); err != nil {
		return nil, err
	}
	base, err := t.base()
	if err != nil {
		return nil, err
	}
	t.inherited = base.entries
	if committed, err := repo.Committed(branch.Commit); err == nil {
		// A date in the future must not hold the history still until then.
		t.head = Revision{string(branch.Commit), slices.MinFunc([]time.Time{committed, t.Now().UTC().Truncate(time.Second)}, time.Time.Compare)}
	}
	if !branch.MayRewind && !t.reaches(t.Revision) {
		common, err := repo.MergeBase(branch.Commit, selectq.ObjectID(t.Commit)) // or a forced push has parted them
		t.branch.ReadOnly = t.branch.ReadOnly || err != nil || common == branch.Commit
	}
	if len(t.from) == 0 {
		t.entries, t.inherited = t.rewind(base)
	} else if t.branch.ReadOnly {
		t.entries, t.inherited = t.rewind(t.branchHistory)
	} else if len(t.from) == 1 && len(t.damaged) == 0 {
		t.stored, _ = encode(header{}, t.entries) // they were read from JSON
	}
	return t, nil
}

// Lost reports whether the branch has a history of which nothing could be read.
func (t *Tracker) Lost() bool { return len(t.from) == 0 && len(t.files.namesOf(t.branch.Name)) > 0 }

// base loads the history that the branch starts from. One with no history and no known
// base, as a default branch that has been renamed, takes what stands for the repository.
func (t *Tracker) base() (h branchHistory, err error) {
	for _, name := range t.branch.Bases {
		if h, err = t.files.load(name); err != nil || len(h.from) > 0 {
			return h, err
		}
	}
	if len(t.from) > 0 {
		return h, nil
	}
	newest, err := t.files.newest()
	if newest == nil {
		return h, err
	}
	return t.files.load(cmp.Or(newest.Default, newest.Branch))
}

// rewind takes back the events of commits that the scanned one does not have. It
// returns apart the findings that were first seen on those.
func (t *Tracker) rewind(h branchHistory) (had, later []*Entry) {
	for _, e := range h.entries {
		known := len(e.Events)
		for known > 0 && !t.reaches(h.Revision) && !t.reaches(e.Events[known-1].Revision) {
			known--
		}
		if known == 0 {
			later = append(later, e)
			continue
		}
		if known < len(e.Events) {
			e.Events, e.State = e.Events[:known], e.Events[known-1].State
			e.date()
		}
		had = append(had, e)
		if e.State.IsOpen() {
			e.State = report.StatePersisting
		}
	}
	return had, later
}

// reaches reports whether the scanned commit follows from that one. Where the clone
// does not show it, it is taken to, unless it is the older of the two.
func (t *Tracker) reaches(r Revision) bool {
	reached, known := t.reached[r.Commit]
	if !known {
		base, err := t.repo.MergeBase(selectq.ObjectID(r.Commit), t.branch.Commit)
		reached = string(base) == r.Commit || err != nil && (t.head.Commit == "" || !r.Committed.After(t.head.Committed))
		t.reached[r.Commit] = reached
	}
	return reached
}

// Revisit returns the source that leads back to the branch's findings, and to those
// of any change that it has merged.
func (t *Tracker) Revisit() *Revisit { return &Revisit{known: t.entries, leads: t.readLeads()} }

// save writes the history if the scan has changed it.
func (t *Tracker) save(now time.Time, noDismissals bool) error {
	name := t.repo.Identity()
	if filepath.IsAbs(name) {
		name = t.repo.Root()
	}
	for _, e := range t.entries {
		e.Repository, e.Branch = name, t.branch.Name
	}
	origin := Origin{Repository: name, Branch: t.branch.Name, Default: cmp.Or(t.branch.Default, t.Default), Root: t.repo.Root(), Revision: t.head, Time: now, NoDismissals: noDismissals}
	current, err := encode(header{}, t.entries)
	if err != nil || t.branch.ReadOnly || bytes.Equal(t.stored, current) && origin.Default == t.Default && origin.NoDismissals == t.NoDismissals {
		return err
	}
	t.Origin = origin
	return t.files.save(t.branchHistory)
}

// now is never before the history's last change, whatever two machines' clocks say.
func (t *Tracker) now() time.Time {
	return slices.MaxFunc([]time.Time{t.Now().UTC().Truncate(time.Millisecond), t.Time.Add(time.Millisecond)}, time.Time.Compare)
}
