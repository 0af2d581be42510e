package web

import (
	"slices"
	"sync"

	"canvass/journal"
)

// keptReaders is how many runs stay in memory, so that a journal is read once and not for each click.
const keptReaders = 8

// readers are the views of the runs that were last looked at.
type readers struct {
	mu     sync.Mutex
	recent []*reader // the latest last
}

type reader struct {
	run journal.Folder
	mu  sync.Mutex
	*journal.Reader
}

// look calls see with a run's view as it is now. The view must not be kept.
func (rs *readers) look(run journal.Folder, see func(*journal.View)) error {
	r := rs.of(run)
	r.mu.Lock()
	defer r.mu.Unlock()
	_, err := r.Update()
	if err == nil {
		see(&r.View)
	}
	return err
}

func (rs *readers) of(run journal.Folder) *reader {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	var found *reader
	if at := slices.IndexFunc(rs.recent, func(r *reader) bool { return r.run == run }); at >= 0 {
		found = rs.recent[at]
		rs.recent = slices.Delete(rs.recent, at, at+1)
	} else {
		found = &reader{run: run, Reader: run.Follow()}
	}
	if rs.recent = append(rs.recent, found); len(rs.recent) > keptReaders {
		rs.recent = slices.Delete(rs.recent, 0, 1)
	}
	return found
}
