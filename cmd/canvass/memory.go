package main

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

const (
	// firstCollectionAt is more than a short command needs, and nearly all that one allocates is in use until it ends.
	firstCollectionAt = 72 << 20
	// softLimit leaves room under 200 MB for the program's code.
	softLimit = 135 << 20
	// runtimeOverhead is what a limit counts besides the heap: stacks, the collector's tables and part-filled spans.
	runtimeOverhead = 24 << 20
)

// holdsLargeTables is set by a command whose heap is quick to mark, and that reads
// many files which are garbage at once. Collecting often then saves much memory for little time.
var holdsLargeTables atomic.Bool

// tuneCollector puts off the first garbage collection, unless the user has tuned the collector.
// It does so with a limit, so that the heap stays small even if the settings are put back late.
func tuneCollector() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	debug.SetMemoryLimit(firstCollectionAt)
	usual := debug.SetGCPercent(-1)
	afterCollection(func() {
		if holdsLargeTables.Load() {
			debug.SetGCPercent(40)
			keepUnderLimit()
			return
		}
		debug.SetGCPercent(usual)
		debug.SetMemoryLimit(math.MaxInt64)
	})
}

// keepUnderLimit holds the runtime to softLimit for as long as what is in use fits well under it.
// Beyond that the limit gives way, or the runtime would collect without end.
func keepUnderLimit() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetMemoryLimit(max(softLimit, int64(live[0].Value.Uint64())/4*5+runtimeOverhead))
	afterCollection(keepUnderLimit)
}

func afterCollection(do func()) { runtime.AddCleanup(new([32]byte), func(do func()) { do() }, do) }
