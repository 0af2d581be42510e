package journal

import (
	"slices"
	"time"
)

// free are the failures that come before a model has done any work.
var free = []string{"auth", "quota", "model", "cap", "rate limit"}

const (
	// lostLabel marks a call whose first line is damaged. It keeps its number, so
	// that the calls after it keep their own answers.
	lostLabel = "(damaged in the journal)"
	maxLost   = 1000 // in a row
)

// Summary is a run at a glance.
type Summary struct {
	ID      string `json:"id"`
	Status  Status `json:"status"`
	Message string `json:"message,omitempty"` // how it ended
	Header
	Started time.Time `json:"started"`
	Updated time.Time `json:"updated"`
	Phase   string    `json:"phase,omitempty"`
	Work    Work      `json:"work,omitzero"`
	Calls   Counts    `json:"calls"`
	Usage   Usage     `json:"usage"`

	// Attempts counts the processes that have worked on the run: one more for each resume.
	Attempts int `json:"attempts"`

	// Events and Head pin the end of the chain, so that a lost tail shows.
	Events int    `json:"events"`
	Head   string `json:"head"`
}

// Counts counts calls by where they stand.
type Counts struct {
	Queued  int `json:"queued"`
	Running int `json:"running"`
	Done    int `json:"done"`
	Failed  int `json:"failed"`
	Reused  int `json:"reused"`

	// FailedBefore counts the calls that failed before the run was resumed. They
	// are asked again, so they are no part of Failed.
	FailedBefore int `json:"failedBefore,omitempty"`

	// Started counts the calls that reached an agent, and Unreported those of
	// them that ended without saying what they used.
	Started    int `json:"started"`
	Unreported int `json:"unreported,omitempty"`
}

// USD is what the run cost, or nil if that is not known.
func (s Summary) USD() *float64 {
	if s.Usage.Unpriced > 0 || s.Calls.Unreported > 0 {
		return nil
	}
	return &s.Usage.USD
}

// CallStatus is where a call stands.
type CallStatus string

// The statuses of a call.
const (
	Queued     CallStatus = "queued"
	Working    CallStatus = "running"
	Done       CallStatus = "done"
	Unanswered CallStatus = "failed"
	Reused     CallStatus = "reused"
)

// Call is everything that the journal says of one call.
type Call struct {
	Number  int        `json:"number"`
	Status  CallStatus `json:"status"`
	Attempt int        `json:"attempt"` // from 1
	Task
	Outcome
	Started time.Time `json:"started,omitzero"`
	Ended   time.Time `json:"ended,omitzero"`
	Tools   []string  `json:"tools,omitempty"`
	Usage   *Usage    `json:"usage"` // nil when it is not known
}

// View is a run's events folded together. Every face shows this one view.
type View struct {
	Summary
	Phases []string `json:"phases,omitempty"` // in order of first use
	Logs   []string `json:"logs,omitempty"`
	List   []*Call  `json:"agents"` // List[n-1] is call n

	phaseSeen map[string]bool
}

func (v *View) apply(event Event) {
	v.Events, v.Updated = event.Seq, event.Time
	switch event.Type {
	case RunStarted, RunDrafted:
		v.start(event)
	case RunStatus:
		v.Status, v.Message = event.Status, event.Message
	case Phase:
		v.Phase = event.Message
		v.notePhase(event.Message)
	case Progress:
		if event.Work != nil {
			v.Work = *event.Work
		}
	case Log:
		v.Logs = append(v.Logs, event.Message)
	case CallQueued, CallReused:
		v.addCall(event)
	default:
		if event.Call >= 1 && event.Call <= len(v.List) {
			v.advance(v.List[event.Call-1], event)
		}
	}
}

func (v *View) start(event Event) {
	if event.Run != nil {
		v.Header = *event.Run
	}
	if v.Attempts == 0 {
		v.Started = event.Time
	}
	if event.Type == RunDrafted {
		return
	}
	v.Attempts++
	v.abandonCalls()
	v.Calls.FailedBefore, v.Calls.Failed = v.Calls.FailedBefore+v.Calls.Failed, 0
	v.Status, v.Message = Running, ""
}

// abandonCalls ends the calls that a dead process left open. An answer that was
// accepted stands.
func (v *View) abandonCalls() {
	for _, call := range v.List {
		switch {
		case call.Status == Working && call.Answer.Length > 0:
			v.end(call)
		case call.Status == Queued || call.Status == Working:
			call.Outcome = Outcome{Failure: string(Interrupted), Error: "the run's process ended"}
			v.move(call, Unanswered)
		}
	}
}

func (v *View) notePhase(title string) {
	if title == "" || v.phaseSeen[title] {
		return
	}
	if v.phaseSeen == nil {
		v.phaseSeen = map[string]bool{}
	}
	v.phaseSeen[title] = true
	v.Phases = append(v.Phases, title)
}

func (v *View) addCall(event Event) {
	if event.Task == nil || event.Call <= len(v.List) || event.Call > len(v.List)+1+maxLost {
		return
	}
	for len(v.List)+1 < event.Call {
		v.addCall(Event{Call: len(v.List) + 1, Task: &Task{Label: lostLabel}})
	}
	call := &Call{Number: event.Call, Attempt: v.Attempts, Task: *event.Task}
	v.List = append(v.List, call)
	v.notePhase(call.Phase)
	if event.Outcome == nil {
		v.move(call, Queued)
		return
	}
	call.Outcome, call.Ended = *event.Outcome, event.Time
	v.move(call, Reused)
}

func (v *View) advance(call *Call, event Event) {
	switch {
	case event.Type == CallStarted:
		call.Started = event.Time
		if call.Role != CheckRole {
			v.Calls.Started++
		}
		v.move(call, Working)
	case event.Type == CallTool:
		call.Tools = append(call.Tools, event.Message)
	case event.Type == CallSpent && event.Usage != nil:
		if call.Usage == nil {
			call.Usage = &Usage{}
		}
		call.Usage.Add(*event.Usage)
		v.Usage.Add(*event.Usage)
	case event.Type == CallAnswered && event.Outcome != nil:
		call.Outcome, call.Ended = *event.Outcome, event.Time
	case event.Type == CallEnded && event.Outcome != nil:
		call.Outcome, call.Ended = *event.Outcome, event.Time
		v.end(call)
	}
}

// end files a call under the outcome that it has.
func (v *View) end(call *Call) {
	if call.Usage == nil && !call.Started.IsZero() && call.Role != CheckRole && !slices.Contains(free, call.Failure) {
		v.Calls.Unreported++
	}
	if call.Failure != "" {
		v.move(call, Unanswered)
	} else {
		v.move(call, Done)
	}
}

func (v *View) move(call *Call, to CallStatus) {
	if call.Status != "" {
		*v.Calls.of(call.Status)--
	}
	call.Status = to
	*v.Calls.of(to)++
}

func (c *Counts) of(status CallStatus) *int {
	switch status {
	case Queued:
		return &c.Queued
	case Working:
		return &c.Running
	case Done:
		return &c.Done
	case Reused:
		return &c.Reused
	default:
		return &c.Failed
	}
}
