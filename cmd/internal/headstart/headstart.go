// Package headstart gives the process its first heap in one piece. The libraries
// that canvass links allocate more than Go's first 4 MB while they start, and nearly
// all that a short command allocates is needed until it ends.
//
// It imports next to nothing, so it is set up before the largest of them.
package headstart

import (
	"os"
	"runtime"
	"runtime/debug"
)

// firstHeap is how much is allocated before the first garbage is collected.
const firstHeap = 64 << 20

var tunedByUser = os.Getenv("GOGC") != ""

// init has one collection find firstHeap bytes in use, which are never touched, so
// the next waits for as many more. No setting is left that would have to be undone in time.
func init() {
	if tunedByUser {
		return
	}
	usual := debug.SetGCPercent(-1)
	useHugePages(make([]byte, firstHeap*3/4))
	ballast := make([]byte, firstHeap)
	runtime.GC()
	runtime.KeepAlive(ballast)
	debug.SetGCPercent(usual)
}
