package tasks

import (
	"cmp"
	"encoding/json"

	"canvass/cache"
	"canvass/journal"
	"canvass/runtime/agent"
	"canvass/runtime/workflow"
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

	text     string // its last answer, or a check's output
	shown    int    // the call that stands for it in this attempt
	latest   int    // the latest agent's call among its own and all that it builds on
	snapshot string // that a check ran on in this round

	cutShort int    // starts in a row that were interrupted
	feedback string // why the contract sent it back, until it has answered
}

// update is the data of a ledger entry that bears on how a run goes on.
type update struct {
	Contract   string            `json:"contract,omitempty"` // the digest of the one that is pinned
	ScanInputs *scanInputs       `json:"guard,omitempty"`
	SentBack   map[string]string `json:"sentBack,omitempty"` // a task's id to its feedback
	Void       bool              `json:"void,omitempty"`     // the last audit counts for nothing
	Retry      bool              `json:"retry,omitempty"`
	Verify     bool              `json:"verify,omitempty"` // holds for one attempt
}

// history is a run's journal, folded into what the plan goes on from.
type history struct {
	records map[string]*record // by task id, or auditKey

	contract   string
	scanInputs *scanInputs
	repairs    int // since the last retry
	verifyOnly bool
	wasBlocked bool // when the last attempt ended
}

// auditKey is the key of the auditor's calls. No task can have it as its id.
const auditKey = "(audit)"

func readHistory(past workflow.History, graph *Graph) (*history, error) {
	h := &history{records: map[string]*record{auditKey: {}}}
	for _, t := range graph.steps() {
		h.records[t.ID] = &record{}
	}
	return h, workflow.Replay(past, workflow.Visitor[update]{
		Note: h.apply,
		Call: func(call workflow.Call) {
			if r := h.records[call.Key]; r != nil && call.Status != journal.Reused {
				r.replay(past, call)
			}
		},
		Status: func(status journal.Status) {
			if status == journal.Running {
				h.verifyOnly = false
			} else {
				h.wasBlocked = status == journal.Blocked
			}
		},
	})
}

func (r *record) replay(past workflow.History, call workflow.Call) {
	if !call.Started.IsZero() {
		r.call = 0
		r.cutShort++
	}
	switch call.Failure {
	case string(agent.Stopped), string(journal.Interrupted):
	case "":
		answer, err := past.Answer(call)
		*r = record{content: call.Content, permission: call.Granted, text: textOf(answer)}
		if err == nil && !call.Redo { // a damaged answer is asked for again
			r.call = call.Number
		}
	default:
		r.cutShort = 0
	}
}

// textOf is an answer that is text as that text, and any other as its JSON.
func textOf(answer json.RawMessage) (text string) {
	if json.Unmarshal(answer, &text) != nil {
		return string(answer)
	}
	return text
}

// callsOf lists the calls that stand for these tasks in this attempt.
func (h *history) callsOf(tasks []*Task) (calls []int) {
	for _, t := range tasks {
		if shown := h.records[t.ID].shown; shown != 0 {
			calls = append(calls, shown)
		}
	}
	return calls
}

func (h *history) apply(m update, _ journal.Entry) {
	if m.Contract != "" {
		h.contract = m.Contract
	}
	if m.ScanInputs != nil {
		h.scanInputs = m.ScanInputs
	}
	if m.Void || m.Verify {
		h.records[auditKey].call = 0
	}
	h.verifyOnly = h.verifyOnly || m.Verify
	if m.SentBack != nil {
		h.repairs++
		for id, r := range h.records {
			r.snapshot, r.feedback = "", cmp.Or(m.SentBack[id], r.feedback)
		}
	}
	if m.Retry {
		h.repairs = 0
		for _, r := range h.records {
			r.cutShort = 0
		}
	}
}

// Retry gives a run's interrupted tasks their starts again, and its contract its repairs.
func Retry(log *journal.Writer) {
	workflow.Note(log, journal.Entry{Kind: journal.Happening, Title: "retry asked for"}, update{Retry: true})
}

// VerifyOnly makes the attempt that has just been started judge the contract
// afresh, and start no agent but the auditor.
func VerifyOnly(log *journal.Writer) {
	workflow.Note(log, journal.Entry{Kind: journal.Happening, Title: "verification asked for"}, update{Verify: true})
}

func sum(parts ...string) string { return cache.Sum(parts...).String() }

// digest stands for what a task is told to do.
func (t *Task) digest() string {
	return sum(t.Kind, t.Mode, t.Prompt, t.Command, t.Scan, t.Rule, t.Path)
}
