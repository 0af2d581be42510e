package app

import (
	"fmt"
	"testing"
)

func FuzzPlace(f *testing.F) {
	f.Add(`C:\a:b.py`, uint16(12))
	f.Fuzz(func(t *testing.T, path string, line uint16) {
		if got := parsePlace(fmt.Sprintf("%s:%d", path, line)); path != "" && got != (place{path, int(line)}) {
			t.Errorf("%q at %d reads as %+v", path, line, got)
		}
	})
}
