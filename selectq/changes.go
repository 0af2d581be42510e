package selectq

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"sync"

	"canvass/selectq/internal/disk"
	"canvass/selectq/internal/objects"
)

// Change is a file whose content, path or mode differs between two snapshots. An
// added file has no OldPath, a deleted one no Path, and a modified one both the same.
type Change struct{ Path, OldPath string }

// Changes returns what head changes in base, sorted by Path or, for a deletion,
// OldPath. A deleted file and an added one are a rename if they are at least half
// the same. Line endings that git would convert, and the
// paths that either snapshot omits make no change.
func Changes(ctx context.Context, base, head *Snapshot) ([]Change, error) {
	shortage := disk.Watch()
	var changes []Change
	var deleted, added []*File
	for before, after := range pairs(base, head) {
		switch {
		case after == nil && !head.omits(before.Path):
			deleted = append(deleted, before)
		case before == nil && !base.omits(after.Path):
			added = append(added, after)
		case before != nil && after != nil && (before.mode != after.mode || !sameID(before, after)):
			changes = append(changes, Change{after.Path, before.Path})
		}
	}
	renamed, err := findRenames(ctx, base, head, deleted, added)
	if err = cmp.Or(err, shortage()); err != nil {
		return nil, err
	}
	changes = append(changes, renamed...)
	slices.SortFunc(changes, func(a, b Change) int { return cmp.Compare(cmp.Or(a.Path, a.OldPath), cmp.Or(b.Path, b.OldPath)) })
	return changes, nil
}

// Executable reports whether git has, or would give, the file that mode.
func (f *File) Executable() bool { return f.mode == objects.Executable }

// LinkTarget returns what the link at path holds, or "" if that cannot be read.
func (s *Snapshot) LinkTarget(path string) string {
	f, err := s.find(path)
	if err != nil || f.id() == "" {
		return ""
	}
	if target, err := s.repo.objects.Blob(f.id(), s.repo.maxFileSize); err == nil {
		return string(target)
	}
	cursor := disk.NewCursor(s.repo.Root())
	defer cursor.Close()
	if target, err := cursor.Readlink(path); err == nil && objects.BlobID(len(f.id()), []byte(target)) == f.id() {
		return target
	}
	return ""
}

// sameID is false for content that is not known, since it may have changed.
func sameID(a, b *File) bool {
	id := a.id()
	return id != "" && id == b.id()
}

// pairs yields each path's file in two snapshots, with nil for one that lacks it.
func pairs(base, head *Snapshot) iter.Seq2[*File, *File] {
	return func(yield func(before, after *File) bool) {
		for old, now := base.files, head.files; len(old) > 0 || len(now) > 0; {
			var before, after *File
			switch {
			case len(old) > 0 && len(now) > 0 && old[0].Path == now[0].Path:
				before, after, old, now = &old[0], &now[0], old[1:], now[1:]
			case len(now) == 0 || len(old) > 0 && old[0].Path < now[0].Path:
				before, old = &old[0], old[1:]
			default:
				after, now = &now[0], now[1:]
			}
			if !yield(before, after) {
				return
			}
		}
	}
}

// ChangedSince returns the files of the work tree that `git diff REV` names, and
// the untracked ones, in path order. Unlike [Changes] it is git's answer to the
// letter: it counts edits inside a submodule, and it
// believes assume-unchanged and skip-worktree.
func (r *Repo) ChangedSince(ctx context.Context, rev string) ([]File, error) {
	shortage := disk.Watch()
	base, head, err := r.sides(ctx, rev)
	if err != nil {
		return nil, err
	}
	var changed []File
	err = r.diff(ctx, base, head, func(after *File) {
		if after != nil {
			changed = append(changed, *after)
		}
	})
	if err = cmp.Or(err, shortage()); err != nil {
		return nil, err
	}
	return changed, nil
}

// sides returns a commit and the work tree, of which only the tracked files are pinned.
func (r *Repo) sides(ctx context.Context, rev string) (base, head *Snapshot, err error) {
	var id objects.ID
	var baseErr error
	var listing sync.WaitGroup
	listing.Go(func() { id, baseErr = r.objects.Resolve(rev) })
	listings := r.openListings()
	x, err := r.staging.read(ctx)
	listing.Wait()
	if err = cmp.Or(err, baseErr); err != nil {
		return nil, nil, err
	}
	listing.Go(func() { base, baseErr = r.commit(ctx, id, x) })
	if r.git.Bare {
		head, err = r.Commit(ctx, "HEAD")
	} else if head, err = r.walkWith(ctx, x, listings, fromWorkTree, nil); err == nil {
		err = head.pinAll(ctx, func(f *File) bool { return f.Tracked })
	}
	listing.Wait()
	return base, head, cmp.Or(err, baseErr)
}

// diff reports each path that differs between two [Repo.sides], with nil for a deletion.
func (r *Repo) diff(ctx context.Context, base, head *Snapshot, report func(after *File)) error {
	// In a sparse checkout, git looks at a file that is there after all.
	sparse := r.git.Config.Bool("core.sparsecheckout", false)
	for before, after := range pairs(base, head) {
		switch {
		case before == nil || after == nil || !after.Tracked:
		case after.entry.AssumeUnchanged() || after.entry.SkipWorktree() && !sparse:
			if before.id() == after.entry.ID() && before.mode == after.entry.Mode() {
				continue
			}
		case before.mode != after.mode || !sameID(before, after):
		case after.mode != objects.Gitlink || !r.hasEdits(ctx, after.Path):
			continue
		}
		report(after)
	}
	return ctx.Err()
}

// hasEdits reports whether the index or the tracked files of the submodule at path differ from its HEAD.
func (r *Repo) hasEdits(ctx context.Context, path string) (edited bool) {
	nested := r.openNested(path)
	if nested == nil {
		return false
	}
	defer nested.Close()
	base, head, err := nested.sides(ctx, "HEAD")
	if err != nil || head.index == nil || len(base.files) != len(head.index.Entries) || slices.ContainsFunc(base.files, func(f File) bool { return !f.checkedOut }) {
		return true
	}
	err = nested.diff(ctx, base, head, func(after *File) { edited = edited || after == nil || after.Tracked })
	return edited || err != nil
}
