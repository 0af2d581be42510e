package history

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"canvass/cache"
	"canvass/scan/report"
	"canvass/scan/rules"
)

func day(n int) time.Time { return time.Date(2026, 3, n, 9, 0, 0, 0, time.UTC) }

// entry has a state for each day from the first, or "" where nothing happens.
func entry(id string, severity rules.Severity, states ...report.State) *Entry {
	e := &Entry{Finding: report.Finding{ID: id, Severity: severity, Path: id + ".py", Title: "A\ttitle\nof two lines"}}
	for i, state := range states {
		if state != "" {
			e.become(Event{State: state, Time: day(i + 1)})
		}
	}
	return e
}

func save(t *testing.T, store *cache.Store, branch string, when time.Time, entries ...*Entry) {
	t.Helper()
	origin := Origin{Repository: "app", Branch: branch, Default: "trunk", Time: when}
	if err := openRepository(store, "app").save(branchHistory{Origin: origin, entries: entries}); err != nil {
		t.Fatal(err)
	}
}

func list(t *testing.T, store *cache.Store, branch string) Listing {
	t.Helper()
	l, err := List(store, "app", branch)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func TestTrendCountsEachDay(t *testing.T) {
	store := cache.Open(t.TempDir())
	save(t, store, "trunk", day(4),
		entry("a", rules.High, report.StateNew, report.StateFixed, "", report.StateReopened),
		entry("b", rules.Low, "", report.StateNew, "", report.StateDismissed),
		entry("c", rules.Low, report.StateNew, withdrawn))
	got := ""
	for _, d := range Trend(list(t, store, "trunk").Rows, day(5)) {
		got += fmt.Sprintf("%s open %d high %d +%d !%d -%d ~%d\n", d.Date, d.Open, d.BySeverity[rules.High], d.New, d.Reopened, d.Fixed, d.Dismissed)
	}
	const want = `2026-03-01 open 1 high 1 +1 !0 -0 ~0
2026-03-02 open 1 high 0 +1 !0 -1 ~0
2026-03-03 open 1 high 0 +0 !0 -0 ~0
2026-03-04 open 1 high 1 +0 !1 -0 ~1
2026-03-05 open 1 high 1 +0 !0 -0 ~0
`
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestAnExpiredDismissalIsOpenWithNoScan(t *testing.T) {
	store := cache.Open(t.TempDir())
	over, holding := entry("a", rules.Low, report.StateNew, report.StateDismissed), entry("b", rules.High, report.StateNew, report.StateDismissed)
	over.Dismissal, holding.Dismissal = &report.Dismissal{Until: "2020-01-01"}, &report.Dismissal{Until: "2999-01-01"}
	save(t, store, "trunk", day(2), over, holding)
	l := list(t, store, "trunk")
	err := l.Decide(WorkTree{}, day(3))
	entries, unread := Entries(l.Rows)
	if err != nil || unread != nil {
		t.Fatal(err, unread)
	}
	if a, b := entries[0], entries[1]; a.State != report.StatePersisting || !a.Lapsed.Expired || b.State != report.StateDismissed {
		t.Errorf("%+v\n%+v", a, b)
	}
}

func TestPruneKeepsTheDefaultBranchAndRecentOnes(t *testing.T) {
	store := cache.Open(t.TempDir())
	for branch, n := range map[string]int{"trunk": 1, "main": 2, "recent": 30} {
		save(t, store, branch, day(n), entry(branch, rules.Low, report.StateNew))
	}
	if all, err := ListAll(t.Context(), store, ""); err != nil || all[0].Branch != "trunk" {
		t.Fatalf("%+v, %v", all, err)
	}
	Prune(store, day(10).Add(keptBranch))
	for branch, want := range map[string]int{"trunk": 1, "main": 0, "recent": 1} {
		if got := len(list(t, store, branch).Rows); got != want {
			t.Errorf("%s has %d findings, want %d", branch, got, want)
		}
	}
}

func TestAFileThatWasOutOfReachIsNotReplaced(t *testing.T) {
	dir := t.TempDir()
	store := cache.Open(dir)
	save(t, store, "trunk", day(1), entry("a", rules.Low, report.StateNew))
	r := openRepository(store, "app")
	path := filepath.Join(dir, "v1", kind, r.names[0])
	away := os.Rename(path, path+".away")
	h, err := r.load("trunk")
	h.Origin, h.entries = Origin{Branch: "trunk", Time: day(2)}, []*Entry{entry("b", rules.Low, "", report.StateNew)}
	if err := errors.Join(away, err, r.save(h), os.Rename(path+".away", path)); err != nil {
		t.Fatal(err)
	}
	if rows := list(t, store, "trunk").Rows; len(rows) != 2 {
		t.Errorf("%+v", rows)
	}
}

func TestANewerHistoryIsRefused(t *testing.T) {
	store := cache.Open(t.TempDir())
	if err := store.Documents(kind, "").Put(keyOf("app")+keyOf("trunk")+timeKey(day(1)), []byte(`{"version":2,"rows":"many"}`+"\n")); err != nil {
		t.Fatal(err)
	}
	if _, err := List(store, "app", "trunk"); !errors.Is(err, errNewer) {
		t.Errorf("got %v", err)
	}
}

func FuzzReadFile(f *testing.F) {
	whole, _ := encode(header{}, []*Entry{entry("a", rules.High, report.StateNew, report.StateFixed)})
	f.Add(whole)
	f.Add(whole[:len(whole)-9])
	f.Add(bytes.Replace(whole, []byte("a.py"), []byte("b.py"), 1))
	f.Add(bytes.Replace(whole, []byte(`"a.py"`), []byte(`"b.py"`), 1))
	f.Fuzz(func(t *testing.T, data []byte) {
		path := filepath.Join(t.TempDir(), "history")
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		read, err := readFile(func() (*os.File, error) { return os.Open(path) })
		if err != nil {
			return
		}
		entries, _ := Entries(read.rows)
		for i, e := range entries {
			if e.Path != "a.py" || read.rows[i].Path != "a.py" {
				t.Errorf("damage was read as %q and %q", e.Path, read.rows[i].Path)
			}
		}
	})
}
