package runtime

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"canvass/cache"
	"canvass/runtime/agent"
	"canvass/runtime/tools"
)

// maxVerdictBytes is for the validator, which needs a hundred times the size of a
// verdict that is wrong throughout.
const maxVerdictBytes = 256 << 10

// Batch is a question about a list of items, which needs one verdict of type V
// for each. The run, not the model, keeps the list: every item ends with a
// verdict or with a failure, and a failure is never cached.
//
// The answer is {List: [{IDField: id, …}]}.
type Batch[V any] struct {
	Key     cache.Key
	Tools   *tools.Set
	IDs     []string
	List    string // "verdicts" if it is empty
	IDField string

	// Once has one agent asked, and none about what it leaves open.
	Once bool

	// Call words the question for some of the items.
	Call func(ids []string) (Call, error)

	// Accept checks a verdict that fits the schema, and returns the form to keep.
	Accept func(id string, verdict V, offer *Offer) (kept V, problems []string)

	// Keep, if not nil, stores one agent's verdicts in place of an entry under Key.
	Keep func(verdicts map[string]V, result Result) error
}

// Offer is one try of an agent at its answer.
type Offer struct {
	passages    []tools.Passage
	unseenReads bool
	first       bool
	remarks     []string
}

// Saw reports whether the agent may have seen a line, in its prompt or through a tool.
func (o *Offer) Saw(path string, line int) bool {
	return o.unseenReads || slices.ContainsFunc(o.passages, func(p tools.Passage) bool { return p.Path == path && p.Start <= line && line <= p.End })
}

// Remark tells of a flaw that a verdict can be kept without. The agent gets one
// chance to mend it.
func (o *Offer) Remark(format string, args ...any) {
	if o.first {
		o.remarks = append(o.remarks, fmt.Sprintf(format, args...))
	}
}

// Answer is one agent's verdicts on some of a batch's items.
type Answer[V any] struct {
	Verdicts map[string]V
	Evidence []cache.Evidence
	Origin   cache.Origin
	Reused   bool
	Call     int // its number in this run's journal, if it has one yet
}

// Answers is what is known of a batch.
type Answers[V any] struct {
	// Parts are disjoint. There are several if one agent did not answer for all.
	Parts    []*Answer[V]
	Failures map[string]*agent.Error

	// Miss is why the cache did not hold every verdict, or "".
	Miss  Cause
	Stale []Stale
}

// Verdict returns the verdict on an item, and the answer that it is part of.
func (a *Answers[V]) Verdict(id string) (verdict V, from *Answer[V]) {
	for _, part := range a.Parts {
		if verdict, ok := part.Verdicts[id]; ok {
			return verdict, part
		}
	}
	return verdict, nil
}

// Missing returns those of the items that have no verdict.
func (a *Answers[V]) Missing(ids []string) []string {
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		_, from := a.Verdict(id)
		return from != nil
	})
}

// Recall unites, by item, the cached verdicts whose evidence still holds. Those
// under the lesser keys count where the batch's own key has none.
func (b Batch[V]) Recall(ctx context.Context, r *Run, lesser ...cache.Key) *Answers[V] {
	valid, stale := r.Results.Lookup(ctx, b.Key, b.Tools)
	for _, key := range lesser {
		moreValid, moreStale := r.Results.Lookup(ctx, key, b.Tools)
		valid, stale = append(valid, moreValid...), append(stale, moreStale...)
	}
	answers := &Answers[V]{Stale: stale}
	for _, entry := range valid {
		part := &Answer[V]{Evidence: entry.Evidence, Origin: entry.Origin, Reused: true}
		if r.journal != nil && entry.Origin.Run == r.journal.ID() && entry.Origin.Time.After(r.began) { // this start of the run made it
			part.Reused, part.Call = false, entry.Origin.Call
		}
		if json.Unmarshal(entry.Result, &part.Verdicts) != nil {
			continue
		}
		missing := answers.Missing(b.IDs)
		maps.DeleteFunc(part.Verdicts, func(id string, _ V) bool { return !slices.Contains(missing, id) })
		if len(part.Verdicts) > 0 {
			answers.Parts = append(answers.Parts, part)
		}
	}
	switch {
	case len(answers.Missing(b.IDs)) == 0:
	case len(stale) > 0:
		answers.Miss = Evidence
	case len(valid) > 0:
		answers.Miss = Unfinished
	default:
		answers.Miss = r.Results.whyAbsent(b.Key)
	}
	return answers
}

// Complete asks for those of the wanted items that have no verdict yet. Valid
// verdicts are stored as they come, and only the rest is asked again, in halves
// if no verdict came at all, until one item is left to take the blame.
func (b Batch[V]) Complete(ctx context.Context, r *Run, answers *Answers[V], wanted []string) {
	var mu sync.Mutex
	var settle func(ids []string, askedAgain bool)
	settle = func(ids []string, askedAgain bool) {
		part, failure := b.ask(ctx, r, ids, askedAgain)
		rest := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { _, ok := part.Verdicts[id]; return ok })
		again := !b.Once && len(rest) > 0 && len(ids) > 1 && worthDividing(failure)
		mu.Lock()
		if len(part.Verdicts) > 0 {
			answers.Parts = append(answers.Parts, part)
		}
		if !again {
			for _, id := range rest {
				answers.Failures[id] = failure
			}
		}
		mu.Unlock()
		switch {
		case !again:
		case len(rest) <= (len(ids)+1)/2:
			settle(rest, true)
		default:
			var halves sync.WaitGroup
			halves.Go(func() { settle(rest[len(rest)/2:], true) })
			settle(rest[:len(rest)/2], true)
			halves.Wait()
		}
	}
	if answers.Failures == nil {
		answers.Failures = map[string]*agent.Error{}
	}
	if missing := answers.Missing(wanted); len(missing) > 0 {
		settle(missing, false)
	}
}

func worthDividing(failure *agent.Error) bool {
	return slices.Contains([]agent.Failure{agent.Refusal, agent.Invalid, agent.TimedOut, agent.TooLong, agent.Transient, agent.Other}, failure.Kind)
}

// ask puts some items to one agent. If any is left with no verdict, it says why.
func (b Batch[V]) ask(ctx context.Context, r *Run, ids []string, askedAgain bool) (*Answer[V], *agent.Error) {
	part := &Answer[V]{}
	if failure := r.Queue.Halted(); failure != nil {
		return part, failure // spares wording a prompt that nobody will read
	}
	call, err := b.Call(ids)
	if err != nil {
		return part, agent.AsError(err)
	}
	validate, err := r.schemas.validator(call.Schema)
	if err != nil {
		return part, agent.AsError(err)
	}
	accepted := map[string]V{}
	call.Tools, call.divisible, call.askedAgain = b.Tools, len(ids) > 1 && !b.Once, askedAgain
	call.judge = func(value json.RawMessage, offer *Offer) []string {
		return append(b.judge(value, ids, validate, accepted, offer), offer.remarks...)
	}
	call.keep = func(result Result, _ bool) (err error) {
		if len(accepted) == 0 {
			return nil
		}
		*part = Answer[V]{Verdicts: accepted, Evidence: result.Evidence, Origin: result.Origin, Call: result.Origin.Call}
		if b.Keep != nil {
			return b.Keep(accepted, result)
		}
		if result.Value, err = json.Marshal(accepted); err != nil {
			return err
		}
		return r.Results.Store(b.Key, result)
	}
	if _, err := r.Ask(ctx, call); err != nil {
		return part, agent.AsError(err)
	}
	return part, nil
}

// judge adds an answer's valid verdicts to accepted, and lists what is wrong
// with the rest. Each verdict stands alone, so one bad field loses no other.
func (b Batch[V]) judge(value json.RawMessage, ids []string, validate func(json.RawMessage) []string, accepted map[string]V, offer *Offer) (problems []string) {
	list := cmp.Or(b.List, "verdicts")
	var answer map[string]json.RawMessage
	var verdicts []json.RawMessage
	if json.Unmarshal(value, &answer) != nil || json.Unmarshal(answer[list], &verdicts) != nil || verdicts == nil {
		return []string{fmt.Sprintf(`the answer must be a JSON object {%q: […]}, with one %s for each %s`, list, strings.TrimSuffix(list, "s"), b.IDField)}
	}
	given := map[string]bool{}
	for _, raw := range verdicts {
		var fields map[string]json.RawMessage
		var id string
		if json.Unmarshal(raw, &fields) != nil || json.Unmarshal(fields[b.IDField], &id) != nil || !slices.Contains(ids, id) {
			problems = append(problems, fmt.Sprintf("a verdict names the unknown %s %.40q; copy the ids as they were given", b.IDField, id))
			continue
		}
		var verdict V
		var wrong []string
		if given[id] {
			wrong = []string{"it has two verdicts; give one that holds everything"}
		} else if len(raw) > maxVerdictBytes {
			wrong = []string{fmt.Sprintf("its verdict is over %d KB; keep to what matters most", maxVerdictBytes>>10)}
		} else if name, ok := spelledTwice(fields); ok {
			wrong = []string{fmt.Sprintf("it has the field %.40q twice; give it once", name)}
		} else {
			wrong = validate(fmt.Appendf(nil, `{%q:[%s]}`, list, raw))
		}
		if len(wrong) == 0 {
			if err := json.Unmarshal(raw, &verdict); err != nil {
				wrong = []string{err.Error()}
			} else {
				verdict, wrong = b.Accept(id, verdict, offer)
			}
		}
		given[id], accepted[id] = true, verdict
		for _, problem := range wrong {
			delete(accepted, id)
			problems = append(problems, fmt.Sprintf("%s %s: %s", b.IDField, id, problem))
		}
	}
	for _, id := range ids {
		if _, ok := accepted[id]; !ok && !given[id] {
			problems = append(problems, fmt.Sprintf("%s %s: it has no verdict", b.IDField, hint(id)))
		}
	}
	return problems
}

// hint is enough of an id to find it in the prompt, and too little to answer with.
// An agent that never saw an item, because the prompt was cut, cannot clear it.
func hint(id string) string {
	if len(id) < 8 {
		return id
	}
	return id[:len(id)/2] + "… (copy the whole id from the task)"
}

// spelledTwice finds two names that differ only in case. The schema checks one,
// and encoding/json would put the other in its place.
func spelledTwice(fields map[string]json.RawMessage) (name string, found bool) {
	seen := map[string]bool{}
	for name := range fields {
		if name = strings.ToLower(strings.ToUpper(name)); seen[name] {
			return name, true
		}
		seen[name] = true
	}
	return "", false
}
