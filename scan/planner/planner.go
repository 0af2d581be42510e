// Package planner has an agent turn a goal, or a past fix, into a scan for one repository.
package planner

import (
	"cmp"
	"context"
	_ "embed" // the prompt
	"encoding/json"
	"fmt"

	"canvass/journal"
	"canvass/runtime"
	"canvass/runtime/agent"
	"canvass/runtime/source"
	"canvass/scan/prompt"
	"canvass/scan/rules"
)

//go:embed plan.md
var systemPrompt string

// SelectorSchema describes a selector as agents write one.
const SelectorSchema = `{"type":"object","properties":{"grep":{"type":"string"},"unless":{"type":"string"},
"glob":{"type":["array","string"],"items":{"type":"string"}},"ignoreCase":{"type":"boolean"},"fixedString":{"type":"boolean"},
"files":{"type":["array","string"],"items":{"type":"string"}}}}`

const scanSchema = `{"type":"object","required":["rules"],"properties":{"name":{"type":"string"},"context":{"type":"string"},"skim":{"type":"string"},
"exclude":{"type":"array","items":{"type":"string"}},
"rules":{"type":"array","minItems":1,"items":{"type":"object","required":["id","select"],"properties":{
"id":{"type":"string"},"title":{"type":"string"},"severity":{"type":"string","enum":["low","medium","high","critical"]},"cwe":{"type":"integer"},
"ask":{"type":"string"},"exact":{"type":"string"},"select":{"type":"array","items":` + SelectorSchema + `}}}}}}`

// Request is what to plan a scan for: a goal, a fix, or both.
type Request struct {
	Goal string
	Like *Fix

	// Skim says whether a plan of a fix may count on a skim to pass its test.
	Skim bool
}

// Plan has an agent study the repository and write a scan, and keeps it for [Kept].
// Selectors that are invalid, or match nothing or nearly everything, go back to
// the agent. So does a plan of a fix that cannot tell the code before it from the code after.
func Plan(ctx context.Context, run *runtime.Run, tree *source.Tree, r Request) (*rules.Scan, error) {
	if r.Like != nil {
		return planLike(ctx, run, tree, r)
	}
	call, err := r.call(tree, nil)
	if err != nil {
		return nil, err
	}
	var planned *rules.Scan
	call.Check = func(value json.RawMessage) (problems []string) {
		if planned, err = parse(value, r.Goal); err != nil {
			return []string{err.Error()}
		}
		return checkSelectors(ctx, planned, tree, nil)
	}
	result, err := ask(ctx, run, call)
	if err != nil {
		return nil, err
	}
	return planned, keepScan(run.Cache(), r.key(), tree, planned, result)
}

func (r Request) call(tree *source.Tree, failed []failedPlan) (call runtime.Call, err error) {
	input := struct {
		Goal string `json:"goal"`
		Survey
		Commit *shownFix    `json:"commit,omitempty"`
		Failed []failedPlan `json:"failed,omitempty"`
	}{Goal: r.Goal, Survey: SurveyOf(tree), Failed: failed}
	call = runtime.Call{
		Role: agent.Plan, Label: r.Goal, Phase: "Plan", System: systemPrompt, Schema: json.RawMessage(scanSchema),
		Tools: prompt.Tools(tree), Extra: []runtime.Tool{TryTool(tree)},
	}
	if r.Goal != "" {
		call.Prompt = fmt.Sprintf("# Goal\n\n%s\n\n", r.Goal)
	}
	if r.Like != nil {
		input.Commit = &r.Like.shown
		call.Label, call.Schema, call.Extra = "like "+r.Like.String(), json.RawMessage(likeSchema), append(call.Extra, r.Like.readTool())
		call.System += likePrompt
		call.Prompt += r.describe(failed)
	}
	call.Prompt += input.String()
	call.Input, err = json.Marshal(input)
	return call, err
}

func ask(ctx context.Context, run *runtime.Run, call runtime.Call) (runtime.Result, error) {
	run.Emit(journal.Event{Type: journal.Phase, Message: "Plan"})
	result, err := run.Ask(ctx, call)
	if err != nil {
		return result, fmt.Errorf("no scan could be planned: %w", cmp.Or(ctx.Err(), err))
	}
	return result, nil
}

// draft holds the parts of a scan that a planner may write. Any other field of
// its answer is ignored.
type draft struct {
	Name    string   `json:"name"`
	Goal    string   `json:"goal"`
	Context string   `json:"context,omitempty"`
	Skim    string   `json:"skim,omitempty"`
	Exclude []string `json:"exclude,omitempty"`
	Changes bool     `json:"changes,omitempty"`
	Rules   []struct {
		ID       string          `json:"id"`
		Title    string          `json:"title,omitempty"`
		Severity string          `json:"severity,omitempty"`
		CWE      int             `json:"cwe,omitempty"`
		Ask      string          `json:"ask,omitempty"`
		Exact    string          `json:"exact,omitempty"`
		Select   []draftSelector `json:"select"`
	} `json:"rules"`
}

type draftSelector struct {
	Grep        string          `json:"grep,omitempty"`
	Unless      string          `json:"unless,omitempty"`
	Glob        json.RawMessage `json:"glob,omitempty"`
	IgnoreCase  bool            `json:"ignoreCase,omitempty"`
	FixedString bool            `json:"fixedString,omitempty"`
	Files       json.RawMessage `json:"files,omitempty"`
}

// parse reads an answer as any scan file is read. The goal is the one given, whatever the answer says.
func parse(value json.RawMessage, goal string) (*rules.Scan, error) {
	var d draft
	if err := json.Unmarshal(value, &d); err != nil {
		return nil, err
	}
	d.Goal = goal
	if !rules.IsID(d.Name) { // the name is offered for a file and a command line
		d.Name = "planned"
	}
	file, err := json.MarshalIndent(d, "", " ")
	if err != nil {
		return nil, err
	}
	return rules.Parse("the scan", file, nil)
}

// Cost is what planning is likely to take. A fix adds a review of each side, and a verifier for the first.
func Cost(run *runtime.Run, r Request) runtime.Cost {
	if r.Like == nil {
		return run.Costs.Estimate(agent.Plan, len(systemPrompt), 1)
	}
	shown := len(r.describe(nil))
	return run.Costs.Estimate(agent.Plan, len(systemPrompt)+len(likePrompt)+shown, 1).
		Plus(run.Costs.Estimate(agent.Map, 2*(testPromptBytes+shown), 2)).Plus(run.Costs.Estimate(agent.Verify, testPromptBytes+shown, 1))
}
