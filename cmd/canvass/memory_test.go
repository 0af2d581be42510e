package main

import (
	"runtime"
	"runtime/debug"
	"testing"
	"time"
)

func TestTheLimitGivesWayToWhatIsInUseAndComesBack(t *testing.T) {
	await := func(what string, holds func(limit int64) bool) {
		t.Helper()
		for deadline := time.Now().Add(time.Minute); !holds(debug.SetMemoryLimit(-1)); runtime.GC() {
			if time.Now().After(deadline) {
				t.Fatalf("the limit is %d, and not %s", debug.SetMemoryLimit(-1), what)
			}
		}
	}
	isSoft := func(limit int64) bool { return limit == softLimit }
	keepUnderLimit()
	await("the soft one", isSoft)
	inUse := make([]byte, 2*softLimit)
	await("above what is in use", func(limit int64) bool { return limit > 2*softLimit })
	runtime.KeepAlive(inUse)
	await("the soft one again", isSoft)
}
