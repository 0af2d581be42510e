package journal

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

// summaryInterval is how stale a live run's summary file may be.
const summaryInterval = 250 * time.Millisecond

// Writer appends to a run's journal, and holds the run's lock until it is
// closed. It is safe for concurrent use. After a failed write it writes nothing
// more, and [Writer.Err] says why.
type Writer struct {
	Folder
	lock *flock.Flock

	mu      sync.Mutex
	view    *View
	events  *os.File
	texts   *os.File
	textEnd int64
	known   map[[sha256.Size]byte]Text // siblings share their system prompt
	pending *time.Timer                // the next write of the summary
	closed  bool
	err     error

	storedLive bool // what the summary file says
}

// Hold takes the run's lock and opens its journal, but does not start the run.
func (f Folder) Hold() (*Writer, error) {
	w := &Writer{Folder: f, lock: flock.New(f.Path(lockFile)), known: map[[sha256.Size]byte]Text{}}
	// A reader holds the lock for an instant, to see whether the run lives.
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if _, err := w.lock.TryLockContext(ctx, 5*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("run %s is still running; wait for it or stop it first", f.ID())
	} else if err != nil {
		return nil, err
	}
	if err := w.open(); err != nil {
		return nil, errors.Join(err, w.release())
	}
	return w, nil
}

// Draft records the run as a draft, and lets go of it.
func (w *Writer) Draft(header Header) error {
	header.Version = Version
	w.Append(Event{Type: RunDrafted, Run: &header})
	return w.End(Draft, "")
}

// Start takes the run's lock, and starts the run or continues its journal.
func (f Folder) Start(header Header) (*Writer, error) {
	w, err := f.Hold()
	if err != nil {
		return nil, err
	}
	header.Version, header.PID = Version, os.Getpid()
	w.Append(Event{Type: RunStarted, Run: &header})
	if err := w.Err(); err != nil {
		return nil, errors.Join(err, w.release())
	}
	return w, nil
}

func (w *Writer) open() (err error) {
	if w.events, err = os.OpenFile(w.Path(journalFile), os.O_CREATE|os.O_WRONLY, 0o600); err != nil {
		return err
	}
	if w.texts, err = os.OpenFile(w.Path(textsFile), os.O_CREATE|os.O_WRONLY, 0o600); err != nil {
		return err
	}
	reader := w.Follow()
	if _, err = reader.read(); err != nil {
		return err
	}
	w.view = &reader.View
	if err = w.events.Truncate(reader.offset); err != nil { // cuts off a torn line
		return err
	}
	if _, err = w.events.Seek(0, io.SeekEnd); err != nil {
		return err
	}
	w.textEnd, err = w.texts.Seek(0, io.SeekEnd)
	return err
}

// Append writes an event. It numbers a new call, and returns the event's call.
func (w *Writer) Append(event Event) int {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return event.Call
	}
	event.Seq, event.Time = w.view.Events+1, time.Now().UTC()
	if event.Type == CallQueued || event.Type == CallReused {
		event.Call = len(w.view.List) + 1
	}
	w.view.apply(event)
	if w.err != nil {
		return event.Call
	}
	var line []byte
	if line, w.view.Head, w.err = encodeLine(w.view.Head, event); w.err == nil {
		_, w.err = w.events.Write(line)
	}
	if event.Type == RunStarted || event.Type == RunStatus {
		w.saveSummary()
	} else if w.pending == nil {
		w.pending = time.AfterFunc(summaryInterval, func() {
			w.mu.Lock()
			defer w.mu.Unlock()
			w.pending = nil
			w.saveSummary()
		})
	}
	return event.Call
}

// saveSummary may fail without harm once the stored summary says that the run is live,
// since a reader then turns to the journal when the run is over. On Windows it fails
// for as long as a reader has the file open.
func (w *Writer) saveSummary() {
	if w.err != nil || w.closed {
		return
	}
	if err := w.Save(summaryFile, w.view.Summary); err == nil {
		w.storedLive = w.view.Status.Live()
	} else if !w.storedLive {
		w.err = err
	}
}

// Keep stores a text for an event to point to.
func (w *Writer) Keep(text string) Text {
	if text == "" {
		return Text{}
	}
	data := []byte(text)
	sum := sha256.Sum256(data)
	w.mu.Lock()
	defer w.mu.Unlock()
	kept, ok := w.known[sum]
	if !ok {
		kept = Text{At: w.textEnd, Length: len(data), SHA256: hex.EncodeToString(sum[:])}
		w.known[sum] = kept
		w.textEnd += int64(len(data))
		if w.err == nil {
			_, w.err = w.texts.Write(data)
		}
	}
	return kept
}

// Summary is the run as it stands.
func (w *Writer) Summary() Summary {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.view.Summary
}

// Calls is a copy of the run's calls as they stand.
func (w *Writer) Calls() []Call {
	w.mu.Lock()
	defer w.mu.Unlock()
	calls := make([]Call, len(w.view.List))
	for i, call := range w.view.List {
		calls[i] = *call
	}
	return calls
}

// Sync returns once the events so far would survive a power cut.
func (w *Writer) Sync() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.err != nil {
		return w.err
	}
	return w.events.Sync()
}

// Err is the first failure to write, if any.
func (w *Writer) Err() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.err
}

// End records how the run ended and lets go of it.
func (w *Writer) End(status Status, message string) error {
	w.Append(Event{Type: RunStatus, Status: status, Message: message})
	return w.Release()
}

// Release lets go of the run, and leaves its status as it is.
func (w *Writer) Release() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.closed = true
	return cmp.Or(w.err, w.release())
}

func (w *Writer) release() error {
	var errs []error
	for _, file := range []*os.File{w.events, w.texts} {
		if file != nil {
			errs = append(errs, file.Close())
		}
	}
	return errors.Join(append(errs, w.lock.Close())...)
}
