package app

import (
	"fmt"
	"os"
	"path/filepath"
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

func TestAPlaceIsSeenFromTheGivenFolder(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	dir := filepath.Join(root, "shop")
	if err := os.MkdirAll(filepath.Join(dir, "views"), 0o700); err != nil {
		t.Fatal(err)
	}
	for typed, want := range map[string]string{"views:3": "shop/views", "shop/views": "shop/views", ".": "shop", "..": ""} {
		if got := parsePlace(typed).in(root, dir); got != want {
			t.Errorf("%s is %q from the root, want %q", typed, got, want)
		}
	}
}
