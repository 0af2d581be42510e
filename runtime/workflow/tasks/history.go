package tasks

import (
	"encoding/json"
	"slices"

	"canvass/cache"
	"canvass/journal"
	"canvass/runtime/agent"
)

// Status is where a task stands.
type Status string

// The statuses of a task.
const (
	Done       Status = "done"
	Failed     Status = "failed"     // a check that does not pass
	Unfinished Status = "unfinished" // an agent that gave no answer, or a check that could not tell
	Skipped    Status = "skipped"    // something that it needs is not done
)

// record is what is known of a task, in this attempt and from earlier ones.
type record struct {
	status  Status // "" until this attempt has come to it
	problem string // why it is not done

	// Of its last start, if that succeeded; call is 0 if it did not.
	call       int
	content    string
	permission agent.Permission
	answer     journal.Text

	text     string // its last answer, or a check's output
	shown    int    // the call that stands for it in this attempt
	latest   int    // the latest agent's call among its own and all that it builds on
	snapshot string // that a check ran on in this round

	cutShort int    // starts in a row that were interrupted
	feedback string // why the contract sent it back, until it has answered
}

// mark is the data of a ledger entry that bears on how a run goes on.
type mark struct {
	Contract string            `json:"contract,omitempty"` // the digest of the one that is pinned
	Guard    *guard            `json:"guard,omitempty"`
	SentBack map[string]string `json:"sentBack,omitempty"` // a task's id to its feedback
	Void     bool              `json:"void,omitempty"`     // the last audit counts for nothing
	Retry    bool              `json:"retry,omitempty"`
	Verify   bool              `json:"verify,omitempty"` // holds for one attempt
}

// history is a run's journal, folded into what the plan goes on from.
type history struct {
	records map[string]*record // by task id, or auditKey

	contract   string
	guard      *guard
	repairs    int // since the last retry
	verifyOnly bool
	wasBlocked bool // when the last attempt ended
}

// auditKey is the key of the auditor's calls. No task can have it as its id.
const auditKey = "(audit)"

// readHistory forgets the results of the calls in redo.
func readHistory(run journal.Folder, plan *Plan, redo []int) (*history, error) {
	h := &history{records: map[string]*record{auditKey: {}}}
	for _, t := range plan.steps() {
		h.records[t.ID] = &record{}
	}
	asked := map[int]*journal.Task{}
	err := run.Events(func(event journal.Event) {
		if event.Task != nil {
			asked[event.Call] = event.Task
		}
		var m mark
		if event.Type == journal.RunStarted {
			h.verifyOnly = false
		} else if event.Type == journal.RunStatus && !event.Status.Live() {
			h.wasBlocked = event.Status == journal.Blocked
		} else if event.Entry != nil && json.Unmarshal(event.Entry.Data, &m) == nil {
			h.apply(m)
		} else if task := asked[event.Call]; task != nil && h.records[task.Key] != nil {
			h.records[task.Key].replay(event, task, slices.Contains(redo, event.Call))
		}
	})
	return h, err
}

func (r *record) replay(event journal.Event, task *journal.Task, redo bool) {
	switch {
	case event.Type == journal.CallStarted:
		r.call, r.cutShort = 0, r.cutShort+1 // until it is seen to end
	case event.Type == journal.CallReused && redo && r.call == event.Outcome.FromCall:
		r.call = 0
	case event.Type == journal.CallReused || event.Outcome == nil || event.Outcome.Failure == string(agent.Stopped):
	case event.Outcome.Failure != "":
		r.cutShort = 0
	default:
		*r = record{call: event.Call, content: task.Content, answer: event.Outcome.Answer}
		if _ = r.permission.UnmarshalText([]byte(task.Permission)); redo { // none is read
			r.call = 0
		}
	}
}

func (h *history) apply(m mark) {
	if m.Contract != "" {
		h.contract = m.Contract
	}
	if m.Guard != nil {
		h.guard = m.Guard
	}
	if m.Void || m.Verify {
		h.records[auditKey].call = 0
	}
	if h.verifyOnly = h.verifyOnly || m.Verify; m.SentBack != nil {
		h.repairs++
		for id, r := range h.records {
			if r.snapshot = ""; m.SentBack[id] != "" {
				r.feedback = m.SentBack[id]
			}
		}
	}
	if m.Retry {
		h.repairs = 0
		for _, r := range h.records {
			r.cutShort = 0
		}
	}
}

func note(log *journal.Writer, entry journal.Entry, m mark) {
	entry.Data, _ = json.Marshal(m) // plain data
	log.Append(journal.Event{Type: journal.Noted, Entry: &entry})
}

// Retry gives a run's interrupted tasks their starts again, and its contract its repairs.
func Retry(log *journal.Writer) {
	note(log, journal.Entry{Kind: journal.Happening, Title: "retry asked for"}, mark{Retry: true})
}

// VerifyOnly makes the attempt that has just been started judge the contract
// afresh, and start no agent but the auditor.
func VerifyOnly(log *journal.Writer) {
	note(log, journal.Entry{Kind: journal.Happening, Title: "verification asked for"}, mark{Verify: true})
}

func sum(parts ...string) string { return cache.Sum(parts...).String() }

// digest stands for what a task is told to do.
func (t *Task) digest() string {
	return sum(t.Kind, t.Mode, t.Prompt, t.Command, t.Scan, t.Rule, t.Path)
}
