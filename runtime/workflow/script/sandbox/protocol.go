// Package sandbox is the child process that a script runs in. It has the
// JavaScript engine and nothing else: no file, no network, no journal, no agent.
// A script that runs away ends this process, and the run lives to say why.
//
// # Protocol
//
// The two processes exchange JSON values over the child's standard streams.
//
//	parent  Opening
//	child   Message "ready" with the script's Meta, or "failed"
//	parent  Start
//	child   any number of Messages; each that has an ID gets one Reply, in any order
//	child   Message "returned" or "failed"
//
// The child ends when its input does.
package sandbox

import (
	"encoding/json"
	"time"

	"canvass/runtime/agent"
	"canvass/runtime/workflow"
)

// Opening gives the child its script.
type Opening struct {
	Source workflow.Source

	// Between two answers of agents, the script may compute for Busy, and wait for
	// Idle with no agent or scan at work.
	Busy, Idle time.Duration
}

// Start runs the script.
type Start struct {
	Args         json.RawMessage `json:",omitempty"`
	OutputTokens int64           // the budget; 0 is none
	MaxCalls     int

	// Hurry skips the waits of timers while nothing else is under way.
	Hurry bool
}

// Op says what a message is for.
type Op string

// The messages, each with the fields that it sets.
const (
	Ready    Op = "ready"    // Meta
	Returned Op = "returned" // Input: the script's value
	Failed   Op = "failed"   // Text; Name, if an error was thrown
	Log      Op = "log"      // Text
	Phase    Op = "phase"    // Text

	Agent  Op = "agent"  // ID, Text: the prompt, Input: its options, Phase, Permission, Lineage
	Select Op = "select" // ID, Input
	Shard  Op = "shard"  // ID, Input
	Scan   Op = "scan"   // ID, Input
	Find   Op = "find"   // ID, Text: a workflow's name or path; the value is an [workflow.Source]
)

// Message is what the child sends.
type Message struct {
	Op         Op
	ID         int              `json:",omitempty"`
	Name, Text string           `json:",omitempty"`
	Input      json.RawMessage  `json:",omitempty"`
	Meta       *workflow.Meta   `json:",omitempty"`
	Phase      string           `json:",omitempty"`
	Permission agent.Permission `json:",omitempty"` // the most that the script asks for
	Lineage    Lineage          `json:",omitzero"`
}

// maxNesting bounds a message's Input, far below what encoding/json refuses to pass on.
const maxNesting = 200

// Lineage is what led up to a call.
type Lineage struct {
	// Chain stands for the chained calls before this one in its branch.
	Chain string `json:",omitempty"`

	// Needs are the calls that it directly follows. A list longer than [WideJoin]
	// is numbered by Join, and sent only with the first call that follows it.
	Needs []int `json:",omitempty"`
	Join  int   `json:",omitempty"`

	// Written is the last attempt at the run in which a call before this one
	// changed files. A result from before that would be stale.
	Written int `json:",omitempty"`
}

// WideJoin keeps two fan-outs in a row from costing the product of their sizes.
const WideJoin = 32

// Reply answers a message.
type Reply struct {
	ID    int
	Value json.RawMessage `json:",omitempty"`
	Throw *Thrown         `json:",omitempty"`
	Spent int64           `json:",omitempty"` // output tokens of the whole run

	// For an agent: its number in the journal, and what its branch inherits.
	Call    int    `json:",omitempty"`
	Chain   string `json:",omitempty"`
	Written int    `json:",omitempty"`
}

// Thrown is an error for the script to catch.
type Thrown struct{ Name, Message string }

func (t *Thrown) Error() string { return t.Message }

// The names of the errors that end a run as incomplete rather than as failed.
const (
	BudgetError = "WorkflowBudgetExceededError"
	CapError    = "WorkflowAgentCapError"
)
