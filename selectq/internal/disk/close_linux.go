//go:build (amd64 || arm64) && !portable

package disk

import (
	"math/bits"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"
)

// spent has a bit for each descriptor that waits to be closed, so that one call can close
// a run of them. All goroutines share it, since theirs are numbered in turns.
var spent atomic.Uint64

var hasDescriptorsToSpare = func() bool {
	var limit unix.Rlimit
	return unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) == nil && limit.Cur >= 1024
}()

// close takes effect by the next closeSpent. It is never tried twice: the descriptor is gone whatever it returns.
func (h handle) close() {
	const maxSpent = 24 // the kernel stalls the process when it needs a 65th descriptor
	switch {
	case !h.local:
		unix.SyscallNoError(unix.SYS_CLOSE, h.fd, 0, 0)
	case h.fd >= 64 || !hasDescriptorsToSpare:
		unix.RawSyscallNoError(unix.SYS_CLOSE, h.fd, 0, 0)
	case bits.OnesCount64(spent.Or(1<<h.fd)) >= maxSpent:
		closeSpent()
	}
}

func closeSpent() {
	for fds := spent.Swap(0); fds != 0; {
		first := uintptr(bits.TrailingZeros64(fds))
		n := uintptr(bits.TrailingZeros64(^(fds >> first)))
		fds &^= (1<<n - 1) << first
		if _, _, errno := syscall.RawSyscall(unix.SYS_CLOSE_RANGE, first, first+n-1, 0); errno != 0 { // before Linux 5.9
			for fd := range n {
				unix.RawSyscallNoError(unix.SYS_CLOSE, first+fd, 0, 0)
			}
		}
	}
}
