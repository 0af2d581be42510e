package headstart

import (
	"runtime"
	"syscall"
)

// useHugePages has the heap's next size bytes faulted in 2 MB at a time, which
// spares a search thousands of faults. The advice outlives the slice, whose
// memory is never touched, and which the collection frees for reuse.
func useHugePages(size int) {
	if syscall.Madvise(make([]byte, size), syscall.MADV_HUGEPAGE) == nil {
		runtime.GC()
	}
}
