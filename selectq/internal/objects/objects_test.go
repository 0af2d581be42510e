package objects

import (
	"path"
	"strings"
	"testing"
)

// FuzzObjects checks that no tree names a path outside its folder, and that every id is whole.
func FuzzObjects(f *testing.F) {
	id := strings.Repeat("ab", 20)
	f.Add([]byte("100644 a\x00" + id[:20] + "40000 b\x00" + id[:20]))
	f.Add([]byte("40000 ..\x00" + id[:20]))
	f.Add([]byte("tree " + id + "\nparent " + id + "\ncommitter A <a@example.com> 1 +0000\n\nparent " + id))
	f.Fuzz(func(t *testing.T, data []byte) {
		db := &DB{IDSize: 20}
		var ids []ID
		entries, _ := db.parseTree("", data)
		for _, e := range entries {
			if ids = append(ids, e.ID); path.Dir(path.Join("folder", e.Name)) != "folder" {
				t.Fatalf("%q is not in its folder", e.Name)
			}
		}
		if commit, err := db.parseCommit("", data); err == nil {
			ids = append(append(ids, commit.Tree), commit.Parents...)
		}
		for _, id := range ids {
			if len(id) != db.IDSize {
				t.Fatalf("%x is no id", id)
			}
		}
	})
}
