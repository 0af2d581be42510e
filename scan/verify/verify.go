// Package verify has a second agent try to refute findings, wherever they came from.
//
// The verifier is shown each finding's site, and what it looks up is evidence. So
// if it refutes a finding because of a guard, removing that guard brings the finding back.
package verify

import (
	"context"
	_ "embed" // the prompt
	"encoding/json"
	"slices"
	"strings"

	"canvass/runtime"
	"canvass/runtime/agent"
	"canvass/runtime/source"
	"canvass/runtime/tools"
	"canvass/scan/finding"
	"canvass/scan/lesson"
	"canvass/scan/prompt"
	"canvass/scan/rules"
	"canvass/scan/site"
)

//go:embed verify.md
var instructions string

//go:embed slight.md
var aboutSlight string

//go:embed lessons.md
var aboutLessons string

// maxWaysShown bounds the sites that a verifier is shown of those that lead to a finding.
const maxWaysShown = 4

// maxChecked bounds the findings of one group of [Split].
const maxChecked = 20

// Verifier checks the findings of one scan in one snapshot.
type Verifier struct {
	run           *runtime.Run
	scan          *rules.Scan
	tools         *tools.Set
	phase, system string

	// Trusted, if not nil, is the base of a change. Only its text can make a finding intended.
	Trusted *source.Tree

	// NoIntent keeps the repository's text from making any finding intended.
	NoIntent bool

	Lessons lesson.List
}

// New returns a verifier whose agents are shown in that phase of the run.
func New(run *runtime.Run, scan *rules.Scan, snapshot *tools.Set, phase string) *Verifier {
	return &Verifier{run: run, scan: scan, tools: snapshot, phase: phase, system: prompt.System(instructions+slight(scan), scan) + prompt.RuleList(scan)}
}

// slight says which of security's true findings are not worth reporting. Whoever
// writes a rule or a scan of their own has asked for all that it finds.
func slight(scan *rules.Scan) string {
	if !scan.Security {
		return ""
	}
	var own []string
	for _, rule := range scan.Rules {
		if !rule.IsBuiltin() && rule.Exact == "" {
			own = append(own, rule.ID)
		}
	}
	if len(own) == 0 {
		return aboutSlight
	}
	return aboutSlight + "Nor is any finding too slight under these rules: " + strings.Join(own, ", ") + ".\n"
}

// Check is the verifying of findings whose sites fit in a shard.
type Check struct {
	*Verifier
	Findings []*finding.Finding // sorted by id
	Answers  *runtime.Answers[Verdict]

	// After is the number of the call that made the findings, if one of this run did.
	After int

	aside     aside
	questions []question
}

// Recall gives findings the verdicts that the cache holds, and asks nobody.
func (v *Verifier) Recall(ctx context.Context, findings []*finding.Finding) *Check {
	c := v.newCheck(ctx, findings, v.Lessons, aside{})
	c.apply()
	return c
}

// Split groups any number of findings by their sites, one group for each check, the gravest
// first. So a finding in one function never has those of another checked again.
func Split(findings []*finding.Finding) (groups [][]*finding.Finding) {
	at := map[string]int{} // a site's last group
	for _, f := range slices.SortedFunc(slices.Values(findings), finding.ByGravity) {
		if i, known := at[f.Site.ID]; !known || len(groups[i]) == maxChecked {
			at[f.Site.ID], groups = len(groups), append(groups, nil)
		}
		groups[at[f.Site.ID]] = append(groups[at[f.Site.ID]], f)
	}
	return groups
}

// Complete asks about these of the check's findings, and gives them their verdicts.
func (c *Check) Complete(ctx context.Context, findings []*finding.Finding) {
	c.ask(ctx, findings)
	c.apply()
}

// Done reports whether every finding has its verdict.
func (c *Check) Done() bool { return !slices.ContainsFunc(c.Findings, (*finding.Finding).IsUnverified) }

// NoteReuse journals the answers that came from the cache.
func (c *Check) NoteReuse() {
	for _, part := range c.Answers.Parts {
		if !part.Reused {
			continue
		}
		part.Call = c.run.NoteReuse(runtime.Call{Role: agent.Verify, Label: prompt.Label(finding.Sites(c.Findings)), Phase: c.phase}, part.Origin, nil)
	}
	c.apply()
}

// PromptBytes is about how large the check's prompt is.
func (c *Check) PromptBytes() int {
	return len(c.system) + prompt.Size(c.scan, shown(c.Findings))
}

// Older asks whether findings were there before a change. It returns what the verifier
// said of each, if it did say, and whether each got a verdict.
func (v *Verifier) Older(ctx context.Context, findings []*finding.Finding, diff string) (older map[*finding.Finding]bool, answered bool) {
	c := v.newCheck(ctx, findings, nil, aside{diff: diff})
	c.ask(ctx, findings)
	older = map[*finding.Finding]bool{}
	for _, f := range findings {
		if verdict, _ := c.Answers.Verdict(f.ID); verdict.Older != nil {
			older[f] = *verdict.Older
		}
	}
	return older, len(c.Answers.Failures) == 0
}

func (c *Check) call(tree *source.Tree, findings []*finding.Finding, lessons []string) (call runtime.Call, err error) {
	var b prompt.Builder
	input := struct {
		Findings []prompt.Finding `json:"findings"`
		Sites    []prompt.Site    `json:"sites"`
		Lessons  []string         `json:"lessons,omitempty"`
		Diff     string           `json:"diff,omitempty"`
		Earlier  []earlier        `json:"earlier,omitempty"`
	}{Findings: prompt.Findings(findings), Lessons: lessons, Diff: c.aside.diff, Earlier: c.aside.earlier}
	sites := shown(findings)
	if input.Sites, err = b.Sites(c.scan, tree, sites); err != nil {
		return call, err
	}
	b.Findings(input.Findings)
	if len(lessons) > 0 {
		b.WriteString(aboutLessons)
		for _, text := range lessons {
			b.Fenced("lesson", text)
		}
	}
	if input.Diff != "" {
		b.WriteString("\n# The change\n\nFor each finding also answer `older`: " +
			"true if the problem was there before the change just as it is now, and false if the change caused it, or opened a way to it as by removing a guard.\n\n")
		b.Fenced("diff", input.Diff)
	}
	if len(input.Earlier) > 0 {
		b.WriteString(aboutEarlier)
		prompt.Lines(&b, input.Earlier)
	}
	call = b.Call(sites)
	call.Role, call.Phase, call.System, call.Schema = agent.Verify, c.phase, c.system, json.RawMessage(schema)
	call.Input, err = json.Marshal(input)
	return call, err
}

// waysTo lists the sites that lead to the findings and hold none. Those that are said to
// be graver come first, and then those that a change edits.
func waysTo(findings []*finding.Finding) []*site.Site {
	known := map[string]bool{}
	for _, f := range findings {
		known[f.Site.ID] = true
	}
	var graver, edited, rest []*site.Site
	for _, f := range findings {
		for _, way := range f.Ways {
			switch {
			case known[way.ID]:
			case way.Graver:
				graver = append(graver, way.Site)
			case way.Edit != nil:
				edited = append(edited, way.Site)
			default:
				rest = append(rest, way.Site)
			}
			known[way.ID] = true
		}
	}
	for _, ways := range [][]*site.Site{graver, edited, rest} {
		slices.SortFunc(ways, site.ByPlace)
	}
	return slices.Concat(graver, edited, rest)
}

func shown(findings []*finding.Finding) []*site.Site {
	ways := waysTo(findings)
	return append(finding.Sites(findings), ways[:min(len(ways), maxWaysShown)]...)
}
