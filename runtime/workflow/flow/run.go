package flow

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"canvass/journal"
	"canvass/runtime/workflow"
)

// Result is the value of a flow that reached its end.
type Result struct {
	Flow   string         `json:"flow"`
	Values map[string]any `json:"values"`         // by name, without secrets and skipped steps
	Ran    []Action       `json:"ran"`            // the changing tools
	Said   []string       `json:"said,omitempty"` // since the last reply
}

// attempt is one process's work on a run.
type attempt struct {
	workflow.Env
	memory
	program *Program
	skill   *skill // nil until one is chosen
	message string // the user's opening words, until they have been heard

	unmatched bool // no model has found a skill for the message

	secrets map[string]string // by key
	spoken  []string          // every secret that was entered, to be scrubbed
	offers  map[string]offer  // by key: answers that the replay has yet to check
	talk    []string          // the chat so far

	lines   []string // said since the last reply
	problem string   // with the last reply
	request string   // the id of the approval that is open

	replay
}

// waiting ends a replay at a question. Take is given the reply.
type waiting struct {
	Question
	basis any // what the question rests on, beyond what it shows
	take  func(context.Context, reply) error
}

func (w *waiting) Error() string { return "the flow waits for an answer to: " + w.Text }

// errAgain ends a replay that has changed the facts behind it.
var errAgain = errors.New("replay")

// errIncomplete is wrapped by a failure that a resume may get past.
var errIncomplete = errors.New("it is incomplete")

// Run carries the flow out, and lives for as long as it waits.
func (p *Program) Run(ctx context.Context, env workflow.Env) workflow.Outcome {
	defer p.post(nil, true)
	a := &attempt{Env: env, program: p, secrets: map[string]string{}, offers: map[string]offer{}}
	if env.MadeUp {
		return a.outline()
	}
	err := a.begin()
	for turn := 1; err == nil; turn++ {
		if err = a.fromTheTop(ctx); err == nil {
			return a.result(a.skill.Name)
		} else if w, ok := errors.AsType[*waiting](err); ok {
			err = a.wait(ctx, w, turn)
		}
		if errors.Is(err, errAgain) {
			err = ctx.Err()
		}
	}
	_, unanswered := errors.AsType[*waiting](err)
	switch {
	case ctx.Err() != nil && !unanswered:
		return workflow.Outcome{Status: journal.Stopped, Message: strings.Replace(err.Error(), context.Canceled.Error(), "the run was interrupted", 1)}
	case ctx.Err() != nil:
		return workflow.Outcome{Status: journal.Stopped, Message: err.Error()}
	case unanswered || errors.Is(err, errIncomplete):
		return workflow.Outcome{Status: journal.Incomplete, Message: err.Error()}
	}
	return workflow.Outcome{Status: journal.Failed, Message: err.Error()}
}

func (a *attempt) begin() (err error) {
	if a.memory, err = recall(a.Folder); err != nil {
		return err
	}
	if a.Resumed { // a line that cannot be read may be the one that says a tool began
		if integrity, err := a.Folder.Verify(); err != nil || !integrity.Verified {
			return cmp.Or(err, errors.New("the run's journal is damaged, so it is not known which tools have run; see `canvass runs verify`"))
		}
	}
	if choice := a.facts[chose][""]; choice != nil {
		a.skill = a.program.skill(choice.Text)
		if choice.Digest != Digest(a.program.source) {
			return ErrEdited
		}
	} else if a.Args != nil && json.Unmarshal(a.Args, &a.message) != nil {
		return ErrArgs
	} else if len(a.message) > MaxWordsBytes {
		return fmt.Errorf("a message can have %d KB at most", MaxWordsBytes>>10)
	}
	return nil
}

// ErrArgs refuses args that are no message.
var ErrArgs = errors.New(`a flow's args are the user's message, as a JSON string such as '"send 50 to the gym"'`)

// ErrEdited refuses to go on with other steps than those that the run's yeses were given to.
var ErrEdited = errors.New("a flow cannot be edited once it has begun; resume it as it was, or start a new run")

// wait puts a question, and has its reply taken.
func (a *attempt) wait(ctx context.Context, w *waiting, turn int) error {
	q := w.Question
	q.ID = digest(a.Folder.ID(), q, w.basis, a.count)[:12]
	if a.request != q.ID {
		a.withdraw()
		if q.Kind == Approval {
			a.request = q.ID
			a.Run.Logf("Request %s to %s: %s %s", q.ID, q.Role, q.Text, listActions(q.Actions))
		}
	}
	q.Turn, q.Said, q.Problem, q.Answers = turn, a.lines, a.problem, a.correctable()
	a.lines, a.problem = nil, ""
	a.Run.Emit(journal.Event{Type: journal.Phase, Message: "waiting for " + cmp.Or(q.Role, "an answer")})
	a.program.post(&q, false)
	select {
	case r := <-a.program.replies:
		if r.standing == Leave {
			return w
		}
		a.Run.Emit(journal.Event{Type: journal.Phase})
		if corrected, err := a.correct(r, q.Kind); corrected {
			return err
		}
		return w.take(ctx, r)
	case <-ctx.Done():
		return w
	}
}

// withdraw closes the open request, if there is one.
func (a *attempt) withdraw() {
	if a.request != "" {
		a.say("Request %s is withdrawn, since what it rested on has changed.", a.request)
	}
	a.request = ""
}

func listActions(actions []Action) string {
	var list []string
	for _, action := range actions {
		list = append(list, action.String())
	}
	return strings.Join(list, "; ")
}

func (a *attempt) say(format string, args ...any) {
	for line := range strings.SplitSeq(strings.TrimSpace(fmt.Sprintf(format, args...)), "\n") {
		a.lines = append(a.lines, line)
		a.Logf("%s", line)
	}
}

func (a *attempt) result(name string) workflow.Outcome {
	a.withdraw()
	result := Result{Flow: name, Values: map[string]any{}, Ran: append([]Action{}, a.ran...), Said: a.lines}
	for name, from := range a.sources {
		if !from.step.isSecret() {
			result.Values[name] = a.values[name]
		}
	}
	return workflow.Outcome{Status: journal.Completed, Value: json.RawMessage(encode(result))}
}

// outline is a demo or a rehearsal, which can ask nobody and run nothing.
func (a *attempt) outline() workflow.Outcome {
	for _, s := range a.program.skills {
		for _, st := range s.all {
			a.say("%s, step %d: %s", s.Name, st.number, st.describe())
		}
	}
	return a.result(a.program.Meta().Name)
}
