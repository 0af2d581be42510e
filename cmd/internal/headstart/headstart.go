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
)

// firstHeap is how much is allocated before the first garbage is collected.
const firstHeap = 64 << 20

func init() {
	if os.Getenv("GOGC") != "" {
		return
	}
	const usualFirstHeap = 4 << 20
	usual := debug.SetGCPercent(100 * firstHeap / usualFirstHeap)
	useHugePages(firstHeap * 3 / 4)
	runtime.AddCleanup(new([32]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
