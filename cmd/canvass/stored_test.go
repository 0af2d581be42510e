package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"canvass/cache"
	ct "canvass/cmd/internal/canvasstest"
	"canvass/journal"
	"canvass/scan/dismissal"
	"canvass/scan/lesson"
	"canvass/scan/report"
)

// What users stored with a release must open in every later one. Each folder of
// testdata/stored was written by the canvass of its day, and is never written again:
// home is its CANVASS_HOME after a scan and a script, with a loop whose one run has been
// deleted, and repo is what it scanned.
func TestStoredFormatsOpen(t *testing.T) {
	t.Parallel()
	const stored = "../../testdata/stored/v1"
	w := ct.NewWorld(t, map[string]string{"README": ""})
	for from, to := range map[string]string{"home": w.State, "repo": w.Dir} {
		if err := os.CopyFS(to, os.DirFS(filepath.Join(stored, from))); err != nil {
			t.Fatal(err)
		}
	}

	var runs []journal.Summary
	w.Run("runs", "list", "--all", "--json").Want(0).JSON(&runs)
	equal(t, "runs", []string{runs[0].Kind, runs[1].Kind}, []string{"script", "scan"})
	for _, run := range runs {
		w.Run("runs", "verify", run.ID).Want(0)
		w.Run("runs", "show", run.ID, "--call", "1").Want(0, "Prompt", "Answer")
	}
	w.Run("runs", "report", runs[0].ID).Want(0, "a stored answer")
	r := w.Run("runs", "report", runs[1].ID, "--format", "json").Want(0).Report()
	equal(t, "findings", places(r.Findings), []string{"app.py:14", "app.py:6"})
	w.Run("explain", "--run", runs[1].ID, "app.py:6").Want(0, "by rule eval", `definition "clean"`)

	var loops []loopStatus
	w.Run("loop", "list", "--all", "--json").Want(0).JSON(&loops)
	equal(t, "loops", len(loops), 1)
	nightly := loops[0]
	equal(t, "the loop", []string{nightly.Name, nightly.work(), nightly.Next.UTC().Format("15:04"), nightly.spending(), nightly.Last().Message},
		[]string{"nightly", "scan security", "03:00", "$0.00 of $5.00", "0 findings, 2 sites unreviewed"})

	equal(t, "dismissed", places(w.Scan(0, "--agent", "none").Dismissed), []string{"app.py:14"})

	files, _ := filepath.Glob(filepath.Join(w.State, "cache", "v1", "*", "*", "*.json"))
	store := cache.Open(filepath.Join(w.State, "cache"))
	for _, file := range files {
		var subject cache.Digest
		if err := subject.UnmarshalText([]byte(filepath.Base(filepath.Dir(file)))); err != nil {
			t.Fatal(err)
		}
		siblings, _ := os.ReadDir(filepath.Dir(file))
		equal(t, "entries that open in "+strings.TrimPrefix(file, w.State), len(store.About(subject)), len(siblings))
	}
	equal(t, "entries", len(files), 5)
}

// These files were written by `canvass dismiss` in the repository of testdata/stored/v1.
func TestStoredDismissalsAndLessonsOpen(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{
		"app.py": readDoc(t, "testdata/stored/v1/repo/app.py"), scanFile: readDoc(t, "testdata/stored/v1/repo/"+scanFile),
		dismissal.Path: readDoc(t, "testdata/stored/dismissals-v2/dismissals.yaml"),
	})
	w.Connect(ct.Exec, pupil)
	equal(t, "dismissal", *w.Scan(0).Dismissed[0].Dismissal,
		report.Dismissal{Reason: "Only operators call it.", Kind: report.AcceptedRisk, Author: "test <test@example.com>", Date: "2027-01-03", Until: "2999-12-31"})
	w.Write(lesson.Path, readDoc(t, "testdata/stored/lessons-v1/lessons.yaml"))
	equal(t, "lessons", w.Scan(0).Refuted[0].Lessons, []string{harmless})
}
