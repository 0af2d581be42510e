package workflow

// A run's journal is all that a resume has. An engine goes on from two things in
// it: the calls that were made, and the notes that it wrote with [Note].

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"canvass/journal"
	"canvass/runtime/agent"
)

// History is what a run's attempts so far have done.
type History struct {
	Folder journal.Folder
	Calls  []Call // Calls[n-1] is call n
}

// Call is a call of an earlier attempt. It has ended, if only with its process.
type Call struct {
	journal.Call

	// Origin is the call that first produced its result: itself, unless it was reused.
	Origin CallID

	Granted agent.Permission

	// Redo is set if the user wants it made again, or another call with its origin.
	Redo bool
}

// CallID names a call of any run.
type CallID struct {
	Run    string
	Number int
}

// History returns what earlier attempts at this run did. Ask before the first call.
func (e Env) History() History { return newHistory(e.Folder, e.Run.Journal().Calls(), e.Redo) }

// History reads the run whose results may be taken. It is empty if r is nil.
func (r *Reuse) History() (History, error) {
	if r == nil {
		return History{}, nil
	}
	view, err := r.Folder.View()
	calls := make([]journal.Call, len(view.List))
	for i, call := range view.List {
		calls[i] = *call
	}
	return newHistory(r.Folder, calls, r.Without), err
}

func newHistory(run journal.Folder, calls []journal.Call, redo []int) History {
	h := History{Folder: run, Calls: make([]Call, len(calls))}
	for i, call := range calls {
		h.Calls[i] = Call{Call: call, Origin: CallID{cmp.Or(call.FromRun, run.ID()), cmp.Or(call.FromCall, call.Number)}}
		_ = h.Calls[i].Granted.UnmarshalText([]byte(call.Permission)) // the journal leaves out read
	}
	origins := map[CallID]bool{}
	for _, number := range redo {
		if number >= 1 && number <= len(calls) {
			origins[h.Calls[number-1].Origin] = true
		}
	}
	for i, call := range h.Calls {
		h.Calls[i].Redo = origins[call.Origin]
	}
	return h
}

// Answer reads a call's result. It fails for one that is damaged.
func (h History) Answer(call Call) (json.RawMessage, error) {
	text, err := h.Folder.Read(call.Answer)
	if err == nil && text == "" {
		err = errors.New("its answer is lost")
	}
	return json.RawMessage(text), err
}

// Verify fails if a line of the journal is damaged, which may be the one that says a tool began.
func (h History) Verify() error {
	integrity, err := h.Folder.Verify()
	if err == nil && !integrity.Verified {
		err = fmt.Errorf("run %s's journal is damaged, so it is not known which tools have run; see `canvass runs verify`", h.Folder.ID())
	}
	return err
}

// Note adds an entry to a run's ledger. People see the entry, and [Replay] gives back the data.
func Note[Data any](log *journal.Writer, entry journal.Entry, data Data) {
	entry.Data, _ = json.Marshal(data) // plain data
	log.Append(journal.Event{Type: journal.Noted, Entry: &entry})
}

// Visitor is told of a run's past. Any of its functions may be nil.
type Visitor[Data any] struct {
	Note func(Data, journal.Entry)
	Call func(Call)

	// Status is told [journal.Running] as each attempt starts, this one included,
	// and then how it ended, unless it was killed.
	Status func(journal.Status)
}

// Replay goes through a run's past in order. A call comes where it was made, with
// its outcome.
func Replay[Data any](h History, visit Visitor[Data]) error {
	return h.Folder.Events(func(event journal.Event) {
		var data Data
		switch {
		case visit.Note != nil && event.Entry != nil && json.Unmarshal(event.Entry.Data, &data) == nil:
			visit.Note(data, *event.Entry)
		case visit.Call != nil && event.Task != nil && event.Call >= 1 && event.Call <= len(h.Calls):
			visit.Call(h.Calls[event.Call-1])
		case visit.Status != nil && event.Type == journal.RunStarted:
			visit.Status(journal.Running)
		case visit.Status != nil && event.Type == journal.RunStatus && !event.Status.Live():
			visit.Status(event.Status)
		}
	})
}
