package cache

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"
)

func key(question string) Key {
	return Key{Subject: Sum("code"), Question: Sum(question), Agent: Sum("agent")}
}

func put(t *testing.T, s *Store, key Key, result string, age time.Duration) {
	t.Helper()
	if err := s.Put(Entry{Key: key, Result: json.RawMessage(result), Origin: Origin{Time: time.Now().Add(-age)}}); err != nil {
		t.Error(err)
	}
}

func results(entries []Entry) (list string) {
	for _, entry := range entries {
		list += string(entry.Result)
	}
	return list
}

func TestSumKeepsPartsApart(t *testing.T) {
	if Sum("ab", "c") == Sum("a", "bc") || Sum("") == Sum() {
		t.Error("two lists have one digest")
	}
}

func TestKeyHasItsOwnEntriesOldestFirst(t *testing.T) {
	s := Open(t.TempDir())
	put(t, s, key("a"), "2", time.Hour)
	put(t, s, key("a"), "1", 2*time.Hour)
	put(t, s, key("b"), "3", 0)
	if got, about := results(s.Get(key("a"))), results(s.About(Sum("code"))); got != "12" || about != "123" {
		t.Errorf("Get gave %q, About gave %q", got, about)
	}
}

func TestDamagedEntryIsAMiss(t *testing.T) {
	s := Open(t.TempDir())
	put(t, s, key("a"), `"clean"`, 0)
	files, _ := s.files()
	whole, _ := os.ReadFile(files[0].path)
	for at := range whole {
		flipped := append([]byte(nil), whole...)
		flipped[at] ^= 1
		for _, damaged := range [][]byte{flipped, whole[:at]} {
			if err := os.WriteFile(files[0].path, damaged, 0o600); err != nil || len(s.Get(key("a"))) > 0 {
				t.Fatalf("damage at byte %d: the entry was used, or %v", at, err)
			}
		}
	}
}

func TestCachesMergeByCopying(t *testing.T) {
	one, two := t.TempDir(), t.TempDir()
	var writers sync.WaitGroup
	for i := range 8 {
		writers.Go(func() { put(t, Open([]string{one, two}[i%2]), key("a"), fmt.Sprint(i), time.Duration(8-i)*time.Hour) })
	}
	writers.Wait()
	if err := os.CopyFS(one, os.DirFS(two)); err != nil {
		t.Fatal(err)
	}
	if got := results(Open(one).Get(key("a"))); got != "01234567" {
		t.Errorf("the merged cache has %q", got)
	}
}

func TestPruneKeepsWhatIsInUse(t *testing.T) {
	dir := t.TempDir()
	s := Open(dir)
	put(t, s, key("used"), "1", 0)
	put(t, s, key("idle"), "2", 0)
	files, _ := s.files()
	foreign := filepath.Join(filepath.Dir(files[0].path), "notes.json")
	if err := os.WriteFile(foreign, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{files[0].path, files[1].path, foreign} {
		if err := os.Chtimes(path, time.Time{}, time.Now().AddDate(-1, 0, 0)); err != nil {
			t.Fatal(err)
		}
	}
	s.Get(key("used"))
	if removed, err := s.Prune(DefaultLimits); err != nil || removed.Entries != 1 || results(s.About(Sum("code"))) != "1" {
		t.Errorf("removed %+v, %v", removed, err)
	}
	if removed, err := s.Prune(Limits{Unused: time.Hour, Bytes: 1}); err != nil || removed.Entries != 1 {
		t.Errorf("over the size, removed %+v, %v", removed, err)
	}
	if _, err := os.Stat(foreign); err != nil {
		t.Error("a file that is no entry was removed")
	}
}

// A name comes from a shared cache and becomes a path, so only an entry's own may pass.
func FuzzDecode(f *testing.F) {
	data, _ := json.Marshal(Entry{Version: Version, Key: key("a"), Result: json.RawMessage("1"), Evidence: []Evidence{{Tool: "read"}}})
	f.Add("", data)
	f.Add("../", data)
	f.Fuzz(func(t *testing.T, before string, data []byte) {
		entry, _ := decode("", data)
		if _, intact := decode(before+fileName(entry.Key, data), data); intact && (before != "" || entry.Version != Version) {
			t.Errorf("version %d is read under a name that starts with %q", entry.Version, before)
		}
	})
}
