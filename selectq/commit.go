package selectq

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"canvass/selectq/internal/disk"
	"canvass/selectq/internal/index"
	"canvass/selectq/internal/objects"
)

// maxTreeEntries stops a few small trees that name each other many times from filling memory.
const maxTreeEntries = 10_000_000

// Commit returns the snapshot of the commit that a revision names.
func (r *Repo) Commit(ctx context.Context, rev string) (*Snapshot, error) {
	x, err := r.staging.read(ctx)
	if err != nil {
		x = &index.Index{} // it would only have saved time
	}
	id, err := r.objects.Resolve(rev)
	if err != nil {
		return nil, err
	}
	return r.commit(ctx, id, x)
}

func (r *Repo) commit(ctx context.Context, id objects.ID, x *index.Index) (*Snapshot, error) {
	commit, err := r.objects.Commit(id)
	if err != nil {
		return nil, err
	}
	lister := treeLister{objects: r.objects, index: x, files: disk.Table[File](len(x.Entries))[:0]}
	if err := lister.list(ctx, "", commit.Tree, x.Trees()); err != nil {
		return nil, fmt.Errorf("cannot list %s: %w", id.Hex(), err)
	}
	return &Snapshot{repo: r, source: fromCommit, files: lister.files}, nil
}

// A treeLister lists a tree in the order of its paths. It takes from the index
// each folder that is the same there, which for a nearby commit is nearly all.
type treeLister struct {
	objects *objects.DB
	index   *index.Index
	files   []File
	visited int
}

func (l *treeLister) list(ctx context.Context, folder string, id objects.ID, staged index.Tree) error {
	if staged.ID == id {
		entries := l.index.Under(folder)
		for i := range entries {
			l.add(&entries[i], true)
		}
		return nil
	}
	entries, err := l.objects.Tree(id)
	if err != nil {
		return err
	}
	if l.visited += len(entries); l.visited > maxTreeEntries || strings.Count(folder, "/") > objects.MaxTreeDepth {
		return fmt.Errorf("it has over %d entries, or folders over %d deep", maxTreeEntries, objects.MaxTreeDepth)
	}
	for i, e := range entries {
		if e.Mode == objects.Folder {
			entries[i].Name += "/"
		}
	}
	// git writes them in this order, but does not insist on it.
	slices.SortFunc(entries, func(a, b objects.TreeEntry) int { return strings.Compare(a.Name, b.Name) })
	for i, e := range entries {
		path := folder + e.Name
		if i > 0 && e.Name == entries[i-1].Name {
			return fmt.Errorf("it holds %q twice; run `git fsck`", path)
		}
		if e.Mode == objects.Folder {
			if err := l.list(ctx, path, e.ID, staged.Sub(strings.TrimSuffix(e.Name, "/"))); err != nil {
				return err
			}
		} else if same := l.index.Find(path); same != nil && same.ID() == e.ID && same.Mode() == e.Mode {
			l.add(same, true)
		} else {
			l.add(new(index.NewEntry(path, e.Mode, e.ID)), false)
		}
	}
	return ctx.Err()
}

func (l *treeLister) add(e *index.Entry, checkedOut bool) {
	mode := e.Mode()
	l.files = append(l.files, File{Path: e.Path, Skip: skipOfMode(mode), Tracked: true, checkedOut: checkedOut, mode: mode, entry: e})
}

func skipOfMode(mode objects.Mode) Reason {
	switch mode {
	case objects.Symlink:
		return Symlink
	case objects.Gitlink:
		return Submodule
	}
	return ""
}
