package objects

import (
	"path"
	"strings"
	"testing"

	"canvass/internal/gittest"
	"canvass/selectq/internal/gitdir"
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

// FuzzRevision checks that a revision which is resolved here is the commit that git makes of it.
func FuzzRevision(f *testing.F) {
	r := gittest.New(f)
	for _, name := range []string{"a", "b", "c"} {
		r.Write(name, "")
		r.Commit(name)
		r.Git("tag", "-m", name, name)
	}
	repository, err := gitdir.Find(r.Dir)
	if err != nil {
		f.Fatal(err)
	}
	db := Open(repository)
	f.Cleanup(db.Close)
	for _, rev := range []string{"HEAD~2", "@^^0", "tags/b^{}", "main^1~^{commit}", r.Git("rev-parse", "HEAD")[:7] + "~"} {
		f.Add(rev)
	}
	f.Fuzz(func(t *testing.T, rev string) {
		if !isPlain(rev) {
			return
		}
		if id, ok := db.resolvePlain(rev); ok {
			if want, err := r.Try("rev-parse", "--verify", "--quiet", "--end-of-options", rev+"^{commit}"); err != nil || strings.TrimSpace(want) != id.Hex() {
				t.Fatalf("got %s; git has %q, %v", id.Hex(), want, err)
			}
		}
	})
}
