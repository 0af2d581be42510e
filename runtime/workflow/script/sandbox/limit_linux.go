//go:build !race

package sandbox

import "syscall"

func limitData(bytes uint64) {
	// This fails where the limit is lower already.
	_ = syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: bytes, Max: bytes})
}
