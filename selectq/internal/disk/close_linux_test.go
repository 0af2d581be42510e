package disk

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
)

func TestCursorsCloseAllOfTheirDescriptorsAndNoOthers(t *testing.T) {
	root := t.TempDir()
	var files []Small
	for i := range 200 {
		path := fmt.Sprintf("d%d/f%d", i/50, i)
		check(t, os.MkdirAll(filepath.Join(root, filepath.Dir(path)), 0o700))
		check(t, os.WriteFile(filepath.Join(root, path), []byte(path), 0o600))
		files = append(files, Small{Path: path, Size: len(path)})
	}
	before := openDescriptors(t)
	var running sync.WaitGroup
	for range 4 {
		mine := append([]Small(nil), files...)
		running.Go(func() {
			cursor, buffer := NewCursor(root), make([]byte, 4<<10)
			defer cursor.Close()
			for range 20 {
				bystander, err := os.Open(filepath.Join(root, mine[0].Path))
				check(t, err)
				cursor.ReadAll(mine, buffer, true)
				for _, f := range mine {
					if string(f.Content) != f.Path || f.Stat.Size != int64(f.Size) {
						t.Errorf("%s: read %q, of size %d", f.Path, f.Content, f.Stat.Size)
					}
				}
				check(t, bystander.Close())
			}
		})
	}
	running.Wait()
	if after := openDescriptors(t); after != before {
		t.Errorf("%d descriptors were open, and now %d are", before, after)
	}
}

func openDescriptors(t *testing.T) int {
	entries, err := os.ReadDir("/proc/self/fd")
	check(t, err)
	return len(entries)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Error(err)
	}
}
