//go:build !linux || race

package sandbox

// limitData leaves memory to the guard: other systems do not count mapped
// memory, and the race detector maps far more than any limit.
func limitData(uint64) {}
