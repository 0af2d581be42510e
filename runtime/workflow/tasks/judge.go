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

// ContractStatus is what came of a contract.
type ContractStatus string

// The statuses of a contract.
const (
	Passed   ContractStatus = "passed"
	Rejected ContractStatus = "rejected"
	Accepted ContractStatus = "accepted" // by a person, though it did not pass
)

// ContractResult is how a contract was last judged.
type ContractResult struct {
	Status   ContractStatus    `json:"status"`
	Reason   string            `json:"reason,omitempty"` // why it did not pass, or why it was accepted
	Snapshot string            `json:"snapshot"`         // the digest of the work tree that was judged
	Repairs  int               `json:"repairs"`
	Criteria []CriterionResult `json:"criteria"` // those that were judged
}

// CriterionResult says whether one criterion is met, by its checks or by the auditor.
type CriterionResult struct {
	Criterion string `json:"criterion"`
	Met       bool   `json:"met"`
	Reason    string `json:"reason"`
}

func allMet(results []CriterionResult) bool {
	return !slices.ContainsFunc(results, func(v CriterionResult) bool { return !v.Met })
}

// judge passes the contract only if every check and the audit hold for one and
// the same snapshot. Checks may leave files behind, so the work tree gets a second
// chance to stand still. The auditor is paid only once the checks pass.
func (a *attempt) judge(ctx context.Context) (*ContractResult, error) {
	const tries = 2
	release, err := a.tree.lock(ctx, shared)
	if err != nil {
		return nil, err
	}
	defer release()
	for try := 1; ; try++ {
		before, err := a.tree.fresh(ctx)
		if err != nil {
			return nil, err
		}
		j := &ContractResult{Status: Rejected, Snapshot: before.digest, Repairs: a.repairs}
		if j.Criteria, err = a.judgeChecks(ctx, before); err != nil || !allMet(j.Criteria) {
			return j, err
		}
		after, err := a.tree.current(ctx)
		if err == nil && after.digest == before.digest {
			var audited []CriterionResult
			if audited, err = a.audit(ctx, before); err == nil {
				j.Criteria = append(j.Criteria, audited...)
				after, err = a.tree.fresh(ctx)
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
		a.note(journal.Entry{Kind: journal.Happening, Title: "the work tree changed during the audit", Detail: changed, Snapshot: before.digest}, update{Void: true})
		if try == tries {
			j.Criteria, j.Reason = []CriterionResult{}, "the work tree changed during the audit ("+changed+"); leave it alone meanwhile, and have git ignore what the checks write"
			return j, nil
		}
	}
}

// judgeChecks runs the checks that have not run on this snapshot. While a failed
// check keeps tasks from being done, that failure is all there is to judge.
func (a *attempt) judgeChecks(ctx context.Context, on snapshot) ([]CriterionResult, error) {
	halfDone := !a.verifyOnly && slices.ContainsFunc(a.graph.tasks, func(t *Task) bool { return a.records[t.ID].status == Skipped })
	for _, check := range a.graph.contract.covering {
		r := a.records[check.ID]
		if halfDone || r.snapshot == on.digest {
			continue
		}
		a.check(ctx, check)
		if r.status == Unfinished {
			return nil, fmt.Errorf("%s: %s", check.ID, r.problem)
		}
	}
	results := []CriterionResult{}
	for _, c := range a.graph.contract.Criteria {
		var passed, failed []string
		for _, check := range c.checks {
			if r := a.records[check.ID]; r.status == Failed {
				failed = append(failed, fmt.Sprintf("the check %s failed: %s", check.ID, r.problem))
			} else {
				passed = append(passed, check.ID)
			}
		}
		if len(failed) > 0 {
			results = append(results, CriterionResult{c.ID, false, strings.Join(failed, "; ")})
		} else if len(passed) > 0 && !halfDone {
			results = append(results, CriterionResult{c.ID, true, "its checks passed: " + strings.Join(passed, ", ")})
		}
	}
	return results, nil
}

// conclude journals a judgement, and reports whether it sent any task back.
func (a *attempt) conclude(j *ContractResult) (again bool) {
	var lines, unmet []string
	sentBack := map[string]string{}
	for _, v := range j.Criteria {
		if v.Met {
			lines = append(lines, v.Criterion+" is met: "+v.Reason)
			continue
		}
		line := v.Criterion + " is not met: " + v.Reason
		lines, unmet = append(lines, line), append(unmet, source.Excerpt(line, 0, 300))
		c := a.graph.contract.criterion(v.Criterion)
		feedback := a.feedback(c, v)
		for _, owner := range c.owners {
			sentBack[owner.ID] += feedback
		}
	}
	entry := journal.Entry{Kind: journal.Happening, Title: "contract " + string(j.Status), Detail: strings.Join(lines, "\n"), Snapshot: j.Snapshot}
	why, allowed := list(unmet, 3, "; "), *a.graph.contract.Repairs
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
		a.note(entry, update{SentBack: sentBack})
		a.Show(entry.Title + ": " + why)
		return true
	}
	a.Run.Emit(journal.Event{Type: journal.Noted, Entry: &entry})
	return false
}

func (c *contract) criterion(id string) *criterion {
	return c.Criteria[slices.IndexFunc(c.Criteria, func(other *criterion) bool { return other.ID == id })]
}
