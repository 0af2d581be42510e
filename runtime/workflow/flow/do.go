package flow

// A changing tool runs only after a yes to its exact inputs, and at most once.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
)

// confirm shows the calls that it covers, and passes once all of them have its yes.
func (e *engine) confirm(ctx context.Context, at visit) error {
	q := Question{Kind: Confirmation, Text: e.scope.fill(at.text), Role: at.By}
	if at.By != "" {
		q.Kind = Approval
	}
	var digests []string
	kept := false
	for _, covered := range at.covers {
		next := covered.visit(at.item)
		if taken, err := next.when.holds(e.scope.values); err != nil {
			return err
		} else if start := e.history.get(began, next.key); !taken || start != nil {
			kept = kept || taken && start.Deed != nil
			continue
		}
		if err := e.needSecrets(next); err != nil {
			return err
		}
		c := e.scope.call(next)
		if err := e.askBeforeRepeating(ctx, c); err != nil {
			return err
		}
		q.Actions = append(q.Actions, c.Action)
		digests = append(digests, c.digest)
	}
	if kept && len(digests) == 0 { // a yes would run nothing
		return nil
	}
	if yes := e.history.get(agreed, at.key); yes != nil {
		if yes.Text != q.Text || slices.ContainsFunc(digests, func(d string) bool { return !slices.Contains(yes.Items, d) }) {
			// The yes is gone for good, even if the inputs change back.
			return e.askAgain(at, cmp.Or(e.user.problem, "This has changed since the yes, so it is asked again."))
		}
		e.scope.confirmed = append(e.scope.confirmed, digests...)
		return nil
	}
	r, err := e.wait(ctx, q)
	if err != nil {
		return err
	}
	switch yes, decides := parseYes(r.words); {
	case yes:
		e.history.add(record{Kind: agreed, Key: at.key, Text: q.Text, Items: digests}, at.confirmer()+" said yes to: "+q.Text, listActions(q.Actions))
	case decides:
		return fmt.Errorf("%s said no to: %s", at.confirmer(), q.Text)
	case !e.interpret(ctx, r.words, visit{}):
		e.user.problem = "Nothing was changed. This needs a plain yes or no from " + at.confirmer() + "."
	}
	return errReplay
}

// needSecrets asks again for a secret that a tool takes, if it went with an earlier process.
func (e *engine) needSecrets(at visit) error {
	for _, answer := range e.scope.answers() {
		if answer.isSecret() && slices.Contains(at.reads, answer.step) && e.secrets.current[answer.key] == "" {
			return e.askAgain(answer, "A secret is never stored, so it is asked for again.")
		}
	}
	return nil
}

// do gives the step its tool's result, and checks that.
func (e *engine) do(ctx context.Context, at visit) error {
	c := e.scope.call(at)
	result, err := e.resultOf(ctx, c)
	if err != nil {
		return err
	} else if result.Failure != "" {
		return errors.New(result.Failure)
	}
	value, err := e.scope.decode(at.step, result)
	if err != nil {
		return fmt.Errorf("%s ran, but %w", at.Do, err)
	}
	e.scope.set(at, value)
	if at.changes() {
		e.scope.ran = append(e.scope.ran, c.Action)
	}
	problem := e.scope.failedCheck(at.step)
	if problem == "" {
		return nil
	}
	for _, answer := range slices.Backward(e.scope.answers()) { // the latest answer that it was given is taken to be at fault
		if slices.Contains(at.reads, answer.step) && !e.history.locked[answer.key] {
			return e.askAgain(answer, problem)
		}
	}
	return errors.New(problem)
}

// resultOf finds a call's result in the history, after making the call if it must.
func (e *engine) resultOf(ctx context.Context, c call) (*record, error) {
	switch result := e.history.get(returned, c.key); {
	case result != nil && (result.Digest == c.digest || e.history.locked[c.key]):
		return result, nil
	case e.history.get(began, c.key) != nil:
		return nil, e.askOutcome(ctx, c)
	}
	if err := e.needSecrets(c.visit); err != nil {
		return nil, err
	}
	// The loader and the confirms have seen to this, but it is too important to take on trust.
	if c.changes() && !slices.Contains(e.scope.confirmed, c.digest) {
		return nil, fmt.Errorf("%s was not run, because no yes was given to it", c.Action)
	}
	if err := e.tools.run(ctx, c, e.scope.path); err != nil {
		return nil, err
	}
	return e.resultOf(ctx, c)
}

// askOutcome leaves a tool that was cut short to a person. Neither answer runs it again.
func (e *engine) askOutcome(ctx context.Context, c call) error {
	q := Question{
		Kind: Outcome, Actions: []Action{c.Action},
		Text:    c.Tool + " was started, and it is not known how that ended. It will not be run again. Did it take effect?",
		Choices: []Option{{"done", "it did: go on"}, {"failed", "it did not: end the flow"}},
	}
	r, err := e.wait(ctx, q)
	if err != nil {
		return err
	}
	switch outcome, _ := pick(q.Choices, r.words); outcome {
	case "done":
		e.history.add(record{Kind: returned, Key: c.key, Digest: c.digest, Vouched: true}, "the user says that "+c.Tool+" took effect", "")
	case "failed":
		failure := "the user says that " + c.Tool + " did not take effect; a new run can try it again"
		e.history.add(record{Kind: returned, Key: c.key, Digest: c.digest, Failure: failure}, failure, "")
	default:
		e.user.problem = "Answer done or failed."
	}
	return errReplay
}
