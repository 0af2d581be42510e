package headstart

import "syscall"

// useHugePages has a stretch of the heap faulted in 2 MB at a time, which spares a search
// thousands of faults. The advice outlives the slice, once a collection frees it for reuse.
func useHugePages(unused []byte) { _ = syscall.Madvise(unused, syscall.MADV_HUGEPAGE) }
