package index

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"canvass/internal/gittest"
	"canvass/selectq/internal/disk"
)

// sample makes an index with extended flags, a tree cache and a very long path.
func sample(t testing.TB, updates ...[]string) *gittest.Repo {
	r := gittest.New(t)
	r.Git("config", "splitIndex.maxPercentChange", "100")
	for i := range 200 {
		r.Write(fmt.Sprintf("d%d/f%03d", i%3, i), fmt.Sprint(i))
	}
	r.Commit("first")
	r.Git("update-index", "--add", "--cacheinfo", "100644,"+r.Git("rev-parse", "HEAD:d0/f000")+","+strings.Repeat("long/", 900)+"name")
	r.Write("later", "")
	r.Git("add", "-N", "later")
	for _, args := range updates {
		r.Git(args...)
	}
	return r
}

var layouts = map[string][][]string{
	"version 3": nil,
	"version 4": {{"update-index", "--index-version", "4"}},
	"split": {
		{"update-index", "--split-index"}, {"rm", "-rq", "--cached", "d1"}, {"update-index", "--chmod=+x", "d2/f002", "d2/f197"},
		{"add", "d1/f004"}, {"update-index", "--assume-unchanged", "d0/f003"},
	},
	"split version 4": {{"update-index", "--index-version", "4", "--split-index"}, {"rm", "-rq", "--cached", "d0", "d1"}, {"update-index", "--chmod=+x", "d2/f005"}},
}

func TestEntriesEqualGits(t *testing.T) {
	for name, updates := range layouts {
		t.Run(name, func(t *testing.T) {
			r := sample(t, updates...)
			x, err := Read(r.Path(".git"), 20)
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, e := range x.Entries {
				got = append(got, fmt.Sprintf("%o %s 0\t%s", e.Mode(), e.ID().Hex(), e.Path))
			}
			if want := strings.Split(r.Git("ls-files", "--stage"), "\n"); !slices.Equal(got, want) {
				t.Errorf("got %.80q\nwant %.80q", got, want)
			}
		})
	}
}

func TestTreesNameTheUntouchedFolders(t *testing.T) {
	r := gittest.New(t)
	r.WriteAll(map[string]string{"z/x": "1", "aaa/x": "2", "mm/deep/x": "3", "edited/x": "4"})
	r.Commit("first")
	r.Write("edited/x", "5")
	r.Git("add", "edited")
	x, err := Read(r.Path(".git"), 20)
	if err != nil {
		t.Fatal(err)
	}
	root := x.Trees()
	for path, got := range map[string]Tree{"z": root.Sub("z"), "aaa": root.Sub("aaa"), "mm/deep": root.Sub("mm").Sub("deep")} {
		if want := r.Git("rev-parse", "HEAD:"+path); got.ID.Hex() != want {
			t.Errorf("%s is %s, want %s", path, got.ID.Hex(), want)
		}
	}
	if root.ID != "" || root.Sub("edited").ID != "" {
		t.Error("a changed folder has an id")
	}
}

func TestVouches(t *testing.T) {
	r := gittest.New(t)
	r.Write("a", "one")
	r.Git("add", "a")
	x, err := Read(r.Path(".git"), 20)
	if err != nil {
		t.Fatal(err)
	}
	cursor := disk.NewCursor(r.Dir)
	defer cursor.Close()
	st, err := cursor.Lstat("a")
	if err != nil {
		t.Fatal(err)
	}
	e := &x.Entries[0]
	if x.file.Mtime = max(st.Mtime, st.Ctime); x.IsUpToDate(e, st) {
		t.Error("a file as new as the index is up to date")
	}
	if x.file.Mtime += int64(time.Millisecond); !x.IsUpToDate(e, st) {
		t.Error("an untouched file is not up to date")
	}
	for i, edit := range []func(*disk.Stat){
		func(s *disk.Stat) { s.Size++ }, func(s *disk.Stat) { s.Mtime-- }, func(s *disk.Stat) { s.Ctime-- },
	} {
		edited := st
		if edit(&edited); x.IsUpToDate(e, edited) {
			t.Errorf("up to date after edit %d", i)
		}
	}
}

func TestTruncationLosesNoEntryInSilence(t *testing.T) {
	r := sample(t)
	path := r.Path(".git/index")
	whole, err := Read(r.Path(".git"), 20)
	if err != nil {
		t.Fatal(err)
	}
	last := strings.Clone(whole.Entries[len(whole.Entries)-1].Path)
	for size := whole.file.Size - 1; size >= 0; size -= 1 + whole.file.Size/500 {
		if err := os.Truncate(path, size); err != nil {
			t.Fatal(err)
		}
		if x, err := Read(r.Path(".git"), 20); err == nil && len(x.Entries) != len(whole.Entries) {
			t.Fatalf("cut to %d bytes, it has %d entries and no error", size, len(x.Entries))
		}
	}
	if whole.Find(last) == nil {
		t.Errorf("the index that was read before the cut has lost %s", last)
	}
}

func TestDamageIsAnError(t *testing.T) {
	r := sample(t)
	whole, err := os.ReadFile(r.Path(".git/index"))
	if err != nil {
		t.Fatal(err)
	}
	body, checksum := string(whole[:len(whole)-20]), string(whole[len(whole)-20:])
	for content, want := range map[string]string{
		"":                                       "git reset",
		body[:len(body)/2]:                       "git reset",
		body + "must\x00\x00\x00\x00" + checksum: `"must"`,
		"DIRC\x00\x00\x00\x05" + body[8:]:        "version 5",
		strings.Replace(string(whole), "d0/f000", "zz/f000", 1): "git reset",
	} {
		r.Write(".git/index", content)
		if _, err := Read(r.Path(".git"), 20); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

// FuzzRead checks that no pair of files makes the reader panic, or return entries that break its promises.
func FuzzRead(f *testing.F) {
	for _, flags := range [][]string{{"--index-version", "2"}, {"--index-version", "4"}, {"--split-index"}} {
		r := gittest.New(f)
		r.Git("config", "splitIndex.maxPercentChange", "100")
		r.WriteAll(map[string]string{"a": "1", "b/c": "2", "b/d": "3", "e": ""})
		r.Commit("first")
		r.Git(append([]string{"update-index"}, flags...)...)
		r.Git("rm", "-q", "e")
		r.Git("update-index", "--skip-worktree", "a")
		own, err := os.ReadFile(r.Path(".git/index"))
		if err != nil {
			f.Fatal(err)
		}
		var shared []byte
		if names, _ := filepath.Glob(r.Path(".git/sharedindex.*")); names != nil {
			shared, _ = os.ReadFile(names[0])
		}
		f.Add(string(own), string(shared), false)
	}
	f.Fuzz(func(t *testing.T, own, shared string, sha256 bool) {
		idSize := 20
		if sha256 {
			idSize = 32
		}
		x, err := parse(own, idSize)
		if err == nil && x.link != "" {
			err = x.join(func(string) (*Index, error) { return parse(shared, idSize) })
		}
		if err != nil || x.collapseStages() != nil {
			return
		}
		x.Trees().Sub("b")
		for i := range x.Entries {
			e := &x.Entries[i]
			if x.Find(e.Path) != e || len(e.ID()) != idSize {
				t.Fatalf("entry %d, %q, is out of place or has a bad id", i, e.Path)
			}
			if e.SkipWorktree(); x.IsUpToDate(e, disk.Stat{Mtime: -1}) {
				t.Fatalf("entry %d matches a time that it cannot hold", i)
			}
		}
	})
}
