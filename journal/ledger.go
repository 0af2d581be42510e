package journal

import "encoding/json"

// EntryKind sorts the lines of a run's ledger.
type EntryKind string

// The kinds of entry.
const (
	Happening EntryKind = "event"
	Artifact  EntryKind = "artifact" // something that the run produced
	Receipt   EntryKind = "receipt"  // something that was found to be done
)

// Entry is a line that a workflow adds to its run's ledger.
type Entry struct {
	Kind   EntryKind `json:"kind"`
	Title  string    `json:"title"`
	Detail string    `json:"detail,omitempty"`

	// Snapshot is the digest of the work tree that the entry is true of.
	Snapshot string `json:"snapshot,omitempty"`

	// Data is what the workflow's engine needs to go on from here.
	Data json.RawMessage `json:"data,omitempty"`
}
