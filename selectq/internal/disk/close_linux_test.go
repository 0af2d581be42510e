package disk

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"time"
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
	for worker := range 4 {
		mine := append([]Small(nil), files...)
		read := func(cursor *Cursor) {
			buffer := make([]byte, 4<<10)
			for range 20 {
				bystander, err := os.Open(filepath.Join(root, mine[0].Path))
				check(t, err)
				cursor.ReadAll(mine, buffer, true)
				for _, f := range mine {
					if string(f.Content) != f.Path || f.Stat.Size != int64(f.Size) {
						t.Errorf("%s: read %q, of size %d", f.Path, f.Content, f.Stat.Size)
					}
				}
				second := NewCursor(root)
				if content, _, err := second.ReadFile(mine[1].Path, 100); string(content) != mine[1].Path {
					t.Errorf("a second cursor read %q: %v", content, err)
				}
				second.Close()
				check(t, bystander.Close())
				runtime.GC() // which uses the runtime's own descriptors
			}
		}
		running.Go(func() { Work(root, worker%2 == 0, read) })
	}
	running.Wait()
	if after := openDescriptors(t); after != before {
		t.Errorf("%d descriptors were open, and now %d are", before, after)
	}
}

func TestWorkThatWasApartKeepsNoFileOpen(t *testing.T) {
	for range 50 { // some of which start on the first thread
		reader, writer, err := os.Pipe()
		check(t, err)
		Work(t.TempDir(), true, func(*Cursor) {})
		check(t, writer.Close())
		check(t, reader.SetReadDeadline(time.Now().Add(time.Minute)))
		if _, err := io.ReadAll(reader); err != nil {
			t.Fatalf("the pipe did not end: %v", err)
		}
		check(t, reader.Close())
	}
}

func TestABurstGoesOnPastFilesThatCannotBeOpened(t *testing.T) {
	root := t.TempDir()
	var files []Small
	for i := range 100 {
		path := fmt.Sprintf("f%02d", i)
		if files = append(files, Small{Path: path, Size: len(path)}); i%7 > 1 {
			check(t, os.WriteFile(filepath.Join(root, path), []byte(path), 0o600))
		}
	}
	Work(root, true, func(cursor *Cursor) { cursor.ReadAll(files, make([]byte, 1<<10), false) })
	for i, f := range files {
		if exists := i%7 > 1; exists && string(f.Content) != f.Path || !exists && f.Content != nil {
			t.Errorf("%s: read %q", f.Path, f.Content)
		}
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
