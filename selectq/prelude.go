package selectq

import (
	"context"

	"canvass/selectq/internal/disk"
	"canvass/selectq/internal/index"
	"canvass/selectq/internal/store"
)

// A prelude is what one walk needs before it looks at the work tree.
type prelude struct {
	index    *index.Index
	listings *store.Memo
	files    []File // empty, one for each index entry
	err      error
}

// beginPrelude gets ready for the first walk while the caller goes on.
func (r *Repo) beginPrelude() {
	r.early = make(chan prelude, 1)
	r.background.Go(func() {
		r.early <- r.newPrelude(context.Background())
		close(r.early)
	})
}

// prelude returns the one that was begun early, if it is unused and git has kept to its index.
func (r *Repo) prelude(ctx context.Context) prelude {
	if r.early != nil {
		if p, ok := <-r.early; ok && p.err == nil && (r.git.GitDir == "" || p.index.SeemsCurrent(r.git.GitDir)) {
			return p
		}
	}
	return r.newPrelude(ctx)
}

func (r *Repo) newPrelude(ctx context.Context) (p prelude) {
	p.listings = store.OpenMemo(r.storeFolder(), r.Root(), "listings")
	if p.index, p.err = r.readIndex(ctx); p.err == nil {
		p.files = disk.Table[File](len(p.index.Entries))
	}
	return p
}
