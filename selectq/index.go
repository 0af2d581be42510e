package selectq

import (
	"context"
	"fmt"
	"sync"

	"canvass/selectq/internal/index"
	"canvass/selectq/internal/objects"
)

// An indexReader reads a repository's index. It is safe for concurrent use.
type indexReader struct {
	history
	mu   sync.Mutex
	last *index.Index
}

// read returns the index. Snapshots share one for as long as git leaves it alone.
func (r *indexReader) read(ctx context.Context) (x *index.Index, err error) {
	if r.git.GitDir == "" || r.git.Bare {
		return &index.Index{}, nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.last == nil || !r.last.IsCurrent(r.git.GitDir) {
		r.last, err = r.readWhole(ctx)
	}
	return r.last, err
}

// readWhole spells out any sparse folders as files.
func (r *indexReader) readWhole(ctx context.Context) (*index.Index, error) {
	x, err := index.Read(r.git.GitDir, r.objects.IDSize)
	if err != nil || !x.Sparse {
		return x, err
	}
	var entries []index.Entry
	for _, e := range x.Entries {
		if e.Mode() != objects.Folder {
			entries = append(entries, e)
			continue
		}
		lister := treeLister{objects: r.objects, index: &index.Index{}}
		if err := lister.list(ctx, e.Path, e.ID(), index.Tree{}); err != nil {
			return nil, fmt.Errorf("cannot list %s, which the sparse checkout leaves out: %w", e.Path, err)
		}
		for _, f := range lister.files {
			entries = append(entries, *f.entry)
		}
	}
	x.Entries = entries
	return x, nil
}
