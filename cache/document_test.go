package cache

import (
	"io"
	"testing"
)

func TestDocumentsTravelAndOutliveClearing(t *testing.T) {
	remote, dir := &memoryRemote{files: map[string][]byte{}}, t.TempDir()
	readAll := func(s *Store) (all string) {
		documents := s.Documents("kind", "a-")
		for _, name := range documents.Names {
			if file, err := documents.Open(name); err == nil {
				data, _ := io.ReadAll(file)
				all += string(data)
				file.Close()
			}
		}
		return all
	}
	for stem, store := range map[string]*Store{"a-1": Open(dir), "a-2": behind(t.TempDir(), remote, false), "a-3": behind(t.TempDir(), remote, true), "b-4": Open(dir)} {
		if err := store.Documents("kind", "").Put(stem, []byte(stem[2:])); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := Open(dir).Prune(Limits{}); err != nil {
		t.Fatal(err)
	}
	if here, there := readAll(behind(dir, remote, false)), readAll(behind(t.TempDir(), remote, false)); here != "12" || there != "12" {
		t.Errorf("read %q here and %q on another machine, want 12", here, there)
	}
}
