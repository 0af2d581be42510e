package flow

import (
	"cmp"
	"maps"
	"slices"

	"canvass/journal"
	"canvass/runtime/workflow"
)

// A record is something that a flow must know again after a kill. It is stored as the
// Data of an entry in the run's ledger, and never holds the text of a secret.
type record struct {
	Kind    recordKind `json:"kind"`
	Key     string     `json:"key,omitempty"` // of the visit that it is about
	Text    string     `json:"text,omitempty"`
	Items   []string   `json:"items,omitempty"`
	Digest  string     `json:"digest,omitempty"`
	Failure string     `json:"failure,omitempty"`
	Vouched bool       `json:"vouched,omitempty"` // a person said that the tool took effect, so its output is not known
	Deed    *deed      `json:"deed,omitempty"`

	serial int // its place among the run's records
}

type recordKind string

const (
	chose    recordKind = "chose"    // Text: the skill; Digest: the flow's files
	said     recordKind = "said"     // Text
	answered recordKind = "answered" // Items; none for a secret
	agreed   recordKind = "agreed"   // Text: the question; Items: the digest of each call that it showed
	forgot   recordKind = "forgot"   // Items: keys whose answers and yeses no longer count
	began    recordKind = "began"    // a changing tool is about to start; Items: the keys that this locks; Deed, if it is kept instead
	returned recordKind = "returned" // Digest: the call; Text: its output; Failure; Vouched

	// These are a repair's.
	inherited recordKind = "inherited" // Key: a deed's id; Deed
	matched   recordKind = "matched"   // Key: a deed's id; Text: the visit that makes the same call
	repeats   recordKind = "repeats"   // Digest: the call that the user lets run once more
)

type recordID struct {
	kind recordKind
	key  string
}

// history is the latest record of each kind for each visit, over all of a run's attempts.
type history struct {
	log    *journal.Writer
	latest map[recordID]*record
	count  int

	// Locked visits led up to a changing tool that has begun, and so stay as they are.
	locked map[string]bool
}

func readHistory(env workflow.Env) (*history, error) {
	h := &history{log: env.Run.Journal(), latest: map[recordID]*record{}, locked: map[string]bool{}}
	past := env.History()
	err := workflow.Replay(past, workflow.Visitor[record]{Note: h.apply})
	// What a read-only tool found may be out of date by now.
	maps.DeleteFunc(h.latest, func(id recordID, _ *record) bool { return id.kind == returned && !h.locked[id.key] })
	if err != nil || h.log.Summary().Attempts == 1 {
		return h, err
	}
	if err := past.Verify(); err != nil {
		return nil, err
	}
	for _, call := range past.Calls { // show the changing tools that have run among this attempt's calls
		if call.Wrote && call.Failure == "" { // which the copies made here do not say
			outcome := journal.Outcome{Answer: call.Answer, FromRun: call.Origin.Run, FromCall: call.Origin.Number}
			env.Run.Emit(journal.Event{Type: journal.CallReused, Task: &call.Task, Outcome: &outcome})
		}
	}
	return h, nil
}

func (h *history) get(kind recordKind, key string) *record { return h.latest[recordID{kind, key}] }

// add puts a record in the ledger, under a title for people.
func (h *history) add(r record, title, detail string) {
	entry := journal.Entry{Kind: journal.Happening, Title: title, Detail: detail}
	if r.Kind == agreed || r.Kind == returned && r.Failure == "" {
		entry.Kind = journal.Receipt
	}
	workflow.Note(h.log, entry, r)
	h.apply(r, entry)
}

func (h *history) apply(r record, _ journal.Entry) {
	h.count++
	r.serial = h.count
	h.latest[recordID{r.Kind, r.Key}] = &r
	for _, key := range r.Items {
		switch r.Kind {
		case began:
			h.locked[key] = true
		case forgot:
			delete(h.latest, recordID{answered, key})
			delete(h.latest, recordID{agreed, key})
		}
	}
}

// unlocked keeps the keys of those visits that can still be changed.
func (h *history) unlocked(visits []visit) (keys []string) {
	for _, v := range visits {
		if !h.locked[v.key] {
			keys = append(keys, v.key)
		}
	}
	return keys
}

// forget drops what was given at a visit, and every yes and secret that is neither
// above it nor locked. It returns their keys.
func (h *history) forget(at visit, above []visit) []string {
	keys, kept := []string{at.key}, h.unlocked(above)
	for id, r := range h.latest {
		isSecret := id.kind == answered && r.Items == nil
		if (id.kind == agreed || isSecret) && !h.locked[id.key] && !slices.Contains(kept, id.key) {
			keys = append(keys, id.key)
		}
	}
	slices.Sort(keys)
	keys = slices.Compact(keys)
	h.add(record{Kind: forgot, Items: keys}, cmp.Or(at.name, "a yes")+" is to be given anew, and the gates below it are re-armed", "")
	return keys
}
