package journal

import (
	"slices"
	"time"
)

// free are the failures that come before a model has done any work.
var free = []string{"auth", "quota", "model", "cap", "rate limit"}

// cutOff are the failures that are not the call's own: its run ended, or reached a cap.
var cutOff = []string{string(Stopped), string(Interrupted), "cap"}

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
	Usage   Usage     `json:"usage"` // of all attempts

	// BeforeCap is the part of Usage that was spent before Cap was granted anew.
	BeforeCap Usage `json:"beforeCap,omitzero"`

	// Waiting is set while a live run does nothing until a person answers or resumes it.
	// IdleSeconds is the time that it has waited so, or has had no process.
	Waiting     bool    `json:"waiting,omitempty"`
	IdleSeconds float64 `json:"idleSeconds,omitempty"`

	// Attempts counts the processes that have worked on the run: one more for each resume.
	Attempts int `json:"attempts"`

	// Events and Head pin the end of the chain, so that a lost tail shows.
	Events int    `json:"events"`
	Head   string `json:"head"`
}

// Counts counts the latest attempt's calls by where they stand. A resume goes through
// all of a run's calls again, and reuses those that were done, so each counts once.
type Counts struct {
	Queued  int `json:"queued"`
	Running int `json:"running"`
	Done    int `json:"done"`
	Failed  int `json:"failed"`
	Reused  int `json:"reused"`
	Stopped int `json:"stopped,omitempty"`

	// Earlier counts the calls of the attempts before, which have the lowest numbers.
	Earlier int `json:"earlier,omitempty"`

	// Started counts the calls of all attempts that reached an agent, and Unreported
	// those of them that ended without saying what they used.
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

// Took is how long the run has been at work, over all of its attempts.
func (s Summary) Took() time.Duration {
	until := s.Updated
	if s.Status.Live() && !s.Waiting {
		until = time.Now()
	}
	return max(until.Sub(s.Started)-time.Duration(s.IdleSeconds*float64(time.Second)), 0)
}

// Limit is Cap in words that do not set it against what was spent before it.
func (s Summary) Limit() string {
	if s.BeforeCap == (Usage{}) {
		return s.Cap
	}
	return s.Cap + " since the resume"
}

// CallStatus is where a call stands.
type CallStatus string

// The statuses of a call.
const (
	Queued     CallStatus = "queued"
	Working    CallStatus = "running"
	Done       CallStatus = "done"
	Unanswered CallStatus = "failed"
	CutOff     CallStatus = "stopped"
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
	asks      bool      // the phase is a wait for a person
	timed     time.Time // up to when IdleSeconds has been counted
}

// Current is the calls of the latest attempt, which [Counts] counts.
func (v *View) Current() []*Call { return v.List[min(v.Calls.Earlier, len(v.List)):] }

func (v *View) apply(event Event) {
	v.Events, v.Updated = event.Seq, event.Time
	v.countIdle(event)
	switch event.Type {
	case RunStarted, RunDrafted:
		v.start(event)
	case RunStatus:
		v.Status, v.Message = event.Status, event.Message
	case Phase, Asked:
		v.Phase, v.asks = event.Message, event.Type == Asked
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
		if event.Call > v.Calls.Earlier && event.Call <= len(v.List) {
			v.advance(v.List[event.Call-1], event)
		}
	}
	v.Waiting = v.Status.Live() && v.asks || v.Status == Paused && v.Calls.Running == 0
}

// countIdle files the time up to an event. A note is no sign of life: anyone may add one to a run that was killed.
func (v *View) countIdle(event Event) {
	if event.Type == Noted {
		return
	}
	if v.Attempts > 0 && (v.Waiting || !v.Status.Live() || event.Type == RunStarted) {
		v.IdleSeconds += event.Time.Sub(v.timed).Seconds()
	}
	v.timed = event.Time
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
	v.Calls = Counts{Earlier: len(v.List), Started: v.Calls.Started, Unreported: v.Calls.Unreported}
	v.Status, v.Message, v.Work = Running, "", Work{}
	v.Phase, v.Phases, v.phaseSeen, v.asks = "", nil, nil, false
	v.BeforeCap = v.Usage
	if v.SameCaps {
		v.BeforeCap = Usage{}
	}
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
			v.move(call, CutOff)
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
	switch {
	case call.Failure == "":
		v.move(call, Done)
	case slices.Contains(cutOff, call.Failure):
		v.move(call, CutOff)
	default:
		v.move(call, Unanswered)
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
	case CutOff:
		return &c.Stopped
	default:
		return &c.Failed
	}
}
