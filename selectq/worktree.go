package selectq

import (
	"context"
	"iter"
	"slices"
	"strings"
	"sync"
)

// WorkTree returns the snapshot of the tracked files and the untracked ones
// that are not ignored, less the files and folders that omit names by their
// paths from the root. A bare repository gives its HEAD.
//
// It reads only the files whose index entries are not up to date, to learn their ids.
func (r *Repo) WorkTree(ctx context.Context, omit ...string) (*Snapshot, error) {
	if r.matches != nil {
		r.background.Go(r.matches.Load) // so that a Grep need not wait for them
	}
	s, err := r.walk(ctx, fromWorkTree, nil)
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

// Files returns the files of [Repo.WorkTree] without a look at any of them, so no Size is known.
func (r *Repo) Files(ctx context.Context) ([]File, error) {
	s, err := r.walk(ctx, fromListing, nil)
	if err != nil {
		return nil, err
	}
	return s.files, nil
}

// Grep is [Snapshot.Grep] on the work tree, for a command that asks one question and
// ends. It pins nothing, which spares a look at each file that it must read anyway.
// A file with very many hits is yielded in several parts.
func (r *Repo) Grep(ctx context.Context, q Query) iter.Seq2[FileHits, error] {
	return func(yield func(FileHits, error) bool) {
		var mayUseStore func(path string) bool
		loadStored := sync.OnceValue(func() storedResults { return q.loadStored(r.matches) })
		if q.uses(r.matches) {
			r.background.Go(func() { loadStored() })
			known, wants := sync.OnceValue(func() bool { return r.matches.KnowsAny(q.keys()) }), q.wants()
			mayUseStore = func(path string) bool { return known() && wants(path) }
		}
		if s, err := r.walk(ctx, fromListing, mayUseStore); err != nil {
			yield(FileHits{}, err)
		} else {
			s.grep(ctx, q, loadStored)(yield)
		}
	}
}
