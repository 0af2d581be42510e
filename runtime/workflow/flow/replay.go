package flow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// replay is what one pass over the steps has found so far.
type replay struct {
	path    []place          // the steps taken, in order
	values  map[string]any   // by name; a skipped step has its zero
	sources map[string]place // by name, of the steps that were taken
	titles  map[string]string
	agreed  map[*step]*fact // the yes of each confirm that was passed
	ran     []Action
}

// place is a step at one item of its repeat.
type place struct {
	step *step
	key  string
}

func placeOf(s *step, item string) place { return place{s, strconv.Itoa(s.number) + item} }

// fromTheTop takes every step that needs nobody. It returns nil at the flow's end.
func (a *attempt) fromTheTop(ctx context.Context) error {
	a.replay = replay{values: map[string]any{}, sources: map[string]place{}, titles: map[string]string{}, agreed: map[*step]*fact{}}
	if a.skill == nil {
		return a.choose(ctx)
	}
	if message := a.message; message != "" {
		a.message = ""
		a.interpret(ctx, message, "")
	}
	return a.block(ctx, a.skill.Steps, "")
}

func (a *attempt) block(ctx context.Context, steps []*step, item string) error {
	for _, s := range steps {
		delete(a.agreed, s)
		taken, err := s.when.holds(a.values)
		if taken {
			a.path = append(a.path, placeOf(s, item))
			err = a.take(ctx, placeOf(s, item), item)
		} else if s.name != "" {
			a.values[s.name] = s.zero()
			delete(a.sources, s.name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (a *attempt) take(ctx context.Context, at place, item string) error {
	switch s := at.step; s.verb {
	case "ask":
		return a.ask(at)
	case "do":
		return a.do(ctx, at)
	case "confirm":
		return a.confirm(at, item)
	case "chat":
		return a.chat(at)
	case "repeat":
		for _, item := range a.value(s.From).([]string) {
			a.define(at, item)
			if err := a.block(ctx, s.Steps, ":"+item); err != nil {
				return err
			}
			for _, inner := range append([]*step{s}, s.Steps...) {
				delete(a.sources, inner.name)
			}
		}
	default:
		if text, earlier := a.fill(s.text), a.facts[said][at.key]; earlier == nil || earlier.Text != text {
			a.record(fact{Kind: said, Key: at.key, Text: text}, "", "")
			a.say("%s", text)
		}
	}
	return nil
}

func (a *attempt) define(at place, value any) {
	if name := at.step.name; name != "" {
		a.values[name], a.sources[name] = value, at
	}
}

func (a *attempt) value(path string) any {
	name, field, dotted := strings.Cut(path, ".")
	if dotted {
		return a.values[name].(map[string]any)[field]
	}
	return a.values[name]
}

func (a *attempt) fill(template string) string {
	return fill(template, func(path string) string { return show(a.value(path)) })
}

// failedCheck returns what the step says of the first of its checks that does not hold, or "".
func (a *attempt) failedCheck(s *step) string {
	for _, check := range s.checks {
		if holds, err := check.holds(a.values); err != nil {
			return err.Error()
		} else if !holds {
			return cmp.Or(a.fill(s.Check[check.text]), "This must hold: "+check.text)
		}
	}
	return ""
}

func (a *attempt) do(ctx context.Context, at place) error {
	s := at.step
	c, result := a.callOf(at), a.facts[returned][at.key]
	if result == nil && a.facts[began][at.key] != nil {
		return a.askOutcome(c)
	} else if result == nil || !a.settled[at.key] && result.Digest != c.digest {
		if _, err := a.prepare(at); err != nil {
			return err
		} else if s.changes() && !a.confirmed(c) {
			return fmt.Errorf("%s was not run, because no yes was given to it", c.Action)
		} else if err := a.run(ctx, c); err != nil {
			return err
		}
		return a.do(ctx, at)
	}
	if result.Failure != "" {
		return errors.New(result.Failure)
	}
	value, err := a.decode(s, result)
	if err != nil {
		return fmt.Errorf("%s ran, but %w", s.Do, err)
	}
	a.define(at, value)
	if s.changes() {
		a.ran = append(a.ran, c.Action)
	}
	problem := a.failedCheck(s)
	if problem == "" {
		return nil
	}
	for _, p := range slices.Backward(a.path) { // the latest answer that it was given is taken to be at fault
		if p.step.verb == "ask" && a.sources[p.step.name] == p && slices.Contains(s.reads, p.step) && !a.settled[p.key] {
			a.problem = problem
			return a.forget(p)
		}
	}
	return errors.New(problem)
}

// askOutcome leaves a tool that was cut short to a person. Neither answer runs it again.
func (a *attempt) askOutcome(c call) error {
	q := Question{
		Kind: Outcome, Actions: []Action{c.Action},
		Text:    c.Tool + " was started, and it is not known how that ended. It will not be run again. Did it take effect?",
		Choices: []Option{{"done", "it did: go on"}, {"failed", "it did not: end the flow"}},
	}
	return &waiting{q, c.digest, func(_ context.Context, r reply) error {
		switch outcome, _ := pick(q.Choices, r.words); outcome {
		case "done":
			a.record(fact{Kind: returned, Key: c.key, Digest: c.digest, Vouched: true}, "the user says that "+c.Tool+" took effect", "")
		case "failed":
			failure := "the user says that " + c.Tool + " did not take effect; a new run can try it again"
			a.record(fact{Kind: returned, Key: c.key, Digest: c.digest, Failure: failure}, failure, "")
		default:
			a.problem = "Answer done or failed."
		}
		return nil
	}}
}
