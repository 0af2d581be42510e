//go:build (amd64 || arm64) && !portable

package disk

import (
	"math/bits"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"
)

// A tablePolicy says how a cursor uses one of the kernel's tables of descriptors.
type tablePolicy struct {
	// burst is how many files are opened before the first is read,
	// which keeps each part of the kernel in the processor's caches.
	burst int
	// spent has a bit for each descriptor that waits to be closed, so that
	// one call can close a run of them. With nil, each is closed at once.
	spent *atomic.Uint64
}

const maxBurst = 24

var (
	// forAnyTable is right on every thread.
	forAnyTable = &tablePolicy{burst: 1}
	// forSharedTable is for the process's own, where goroutines get their numbers in turns.
	// It has no bursts, since the kernel stalls the process when that table needs a 65th place.
	forSharedTable = &tablePolicy{burst: 1, spent: new(atomic.Uint64)}
)

var hasDescriptorsToSpare = func() bool {
	var limit unix.Rlimit
	return unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) == nil && limit.Cur >= 1024
}()

// close takes effect by the next closeSpent. It is never tried twice: the descriptor is gone whatever it returns.
func (h handle) close() {
	const maxSpent = 24
	switch {
	case !h.local:
		unix.SyscallNoError(unix.SYS_CLOSE, h.fd, 0, 0)
	case h.policy.spent == nil || h.fd >= 64 || !hasDescriptorsToSpare:
		unix.RawSyscallNoError(unix.SYS_CLOSE, h.fd, 0, 0)
	case bits.OnesCount64(h.policy.spent.Or(1<<h.fd)) >= maxSpent:
		h.policy.closeSpent()
	}
}

func (p *tablePolicy) closeSpent() {
	if p.spent == nil {
		return
	}
	for fds := p.spent.Swap(0); fds != 0; {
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
