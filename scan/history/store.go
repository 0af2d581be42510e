package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"canvass/cache"
	"canvass/internal/parallel"
)

const (
	kind      = "history"
	keyDigits = 16

	// keptBranch is how long the history of a branch other than the default one outlives its last change.
	keptBranch = 90 * 24 * time.Hour
)

func keyOf(name string) string { return cache.Sum(name).String()[:keyDigits] + "-" }

func timeKey(t time.Time) string { return fmt.Sprintf("%012x", t.UnixMilli()) }

// Folder is where this machine keeps the histories.
func Folder(store *cache.Store) string { return store.DocumentFolder(kind) }

// repository is the files of one repository's histories.
type repository struct {
	documents *cache.Documents
	key       string
	names     []string
}

func openRepository(store *cache.Store, identity string) repository {
	documents := store.Documents(kind, keyOf(identity))
	return repository{documents, keyOf(identity), documents.Names}
}

func allRepositories(store *cache.Store) (all []repository) {
	documents := store.Documents(kind, "")
	for _, name := range documents.Names {
		if len(name) < 2*(keyDigits+1) {
			continue
		}
		if key := name[:keyDigits+1]; len(all) == 0 || all[len(all)-1].key != key {
			all = append(all, repository{documents: documents, key: key})
		}
		all[len(all)-1].names = append(all[len(all)-1].names, name)
	}
	return all
}

// namesOf lists a branch's files, the oldest first.
func (r repository) namesOf(branch string) []string {
	prefix := r.key + keyOf(branch)
	return slices.DeleteFunc(slices.Clone(r.names), func(name string) bool { return !strings.HasPrefix(name, prefix) })
}

func (r repository) read(name string) (*file, error) {
	return readFile(func() (*os.File, error) { return r.documents.Open(name) })
}

// latest visits those of a branch's files that no other replaces, the newest first. If
// one cannot be read, or visit fails, what it replaced takes its place.
func (r repository) latest(branch string, visit func(name string, f *file) error) (damaged []string, err error) {
	replaced := map[string]bool{}
	for _, name := range slices.Backward(r.namesOf(branch)) {
		if replaced[shortName(name)] {
			continue
		}
		f, err := r.read(name)
		if err == nil {
			err = visit(name, f)
		}
		switch {
		case err == nil:
			for _, short := range f.Replaces {
				replaced[short] = true
			}
		case errors.Is(err, errNewer):
			return nil, err
		case errors.Is(err, errDamaged):
			damaged = append(damaged, name)
		}
	}
	return damaged, nil
}

// branchHistory is all that is known of a branch.
type branchHistory struct {
	Origin
	entries []*Entry
	from    []string // the files that it was read from
	covered []string // those, and all that they replace, each by [shortName]
	damaged []string
}

func (r repository) load(branch string) (h branchHistory, err error) {
	damaged, err := r.latest(branch, func(name string, f *file) error {
		entries, err := Entries(f.rows)
		if err != nil {
			return err
		}
		if len(h.from) == 0 {
			h.Origin = f.Origin
		}
		h.entries, h.from = merge(h.entries, entries), append(h.from, name)
		h.covered = append(append(h.covered, f.Replaces...), shortName(name))
		return nil
	})
	h.damaged = damaged
	return h, err
}

// save writes a branch's history. It replaces only what has been read, so a file that was
// out of reach is merged later. The files that it was read from stay, for whoever is
// reading them and in case this one is damaged, and those before them go.
func (r repository) save(h branchHistory) error {
	slices.Sort(h.covered)
	names := slices.DeleteFunc(r.namesOf(h.Branch), func(name string) bool {
		_, covered := slices.BinarySearch(h.covered, shortName(name))
		return !covered
	})
	head := header{Origin: h.Origin}
	for _, name := range names {
		head.Replaces = append(head.Replaces, shortName(name))
	}
	data, err := encode(head, h.entries)
	if err != nil {
		return err
	}
	if err := r.documents.Put(r.key+keyOf(h.Branch)+timeKey(h.Time), data); err != nil {
		return err
	}
	for _, name := range slices.Concat(names, h.damaged) {
		if !slices.Contains(h.from, name) {
			r.documents.Remove(name)
		}
	}
	return nil
}

// Listing is the findings of one branch of one repository.
type Listing struct {
	*Origin
	Rows []Row // by state, and then the gravest first
}

// list returns no Origin for a branch that has no history.
func (r repository) list(branch string) (l Listing, err error) {
	var files []*file
	_, err = r.latest(branch, func(_ string, f *file) error {
		files = append(files, f)
		return nil
	})
	if err != nil || len(files) == 0 {
		return l, err
	}
	l = Listing{&files[0].Origin, files[0].rows}
	if len(files) > 1 {
		l.Rows, err = r.mergedRows(branch)
	}
	l.Rows = slices.DeleteFunc(l.Rows, func(row Row) bool { return row.State == withdrawn })
	return l, err
}

func (r repository) mergedRows(branch string) ([]Row, error) {
	h, err := r.load(branch)
	slices.SortFunc(h.entries, byUrgency)
	rows := make([]Row, len(h.entries))
	for i, e := range h.entries {
		rows[i], _ = rowOf(e, &h.Origin) // it was read from JSON
	}
	return rows, err
}

// newest is the origin of the repository's newest history, on whatever branch.
func (r repository) newest() (*Origin, error) {
	byTime := func(a, b string) int { return strings.Compare(b[2*len(r.key):], a[2*len(r.key):]) }
	for _, name := range slices.SortedFunc(slices.Values(r.names), byTime) {
		if f, err := r.read(name); err == nil {
			return &f.Origin, nil
		} else if errors.Is(err, errNewer) {
			return nil, err
		}
	}
	return nil, nil
}

// listFirst lists the first of some branches that has a history.
func (r repository) listFirst(branches ...string) (l Listing, err error) {
	for _, branch := range branches {
		if l, err = r.list(branch); err != nil || l.Origin != nil {
			break
		}
	}
	return l, err
}

// listDefault lists the default branch or, if that has no history, the one that changed last.
func (r repository) listDefault() (Listing, error) {
	if l, err := r.listFirst("main", "master"); err != nil || l.Origin != nil && l.Default == l.Branch {
		return l, err // which spares most repositories a second read
	}
	newest, err := r.newest()
	if newest == nil {
		return Listing{}, err
	}
	return r.listFirst(cmp.Or(newest.Default, newest.Branch), newest.Branch)
}

// List lists the first of a repository's branches that has a history. It has no Origin if none has.
func List(store *cache.Store, identity string, branches ...string) (Listing, error) {
	return openRepository(store, identity).listFirst(branches...)
}

// ListAll lists one branch of every repository, by name: the default one for "".
func ListAll(ctx context.Context, store *cache.Store, branch string) ([]Listing, error) {
	all := allRepositories(store)
	listings := make([]Listing, len(all))
	err := parallel.Each(ctx, store.Readers(), len(all), func(i int) (err error) {
		if branch == "" {
			listings[i], err = all[i].listDefault()
		} else {
			listings[i], err = all[i].list(branch)
		}
		return err
	})
	listings = slices.DeleteFunc(listings, func(l Listing) bool { return l.Origin == nil })
	slices.SortFunc(listings, func(a, b Listing) int { return cmp.Compare(a.Repository, b.Repository) })
	return listings, err
}

// Prune removes the histories of branches that have not changed for long, but never
// the one that stands for its repository.
func Prune(store *cache.Store, now time.Time) {
	for _, r := range allRepositories(store) {
		kept, err := r.listDefault()
		if err != nil || kept.Origin == nil {
			continue
		}
		recent := map[string]bool{r.key + keyOf(kept.Branch): true}
		for _, name := range slices.Backward(r.names) { // a branch's newest comes first
			branch, written := name[:2*len(r.key)], name[2*len(r.key):]
			if recent[branch] = recent[branch] || written > timeKey(now.Add(-keptBranch)); !recent[branch] {
				r.documents.Remove(name)
			}
		}
	}
}
