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

// ExpectOneQuestion says that the process will ask one question at once, and then end.
// It starts to read the index and, if asked, the stored matches. They may be mapped into
// memory, which is quicker than reading them but is never undone. Call it before any other method.
func (r *Repo) ExpectOneQuestion(withMatches bool) {
	disk.MapTables.Store(true)
	r.early = make(chan prelude, 1)
	r.background.Go(func() {
		r.early <- r.newPrelude(context.Background())
		close(r.early)
		if withMatches {
			r.preload()
		}
	})
}

// prelude returns the one that was begun early, if there is one left.
func (r *Repo) prelude(ctx context.Context) prelude {
	if r.early != nil {
		if p, ok := <-r.early; ok {
			return p
		}
	}
	return r.newPrelude(ctx)
}

func (r *Repo) newPrelude(ctx context.Context) (p prelude) {
	p.listings = store.OpenMemo(r.storeDir, r.Root(), "listings")
	if p.index, p.err = r.readIndex(ctx); p.err == nil {
		p.files = disk.Table[File](len(p.index.Entries))
	}
	return p
}
