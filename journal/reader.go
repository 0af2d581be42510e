package journal

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
)

// View reads the whole journal.
func (f Folder) View() (*View, error) {
	reader := f.Follow()
	_, err := reader.Update()
	return &reader.View, err
}

// Events visits the journal's events in order.
func (f Folder) Events(visit func(Event)) error { return f.Latest(math.MaxInt64, visit) }

// Latest is [Folder.Events] for the last bytes of the journal. So a long run's
// recent past costs no more to read than a short one's.
func (f Folder) Latest(bytes int64, visit func(Event)) error {
	info, err := os.Stat(f.Path(journalFile))
	if err != nil {
		return err
	}
	previous := ""
	_, err = eachLine(f.Path(journalFile), max(0, info.Size()-bytes), func(line []byte) {
		if event := readLine(previous, line); event.Type != "" { // the first may be a part of a line
			visit(event)
		}
		_, previous = splitLine(line)
	})
	return err
}

// Reader keeps a view up to date with a journal that another process writes.
type Reader struct {
	View
	folder Folder
	offset int64
}

// Follow returns a reader that has read nothing yet.
func (f Folder) Follow() *Reader {
	return &Reader{folder: f, View: View{Summary: Summary{ID: f.ID(), Head: f.ID()}}}
}

// Update reads the events that are new, and reports whether the view changed.
func (r *Reader) Update() (changed bool, err error) {
	wasAlive := r.folder.alive() // before reading, or a run that ends meanwhile would look dead
	if changed, err = r.read(); err != nil {
		return changed, err
	}
	if r.Status.Live() && !wasAlive && !r.folder.alive() {
		if _, err := r.read(); err != nil || !r.Status.Live() {
			return true, err
		}
		r.abandonCalls()
		r.Status, r.Waiting, changed = Interrupted, false, true
	}
	return changed, nil
}

func (r *Reader) read() (changed bool, err error) {
	before := r.offset
	var waiting batch
	r.offset, err = eachLine(r.folder.Path(journalFile), r.offset, func(line []byte) {
		if waiting.lines = append(waiting.lines, line); len(waiting.lines) == batchLines {
			waiting.foldInto(&r.View)
		}
	})
	waiting.foldInto(&r.View)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = fmt.Errorf("run %s has no journal: %w", r.ID, err)
	case r.Version > Version:
		err = fmt.Errorf("run %s was made by a newer canvass (format %d); upgrade to read it", r.ID, r.Version)
	}
	return r.offset != before, err
}
