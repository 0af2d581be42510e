// Package cache stores agents' results, with what each agent read.
//
// # The rule
//
// A result is reused only if a new agent, given the same prompt and making the
// same tool calls, would see the same text in the same order, line numbers aside.
//
// The [Key] settles the first half: it covers the prompt, the schema, the agent
// and the model, and nothing else, not even the version of canvass. An entry's
// [Evidence] settles the second: it lists every tool call with a digest of the
// answer, and the runtime replays those calls against the snapshot before it
// uses the entry. This package only stores.
//
// One key may have several entries: one for each branch whose helpers differ,
// or a partial answer and its rest. Whatever decides reuse is SHA-256, since
// the author of a pull request can forge a collision in anything weaker.
//
// # On disk
//
//	v1/SS/SUBJECT/KEY-CONTENT.json
//
// SUBJECT is the digest of the code that was reviewed, and SS its first two
// digits. Entries for the same code thus sit side by side whatever the rule or
// the model, which is how a miss can be explained. KEY starts the digest of the
// whole key. CONTENT is the digest of the file, so a damaged file is passed
// over, no file ever changes, writers need no lock, and two caches merge by
// copying one over the other.
package cache

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"time"
)

// Version is the version of the layout and of [Entry].
const Version = 1

// Digest is a SHA-256.
type Digest [sha256.Size]byte

// Sum digests a list of strings. No two lists give the same bytes to the hash.
func Sum(parts ...string) Digest {
	hash := sha256.New()
	var length [8]byte
	for _, part := range parts {
		binary.BigEndian.PutUint64(length[:], uint64(len(part)))
		hash.Write(length[:])
		hash.Write([]byte(part))
	}
	return Digest(hash.Sum(nil))
}

func (d Digest) String() string { return hex.EncodeToString(d[:]) }

// MarshalText writes the digest in hex.
func (d Digest) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, d[:]), nil }

// UnmarshalText reads a digest in hex.
func (d *Digest) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(d)) {
		return fmt.Errorf("%q is no SHA-256", text)
	}
	_, err := hex.Decode(d[:], text)
	return err
}

// Key says what an entry answers. Its three parts change for different reasons.
type Key struct {
	Subject  Digest `json:"subject"`  // the code under review
	Question Digest `json:"question"` // the whole prompt and the schema
	Agent    Digest `json:"agent"`    // the agent's kind and identity, the model and its parameters
}

// Entry is one agent's result.
type Entry struct {
	Version  int             `json:"version"`
	Key      Key             `json:"key"`
	Result   json.RawMessage `json:"result"`
	Evidence []Evidence      `json:"evidence,omitempty"`
	Usage    *Charge         `json:"usage,omitempty"` // nil when it is not known
	Origin   Origin          `json:"origin"`
}

// Evidence is one tool call with the digest of its answer.
type Evidence struct {
	Tool string `json:"tool"`

	// Query is the call in the form that its tool can replay.
	Query  json.RawMessage `json:"query,omitempty"`
	Answer Digest          `json:"answer"`

	// Saw names the files that the answer showed, for people to read.
	Saw []string `json:"saw,omitempty"`
}

// Charge is what an entry cost when it was made.
type Charge struct {
	InputTokens  int64    `json:"inputTokens"`
	OutputTokens int64    `json:"outputTokens"`
	USD          *float64 `json:"usd,omitempty"`
}

// Origin says who made an entry.
type Origin struct {
	Run     string    `json:"run"`
	Call    int       `json:"call,omitempty"` // its number in that run's journal
	Backend string    `json:"backend,omitempty"`
	Model   string    `json:"model,omitempty"`
	Time    time.Time `json:"time"`
}
