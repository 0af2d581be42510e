package flow

// A repair is a new run, so it has none of the yeses of the run that it repairs. But what
// that run's changing tools did is still done, and is never done again without a question.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"canvass/journal"
	"canvass/runtime/workflow"
)

// deed is a changing call that another run has begun.
type deed struct {
	ID     string  `json:"id"`
	Run    string  `json:"run"`
	Call   int     `json:"call,omitempty"`
	Action string  `json:"action"`           // with its inputs
	Result *record `json:"result,omitempty"` // nil if it was cut short
}

func (d deed) tool() string {
	name, _, _ := strings.Cut(d.Action, "(")
	return name
}

func (d deed) succeeded() bool { return d.Result != nil && d.Result.Failure == "" }

func (d deed) String() string {
	if d.succeeded() {
		return fmt.Sprintf("%s has already run, in run %s.", d.Action, d.Run)
	}
	return fmt.Sprintf("%s was started in run %s and did not end well, but may have taken effect.", d.Action, d.Run)
}

// deedsOf lists those of a repaired run, and of the runs that it repaired in turn, oldest first.
func deedsOf(repaired *workflow.Reuse) (deeds []*deed, err error) {
	if repaired == nil {
		return nil, nil
	}
	past, err := repaired.History()
	if err := cmp.Or(err, past.Verify()); err != nil {
		return nil, err
	}
	run, byKey, starting := past.Folder.ID(), map[string]*deed{}, &deed{}
	err = workflow.Replay(past, workflow.Visitor[record]{
		Call: func(call workflow.Call) { starting.Call, starting = call.Number, &deed{} },
		Note: func(r record, entry journal.Entry) {
			switch {
			case r.Kind == inherited:
				deeds = append(deeds, r.Deed)
			case r.Kind == began && r.Deed == nil:
				starting = &deed{ID: run + " " + r.Key, Run: run, Action: entry.Detail}
				deeds, byKey[r.Key] = append(deeds, starting), starting
			case r.Kind == returned && byKey[r.Key] != nil:
				byKey[r.Key].Result = &r
			}
		},
	})
	return deeds, err
}

// fatesOf tells whoever reviews a repair of the deeds that it will ask about.
func fatesOf(deeds []*deed, repaired *workflow.Reuse) (fates []workflow.Fate) {
	for _, d := range deeds {
		fate := workflow.Fate{Label: d.Action, Why: "it has been run, and you are asked before it runs again"}
		if d.Run == repaired.Folder.ID() {
			fate.Call = d.Call
		}
		fates = append(fates, fate)
	}
	return fates
}

// inherit copies the deeds into this run's history, where a repair of this run finds them.
func (e *engine) inherit() {
	for _, d := range e.deeds {
		if e.history.get(inherited, d.ID) == nil {
			e.history.add(record{Kind: inherited, Key: d.ID, Deed: d}, d.String(), "")
			e.user.say("%s", d)
		}
	}
}

// repeatedBy finds the latest deed that a call would repeat: one with its inputs, or else one of
// its tool. It passes over those that another step has been matched with.
func (e *engine) repeatedBy(c call) (found *deed) {
	for _, d := range slices.Backward(e.deeds) {
		switch match := e.history.get(matched, d.ID); {
		case d.tool() != c.Tool || match != nil && match.Text != c.key:
		case d.Action == c.String():
			return d
		default:
			found = cmp.Or(found, d)
		}
	}
	return found
}

// askBeforeRepeating returns nil if a call repeats no deed, or the user has said that it may.
func (e *engine) askBeforeRepeating(ctx context.Context, c call) error {
	d, allowed := e.repeatedBy(c), e.history.get(repeats, c.key)
	if d == nil || allowed != nil && allowed.Digest == c.digest {
		return nil
	}
	same := d.Action == c.String()
	q := Question{Kind: Again, Text: fmt.Sprintf("%s That is not undone. Run %s as well?", d, c.Action)}
	q.Choices = []Option{{"stop", "end the flow"}, {"again", "run it once more"}}
	if same {
		q.Text, q.Choices[0] = d.String()+" Keep that, or run it again?", Option{"keep", "go on without running it"}
	}
	r, err := e.wait(ctx, q)
	if err != nil {
		return err
	}
	switch choice, _ := pick(q.Choices, r.words); choice {
	case "stop":
		return errors.New("the user chose not to run " + c.Tool + " again")
	case "keep":
		e.history.keep(c, e.scope.path, d)
	case "again":
		e.history.add(record{Kind: repeats, Key: c.key, Digest: c.digest}, "the user lets "+c.Tool+" run again", c.String())
	default:
		e.user.problem = "Give one of the choices, or its number."
		return errReplay
	}
	if same {
		e.history.add(record{Kind: matched, Key: d.ID, Text: c.key}, "", "")
	}
	return errReplay
}

// keep makes a deed this run's own, as if the call had been made at the end of the path.
func (h *history) keep(c call, path []visit, d *deed) {
	result := record{Kind: returned, Key: c.key, Digest: c.digest, Vouched: true}
	if d.succeeded() {
		result.Text, result.Vouched = d.Result.Text, d.Result.Vouched
	}
	h.add(record{Kind: began, Key: c.key, Items: append(h.unlocked(path), c.key), Deed: d}, "", "")
	h.add(result, c.Tool+" is kept from run "+d.Run, c.String())
	h.log.Append(journal.Event{
		Type: journal.CallReused, Task: &journal.Task{Role: journal.CheckRole, Label: c.Tool, Prompt: h.log.Keep(c.String())},
		Outcome: &journal.Outcome{Answer: h.log.Keep(encode(result.Text)), Wrote: true, FromRun: d.Run, FromCall: d.Call},
	})
}
