// Package planner has an agent turn a goal into a scan for one repository.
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
	"canvass/runtime/tools"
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

// Plan has an agent study the repository and write a scan for the goal, and keeps
// it for [Kept]. Selectors that are invalid, or match nothing or nearly
// everything, go back to the agent.
func Plan(ctx context.Context, run *runtime.Run, tree *source.Tree, goal string) (*rules.Scan, error) {
	run.Emit(journal.Event{Type: journal.Phase, Message: "Plan"})
	survey := SurveyOf(tree)
	input, err := json.Marshal(struct {
		Goal string `json:"goal"`
		Survey
	}{goal, survey})
	if err != nil {
		return nil, err
	}
	var planned *rules.Scan
	result, err := run.Ask(ctx, runtime.Call{
		Role: agent.Plan, Label: goal, Phase: "Plan",
		System: systemPrompt, Prompt: fmt.Sprintf("# Goal\n\n%s\n\n%s", goal, survey), Input: input, Schema: json.RawMessage(scanSchema),
		Tools: tools.New(tree, tools.IgnoreLines), Extra: []runtime.Tool{TryTool(tree)},
		Check: func(value json.RawMessage) (problems []string) {
			if planned, err = parse(value, goal); err != nil {
				return []string{err.Error()}
			}
			return review(ctx, tree, planned)
		},
	})
	if err != nil {
		return nil, fmt.Errorf("no scan could be planned: %w", cmp.Or(ctx.Err(), err))
	}
	written, err := planned.YAML()
	if err != nil {
		return nil, err
	}
	return planned, Keep(run.Cache(), keyOf(goal), tree, written, result)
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

// parse reads an answer as any scan file is read. The goal stays the user's own words.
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

// Cost is what planning is likely to take.
func Cost(run *runtime.Run) runtime.Cost { return run.Estimate(agent.Plan, len(systemPrompt), 1) }
