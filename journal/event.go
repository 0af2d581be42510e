// Package journal keeps a run's append-only log. That one stream of events
// feeds the progress line, `canvass runs` and every viewer.
//
// # On disk
//
// A run is one folder:
//
//	journal.jsonl  the events, one JSON object a line
//	texts          prompts and answers end to end, which events point into
//	summary.json   the events folded into a [Summary], so that listing runs is cheap
//	lock           held by the run's process for as long as it lives
//
// A reader that finds a run interrupted leaves its summary in interrupted.json.
//
// Each line ends in a member "hash": the SHA-256 of the hash before it and of
// the line without that member. The chain starts from the run's id. A last line
// with no line break was torn by a kill; it is passed over, and cut off when the
// run goes on.
package journal

import "time"

// Version is the version of a run's folder.
const Version = 1

// Type says what happened.
type Type string

// The types of event, each with the fields that it sets.
const (
	RunStarted Type = "run.started" // Run; again for each resume
	RunDrafted Type = "run.drafted" // Run; again for each edit
	RunStatus  Type = "run.status"  // Status, Message
	Phase      Type = "phase"       // Message: its title
	Asked      Type = "asked"       // Message: a phase in which the run waits for a person
	Progress   Type = "progress"    // Work
	Log        Type = "log"         // Message
	Noted      Type = "ledger"      // Entry; Call, if it is about one

	CallQueued   Type = "call.queued"   // Call, Task
	CallStarted  Type = "call.started"  // Call
	CallTool     Type = "call.tool"     // Call, Message: the tool and its arguments
	CallSpent    Type = "call.spent"    // Call, Usage
	CallAnswered Type = "call.answered" // Call, Outcome: accepted, from an agent that has yet to end
	CallEnded    Type = "call.ended"    // Call, Outcome
	CallReused   Type = "call.reused"   // Call, Task, Outcome
)

// Event is one line of the journal.
type Event struct {
	Seq  int       `json:"seq"` // from 1
	Time time.Time `json:"time"`
	Type Type      `json:"type"`

	Call    int      `json:"call,omitempty"` // the call's number in its run, from 1
	Message string   `json:"message,omitempty"`
	Status  Status   `json:"status,omitempty"`
	Run     *Header  `json:"run,omitempty"`
	Work    *Work    `json:"work,omitempty"`
	Task    *Task    `json:"task,omitempty"`
	Usage   *Usage   `json:"usage,omitempty"`
	Outcome *Outcome `json:"outcome,omitempty"`
	Entry   *Entry   `json:"entry,omitempty"`
}

// Status is where a run stands.
type Status string

// The statuses. Interrupted is never written: it is a live status with no
// process behind it.
const (
	Draft       Status = "draft" // waits for review, and has spent nothing
	Running     Status = "running"
	Paused      Status = "paused"
	Completed   Status = "completed"
	Incomplete  Status = "incomplete"
	Blocked     Status = "blocked" // its contract does not pass, and it waits for a person
	Failed      Status = "failed"
	Stopped     Status = "stopped"
	Interrupted Status = "interrupted"
)

// Live reports whether a process is at work on the run.
func (s Status) Live() bool { return s == Running || s == Paused }

// Header says what a run is.
type Header struct {
	Version int    `json:"version"`
	Kind    string `json:"kind"` // such as "scan"
	Title   string `json:"title"`
	Repo    string `json:"repo"` // the root of the work tree
	Agent   string `json:"agent"`
	Model   string `json:"model,omitempty"`
	Cap     string `json:"cap,omitempty"`
	PID     int    `json:"pid"`
	Demo    bool   `json:"demo,omitempty"` // its answers are made up

	// SameCaps is set if what earlier attempts spent counts against Cap.
	SameCaps bool `json:"sameCaps,omitempty"`
}

// Work is progress through a list whose length is known beforehand.
type Work struct {
	Unit  string `json:"unit"`
	Done  int    `json:"done"`
	Total int    `json:"total"`
}

// CheckRole is the role of a call that a command or a scan answers. It is shown
// among the agents, and not counted as one.
const CheckRole = "check"

// Task is what an agent was asked.
type Task struct {
	Role   string `json:"role"`
	Label  string `json:"label"`
	Phase  string `json:"phase,omitempty"`
	Model  string `json:"model,omitempty"`
	System Text   `json:"system,omitzero"`
	Prompt Text   `json:"prompt,omitzero"`
	Needs  []int  `json:"needs,omitempty"` // the calls whose results it builds on

	// NeedsAs, if set, says that Needs is cut short: this call also builds on all
	// that the call of that number does. So a long list is written once.
	NeedsAs int `json:"needsAs,omitempty"`

	// A resume knows a call again by its Key, which covers what led up to it.
	// Content covers the call alone. Permission is set if it was above read.
	Key        string `json:"key,omitempty"`
	Content    string `json:"content,omitempty"`
	Permission string `json:"permission,omitempty"`
}

// Outcome is how a call ended.
type Outcome struct {
	// Answer is the accepted value or, after a failure, the last one offered.
	Answer  Text   `json:"answer,omitzero"`
	Failure string `json:"failure,omitempty"` // its kind
	Error   string `json:"error,omitempty"`

	// Wrote is set if the agent may have changed the work tree.
	Wrote bool `json:"wrote,omitempty"`

	// FromRun and FromCall name the call that first produced a reused result.
	FromRun  string `json:"fromRun,omitempty"`
	FromCall int    `json:"fromCall,omitempty"`
}

// Usage is tokens and their price.
type Usage struct {
	InputTokens  int64   `json:"inputTokens"`
	OutputTokens int64   `json:"outputTokens"`
	USD          float64 `json:"usd"`

	// Unpriced counts the tokens above that USD leaves out, for want of a price.
	Unpriced int64 `json:"unpriced,omitempty"`
}

// Add adds other to u.
func (u *Usage) Add(other Usage) {
	u.InputTokens += other.InputTokens
	u.OutputTokens += other.OutputTokens
	u.USD += other.USD
	u.Unpriced += other.Unpriced
}

// Tokens counts input and output together.
func (u Usage) Tokens() int64 { return u.InputTokens + u.OutputTokens }

// Text points into the run's file of texts.
type Text struct {
	At     int64  `json:"at"`
	Length int    `json:"length"`
	SHA256 string `json:"sha256"`
}
