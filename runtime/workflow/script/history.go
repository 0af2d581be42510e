package script

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"canvass/cache"
	"canvass/journal"
	"canvass/runtime/agent"
	"canvass/runtime/workflow"
)

// history decides which calls need no agent. It knows the earlier attempts at this
// run, and the run that this one repairs.
type history struct {
	own, repaired *pastRun

	mu               sync.Mutex
	contents, labels map[string]bool // of the calls that this attempt has made
}

// pastRun is one run's calls of agent().
type pastRun struct {
	workflow.History
	records []*record
	byKey   map[string]*record       // the last with an answer, or that wrote
	writers map[string][]*record     // by content
	dropped map[workflow.CallID]bool // to be made again
}

// record is a call, which also stands for the later ones that reused it.
type record struct {
	workflow.Call
	wrote   bool // or may have
	actedOn bool // an agent that wrote builds on this answer
	taken   bool
	why     string // it is not reused
}

// reused is an earlier result that answers a call.
type reused struct {
	value  json.RawMessage
	origin cache.Origin
}

func readHistory(env workflow.Env) (*history, error) {
	repaired, err := env.Reuse.History()
	return &history{own: newPastRun(env.History()), repaired: newPastRun(repaired), contents: map[string]bool{}, labels: map[string]bool{}}, err
}

func newPastRun(h workflow.History) *pastRun {
	p := &pastRun{History: h, byKey: map[string]*record{}, writers: map[string][]*record{}, dropped: map[workflow.CallID]bool{}}
	byOrigin := map[workflow.CallID]*record{}
	follows := map[int]bool{} // by number: it builds on a call that is to be made again
	outdated := func(number int) bool {
		return number >= 1 && number <= len(h.Calls) && (follows[number] || h.Calls[number-1].Redo)
	}
	for _, call := range h.Calls {
		follows[call.Number] = slices.ContainsFunc(call.Needs, outdated) || follows[call.NeedsAs]
		if call.Key == "" { // one of a scan's
			continue
		}
		r := byOrigin[call.Origin]
		if r == nil {
			r = &record{Call: call, wrote: mayHaveWritten(call)}
			byOrigin[call.Origin], p.records = r, append(p.records, r)
			if r.wrote {
				p.writers[r.Content] = append(p.writers[r.Content], r)
			}
		}
		if call.Redo {
			r.why, p.dropped[r.Origin] = "it is unticked", true
		} else if follows[call.Number] && !r.wrote {
			r.why, p.dropped[r.Origin] = "it builds on a result that is unticked", true
		}
		if r.wrote || r.Failure == "" {
			p.byKey[call.Key] = r
		}
	}
	p.markActedOn(byOrigin)
	return p
}

// markActedOn walks back from each writer through all that it needed.
func (p *pastRun) markActedOn(byOrigin map[workflow.CallID]*record) {
	// A writer builds on the calls in needed, and on the needs of those in listed.
	needed, listed := map[int]bool{}, map[int]bool{}
	for _, call := range slices.Backward(p.Calls) {
		r := byOrigin[call.Origin]
		if r != nil && needed[call.Number] {
			r.actedOn = true
		}
		if needed[call.Number] || listed[call.Number] || r != nil && r.wrote && !p.dropped[r.Origin] {
			listed[call.NeedsAs] = true
			for _, need := range call.Needs {
				needed[need] = true
			}
		}
	}
}

// mayHaveWritten errs toward yes: nobody saw how a killed process's agent
// ended, and a command that was cut short may have done anything.
func mayHaveWritten(call workflow.Call) bool {
	if call.Wrote || call.Granted == agent.Read || call.Started.IsZero() {
		return call.Wrote
	}
	cutShort := call.Failure == string(agent.Stopped) || call.Failure == string(agent.TimedOut)
	return call.Failure == string(journal.Interrupted) || cutShort && call.Granted == agent.Shell
}

// take returns the result to reuse for a call, or nil. An error means that the
// call has no result and must not be made either.
func (h *history) take(c *call, slot *cacheSlot) (*reused, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.contents[c.Content], h.labels[c.Label] = true, true
	if r := h.own.writer(c); r != nil {
		r.taken, c.written = true, r.Attempt
		found, err := h.own.read(r)
		if r.Failure != "" {
			err = fmt.Errorf("it failed earlier (%s)", r.Error)
		}
		if err != nil {
			return nil, fmt.Errorf("%w and may have made changes, so it is not run again unasked; look at its work, and then resume with --redo %d", err, r.Number)
		}
		return found, nil
	}
	if r := h.own.byKey[c.Key]; r != nil && h.own.stands(r, c, slot != nil) {
		if found, err := h.own.read(r); err == nil { // a damaged answer is asked for again
			return found, nil
		}
	}
	if slot != nil {
		return h.fromCache(c, slot), nil
	}
	return h.fromRepaired(c), nil
}

func (h *history) fromRepaired(c *call) *reused {
	old := h.repaired.byKey[c.Key]
	if old == nil || h.own.dropped[old.Origin] {
		return nil
	}
	if old.why = h.repaired.objection(old, c, 0); old.why != "" {
		return nil
	}
	found, err := h.repaired.read(old)
	if err != nil {
		old.why = err.Error()
		return nil
	}
	old.taken = true
	return found
}

func (h *history) fromCache(c *call, slot *cacheSlot) *reused {
	old := cmp.Or(h.repaired.byKey[c.Key], &record{})
	entry := slot.found
	if entry == nil {
		old.why = cmp.Or(old.why, slot.whyEmpty)
		return nil
	}
	if origin := (workflow.CallID{Run: entry.Origin.Run, Number: entry.Origin.Call}); h.own.dropped[origin] || h.repaired.dropped[origin] {
		return nil
	}
	old.taken = entry.Origin.Run == old.Origin.Run
	return &reused{entry.Result, entry.Origin}
}

// writer finds the agent that has already done a call's writing.
func (p *pastRun) writer(c *call) *record {
	free := func(r *record) bool { return r != nil && r.wrote && !r.taken && !p.dropped[r.Origin] }
	if r := p.byKey[c.Key]; free(r) {
		return r
	}
	if at := slices.IndexFunc(p.writers[c.Content], free); at >= 0 {
		return p.writers[c.Content][at]
	}
	return nil
}

// stands reports whether a run's own record answers a call again. The cache
// decides for a call that has a place in it, with two exceptions. What a writer
// has acted on stays as it was, since the write itself breaks its evidence, and a
// new answer would start the writer anew. And one with a shell is never cached.
func (p *pastRun) stands(r *record, c *call, cached bool) bool {
	if cached && r.actedOn {
		return !r.wrote && !p.dropped[r.Origin]
	}
	return (!cached || c.Permission == agent.Shell) && p.objection(r, c, r.Attempt) == ""
}

const wroteFiles = "it wrote files, and only its own run may build on that"

// objection is why a record with a call's key cannot answer it, or "".
func (p *pastRun) objection(r *record, c *call, attempt int) string {
	switch {
	case p.dropped[r.Origin]:
		return r.why
	case r.wrote:
		return wroteFiles
	case attempt < c.lineage.Written:
		return "an agent before it writes again"
	case r.Granted < c.Permission:
		return "it had a lower permission"
	}
	return ""
}

func (p *pastRun) read(r *record) (*reused, error) {
	value, err := p.Answer(r.Call)
	return &reused{value, cache.Origin{Run: r.Origin.Run, Call: r.Origin.Number}}, err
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
