package app

import (
	"cmp"
	"context"
	"sync"
	"time"

	"canvass/journal"
	"canvass/scan/report"
)

const progressInterval = 100 * time.Millisecond

// EventKind says what an [Event] tells, and so which of its fields are set.
type EventKind string

// The kinds of event.
const (
	Opened    EventKind = "opened"    // the request is valid, and Terms says what it may use
	Notice    EventKind = "notice"    // Text is a warning, or a line that a workflow logs
	Estimated EventKind = "estimated" // a scan is about to spend what Estimate says
	Started   EventKind = "started"   // Run is live in Folder
	Progress  EventKind = "progress"  // Run is how it stands, several times a second
	Ended     EventKind = "ended"     // Run is over, and nothing follows
)

// Event is something that happens to a request.
type Event struct {
	Kind     EventKind
	Terms    Terms
	Text     string
	Estimate report.Estimate
	Run      journal.Summary
	Folder   journal.Folder
}

// Handler is told of events, one at a time. An error stops the run and is returned.
// One that answers [Opened] or [Estimated] does so before that money is spent.
type Handler func(Event) error

// events passes a request's events to its handler, which may be nil.
type events struct {
	mu     sync.Mutex
	handle Handler
	stop   context.CancelFunc
	ended  bool
	err    error // the handler's first
}

func (e *events) emit(event Event) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.handle == nil || e.ended {
		return nil
	}
	e.ended = event.Kind == Ended
	err := e.handle(event)
	if err != nil {
		e.err = cmp.Or(e.err, err)
		e.stop()
	}
	return err
}

func (e *events) notice(text string) {
	_ = e.emit(Event{Kind: Notice, Text: text}) // an error has stopped the run
}

// tell sends an event about a live run.
func (e *events) tell(kind EventKind, log *journal.Writer) {
	_ = e.emit(Event{Kind: kind, Run: log.Summary(), Folder: log.Folder}) // an error has stopped the run
}

// follow tells of a run's start, and of its progress until ctx ends.
func (e *events) follow(ctx context.Context, log *journal.Writer) {
	e.tell(Started, log)
	go func() {
		for ticks := time.Tick(progressInterval); ; {
			select {
			case <-ticks:
				e.tell(Progress, log)
			case <-ctx.Done():
				return
			}
		}
	}()
}

// refusal is the error with which the handler stopped the run, if it did.
func (e *events) refusal() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.err
}
