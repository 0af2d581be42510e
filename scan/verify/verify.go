// Package verify has a second agent try to refute findings, wherever they came from.
//
// The verifier is shown each finding's site, and what it looks up is evidence. So
// if it refutes a finding because of a guard, removing that guard brings the finding back.
package verify

import (
	"cmp"
	"context"
	_ "embed" // the prompt
	"encoding/json"
	"slices"

	"canvass/runtime"
	"canvass/runtime/agent"
	"canvass/runtime/source"
	"canvass/runtime/tools"
	"canvass/scan/finding"
	"canvass/scan/prompt"
	"canvass/scan/report"
	"canvass/scan/rules"
	"canvass/scan/site"
	"canvass/shard"
)

//go:embed verify.md
var instructions string

const schema = `{"type":"object","required":["verdicts"],"properties":{"verdicts":{"type":"array","items":{
"type":"object","required":["finding","verdict","reason"],"properties":{"finding":{"type":"string"},
"reason":{"type":"string"},"verdict":{"type":"string","enum":["confirmed","refuted"]},
"severity":{"type":"string","enum":["low","medium","high","critical"]},
"older":{"type":"boolean","description":"Only if a change is shown: the problem was there before it"}}}}}}`

// Verdict is the verifier's answer for one finding.
type Verdict struct {
	Status   report.Status  `json:"verdict"`
	Reason   string         `json:"reason"`
	Severity rules.Severity `json:"severity,omitempty"`
	Older    bool           `json:"older,omitempty"`
}

// Verifier checks the findings of one scan in one snapshot.
type Verifier struct {
	run           *runtime.Run
	scan          *rules.Scan
	tools         *tools.Set
	phase, system string
}

// New returns a verifier whose agents are shown in that phase of the run.
func New(run *runtime.Run, scan *rules.Scan, snapshot *tools.Set, phase string) *Verifier {
	return &Verifier{run, scan, snapshot, phase, prompt.System(instructions, scan)}
}

// Check is one question to the verifier, about findings whose sites fit in a shard.
type Check struct {
	*Verifier
	Findings []*finding.Finding // sorted by id
	Answers  *runtime.Answers[Verdict]

	// After is the number of the call that made the findings, if one of this run did.
	After int

	batch runtime.Batch[Verdict]
}

// Recall gives findings the verdicts that the cache holds, and asks nobody.
func (v *Verifier) Recall(ctx context.Context, findings []*finding.Finding) *Check {
	c := v.newCheck(ctx, findings, "")
	c.apply()
	return c
}

// Split groups any number of findings by the shards of their sites, one group for each check.
func Split(findings []*finding.Finding) (groups [][]*finding.Finding) {
	bySite := map[string][]*finding.Finding{}
	for _, f := range findings {
		bySite[f.Site.ID] = append(bySite[f.Site.ID], f)
	}
	for _, sites := range shard.Split(finding.Sites(findings), (*site.Site).Extent) {
		var group []*finding.Finding
		for _, s := range sites {
			group = append(group, bySite[s.ID]...)
		}
		groups = append(groups, group)
	}
	return groups
}

// Complete asks about these of the check's findings, and gives them their verdicts.
func (c *Check) Complete(ctx context.Context, findings []*finding.Finding) {
	c.batch.Complete(ctx, c.run, c.Answers, finding.IDs(findings))
	c.apply()
}

// Done reports whether every finding has its verdict.
func (c *Check) Done() bool { return !slices.ContainsFunc(c.Findings, (*finding.Finding).IsUnverified) }

// NoteReuse journals the answers that came from the cache.
func (c *Check) NoteReuse() {
	for _, part := range c.Answers.Parts {
		part.Call = c.run.NoteReuse(runtime.Call{Role: agent.Verify, Label: prompt.Label(finding.Sites(c.Findings)), Phase: c.phase}, part.Origin, nil)
	}
	c.apply()
}

// PromptBytes is about how large the check's prompt is.
func (c *Check) PromptBytes() int {
	return len(c.system) + prompt.Size(c.scan, finding.Sites(c.Findings))
}

// Older asks which findings were there before a change, and whether each got an answer.
func (v *Verifier) Older(ctx context.Context, findings []*finding.Finding, diff string) (older []*finding.Finding, answered bool) {
	c := v.newCheck(ctx, findings, diff)
	c.batch.Complete(ctx, v.run, c.Answers, c.batch.IDs)
	return finding.Filter(findings, func(f *finding.Finding) bool {
		verdict, _ := c.Answers.Verdict(f.ID)
		return verdict.Older
	}), len(c.Answers.Failures) == 0
}

func (v *Verifier) newCheck(ctx context.Context, findings []*finding.Finding, diff string) *Check {
	c := &Check{Verifier: v, Findings: slices.SortedFunc(slices.Values(findings), finding.ByID)}
	key, _ := v.call(nil, c.Findings, diff) // with no tree it reads nothing, so it cannot fail
	c.batch = runtime.Batch[Verdict]{
		Key:     v.run.Key(site.Subject(finding.Sites(findings)), key),
		Tools:   v.tools,
		IDs:     finding.IDs(c.Findings),
		IDField: "finding",
		Accept: func(_ string, given Verdict, _ *runtime.Offer) (Verdict, []string) {
			given.Reason = finding.Prose(given.Reason, finding.MaxProseBytes)
			return given, nil
		},
		Call: func(ids []string) (runtime.Call, error) {
			call, err := v.call(v.tools.Tree(), finding.Filter(c.Findings, func(f *finding.Finding) bool { return slices.Contains(ids, f.ID) }), diff)
			if c.After != 0 {
				call.Needs = []int{c.After}
			}
			return call, err
		},
	}
	c.Answers = c.batch.Recall(ctx, v.run)
	return c
}

func (v *Verifier) call(tree *source.Tree, findings []*finding.Finding, diff string) (call runtime.Call, err error) {
	var b prompt.Builder
	input := struct {
		Findings []prompt.Finding `json:"findings"`
		Sites    []prompt.Site    `json:"sites"`
		Diff     string           `json:"diff,omitempty"`
	}{Findings: prompt.Findings(findings), Diff: diff}
	sites := finding.Sites(findings)
	if input.Sites, err = b.Sites(v.scan, tree, sites); err != nil {
		return call, err
	}
	b.Findings(input.Findings)
	if diff != "" {
		b.WriteString("\n# The change\n\nIt did not touch these sites, but may have touched what they rely on. For each finding also answer `older`: " +
			"true if the problem was there before the change just as it is now, and false if the change caused it or opened the way to it.\n\n")
		b.Fenced("diff", diff)
	}
	call = b.Call(sites)
	call.Role, call.Phase, call.System, call.Schema = agent.Verify, v.phase, v.system, json.RawMessage(schema)
	call.Input, err = json.Marshal(input)
	return call, err
}

// apply gives each finding its status. One with no answer stays, unverified.
func (c *Check) apply() {
	for _, f := range c.Findings {
		if verdict, from := c.Answers.Verdict(f.ID); from != nil {
			f.Status, f.Reason, f.Severity, f.VerifiedBy = verdict.Status, verdict.Reason, cmp.Or(verdict.Severity, f.Severity), from.Call
		} else if failure := c.Answers.Failures[f.ID]; failure != nil {
			f.Reason = failure.Error()
		}
	}
}
