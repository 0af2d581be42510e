package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"canvass/cache"
	"canvass/scan/dismissal"
	"canvass/scan/history"
	"canvass/scan/report"
	"canvass/selectq"
)

// FindingsQuery says which findings to list.
type FindingsQuery struct {
	// Dir is a place in the repository, from which the filter's paths may be given.
	// With All, every repository that the cache knows is listed instead.
	Dir string
	All bool

	// Branch is by default the one that is checked out or, with All, each default branch.
	Branch string

	Cache  string // as the setting; "" is the user's
	Filter report.Filter
}

// Findings are what scans have found over time.
type Findings struct {
	// Origins has each repository that has a history, whether or not a row of it passed.
	Origins []*history.Origin

	// Rows go by repository, then by state, then the gravest first. [history.Entries]
	// reads the whole of any of them, and [history.Trend] counts them by day.
	Rows []history.Row

	Warnings []string

	// Folder gains a file whenever a scan on this machine changes a history.
	Folder string
}

// ListFindings lists findings with their states. It needs no agent, and no stored run.
func ListFindings(ctx context.Context, q FindingsQuery) (found Findings, err error) {
	settings, _, err := Settings{Cache: q.Cache, CacheReadOnly: true}.WithUserFile()
	if err != nil {
		return found, err
	}
	store, err := settings.openCache()
	if err != nil {
		return found, err
	}
	var listings []history.Listing
	root := ""
	if q.All {
		listings, err = history.ListAll(ctx, store, q.Branch)
	} else {
		root, listings, err = q.listOne(store)
	}
	if err != nil {
		return found, err
	}
	if err := store.RemoteTrouble(); err != nil {
		found.Warnings = append(found.Warnings, fmt.Sprintf("the shared cache failed, so this is only what this machine knows: %v", err))
	}
	if q.Filter.Paths, err = q.pathsFromRoot(root, listings); err != nil {
		return found, err
	}
	kept := make([][]history.Row, len(listings))
	for i, l := range listings {
		tree, err := q.workTreeOf(l)
		if err := errors.Join(err, l.Decide(tree, time.Now())); err != nil {
			found.Warnings = append(found.Warnings, fmt.Sprintf("the dismissals of %s are as its last scan had them: %v", l.Repository, err))
		}
		found.Origins, kept[i] = append(found.Origins, l.Origin), history.Select(l.Rows, q.Filter)
	}
	found.Rows, found.Folder = slices.Concat(kept...), history.Folder(store)
	return found, nil
}

func (q FindingsQuery) listOne(store *cache.Store) (root string, _ []history.Listing, err error) {
	repo, err := selectq.Open(cmp.Or(q.Dir, "."), selectq.Options{})
	if err != nil {
		return "", nil, err
	}
	defer repo.Close()
	branches := []string{q.Branch}
	if q.Branch == "" {
		b := findBranch(repo, "", "")
		branches = append([]string{b.Name}, b.Bases...)
	}
	l, err := history.List(store, repo.Identity(), branches...)
	if err != nil || l.Origin == nil {
		return repo.Root(), nil, err
	}
	l.Root = repo.Root()
	return l.Root, []history.Listing{l}, nil
}

// pathsFromRoot gives the paths of the query's filter as findings have them.
func (q FindingsQuery) pathsFromRoot(root string, listings []history.Listing) (paths []string, _ error) {
	if !q.All {
		return resolvePaths(q.Filter.Paths, root, cmp.Or(q.Dir, "."), func(there report.Filter) bool {
			return len(listings) > 0 && len(history.Select(slices.Clone(listings[0].Rows), there)) > 0
		})
	}
	for _, given := range q.Filter.Paths {
		paths = append(paths, path.Clean("/" + filepath.ToSlash(given))[1:])
	}
	return paths, nil
}

// workTreeOf reads the dismissals of a listing's checkout. Among many repositories, it
// reads only those that are newer than the history.
func (q FindingsQuery) workTreeOf(l history.Listing) (tree history.WorkTree, _ error) {
	if q.All && !changedSince(l.Root, dismissal.Path, l.Time) {
		return tree, nil
	}
	file, err := Dismissals(l.Root)
	if err != nil {
		return tree, err
	}
	if q.Branch == "" && !slices.ContainsFunc(l.Rows, func(row history.Row) bool { return row.State == report.StateDismissed }) {
		return history.WorkTree{Dismissals: file.Findings}, nil // which spares reading git
	}
	repo, err := selectq.Open(l.Root, selectq.Options{})
	if err != nil {
		return tree, err
	}
	defer repo.Close()
	at := findBranch(repo, "", "")
	if q.Branch != "" && q.Branch != at.Name {
		return tree, nil
	}
	common, _ := repo.MergeBase(at.Commit, selectq.ObjectID(l.Commit)) // the clone may lack it
	return history.WorkTree{Dismissals: file.Findings, Current: string(common) == l.Commit}, nil
}

// changedSince reports whether a file in a folder may have been written or deleted since then.
func changedSince(root, name string, since time.Time) bool {
	info, err := os.Stat(filepath.Join(root, name))
	if err != nil {
		return name != "." && changedSince(root, path.Dir(name), since)
	}
	return !info.ModTime().Before(since)
}
