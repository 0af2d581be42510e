package flow

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"time"

	"canvass/journal"
	"canvass/secret"
)

const defaultTimeout = time.Hour

// Host is what a flow needs of whoever launches it.
type Host struct {
	// Self is the command for a tool whose program is canvass, with this run's agent.
	Self func(args []string) (*exec.Cmd, error)

	// Nest carries out a scan or a workflow as a run of its own. A scan's value has
	// run, complete and findings. Whole is false if something was left undone.
	Nest func(context.Context, Nested) (value json.RawMessage, whole bool, err error)
}

// Nested is a tool that is a scan or a workflow.
type Nested struct {
	Scan, Workflow string
	Dir            string // the skill's
	Inputs         json.RawMessage
	ReadOnly       bool
	Spent          func(journal.Usage)
}

// call is a tool with its inputs.
type call struct {
	place
	Action
	inputs map[string]any // without those that were left out
	digest string
}

func (a *attempt) callOf(at place) call {
	t := at.step.tool
	c := call{place: at, Action: Action{Tool: t.name, Command: t.commandLine()}, inputs: map[string]any{}}
	for _, in := range t.inputs {
		template, given := at.step.With[in.name]
		value, _ := in.kind.parse(a.fill(template))
		if path, ok := alone(template); ok {
			_, given = a.sources[rootOf(path)]
			value = a.value(path)
		}
		if !given {
			continue
		}
		shown := encode(value)
		if in.kind == Secret {
			shown = hidden
		}
		c.inputs[in.name], c.Inputs = value, append(c.Inputs, Named{in.name, shown})
	}
	c.digest = digest(at.key, c.Command, c.inputs)
	return c
}

// prepare is [attempt.callOf] for a call that is yet to be made. A secret that
// went with an earlier process is asked for again.
func (a *attempt) prepare(at place) (call, error) {
	c := a.callOf(at)
	for _, p := range a.path {
		for _, value := range c.inputs {
			if s, ok := value.(sealed); ok && s.Key == p.key && a.secrets[s.Key] == "" {
				a.problem = "A secret is never stored, so it is asked for again."
				return c, a.forget(p)
			}
		}
	}
	return c, nil
}

// errCutShort is wrapped when a tool was ended from outside, and so may have done anything.
var errCutShort = errors.New("was cut short")

// run makes a call and records its result. Of a changing tool that is cut short
// it records only the beginning.
func (a *attempt) run(ctx context.Context, c call) error {
	t, log := c.step.tool, a.Run.Journal()
	cmd, err := a.command(c)
	a.SitOutPause(ctx)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return fmt.Errorf("%s was not run: %w", t.name, err)
	}
	if !t.ReadOnly {
		var keys []string
		for _, p := range a.path {
			if !a.settled[p.key] {
				keys = append(keys, p.key)
			}
		}
		a.record(fact{Kind: began, Key: c.key, Items: keys}, t.name+" begins", c.String())
		if err := log.Sync(); err != nil {
			return fmt.Errorf("%s was not run, because that could not be recorded first: %w", t.name, err)
		}
	}
	a.Show("running " + t.name)
	number := log.Append(journal.Event{Type: journal.CallQueued, Task: &journal.Task{Role: journal.CheckRole, Label: t.name, Prompt: log.Keep(c.String())}})
	log.Append(journal.Event{Type: journal.CallStarted, Call: number})
	bounded, cancel := context.WithTimeout(ctx, cmp.Or(t.Timeout, defaultTimeout))
	defer cancel()
	var output string
	if cmd != nil {
		output, err = a.capture(bounded, cmd, a.fillCommand(c, t.Stdin))
	} else {
		output, err = a.nest(bounded, c, number)
	}
	if err != nil && bounded.Err() != nil {
		err = errCutShort
	}
	result := fact{Kind: returned, Key: c.key, Digest: c.digest, Text: output}
	outcome := journal.Outcome{Answer: log.Keep(encode(output)), Wrote: !t.ReadOnly}
	if err != nil {
		err = fmt.Errorf("%s %w", t.name, err)
		result.Failure, outcome.Failure, outcome.Error = err.Error(), "tool", err.Error()
	}
	log.Append(journal.Event{Type: journal.CallEnded, Call: number, Outcome: &outcome})
	switch {
	case err != nil && t.ReadOnly:
		return err
	case errors.Is(err, errCutShort) && ctx.Err() != nil:
		return fmt.Errorf("%w, and it is not known whether it took effect", err)
	case !errors.Is(err, errCutShort):
		a.record(result, cmp.Or(result.Failure, t.name+" has run"), c.String())
	}
	return nil
}

func (a *attempt) nest(ctx context.Context, c call, number int) (string, error) {
	t := c.step.tool
	value, whole, err := a.program.Host.Nest(ctx, Nested{t.Scan, t.Workflow, t.dir, json.RawMessage(encode(c.inputs)), t.ReadOnly, func(usage journal.Usage) {
		a.Run.Emit(journal.Event{Type: journal.CallSpent, Call: number, Usage: &usage})
	}})
	switch {
	case err != nil && !whole:
		return "", fmt.Errorf("did not finish: %w; %w", err, errIncomplete)
	case err != nil:
		return "", fmt.Errorf("failed: %w", err)
	}
	text := string(value)
	if t.fields == nil {
		_ = json.Unmarshal(value, &text) // any other value stays JSON
	}
	return secret.Mask(text), nil
}
