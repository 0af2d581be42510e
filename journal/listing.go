package journal

import (
	"context"
	"io/fs"
	"os"
	"time"

	"canvass/internal/parallel"
)

// recheck bounds the work of an update. It looks at this many of the newest runs,
// and at as many older ones in turn.
const recheck = 50

// Listing keeps the summaries of all runs up to date, at a cost that does not
// grow with their number. New and live runs are current after every update; an
// old run that is resumed may take a few.
type Listing struct {
	runs     Runs
	entries  []*listed // newest first
	listedAt time.Time // the folder's time when it was read, if that can be trusted
	turn     int
}

type listed struct {
	folder  Folder
	summary Summary
	file    fs.FileInfo // of the summary, which is replaced whenever it changes
}

// Follow returns a listing that has read nothing yet.
func (r Runs) Follow() *Listing { return &Listing{runs: r} }

// Summaries is what [Runs.List] would have yielded at the last update.
func (l *Listing) Summaries(repo string) []Summary {
	summaries := make([]Summary, 0, len(l.entries))
	for _, entry := range l.entries {
		if entry.summary.Events > 0 && (repo == "" || entry.summary.Repo == repo) {
			summaries = append(summaries, entry.summary)
		}
	}
	return summaries
}

// Update reports whether a run has come, gone or changed.
func (l *Listing) Update() (changed bool) {
	changed = l.relist()
	if l.turn += recheck; l.turn >= len(l.entries) {
		l.turn = recheck
	}
	for i, entry := range l.entries {
		if i < recheck || i >= l.turn && i < l.turn+recheck || entry.summary.Status.Live() {
			changed = entry.update() || changed
		}
	}
	return changed
}

func (l *Listing) relist() (changed bool) {
	dir, err := os.Stat(string(l.runs))
	if err == nil && dir.ModTime().Equal(l.listedAt) {
		return false
	}
	// A file system's clock is coarse, so a time that is recent may hide a second change.
	l.listedAt = (time.Time{})
	if err == nil && time.Since(dir.ModTime()).Abs() > 2*time.Second {
		l.listedAt = dir.ModTime()
	}
	known := make(map[Folder]*listed, len(l.entries))
	for _, entry := range l.entries {
		known[entry.folder] = entry
	}
	var fresh []*listed
	l.entries = l.entries[:0]
	for _, folder := range l.runs.folders() {
		entry := known[folder]
		if entry == nil {
			entry = &listed{folder: folder}
			fresh = append(fresh, entry)
		}
		l.entries = append(l.entries, entry)
	}
	_ = parallel.Each(context.Background(), parallel.Cores(), len(fresh), func(i int) error { // no round fails
		fresh[i].update()
		return nil
	})
	return len(fresh) > 0 || len(l.entries) != len(known)
}

func (e *listed) update() (changed bool) {
	file, err := os.Stat(e.folder.Path(summaryFile))
	same := err == nil && e.file != nil && file.ModTime().Equal(e.file.ModTime()) && file.Size() == e.file.Size()
	if same && (!e.summary.Status.Live() || e.folder.alive()) {
		return false
	}
	before := e.summary
	e.file = file
	e.summary, _ = e.folder.Summary() // a run that cannot be read is not listed
	return e.summary.Events != before.Events || e.summary.Status != before.Status
}
