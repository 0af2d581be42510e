package flow

// All that a flow must know again after a kill is a fact: the Data of an entry in
// the run's ledger. A secret's text is never one. A fact is about one key, which is
// a step's number and, under a repeat, its item.

import (
	"encoding/json"
	"maps"

	"canvass/journal"
)

type factKind string

const (
	chose    factKind = "chose"    // Text: the skill; Digest: the flow's files
	said     factKind = "said"     // Text
	answered factKind = "answered" // Items; none for a secret
	agreed   factKind = "agreed"   // Text: the question; Items: the digest of each call that it showed
	forgot   factKind = "forgot"   // Items: keys whose answers and yeses no longer count
	began    factKind = "began"    // a changing tool is about to start; Items: the keys that this settles
	returned factKind = "returned" // Digest: the call; Text: its output; Failure; Vouched
)

type fact struct {
	Kind    factKind `json:"kind"`
	Key     string   `json:"key,omitempty"`
	Text    string   `json:"text,omitempty"`
	Items   []string `json:"items,omitempty"`
	Digest  string   `json:"digest,omitempty"`
	Failure string   `json:"failure,omitempty"`
	Vouched bool     `json:"vouched,omitempty"` // by a person, so its output is not known

	serial int // its place among the run's facts
}

// memory is the facts folded together: of each kind, the latest for each key.
type memory struct {
	facts map[factKind]map[string]*fact
	count int

	// settled keys led up to a changing tool that has begun, and so stay as they are.
	settled map[string]bool
}

func recall(run journal.Folder) (memory, error) {
	m := memory{facts: map[factKind]map[string]*fact{}, settled: map[string]bool{}}
	err := run.Events(func(event journal.Event) {
		var f fact
		if event.Entry != nil && json.Unmarshal(event.Entry.Data, &f) == nil {
			m.learn(f)
		}
	})
	// What a read-only tool found may be out of date by now.
	maps.DeleteFunc(m.facts[returned], func(key string, _ *fact) bool { return !m.settled[key] })
	return m, err
}

func (m *memory) learn(f fact) {
	m.count++
	f.serial = m.count
	if m.facts[f.Kind] == nil {
		m.facts[f.Kind] = map[string]*fact{}
	}
	m.facts[f.Kind][f.Key] = &f
	for _, key := range f.Items {
		switch f.Kind {
		case began:
			m.settled[key] = true
		case forgot:
			delete(m.facts[answered], key)
			delete(m.facts[agreed], key)
		}
	}
}

// record puts a fact in the ledger, under a title for people.
func (a *attempt) record(f fact, title, detail string) {
	kind := journal.Happening
	if f.Kind == agreed || f.Kind == returned && f.Failure == "" {
		kind = journal.Receipt
	}
	a.Run.Emit(journal.Event{Type: journal.Noted, Entry: &journal.Entry{Kind: kind, Title: title, Detail: detail, Data: json.RawMessage(encode(f))}})
	a.learn(f)
}
