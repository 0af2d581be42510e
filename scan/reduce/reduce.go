// Package reduce has an agent order a scan's findings and connect them. It cannot
// drop a finding or change one.
package reduce

import (
	"cmp"
	"context"
	_ "embed" // the prompt
	"encoding/json"
	"fmt"
	"slices"

	"canvass/cache"
	"canvass/internal/parallel"
	"canvass/internal/words"
	"canvass/journal"
	"canvass/runtime"
	"canvass/runtime/agent"
	"canvass/runtime/source"
	"canvass/runtime/tools"
	"canvass/scan/finding"
	"canvass/scan/prompt"
	"canvass/scan/report"
	"canvass/scan/rules"
	"canvass/shard"
)

const (
	// A reducer has to repeat every id, so both its prompt and its list are bounded.
	maxBytes    = 96 << 10
	maxFindings = 200
	maxDetail   = 600
)

//go:embed reduce.md
var instructions string

const schema = `{"type":"object","required":["summary","order"],"properties":{"summary":{"type":"string"},
"order":{"type":"array","items":{"type":"string"}},
"duplicates":{"type":"array","items":{"type":"array","items":{"type":"string"}}},
"chains":{"type":"array","items":{"type":"object","required":["title","detail","severity","findings"],"properties":{
"title":{"type":"string"},"detail":{"type":"string"},"severity":{"type":"string","enum":["low","medium","high","critical"]},
"findings":{"type":"array","items":{"type":"string"}}}}}}}`

// Overview is a reducer's answer.
type Overview struct {
	Summary    string         `json:"summary"`
	Order      []string       `json:"order"`
	Duplicates [][]string     `json:"duplicates"`
	Chains     []report.Chain `json:"chains"`
}

type reducer struct {
	run   *runtime.Run
	tools *tools.Set
	scans []*rules.Scan
}

// Arrange sorts the findings and links their duplicates. It asks nobody unless there
// are two or more, and not all are exact. After an error they are in order of gravity.
func Arrange(ctx context.Context, run *runtime.Run, snapshot *tools.Set, scans []*rules.Scan, findings []*finding.Finding) (Overview, error) {
	if len(findings) < 2 || !slices.ContainsFunc(findings, func(f *finding.Finding) bool { return f.Status != report.Exact }) {
		return Overview{}, nil
	}
	run.Emit(journal.Event{Type: journal.Phase, Message: "Reduce"})
	overview, err := reducer{run, snapshot, scans}.reduce(ctx, findings)
	overview.arrange(findings)
	return overview, err
}

// Cost is what arranging the findings of that many verifiers is likely to take.
func Cost(run *runtime.Run, verifies int) runtime.Cost {
	if verifies == 0 {
		return runtime.Cost{}
	}
	return run.Costs.Estimate(agent.Reduce, len(prompt.System(instructions))+verifies*maxDetail, 1)
}

// reduce splits findings that do not fit in one prompt into groups, each of which
// sends its upper third on to another round.
func (r reducer) reduce(ctx context.Context, findings []*finding.Finding) (Overview, error) {
	groups := shard.Group(findings, maxBytes, func(f *finding.Finding) shard.Extent {
		size := max(len(f.Title)+len(f.Path)+len(f.Quote)+min(len(f.Detail), maxDetail)+120, maxBytes/maxFindings)
		return shard.Extent{ID: f.ID, Path: f.Path, Name: f.ID, Bytes: size}
	})
	answers := make([]Overview, len(groups))
	err := parallel.Each(ctx, r.run.Jobs(), len(groups), func(i int) (err error) {
		answers[i].Order = finding.IDs(groups[i])
		if len(groups[i]) > 1 {
			answers[i], err = r.reduceGroup(ctx, groups[i])
		}
		return err
	})
	if err != nil || len(groups) == 1 {
		return answers[0], err
	}
	promoted := map[string]bool{}
	for _, answer := range answers {
		for _, id := range answer.Order[:(len(answer.Order)+1)/3] {
			promoted[id] = true
		}
	}
	var whole Overview
	if len(promoted) > 1 {
		whole, err = r.reduce(ctx, slices.DeleteFunc(slices.Clone(findings), func(f *finding.Finding) bool { return !promoted[f.ID] }))
	}
	for _, answer := range answers {
		whole.Duplicates = append(whole.Duplicates, answer.Duplicates...)
		for _, chain := range answer.Chains {
			if !slices.ContainsFunc(whole.Chains, func(other report.Chain) bool { return slices.Equal(other.Findings, chain.Findings) }) {
				whole.Chains = append(whole.Chains, chain)
			}
		}
	}
	return whole, err
}

func (r reducer) reduceGroup(ctx context.Context, findings []*finding.Finding) (Overview, error) {
	findings = slices.SortedFunc(slices.Values(findings), finding.ByID)
	ids := finding.IDs(findings)
	inputs := prompt.Findings(findings)
	var needs []int
	for i, f := range findings {
		inputs[i].Trace, inputs[i].WaysIn = nil, nil
		inputs[i].Site, inputs[i].Detail = "", source.Excerpt(f.Detail, 0, maxDetail)
		if f.VerifiedBy != 0 {
			needs = append(needs, f.VerifiedBy)
		}
	}
	slices.Sort(needs)
	var text prompt.Builder
	text.Findings(inputs)
	input, err := json.Marshal(map[string][]prompt.Finding{"findings": inputs})
	if err != nil {
		return Overview{}, err
	}
	sentBack := false
	result, _, err := r.run.AskOnce(ctx, cache.Sum(ids...), runtime.Call{
		Role: agent.Reduce, Label: words.Count(len(ids), "finding"), Phase: "Reduce", Needs: slices.Compact(needs),
		System: prompt.System(instructions, r.scans...), Prompt: text.String(), Input: input,
		Schema: json.RawMessage(schema), Tools: r.tools,
		// Wrong ids go back once. After that they are mended here, which loses nothing.
		Check: func(value json.RawMessage) []string {
			_, problems := readOverview(value, ids)
			if sentBack {
				return nil
			}
			sentBack = true
			return problems
		},
	})
	if err != nil {
		return Overview{}, err
	}
	answer, _ := readOverview(result.Value, ids)
	return answer, nil
}

// readOverview keeps what an answer says of the given ids, and lists its slips.
func readOverview(value json.RawMessage, ids []string) (answer Overview, problems []string) {
	if err := json.Unmarshal(value, &answer); err != nil {
		return Overview{}, []string{err.Error()}
	}
	known := func(list []string) (kept []string) {
		for _, id := range list {
			if slices.Contains(ids, id) && !slices.Contains(kept, id) {
				kept = append(kept, id)
			} else {
				problems = append(problems, fmt.Sprintf("the id %.40q is unknown, or is given twice in one list", id))
			}
		}
		return kept
	}
	answer.Summary, answer.Order = finding.Prose(answer.Summary, finding.MaxProseBytes), known(answer.Order)
	for _, id := range ids {
		if !slices.Contains(answer.Order, id) {
			problems = append(problems, fmt.Sprintf("the order lacks %s", id))
		}
	}
	for i, group := range answer.Duplicates {
		answer.Duplicates[i] = known(group)
	}
	for i, chain := range answer.Chains {
		chain.Title, chain.Detail, chain.Findings = finding.Prose(chain.Title, finding.MaxTitleBytes), finding.Prose(chain.Detail, finding.MaxProseBytes), known(chain.Findings)
		answer.Chains[i] = chain
	}
	answer.Chains = slices.DeleteFunc(answer.Chains, func(chain report.Chain) bool { return len(chain.Findings) < 2 })
	return answer, problems
}

// arrange orders and links the findings. Those that the overview leaves out
// follow, gravest first.
func (o Overview) arrange(findings []*finding.Finding) {
	rank := map[string]int{}
	for i, id := range o.Order {
		rank[id] = i - len(o.Order)
	}
	original := map[string]string{}
	for _, group := range o.Duplicates {
		for _, id := range group {
			original[id] = cmp.Or(original[id], original[group[0]], id)
		}
	}
	for _, f := range findings {
		if original[f.ID] != f.ID {
			f.DuplicateOf = original[f.ID]
		}
	}
	slices.SortFunc(findings, func(a, b *finding.Finding) int { return cmp.Or(rank[a.ID]-rank[b.ID], finding.ByGravity(a, b)) })
}
