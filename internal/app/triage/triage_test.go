package triage_test

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"canvass/internal/app"
	"canvass/internal/app/triage"
	"canvass/internal/gittest"
	"canvass/journal"
	"canvass/scan"
	"canvass/scan/dismissal"
	"canvass/scan/report"
)

// store saves a report as a run of a new repository.
func store(t *testing.T, r report.Report) (triage.Source, *gittest.Repo) {
	t.Helper()
	t.Setenv("CANVASS_HOME", t.TempDir())
	repo := gittest.New(t)
	runs, err := app.Runs()
	check(t, err)
	run, err := runs.New()
	check(t, err)
	log, err := run.Start(journal.Header{Kind: app.ScanKind, Repo: repo.Dir})
	check(t, err)
	trail := scan.Trail{Findings: map[string]dismissal.Entry{}}
	for _, f := range r.All() {
		trail.Findings[f.ID] = dismissal.Entry{ID: f.ID, Path: f.Path, Code: "code of " + f.ID}
	}
	check(t, cmp.Or(log.Save(scan.ReportFile, r), log.Save("trail.json", trail), log.End(journal.Completed, "")))
	return triage.Source{Run: run}, repo
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func search(t *testing.T, source triage.Source, text string) (triage.Selection, string) {
	t.Helper()
	list, err := source.Open(t.Context())
	check(t, err)
	query, err := triage.ParseQuery(url.Values{"search": {text}})
	check(t, err)
	s := list.Select(query)
	var keys []string
	for _, item := range s.Items {
		keys = append(keys, item.Key)
	}
	return s, strings.Join(keys, " ")
}

func change() report.Report {
	day := func(n int) time.Time { return time.Date(2026, 3, n, 12, 0, 0, 0, time.Local) }
	return report.Report{
		Scope: report.Scope{Base: "main"}, Gate: report.Gate{Failing: []string{"waiting"}},
		Findings: []report.Finding{
			{ID: "older", Severity: "critical", Rule: "sql", Title: "Open Query", Path: "lib/db.py", FirstSeen: day(1), WaysIn: []report.WayIn{{Path: "web/a.py"}}},
			{ID: "fresh", Severity: "low", Rule: "hash", Title: "Weak hash", Path: "web/a.py", FirstSeen: day(9), New: true, State: report.StatePersisting},
		},
		Dismissed: []report.Finding{
			{ID: "settled", Severity: "high", Rule: "sql", Path: "webby.py", FirstSeen: day(2), Dismissal: &report.Dismissal{}},
			{ID: "waiting", Severity: "high", Rule: "sql", Path: "a.py", FirstSeen: day(8), New: true, Dismissal: &report.Dismissal{ByChange: true}},
		},
		Refuted: []report.Finding{{ID: "wrong", Severity: "medium", Rule: "hash", Path: "z.py", Status: report.Refuted}},
	}
}

func TestQueries(t *testing.T) {
	source, _ := store(t, change())
	for text, want := range map[string]string{
		"":                              "waiting fresh older settled wrong",
		"state:open":                    "waiting fresh older",
		"state:new":                     "waiting fresh",
		"state:Dismissed,refuted":       "settled wrong",
		"severity:high sort:severity":   "older waiting settled",
		"path:./web/":                   "fresh older",
		"rule:hash state:any sort:path": "fresh wrong",
		"since:2026-03-02 sort:newest":  "fresh waiting settled",
		"state:open sort:oldest":        "older waiting fresh",
		"QUERY db.py:0":                 "older",
		"query hash":                    "",
	} {
		if _, got := search(t, source, text); got != want {
			t.Errorf("%q keeps %q, want %q", text, got, want)
		}
	}
	s, _ := search(t, source, "severity:critical state:open rule:sql")
	if got := fmt.Sprint(s.Severities, s.States, s.Rules); got != "map[critical:1 high:1] [{open 1} {persisting 1} {any 1}] [{sql 1}]" {
		t.Errorf("the counts are %s", got)
	}
	for _, text := range []string{"severity:grave", "severity:none", "state:shut", "since:today", "sort:size"} {
		_, value, _ := strings.Cut(text, ":")
		if _, err := triage.ParseQuery(url.Values{"search": {text}}); err == nil || !strings.Contains(err.Error(), value) {
			t.Errorf("%q gives the error %v", text, err)
		}
	}
}

func TestADismissalShowsUntilItExpires(t *testing.T) {
	source, repo := store(t, change())
	list, err := source.Open(t.Context())
	check(t, err)
	decision := app.Decision{Reason: "trusted", Until: "2999-01-01", Author: "a test"}
	if _, err := list.Dismiss(t.Context(), []string{"older", "waiting"}, decision); err == nil || list.Stale() {
		t.Fatalf("dismissing what has a dismissal gives %v, and stale is %v", err, list.Stale())
	}
	_, err = list.Dismiss(t.Context(), []string{"older"}, decision)
	check(t, err)
	if _, open := search(t, source, "state:open"); !list.Stale() || open != "waiting fresh" {
		t.Errorf("stale is %v, and open are %q", list.Stale(), open)
	}
	file, err := os.ReadFile(repo.Path(dismissal.Path))
	check(t, err)
	repo.Write(dismissal.Path, strings.Replace(string(file), "2999", "2001", 1))
	if _, open := search(t, source, "state:open"); open != "waiting fresh older" {
		t.Errorf("after its last day, open are %q", open)
	}
}
