package source

import (
	"context"
	"sync/atomic"

	"canvass/cache"
	"canvass/selectq"
)

// Live is the work tree on disk, which an agent with tools of its own reads
// whatever snapshot it is asked about. It is safe for concurrent use.
type Live struct {
	pinned *Tree
	look   func(context.Context) (*selectq.Snapshot, error)

	looks     atomic.Int64  // that have begun
	turn      chan struct{} // held while looking
	unchanged bool          // at the last look
}

// NewLive watches the work tree that was pinned, of which look takes a new snapshot.
func NewLive(pinned *Tree, look func(context.Context) (*selectq.Snapshot, error)) *Live {
	return &Live{pinned: pinned, look: look, turn: make(chan struct{}, 1)}
}

// Pinned is the digest that the work tree had when it was pinned.
func (l *Live) Pinned() cache.Digest { return l.pinned.Digest() }

// Unchanged reports whether the work tree is known to be as it was pinned, by a
// look that began after the call did. Callers that wait together share one look.
func (l *Live) Unchanged(ctx context.Context) bool {
	if l == nil {
		return false
	}
	before := l.looks.Load()
	l.turn <- struct{}{}
	defer func() { <-l.turn }()
	if l.looks.CompareAndSwap(before, before+1) {
		now, err := l.look(ctx)
		l.unchanged = err == nil && now.Digest() == l.Pinned()
	}
	return l.unchanged
}
