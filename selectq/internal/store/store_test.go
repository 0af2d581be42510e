package store

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

func blobKey(i int) Key { return Key{ID: fmt.Sprintf("%020d", i)} }

// add records a search of new blobs for one pattern, with that many matches in the first.
func add(m *Matches, pattern byte, blobs, matches int) {
	keys := []PatternKey{{pattern}}
	m.View(keys)
	var batch Batch
	for i := range blobs {
		batch.Searches = append(batch.Searches, Search{Blob: Blob{Key: blobKey(i)}})
	}
	for i := range uint32(matches) {
		batch.Matches = append(batch.Matches, Match{Line: Line{1<<30 + i, 1 << 30, 1 << 21, ""}}) // 16 bytes
	}
	m.Add(keys, [][]int{{0}}, []Batch{batch}, blobs)
}

func knows(m *Matches, pattern byte) bool {
	_, results := m.View([]PatternKey{{pattern}})
	return results[0].Covered.Has(0)
}

func TestMatchesAreBounded(t *testing.T) {
	dir := t.TempDir()
	m := OpenMatches(dir, "repository")
	if add(m, 0, 1, maxPatternSize/16+1); knows(m, 0) {
		t.Error("kept a pattern with too many matches")
	}
	const fit = (maxTotalSize - 1) / maxPatternSize
	for pattern := range byte(fit + 1) {
		add(m, pattern, 1, maxPatternSize/16)
		knows(m, 0)
	}
	if err := m.Save(); err != nil {
		t.Fatal(err)
	}
	m = OpenMatches(dir, "repository")
	if !knows(m, 0) || knows(m, 1) || !knows(m, fit) {
		t.Error("did not drop the least recently used pattern, and it alone")
	}
	add(m, 100, 2*spareBlobs, 0)
	if add(m, 101, spareBlobs, 0); !knows(m, 100) {
		t.Error("started over while many blobs were a file's")
	}
	if add(m, 102, 1, 0); knows(m, 100) || !knows(m, 102) {
		t.Error("did not start over, with the last search, when most blobs were no file's")
	}
}

func TestPruneRemovesTheOldest(t *testing.T) {
	dir := t.TempDir()
	for age, name := range []string{"b", "c", "a"} {
		path, written := filepath.Join(dir, name), time.Now().Add(-time.Duration(age)*time.Hour)
		if os.WriteFile(path, make([]byte, 10), 0o600) != nil || os.Chtimes(path, written, written) != nil {
			t.Fatal("cannot write", path)
		}
	}
	prune(dir, 25)
	if left, _ := filepath.Glob(filepath.Join(dir, "*")); !slices.Equal(left, []string{filepath.Join(dir, "b"), filepath.Join(dir, "c")}) {
		t.Errorf("left %q", left)
	}
}

func TestAnotherVersionIsEmpty(t *testing.T) {
	dir := t.TempDir()
	old, current := newFile(dir, "repository", "kind", "1"), newFile(dir, "repository", "kind", "2")
	if err := old.write(4, func(data []byte) []byte { return append(data, "body"...) }); err != nil {
		t.Fatal(err)
	}
	if old.read().rest != "body" || current.read().rest != "" {
		t.Errorf("read %q and %q", old.read().rest, current.read().rest)
	}
}

// FuzzDecode checks that whatever a file with a good checksum holds, the store goes on working.
func FuzzDecode(f *testing.F) {
	m := OpenMatches(f.TempDir(), "repository")
	if add(m, 0, 3, 2); m.Save() != nil {
		f.Fatal("cannot save")
	}
	f.Add(m.file.read().rest)
	f.Fuzz(func(t *testing.T, body string) {
		m := &Matches{}
		m.decode(decoder{rest: body})
		for _, results := range m.patterns {
			for range results.Lines() {
			}
		}
		add(m, 7, 1, 1)
		blobs, results := m.View([]PatternKey{{7}})
		if number, ok := blobs.Find(blobKey(0), blobs.Len()); !ok || !results[0].Covered.Has(number) {
			t.Fatal("a blob that was added is not known")
		}
	})
}
