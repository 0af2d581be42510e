package tasks

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"canvass/runtime"
	"canvass/runtime/agent"
)

const auditorSystem = `You audit finished work against its contract. You can read the work tree, and cannot change it.
Judge each criterion by what the files show now: look at them with your tools before you answer. What the tasks report is their claim, and no proof.
A criterion is met only if you have seen that it is. For one that is not, say what is missing and where, so that its owner can mend it.
` + materialOnly

const auditSchema = `{"type":"object","required":["verdicts"],"properties":{"verdicts":{"type":"array","items":{` +
	`"type":"object","required":["criterion","met","reason"],"properties":{` +
	`"criterion":{"type":"string","enum":%s},"met":{"type":"boolean"},` +
	`"reason":{"type":"string","description":"What you saw, and in which file"}}}}}}`

// audit has a read-only agent judge the criteria that no check covers. The same
// work on the same snapshot is not put to it twice, unless the user asks.
func (a *attempt) audit(ctx context.Context, on snapshot) ([]CriterionResult, error) {
	criteria := slices.DeleteFunc(slices.Clone(a.graph.contract.Criteria), func(c *criterion) bool { return len(c.checks) > 0 })
	if len(criteria) == 0 {
		return nil, nil
	}
	call := a.auditCall(criteria, on)
	r := a.records[auditKey]
	if r.call != 0 && r.content == call.Content {
		a.noteReuse(call, r)
	} else {
		result, err := a.Ask(ctx, call)
		if err != nil {
			return nil, err
		}
		*r = record{call: result.Call, content: call.Content, text: string(result.Value)}
	}
	verdicts, _ := readVerdicts(json.RawMessage(r.text), criteria) // they were checked when they were given
	if a.MadeUp {
		verdicts = nil
		for _, c := range criteria {
			verdicts = append(verdicts, CriterionResult{c.ID, true, "A made-up verdict."})
		}
	}
	return verdicts, nil
}

func (a *attempt) auditCall(criteria []*criterion, on snapshot) runtime.Call {
	var input struct {
		Criteria []*criterion `json:"criteria"`
	}
	input.Criteria = criteria
	var ids []string
	var prompt strings.Builder
	prompt.WriteString("Give one verdict for each of these criteria.\n")
	for _, c := range criteria {
		ids = append(ids, c.ID)
		fmt.Fprintf(&prompt, "\n## Criterion %s\n%s\n", c.ID, c.Text)
	}
	agents := slices.DeleteFunc(slices.Clone(a.graph.tasks), func(t *Task) bool { return t.Kind != agentKind || a.records[t.ID].status != Done })
	prompt.WriteString(a.results("What the tasks report", agents))
	latest := 0
	for _, t := range agents {
		latest = max(latest, a.records[t.ID].call)
	}
	enum, _ := json.Marshal(ids) // text
	call := runtime.Call{
		Role: agent.Workflow, Label: "audit", Phase: a.phase, Key: auditKey, Content: sum(prompt.String(), on.digest, strconv.Itoa(latest)),
		Needs:  a.callsOf(slices.DeleteFunc(slices.Clone(a.graph.tasks), func(t *Task) bool { return len(t.neededBy) > 0 })),
		System: auditorSystem + a.graph.objectiveLine(), Prompt: prompt.String(), Schema: fmt.Appendf(nil, auditSchema, enum), Workdir: a.Workdir,
	}
	call.Input, _ = json.Marshal(input) // text
	if !a.MadeUp {
		call.Check = func(value json.RawMessage) []string {
			_, problems := readVerdicts(value, criteria)
			return problems
		}
	}
	return call
}

// readVerdicts gives one verdict for each criterion, in their order. One that
// the auditor has not clearly found met is not.
func readVerdicts(value json.RawMessage, criteria []*criterion) (verdicts []CriterionResult, problems []string) {
	var answer struct{ Verdicts []CriterionResult }
	_ = json.Unmarshal(value, &answer) // what is not there is missed below
	given := map[string][]CriterionResult{}
	for _, v := range answer.Verdicts {
		given[v.Criterion] = append(given[v.Criterion], v)
	}
	for _, c := range criteria {
		if own := given[c.ID]; len(own) == 1 && strings.TrimSpace(own[0].Reason) != "" {
			verdicts = append(verdicts, own[0])
			continue
		}
		verdicts = append(verdicts, CriterionResult{c.ID, false, "the auditor gave no verdict"})
		problems = append(problems, fmt.Sprintf("give exactly one verdict, with its reason, for the criterion %q", c.ID))
	}
	return verdicts, problems
}
