//go:build (amd64 || arm64) && !portable

package disk

import (
	"math"
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// runApart runs work on a thread that ends with it. If the system allows, that
// thread has a table of descriptors to itself, which starts as a copy of the shared one.
func runApart(work func(*tablePolicy)) {
	// The runtime may use its poller on any thread, so the copy must have it. A timer starts it.
	time.AfterFunc(time.Hour, func() {}).Stop()
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread()
		if unix.Gettid() == unix.Getpid() { // the first thread never ends, so keep work off it
			defer runtime.UnlockOSThread()
			runApart(work)
			return
		}
		// Each open file counts a use of its opener's credentials. Setting a flag
		// to its default gives the thread an equal set, with a count of its own.
		_ = unix.Prctl(unix.PR_SET_KEEPCAPS, 0, 0, 0, 0)
		// This closes nothing. Containers allow it where they refuse unshare.
		if !hasDescriptorsToSpare || unix.CloseRange(math.MaxUint32, math.MaxUint32, unix.CLOSE_RANGE_UNSHARE) != nil {
			work(forSharedTable)
			return
		}
		work(&tablePolicy{burst: maxBurst, spent: new(atomic.Uint64)})
	}()
	<-done
}
