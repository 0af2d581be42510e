package headstart

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// softLimit leaves room under 200 MB for the program's code and the files that it maps.
const softLimit = 135 << 20

// ThenCollectSooner is for the start of a command that holds large tables, which
// are quick to mark, while it reads many files that are garbage at once.
// It takes effect after the next collection.
func ThenCollectSooner() {
	if tunedByUser {
		return
	}
	afterCollection(func() {
		debug.SetGCPercent(40)
		if os.Getenv("GOMEMLIMIT") == "" {
			keepUnderLimit()
		}
	})
}

// keepUnderLimit holds the runtime to softLimit for as long as what is in use fits well under it.
// Beyond that the limit gives way, or the runtime would collect without end.
func keepUnderLimit() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetMemoryLimit(max(softLimit, int64(live[0].Value.Uint64())/4*5))
	afterCollection(keepUnderLimit)
}

func afterCollection(do func()) { runtime.AddCleanup(new([32]byte), func(do func()) { do() }, do) }
