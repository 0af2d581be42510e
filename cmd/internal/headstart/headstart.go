// Package headstart gives the process its first heap in one piece. The libraries
// that canvass links allocate more than Go's first 4 MB while they start, and nearly
// all that a short command allocates is needed until it ends.
//
// It imports next to nothing, so it is set up before they are.
package headstart

import (
	"os"
	"runtime"
	"runtime/debug"
	"sync/atomic"
)

// firstHeap is how much is allocated before the first garbage is collected.
const firstHeap = 64 << 20

// growth is by how many percent the heap may grow between the later collections.
var growth atomic.Int32

func init() {
	if os.Getenv("GOGC") != "" {
		return
	}
	const usualFirstHeap = 4 << 20
	growth.Store(int32(debug.SetGCPercent(100 * firstHeap / usualFirstHeap)))
	useHugePages(firstHeap * 3 / 4)
	runtime.AddCleanup(new([32]byte), func(struct{}) { debug.SetGCPercent(int(growth.Load())) }, struct{}{})
}

// ThenCollectSooner is for the start of a command that holds large tables, which
// are quick to mark, while it reads many files that are garbage at once.
func ThenCollectSooner() { growth.Store(40) }
