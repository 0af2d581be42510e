package selectq

import (
	"context"
	"runtime/debug"
	"sync"

	"golang.org/x/sync/semaphore"
)

const (
	largeBuffer = 4 << 20
	allBuffers  = 4 * largeBuffer
)

var bufferBytes = sync.OnceValue(func() *semaphore.Weighted { return semaphore.NewWeighted(allBuffers) })

// reserve is called before allocating size bytes, and returns what to call after using
// them. It bounds the bytes in use at a time; a buffer past that bound is in use alone.
func reserve(size int64) (release func()) {
	share := min(size, allBuffers)
	_ = bufferBytes().Acquire(context.Background(), share) // only the context could fail it
	makeRoom(size)
	return func() { bufferBytes().Release(share) }
}

// makeRoom frees the garbage before a huge allocation, which the runtime would do only when the heap has grown.
func makeRoom(size int64) {
	if size > allBuffers {
		debug.FreeOSMemory()
	}
}
