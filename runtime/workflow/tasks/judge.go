package tasks

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"canvass/journal"
	"canvass/runtime/source"
)

// Standing is what came of a contract.
type Standing string

// The standings.
const (
	Passed   Standing = "passed"
	Rejected Standing = "rejected"
	Accepted Standing = "accepted" // by a person, though it did not pass
)

// Judgement is the last word on a contract.
type Judgement struct {
	Status   Standing  `json:"status"`
	Reason   string    `json:"reason,omitempty"` // why it did not pass, or why it was accepted
	Snapshot string    `json:"snapshot"`         // the digest of the work tree that was judged
	Repairs  int       `json:"repairs"`
	Criteria []Verdict `json:"criteria"` // those that were judged
}

// Verdict is the word on one criterion.
type Verdict struct {
	Criterion string `json:"criterion"`
	Met       bool   `json:"met"`
	Reason    string `json:"reason"`
}

func allMet(verdicts []Verdict) bool {
	return !slices.ContainsFunc(verdicts, func(v Verdict) bool { return !v.Met })
}

// judge passes the contract only if every check and the audit hold for one and
// the same snapshot. Checks may leave files behind, so the work tree gets a second
// chance to stand still. The auditor is paid only once the checks pass.
func (a *attempt) judge(ctx context.Context) (*Judgement, error) {
	const tries = 2
	release, err := a.holdWorkTree(ctx, shared)
	if err != nil {
		return nil, err
	}
	defer release()
	for try := 1; ; try++ {
		before, err := a.snapshots.fresh(ctx)
		if err != nil {
			return nil, err
		}
		j := &Judgement{Status: Rejected, Snapshot: before.digest, Repairs: a.repairs}
		if j.Criteria, err = a.judgeChecks(ctx, before); err != nil || !allMet(j.Criteria) {
			return j, err
		}
		after, err := a.snapshots.current(ctx)
		if err == nil && after.digest == before.digest {
			var audited []Verdict
			if audited, err = a.audit(ctx, before); err == nil {
				j.Criteria = append(j.Criteria, audited...)
				after, err = a.snapshots.fresh(ctx)
			}
		}
		if err != nil {
			return nil, err
		} else if after.digest == before.digest || a.MadeUp {
			if allMet(j.Criteria) {
				j.Status = Passed
			}
			return j, nil
		}
		changed := before.changes(after)
		a.note(journal.Entry{Kind: journal.Happening, Title: "the work tree changed during the audit", Detail: changed, Snapshot: before.digest}, mark{Void: true})
		if try == tries {
			j.Criteria, j.Reason = []Verdict{}, "the work tree changed during the audit ("+changed+"); leave it alone meanwhile, and have git ignore what the checks write"
			return j, nil
		}
	}
}

// judgeChecks runs the checks that have not run on this snapshot. While a failed
// check keeps tasks from being done, that failure is all there is to judge.
func (a *attempt) judgeChecks(ctx context.Context, on snapshot) ([]Verdict, error) {
	halfDone := !a.verifyOnly && slices.ContainsFunc(a.plan.tasks, func(t *Task) bool { return a.records[t.ID].status == Skipped })
	for _, check := range a.plan.contract.covering {
		r := a.records[check.ID]
		if halfDone || r.snapshot == on.digest {
			continue
		}
		if a.check(ctx, check); r.status == Unfinished {
			return nil, fmt.Errorf("%s: %s", check.ID, r.problem)
		}
	}
	verdicts := []Verdict{}
	for _, c := range a.plan.contract.Criteria {
		var passed, failed []string
		for _, check := range c.checks {
			if r := a.records[check.ID]; r.status == Failed {
				failed = append(failed, fmt.Sprintf("the check %s failed: %s", check.ID, r.problem))
			} else {
				passed = append(passed, check.ID)
			}
		}
		if len(failed) > 0 {
			verdicts = append(verdicts, Verdict{c.ID, false, strings.Join(failed, "; ")})
		} else if len(passed) > 0 && !halfDone {
			verdicts = append(verdicts, Verdict{c.ID, true, "its checks passed: " + strings.Join(passed, ", ")})
		}
	}
	return verdicts, nil
}

// conclude journals a judgement, and reports whether it sent any task back.
func (a *attempt) conclude(j *Judgement) (again bool) {
	var lines, unmet []string
	sentBack := map[string]string{}
	for _, v := range j.Criteria {
		if v.Met {
			lines = append(lines, v.Criterion+" is met: "+v.Reason)
			continue
		}
		line := v.Criterion + " is not met: " + v.Reason
		lines, unmet = append(lines, line), append(unmet, source.Excerpt(line, 0, 300))
		c := a.plan.contract.criterion(v.Criterion)
		feedback := a.feedback(c, v)
		for _, owner := range c.owners {
			sentBack[owner.ID] += feedback
		}
	}
	entry := journal.Entry{Kind: journal.Happening, Title: "contract " + string(j.Status), Detail: strings.Join(lines, "\n"), Snapshot: j.Snapshot}
	why, allowed := list(unmet, 3, "; "), *a.plan.contract.Repairs
	switch {
	case j.Status == Passed:
		entry.Kind = journal.Receipt
	case j.Reason != "":
		entry.Detail = j.Reason
	case a.verifyOnly:
		j.Reason = why
	case len(sentBack) == 0:
		j.Reason = "no task owns what is missing: " + why
	case a.repairs >= allowed:
		j.Reason = fmt.Sprintf("its repairs have run out (%d): %s", allowed, why)
	default:
		entry.Title += fmt.Sprintf("; repair %d of %d sends back %s", a.repairs+1, allowed, list(slices.Sorted(maps.Keys(sentBack)), 5, ", "))
		a.note(entry, mark{SentBack: sentBack})
		a.Show(entry.Title + ": " + why)
		return true
	}
	a.Run.Emit(journal.Event{Type: journal.Noted, Entry: &entry})
	return false
}

func (c *contract) criterion(id string) *criterion {
	return c.Criteria[slices.IndexFunc(c.Criteria, func(other *criterion) bool { return other.ID == id })]
}
