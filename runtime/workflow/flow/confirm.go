package flow

import (
	"cmp"
	"context"
	"fmt"
	"slices"
)

func (a *attempt) confirm(at place, item string) error {
	s := at.step
	q := Question{Kind: Confirmation, Text: a.fill(s.text), Role: s.By}
	if s.By != "" {
		q.Kind = Approval
	}
	var digests []string
	for _, covered := range s.covers {
		next := placeOf(covered, item)
		if taken, err := covered.when.holds(a.values); err != nil {
			return err
		} else if !taken || a.facts[began][next.key] != nil {
			continue
		}
		c, err := a.prepare(next)
		if err != nil {
			return err
		}
		q.Actions, digests = append(q.Actions, c.Action), append(digests, c.digest)
	}
	yes := a.facts[agreed][at.key]
	if yes != nil && yes.Text == q.Text && !slices.ContainsFunc(digests, func(d string) bool { return !slices.Contains(yes.Items, d) }) {
		a.agreed[s] = yes
		return nil
	} else if yes != nil {
		a.problem = cmp.Or(a.problem, "This has changed since the yes, so it is asked again.")
		return a.forget(at) // for good, even if it changes back
	}
	return &waiting{q, digests, func(ctx context.Context, r reply) error {
		who := cmp.Or(s.By, "the user")
		yes, decides := parseYes(r.words)
		if !decides {
			if !a.interpret(ctx, r.words, "") {
				a.problem = cmp.Or(a.problem, "Nothing was changed. This needs a plain yes or no from "+who+".")
			}
			return nil
		}
		a.request = ""
		if !yes {
			return fmt.Errorf("%s said no to: %s", who, q.Text)
		}
		a.record(fact{Kind: agreed, Key: at.key, Text: q.Text, Items: digests}, who+" said yes to: "+q.Text, listActions(q.Actions))
		return nil
	}}
}

// confirmed checks once more, at the call, what the loader and the confirms have
// seen to: there is a yes, and every yes on this path was to exactly this call.
func (a *attempt) confirmed(c call) bool {
	count := 0
	for _, gate := range c.step.gates {
		if yes := a.agreed[gate]; yes != nil && !slices.Contains(yes.Items, c.digest) {
			return false
		} else if yes != nil {
			count++
		}
	}
	return count > 0
}
