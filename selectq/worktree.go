package selectq

import (
	"context"
	"iter"
	"slices"
	"strings"
)

// WorkTree returns the snapshot of the tracked files and the untracked ones
// that are not ignored, less the files and folders that omit names by their
// paths from the root. A bare repository gives its HEAD.
//
// It reads only the files that the index does not vouch for, to learn their ids.
func (r *Repo) WorkTree(ctx context.Context, omit ...string) (*Snapshot, error) {
	r.Preload()
	s, err := r.walk(ctx, fromWorkTree)
	if err != nil {
		return nil, err
	}
	for _, path := range omit {
		s.omit = append(s.omit, strings.TrimSuffix(path, "/"))
	}
	if len(s.omit) > 0 {
		s.files = slices.DeleteFunc(s.files, func(f File) bool { return s.omits(f.Path) })
	}
	if err := s.pinAll(ctx, func(*File) bool { return true }); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Snapshot) omits(path string) bool {
	return slices.ContainsFunc(s.omit, func(omitted string) bool { return isAtOrUnder(path, omitted) })
}

// Listing has the files of [Repo.WorkTree], but does not pin them. That spares
// one look at every file, for a command that asks one question and ends.
type Listing struct{ snapshot *Snapshot }

// List returns the work tree's listing.
func (r *Repo) List(ctx context.Context) (Listing, error) {
	s, err := r.walk(ctx, fromListing)
	return Listing{s}, err
}

// Files is as [Snapshot.Files], but no Size is known.
func (l Listing) Files() []File { return l.snapshot.Files() }

// Grep is as [Snapshot.Grep], but takes each file as it is when its turn comes.
// A file with very many hits is yielded in several parts.
func (l Listing) Grep(ctx context.Context, q Query) iter.Seq2[FileHits, error] {
	return l.snapshot.Grep(ctx, q)
}
