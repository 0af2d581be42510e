package scan

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"canvass/cache"
	"canvass/internal/parallel"
	"canvass/internal/words"
	"canvass/runtime"
	"canvass/runtime/agent"
	"canvass/runtime/source"
	"canvass/scan/report"
	"canvass/shard"
)

const (
	// A reducer has to repeat every id, so both its prompt and its list are bounded.
	maxReduceBytes    = 96 << 10
	maxReduceFindings = 200
	maxReduceDetail   = 600
)

const reduceSchema = `{"type":"object","required":["summary","order"],"properties":{"summary":{"type":"string"},
"order":{"type":"array","items":{"type":"string"}},
"duplicates":{"type":"array","items":{"type":"array","items":{"type":"string"}}},
"chains":{"type":"array","items":{"type":"object","required":["title","detail","severity","findings"],"properties":{
"title":{"type":"string"},"detail":{"type":"string"},"severity":{"type":"string","enum":["low","medium","high","critical"]},
"findings":{"type":"array","items":{"type":"string"}}}}}}}`

// overview is a reducer's answer.
type overview struct {
	Summary    string         `json:"summary"`
	Order      []string       `json:"order"`
	Duplicates [][]string     `json:"duplicates"`
	Chains     []report.Chain `json:"chains"`
}

// reduce has an agent order the findings and connect them. Where they do not fit
// in one prompt, each group sends its upper third on to another round. Whatever
// the agents answer, every finding is kept.
func (p *Plan) reduce(ctx context.Context, findings []*finding) (overview, error) {
	groups := shard.Group(findings, maxReduceBytes, func(f *finding) shard.Extent {
		size := max(len(f.Title)+len(f.Path)+len(f.Quote)+min(len(f.Detail), maxReduceDetail)+120, maxReduceBytes/maxReduceFindings)
		return shard.Extent{ID: f.ID, Path: f.Path, Name: f.ID, Bytes: size}
	})
	answers := make([]overview, len(groups))
	err := parallel.Each(ctx, p.run.Jobs(), len(groups), func(i int) (err error) {
		if answers[i].Order = findingIDs(groups[i]); len(groups[i]) > 1 {
			answers[i], err = p.reduceGroup(ctx, groups[i])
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
	var whole overview
	if len(promoted) > 1 {
		whole, err = p.reduce(ctx, slices.DeleteFunc(slices.Clone(findings), func(f *finding) bool { return !promoted[f.ID] }))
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

func (p *Plan) reduceGroup(ctx context.Context, findings []*finding) (overview, error) {
	findings = slices.SortedFunc(slices.Values(findings), byID)
	ids := findingIDs(findings)
	inputs := make([]findingInput, len(findings))
	var needs []int
	for i, f := range findings {
		inputs[i] = f.input()
		inputs[i].Site, inputs[i].Detail = "", source.Excerpt(f.Detail, 0, maxReduceDetail)
		needs = append(needs, f.verifiedBy()...)
	}
	slices.Sort(needs)
	var text prompt
	text.findings(inputs)
	input, err := json.Marshal(map[string][]findingInput{"findings": inputs})
	if err != nil {
		return overview{}, err
	}
	sentBack := false
	result, _, err := p.run.AskOnce(ctx, cache.Sum(ids...), runtime.Call{
		Role: agent.Reduce, Label: words.Count(len(ids), "finding"), Phase: "Reduce", Needs: slices.Compact(needs),
		System: systemPrompt(reducePrompt, p.options.Scans...), Prompt: text.String(), Input: input,
		Schema: json.RawMessage(reduceSchema), Tools: p.head.tools,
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
		return overview{}, err
	}
	answer, _ := readOverview(result.Value, ids)
	return answer, nil
}

// readOverview keeps what an answer says of the given ids, and lists its slips.
func readOverview(value json.RawMessage, ids []string) (answer overview, problems []string) {
	if err := json.Unmarshal(value, &answer); err != nil {
		return overview{}, []string{err.Error()}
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
	answer.Summary, answer.Order = prose(answer.Summary, maxProseBytes), known(answer.Order)
	for _, id := range ids {
		if !slices.Contains(answer.Order, id) {
			problems = append(problems, fmt.Sprintf("the order lacks %s", id))
		}
	}
	for i, group := range answer.Duplicates {
		answer.Duplicates[i] = known(group)
	}
	for i, chain := range answer.Chains {
		chain.Title, chain.Detail, chain.Findings = prose(chain.Title, maxTitleBytes), prose(chain.Detail, maxProseBytes), known(chain.Findings)
		answer.Chains[i] = chain
	}
	answer.Chains = slices.DeleteFunc(answer.Chains, func(chain report.Chain) bool { return len(chain.Findings) < 2 })
	return answer, problems
}

// arrange orders and links the findings. Those that the overview leaves out
// follow, gravest first.
func (o overview) arrange(findings []*finding) {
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
	slices.SortFunc(findings, func(a, b *finding) int { return cmp.Or(rank[a.ID]-rank[b.ID], byGravity(a, b)) })
}

// verifiedBy gives the number of the call that verified the finding, if one did.
func (f *finding) verifiedBy() []int {
	if f.review != nil {
		for _, c := range f.review.checks {
			if c == nil {
				continue
			}
			if _, from := c.answers.Verdict(f.ID); from != nil && from.Call != 0 {
				return []int{from.Call}
			}
		}
	}
	return nil
}
