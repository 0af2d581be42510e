package tasks

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"canvass/journal"
	"canvass/runtime/source"
	"canvass/runtime/workflow"
)

const tasksPhase, contractPhase = "Tasks", "Contract"

// Result is the value that a plan ends with.
type Result struct {
	Tasks    []TaskResult    `json:"tasks"`
	Contract *ContractResult `json:"contract,omitempty"` // nil if none was judged
}

// TaskResult is how one task ended.
type TaskResult struct {
	ID     string `json:"id"`
	Status Status `json:"status"`
	Result string `json:"result,omitempty"` // an agent's answer, or a check's output
	Error  string `json:"error,omitempty"`
}

// attempt is one process's go at a plan's run.
type attempt struct {
	workflow.Env
	*history
	graph *Graph
	phase string
	tree  workTree
}

// Run carries the plan out, or what an earlier attempt left of it. Whoever calls
// it has made sure that the user allows the commands that [Graph.Meta] lists.
func (g *Graph) Run(ctx context.Context, env workflow.Env) workflow.Outcome {
	a := &attempt{Env: env, graph: g, tree: workTree{env}}
	var err error
	if a.history, err = readHistory(env.History(), g); err == nil {
		err = a.pin(ctx)
	}
	var judged *ContractResult
	if err == nil {
		judged, err = a.work(ctx)
	}
	outcome := a.outcome(judged, err)
	if judged == nil && a.verifyOnly && a.wasBlocked { // only a pass may lift that
		outcome = a.outcome(&ContractResult{Status: Rejected, Reason: cmp.Or(err, ctx.Err()).Error(), Repairs: a.repairs, Criteria: []CriterionResult{}}, nil)
	} else if ctx.Err() != nil && (judged == nil || judged.Status != Passed) {
		outcome = workflow.Interrupted()
	}
	outcome.Fates = notReused(env.Reuse)
	return outcome
}

// pin records what the work will be judged by, before any of it is done.
func (a *attempt) pin(ctx context.Context) error {
	if c := a.graph.contract; c != nil && c.digest() != a.contract {
		if a.contract != "" {
			a.Logf("the contract is not the one that this run started with")
		}
		a.note(journal.Entry{Kind: journal.Happening, Title: "contract pinned", Detail: strings.TrimSpace(c.Name + " " + c.digest())}, update{Contract: c.digest()})
	}
	if a.scanInputs != nil || a.MadeUp || !slices.ContainsFunc(a.graph.steps(), func(t *Task) bool { return t.Scan != "" }) {
		return nil
	}
	now, err := a.tree.current(ctx)
	if err != nil {
		return err
	}
	inputs, err := readScanInputs(ctx, now.tree, a.graph)
	if err == nil {
		a.note(journal.Entry{Kind: journal.Happening, Title: "scans and dismissals pinned", Snapshot: now.digest}, update{ScanInputs: inputs})
	}
	return err
}

// work does the tasks and judges the contract, again for each repair.
func (a *attempt) work(ctx context.Context) (*ContractResult, error) {
	for {
		if a.verifyOnly {
			a.enter(contractPhase)
		} else if a.repairs > 0 {
			a.enter(fmt.Sprintf("Repair %d", a.repairs))
		} else {
			a.enter(tasksPhase)
		}
		a.pass(ctx)
		if a.graph.contract == nil || ctx.Err() != nil || !a.verifyOnly && !a.judgeable() {
			return nil, nil
		}
		a.enter(contractPhase)
		judged, err := a.judge(ctx)
		if err != nil {
			return nil, fmt.Errorf("the contract could not be judged: %w", err)
		} else if !a.conclude(judged) {
			return judged, nil
		}
	}
}

// judgeable reports whether all that went wrong is the contract's to answer.
func (a *attempt) judgeable() bool {
	return !slices.ContainsFunc(a.graph.tasks, func(t *Task) bool {
		status := a.records[t.ID].status
		return status == Unfinished || status == Failed && !slices.Contains(a.graph.contract.covering, t)
	})
}

func (a *attempt) outcome(judged *ContractResult, err error) workflow.Outcome {
	const shown = 3
	result := Result{Contract: judged}
	counts := map[Status]int{}
	var causes []string
	for _, t := range a.graph.tasks {
		r := a.records[t.ID]
		status := cmp.Or(r.status, Skipped)
		task := TaskResult{ID: t.ID, Status: status, Error: r.problem}
		if status == Done || status == Failed {
			task.Result = r.text
		}
		counts[status]++
		if status != Done && status != Skipped && len(causes) < shown {
			causes = append(causes, t.ID+": "+source.Excerpt(r.problem, 0, 400))
		}
		result.Tasks = append(result.Tasks, task)
	}
	progress := fmt.Sprintf("%d of %d tasks done", counts[Done], len(a.graph.tasks))
	outcome := workflow.Outcome{Status: journal.Completed}
	switch {
	case err != nil:
		outcome.Status, causes = journal.Incomplete, []string{err.Error()}
	case judged != nil && judged.Status != Passed:
		outcome.Status, causes = journal.Blocked, []string{judged.Reason}
	case counts[Unfinished] > 0:
		outcome.Status = journal.Incomplete
	case counts[Failed] > 0:
		outcome.Status = journal.Failed
	case counts[Skipped] > 0:
		outcome.Status = journal.Incomplete
	}
	if judged != nil && judged.Status == Passed {
		causes = slices.Insert(causes, 0, "the contract passed")
	}
	outcome.Message = strings.Join(append([]string{progress}, causes...), "; ")
	outcome.Value, _ = json.Marshal(result) // plain data
	return outcome
}

// notReused answers whoever would take another run's results.
func notReused(other *workflow.Reuse) (fates []workflow.Fate) {
	past, _ := other.History() // what cannot be read has nothing to explain
	for _, call := range past.Calls {
		fates = append(fates, workflow.Fate{Call: call.Number, Label: call.Label, Phase: call.Phase, Why: "a plan builds only on its own run; retry that run to keep its results"})
	}
	return fates
}

func (a *attempt) enter(phase string) {
	a.phase = phase
	a.Run.Emit(journal.Event{Type: journal.Phase, Message: phase})
}

// note journals an entry, and goes on as a resume that read it would.
func (a *attempt) note(entry journal.Entry, m update) {
	workflow.Note(a.Run.Journal(), entry, m)
	a.apply(m, entry)
}
