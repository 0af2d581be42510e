package script

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"canvass/cache"
	"canvass/journal"
	"canvass/runtime/agent"
	"canvass/runtime/workflow"
)

// history is what earlier attempts at this run did, and the run that it repairs.
type history struct {
	own, repaired *ledger

	mu               sync.Mutex
	contents, labels map[string]bool // of the calls that this attempt has made
}

// ledger is one run's calls of agent().
type ledger struct {
	folder  journal.Folder
	records []*record
	byKey   map[string]*record   // the last with an answer, or that wrote
	writers map[string][]*record // by content
	dropped map[place]bool
}

// place names a call of any run.
type place struct {
	run  string
	call int
}

// record is a call, which also stands for the later ones that reused it.
type record struct {
	journal.Call
	origin place
	wrote  bool // or may have

	// actedOn is set if an agent that wrote builds on this answer.
	actedOn bool

	taken bool
	why   string // it is not reused
}

// earlier is a result that is reused.
type earlier struct {
	value   json.RawMessage
	origin  cache.Origin
	written int
}

func readHistory(env workflow.Env) (*history, error) {
	h := &history{own: newLedger(env.Folder, env.Run.Journal().Calls(), env.Redo), repaired: &ledger{}, contents: map[string]bool{}, labels: map[string]bool{}}
	if env.Reuse == nil {
		return h, nil
	}
	view, err := env.Reuse.Folder.View()
	if err != nil {
		return nil, err
	}
	calls := make([]journal.Call, len(view.List))
	for i, call := range view.List {
		calls[i] = *call
	}
	h.repaired = newLedger(env.Reuse.Folder, calls, env.Reuse.Without)
	return h, nil
}

func newLedger(folder journal.Folder, calls []journal.Call, without []int) *ledger {
	l := &ledger{folder: folder, byKey: map[string]*record{}, writers: map[string][]*record{}, dropped: map[place]bool{}}
	originOf := func(call journal.Call) place {
		return place{cmp.Or(call.FromRun, folder.ID()), cmp.Or(call.FromCall, call.Number)}
	}
	unticked := map[place]bool{}
	for _, number := range without {
		if number >= 1 && number <= len(calls) {
			unticked[originOf(calls[number-1])] = true
		}
	}
	known, recordOf := map[place]*record{}, make([]*record, len(calls)+1)
	// tainted[n] is set if call n is unticked or builds on one that is, and
	// follows[n] only in the second case.
	tainted, follows := make([]bool, len(calls)+1), make([]bool, len(calls)+1)
	isTainted := func(number int) bool { return number >= 1 && number <= len(calls) && tainted[number] }
	for i, call := range calls {
		n, origin := i+1, originOf(call)
		follows[n] = slices.ContainsFunc(call.Needs, isTainted) || call.NeedsAs > 0 && call.NeedsAs < n && follows[call.NeedsAs]
		if tainted[n] = follows[n] || unticked[origin]; call.Key == "" { // one of a scan's
			continue
		}
		r := known[origin]
		if r == nil {
			r = &record{Call: call, origin: origin, wrote: mayHaveWritten(call)}
			known[origin], l.records = r, append(l.records, r)
			if r.wrote {
				l.writers[r.Content] = append(l.writers[r.Content], r)
			}
		}
		if unticked[origin] {
			r.why, l.dropped[origin] = "it is unticked", true
		} else if follows[n] && !r.wrote {
			r.why, l.dropped[origin] = "it builds on a result that is unticked", true
		}
		if r.wrote || r.Failure == "" {
			l.byKey[call.Key] = r
		}
		recordOf[n] = r
	}
	l.markActedOn(calls, recordOf)
	return l
}

// markActedOn walks back from each writer through all that it needed.
func (l *ledger) markActedOn(calls []journal.Call, recordOf []*record) {
	// needed[n] is set if a writer builds on call n, and listed[n] if it builds on
	// the needs that call n holds for a wide join.
	needed, listed := make([]bool, len(calls)+1), make([]bool, len(calls)+1)
	for n := len(calls); n >= 1; n-- {
		call, r := calls[n-1], recordOf[n]
		if r != nil && needed[n] {
			r.actedOn = true
		}
		if wrote := r != nil && r.wrote && !l.dropped[r.origin]; !wrote && !needed[n] && !listed[n] {
			continue
		}
		for _, need := range call.Needs {
			if need >= 1 && need < n {
				needed[need] = true
			}
		}
		if call.NeedsAs >= 1 && call.NeedsAs < n {
			listed[call.NeedsAs] = true
		}
	}
}

// mayHaveWritten errs toward yes: nobody saw how a killed process's agent
// ended, and a command that was cut short may have done anything.
func mayHaveWritten(call journal.Call) bool {
	if call.Wrote || call.Permission == "" || call.Started.IsZero() {
		return call.Wrote
	}
	cutShort := call.Failure == string(agent.Stopped) || call.Failure == string(agent.TimedOut)
	return call.Failure == string(journal.Interrupted) || cutShort && call.Permission == agent.Shell.String()
}

// take returns the result to reuse for a call, or nil. An error means that the
// call has no result and must not be made either.
func (h *history) take(c *call, shelf *shelf) (*earlier, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.contents[c.Content], h.labels[c.Label] = true, true
	if r := h.own.writer(c); r != nil {
		r.taken = true
		found, err := h.own.read(r)
		if r.Failure != "" {
			err = fmt.Errorf("it failed earlier (%s)", r.Error)
		}
		if found.written = r.Attempt; err != nil {
			err = fmt.Errorf("%w and may have made changes, so it is not run again unasked; look at its work, and then resume with --redo %d", err, r.Number)
		}
		return found, err
	}
	if r := h.own.byKey[c.Key]; r != nil && h.own.stands(r, c, shelf != nil) {
		if found, err := h.own.read(r); err == nil { // a damaged answer is asked for again
			return found, nil
		}
	}
	old := h.repaired.byKey[c.Key]
	if shelf != nil {
		return h.fromShelf(shelf, old), nil
	}
	if old == nil || h.own.dropped[old.origin] {
		return nil, nil
	}
	if old.why = h.repaired.objection(old, c, 0); old.why != "" {
		return nil, nil
	}
	found, err := h.repaired.read(old)
	if old.taken = err == nil; err != nil {
		old.why = err.Error()
		return nil, nil
	}
	return found, nil
}

func (h *history) fromShelf(shelf *shelf, old *record) *earlier {
	if old == nil {
		old = &record{}
	}
	entry := shelf.found
	if entry == nil {
		old.why = cmp.Or(old.why, shelf.whyEmpty())
		return nil
	}
	if origin := (place{entry.Origin.Run, entry.Origin.Call}); h.own.dropped[origin] || h.repaired.dropped[origin] {
		return nil
	}
	old.taken = entry.Origin.Run == old.origin.run
	return &earlier{value: entry.Result, origin: entry.Origin}
}

// writer finds the agent that has already done a call's writing.
func (l *ledger) writer(c *call) *record {
	free := func(r *record) bool { return r != nil && r.wrote && !r.taken && !l.dropped[r.origin] }
	if r := l.byKey[c.Key]; free(r) {
		return r
	}
	if at := slices.IndexFunc(l.writers[c.Content], free); at >= 0 {
		return l.writers[c.Content][at]
	}
	return nil
}

// stands reports whether a run's own record answers a call again. The cache
// decides for a call that has a place in it, with two exceptions. What a writer
// has acted on stays as it was, since the write itself breaks its evidence, and a
// new answer would start the writer anew. And one with a shell is never cached.
func (l *ledger) stands(r *record, c *call, shelved bool) bool {
	if shelved && r.actedOn {
		return !r.wrote && !l.dropped[r.origin]
	}
	return (!shelved || c.Permission == agent.Shell) && l.objection(r, c, r.Attempt) == ""
}

const wroteFiles = "it wrote files, and only its own run may build on that"

// objection is why a record with a call's key cannot answer it, or "".
func (l *ledger) objection(r *record, c *call, attempt int) string {
	var had agent.Permission
	_ = had.UnmarshalText([]byte(r.Permission)) // none is read
	switch {
	case l.dropped[r.origin]:
		return r.why
	case r.wrote:
		return wroteFiles
	case attempt < c.lineage.Written:
		return "an agent before it writes again"
	case had < c.Permission:
		return "it had a lower permission"
	}
	return ""
}

func (l *ledger) read(r *record) (*earlier, error) {
	text, err := l.folder.Read(r.Answer)
	if err == nil && text == "" {
		err = errors.New("its answer is lost")
	}
	return &earlier{value: json.RawMessage(text), origin: cache.Origin{Run: r.origin.run, Call: r.origin.call}}, err
}

// fates says what became of each call of the repaired run.
func (h *history) fates() (fates []workflow.Fate) {
	for _, r := range h.repaired.records {
		if last := h.repaired.byKey[r.Key]; last != nil && last != r {
			continue // a later attempt made the same call
		}
		fate := workflow.Fate{Call: r.Number, Label: r.Label, Phase: r.Phase, Reused: r.taken}
		switch {
		case r.taken:
		case r.Failure != "":
			fate.Why = "it failed: " + r.Error
		case r.wrote:
			fate.Why = wroteFiles
		case r.why != "":
			fate.Why = r.why
		case h.contents[r.Content]:
			fate.Why = "a call before it has changed"
		case h.labels[r.Label]:
			fate.Why = "its prompt or options have changed, or hold an answer that is made anew"
		default:
			fate.Why = "the script no longer makes this call, or not on the path that was rehearsed"
		}
		fates = append(fates, fate)
	}
	return fates
}
