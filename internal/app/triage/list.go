// Package triage gives the viewers the findings of a run, of a repository or of all
// repositories as one kind of list, to filter, read and dismiss.
package triage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"canvass/cache"
	"canvass/internal/app"
	"canvass/internal/words"
	"canvass/journal"
	"canvass/scan"
	"canvass/scan/dismissal"
	"canvass/scan/history"
	"canvass/scan/report"
)

// maxAge bounds how long a history's list can miss what no file here shows: a scan
// that wrote to a shared cache, or a change of branch.
const maxAge = 20 * time.Second

// Source names a run, or else a repository by its root. With neither, it is every repository.
type Source struct {
	Run  journal.Folder
	Root string
}

// List is a source's findings at one time. It never changes, and is safe for concurrent use.
type List struct {
	Source Source

	// Version differs between two lists of a source if their findings may.
	Version string

	Report  *report.Report // nil unless the source is a run
	Branch  string         // set if the source is one repository
	View    report.View
	Notices []string

	// Later tells of the dismissals that a run's report does not have yet.
	Later string

	items   []*Item
	opened  time.Time
	watched []string // the files that it depends on
	stamp   string
}

// Item is a finding in a list.
type Item struct {
	// Key is the finding's id, and among all repositories tells apart those that share one.
	Key string

	// Finding has what filters and orders need. [Item.Read] gives the rest.
	report.Finding

	// Repository is set among all repositories. Root is the work tree that was scanned.
	Repository, Root string

	text  string          // what a search looks in
	whole *report.Finding // a run's
	row   *history.Row    // a history's
}

// Open lists the source's findings as they stand now.
func (s Source) Open(ctx context.Context) (*List, error) {
	l := &List{Source: s, opened: time.Now()}
	read := l.readHistory
	if s.Run != "" {
		read = l.readRun
	}
	if err := read(ctx); err != nil {
		return nil, err
	}
	for _, item := range l.items {
		item.text = strings.ToLower(fmt.Sprintf("%s\n%s:%d\n%s\n%s\n%s", item.Title, item.Path, item.Line, item.Rule, item.ID, item.Repository))
	}
	l.stamp = stampOf(l.watched, l.opened) // a file that was written meanwhile leaves the list stale
	l.Version = cache.Sum(l.Version + l.stamp).String()
	return l, nil
}

// Stale reports whether the list should be opened again.
func (l *List) Stale() bool {
	return l.Report == nil && time.Since(l.opened) > maxAge || stampOf(l.watched, time.Now()) != l.stamp
}

// stampOf sums up the files that were written before a time, and its day, by which dismissals expire.
func stampOf(paths []string, before time.Time) string {
	stamp := []byte(before.Format(time.DateOnly))
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && (info.ModTime().Before(before) || info.ModTime().After(time.Now())) {
			stamp = fmt.Appendln(stamp, path, info.Size(), info.ModTime().UnixNano())
		}
	}
	return string(stamp)
}

func (l *List) readRun(context.Context) error {
	run := l.Source.Run
	summary, err := run.Summary()
	if err != nil {
		return err
	}
	stored, err := scan.Load(run)
	if errors.Is(err, fs.ErrNotExist) {
		return errors.New("this run ended before it had a report")
	} else if err != nil {
		return err
	}
	l.Report, l.View = &stored.Report, report.NewView(&stored.Report)
	l.watched = []string{run.Path(scan.ReportFile), filepath.Join(summary.Repo, dismissal.Path)}
	var dismissals []dismissal.Entry
	if file, err := app.Dismissals(summary.Repo); err != nil {
		l.Notices = append(l.Notices, fmt.Sprintf("The dismissals are as the scan had them: %v", err))
	} else if !stored.Report.Gate.NoDismissals {
		dismissals = file.Findings
	}
	since := dismissal.NewIndex(dismissals, func(string, string) bool { return false })
	later := 0
	for _, s := range l.View.Findings() {
		whole := s.Finding
		if entry, ok := since.Find(stored.Trail.Findings[s.ID]); ok && s.State.IsOpen() && s.Dismissal == nil && !entry.Dismissal().Expired {
			whole, s.State = new(*whole), report.StateDismissed
			whole.Dismissal, whole.Lapsed = entry.Dismissal(), nil
			later++
		}
		item := &Item{Key: s.ID, Finding: *whole, Root: summary.Repo, whole: whole}
		item.State, item.Status, item.Dismissal = s.State, "", nil // so that a filter goes by the state alone
		l.items = append(l.items, item)
	}
	if later > 0 {
		l.Later = "Dismissed after this scan: " + words.Count(later, "finding")
	}
	return nil
}

func (l *List) readHistory(ctx context.Context) error {
	found, err := app.ListFindings(ctx, app.FindingsQuery{Dir: l.Source.Root, All: l.Source.Root == ""})
	if err != nil {
		return err
	}
	l.View, l.Notices, l.watched = report.HistoryView(), found.Warnings, []string{found.Folder}
	suffixes := map[string]string{}
	for _, origin := range found.Origins {
		if l.Source.Root != "" {
			l.Branch = origin.Branch
		}
		l.Version += fmt.Sprintln(*origin)
		l.watched = append(l.watched, filepath.Join(origin.Root, dismissal.Path))
		suffixes[origin.Repository] = "-" + cache.Sum(origin.Repository).String()[:8]
	}
	for i := range found.Rows {
		row := &found.Rows[i]
		item := &Item{Key: row.ID, Finding: row.Brief(), Root: l.Source.Root, row: row}
		if l.Source.Root == "" {
			item.Key, item.Repository, item.Root = row.ID+suffixes[row.Origin.Repository], row.Origin.Repository, row.Origin.Root
		}
		l.items = append(l.items, item)
	}
	states := report.States()
	slices.SortStableFunc(l.items, func(a, b *Item) int { // across repositories
		return cmp.Or(slices.Index(states, a.State)-slices.Index(states, b.State), b.Severity.Rank()-a.Severity.Rank())
	})
	return nil
}

// Len counts the findings, whatever their state.
func (l *List) Len() int { return len(l.items) }

// Find returns the finding with a key, or else the first with that id.
func (l *List) Find(key string) (*Item, error) {
	for _, item := range l.items {
		if item.Is(key) {
			return item, nil
		}
	}
	return nil, fmt.Errorf("there is no finding %q here", key)
}

// Is reports whether the key, or the id, is the item's.
func (i *Item) Is(key string) bool { return i.Key == key || i.ID == key }

// Whole is all that is known of a finding.
type Whole struct {
	report.Standing
	Events []history.Event // oldest first
}

// Dismissible reports whether a dismissal would change anything.
func (i *Item) Dismissible() bool {
	return i.State.IsOpen() && (i.whole == nil || i.whole.Dismissal == nil)
}

// Read returns the whole finding.
func (i *Item) Read() (Whole, error) {
	if i.row != nil {
		entries, err := history.Entries([]history.Row{*i.row})
		if err != nil {
			return Whole{}, err
		}
		return Whole{report.Standing{Finding: &entries[0].Finding, State: i.State}, entries[0].Events}, nil
	}
	whole := Whole{Standing: report.Standing{Finding: i.whole, State: i.State}}
	for _, e := range []history.Event{{State: report.StateNew, Time: i.FirstSeen}, {State: report.StateReopened, Time: i.ReopenedAt}, {State: report.StateFixed, Time: i.FixedAt}} {
		if !e.Time.IsZero() {
			whole.Events = append(whole.Events, e)
		}
	}
	return whole, nil
}
