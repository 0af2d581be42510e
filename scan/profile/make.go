package profile

import (
	"cmp"
	"context"
	_ "embed" // the prompt
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"canvass/journal"
	"canvass/runtime"
	"canvass/runtime/agent"
	"canvass/runtime/source"
	"canvass/scan/planner"
	"canvass/scan/prompt"
	"canvass/scan/rules"
	"canvass/selectq"
)

//go:embed profile.md
var systemPrompt string

// What an agent may write, since every reviewer pays to read it. profile.md repeats these.
const (
	maxStatements = 4 // in a section
	maxPointers   = 10
	maxText       = 160
	maxQuote      = 240
	maxSelectors  = 20
)

const (
	usualBriefBytes = 2500
	usualReadBytes  = 100 << 10 // what the agent looks up, which is far more than a reviewer does
)

const (
	sourceSchema     = `"path":{"type":"string"},"quote":{"type":"string"}}}}`
	statementsSchema = `{"type":"array","items":{"type":"object","properties":{"text":{"type":"string"},` + sourceSchema
	pointersSchema   = `{"type":"array","items":{"type":"object","properties":{"name":{"type":"string"},` + sourceSchema

	schema = `{"type":"object","properties":{"program":` + statementsSchema + `,"outsiders":` + statementsSchema + `,"intended":` + statementsSchema +
		`,"routes":` + pointersSchema + `,"guards":` + pointersSchema +
		`,"exposure":{"type":"array","items":{"type":"object","properties":{"path":{"type":"string"},"level":{"type":"integer"}}}}` +
		`,"rules":{"type":"array","items":{"type":"object","properties":{"id":{"type":"string"},"select":{"type":"array","items":` + planner.SelectorSchema + `}}}}}}`
)

// Cost is what making a profile is likely to take.
func Cost(run *runtime.Run, tree *source.Tree) runtime.Cost {
	var size int64
	for _, file := range tree.Files() {
		size += file.Size
	}
	return run.Costs.Estimate(agent.Profile, len(systemPrompt)+int(min(size, usualReadBytes)), 1)
}

// Placeholder stands in for a profile that is yet to be made, so that an estimate
// counts its bytes, and no cached result that it will make a miss.
func Placeholder() *Profile {
	return &Profile{facts: facts{Program: []fact{{Text: strings.Repeat("x", usualBriefBytes)}}}}
}

type ruleInput struct {
	ID    string `json:"id"`
	Title string `json:"title,omitempty"`
}

// Make has an agent profile the repository for the scans, and keeps that for [Kept].
// Faults go back to the agent, and what it does not mend is left out. An error that
// comes with a profile means only that it could not be kept.
func Make(ctx context.Context, run *runtime.Run, tree *source.Tree, scans []*rules.Scan) (*Profile, error) {
	run.Emit(journal.Event{Type: journal.Phase, Message: "Profile"})
	input := struct {
		Goal  string      `json:"goal"`
		Rules []ruleInput `json:"rules"`
		planner.Survey
	}{Survey: planner.SurveyOf(tree)}
	var ruleList strings.Builder
	for _, scan := range scans {
		input.Goal = strings.TrimSpace(input.Goal + "\n\n" + scan.Goal)
		for _, rule := range scan.Rules {
			if rule.Exact == "" {
				input.Rules = append(input.Rules, ruleInput{rule.ID, rule.Title})
				fmt.Fprintf(&ruleList, "- %s: %q\n", rule.ID, cmp.Or(rule.Title, rule.Ask))
			}
		}
	}
	encoded, err := json.Marshal(input)
	if err != nil {
		return nil, err
	}
	var made *Profile
	result, err := run.Ask(ctx, runtime.Call{
		Role: agent.Profile, Label: "the repository", Phase: "Profile",
		System: systemPrompt, Prompt: fmt.Sprintf("# Goal\n\n%s\n\n# Rules\n\n%s\n%s", input.Goal, &ruleList, input.Survey),
		Input: encoded, Schema: json.RawMessage(schema),
		Tools: prompt.Tools(tree), Extra: []runtime.Tool{planner.TryTool(tree)},
		Check: func(value json.RawMessage) []string {
			var a answer
			if err := json.Unmarshal(value, &a); err != nil {
				return []string{err.Error()}
			}
			c := checker{tree: tree, scans: scans}
			made = c.sound(ctx, a)
			return c.problems
		},
	})
	if err = cmp.Or(ctx.Err(), err); err != nil && (ctx.Err() != nil || made == nil || made.isEmpty()) {
		return nil, fmt.Errorf("no profile could be made: %w", err)
	}
	// It is used as it will be read back, so that the next scan has the same keys.
	text := made.YAML()
	if made, err = Parse("the profile", text); err != nil {
		return nil, err
	}
	return made, planner.Keep(run.Cache(), keyOf(tree), tree, text, result)
}

func (p *Profile) isEmpty() bool {
	return p.yaml() == "" && len(p.exposure)+len(p.additions) == 0
}

// answer holds what an agent may write. Any other field is ignored.
type answer struct {
	facts
	Exposure []folder
	Rules    []struct {
		ID     string
		Select []json.RawMessage
	}
}

// checker holds an answer against the code.
type checker struct {
	tree     *source.Tree
	scans    []*rules.Scan
	problems []string
}

// passes notes err, if there is one, as a problem of a part of the answer.
func (c *checker) passes(part string, err error) bool {
	if err != nil {
		c.problems = append(c.problems, fmt.Sprintf("%s: %v", part, err))
	}
	return err == nil
}

// sound returns the parts of the answer that have no problem.
func (c *checker) sound(ctx context.Context, a answer) *Profile {
	p := &Profile{facts: a.facts}
	for _, s := range p.sections() {
		var kept []fact
		for i, f := range *s.list {
			if f = f.tidy(); c.passes(fmt.Sprintf("%s, item %d", s.key, i+1), c.fact(s, f, len(kept))) {
				kept = append(kept, f)
			}
		}
		*s.list = kept
	}
	for _, f := range a.Exposure {
		f.Path = cleanPath(f.Path)
		if c.passes("exposure", c.folder(f)) {
			p.exposure = append(p.exposure, f)
		}
	}
	count := 0
	for _, proposed := range a.Rules {
		added := rules.Rule{ID: proposed.ID}
		for _, written := range proposed.Select {
			selector, err := c.selector(ctx, proposed.ID, written, count)
			if c.passes(fmt.Sprintf("rule %q", proposed.ID), err) {
				added.Select, count = append(added.Select, selector), count+1
			}
		}
		if len(added.Select) > 0 {
			p.additions = append(p.additions, added)
		}
	}
	return p
}

func (c *checker) fact(s section, f fact, before int) error {
	if err := s.checkShape(f); err != nil {
		return err
	}
	maxFacts := maxStatements
	if s.pointers {
		maxFacts = maxPointers
	}
	switch {
	case before >= maxFacts:
		return fmt.Errorf("this list takes at most %d items; keep those that matter most", maxFacts)
	case utf8.RuneCountInString(f.Text) > maxText || utf8.RuneCountInString(f.Quote) > maxQuote:
		return fmt.Errorf("a text takes at most %d characters, and a quote %d", maxText, maxQuote)
	case !f.standsIn(c.tree):
		return fmt.Errorf("the quote is not in %q; read the file, and copy a line exactly", f.Path)
	case !strings.Contains(f.Quote, f.Name) || strings.Count(f.Name, " ") > 1:
		return fmt.Errorf("the name %q must be an identifier that stands in its quote", f.Name)
	}
	return nil
}

func (c *checker) folder(f folder) error {
	holds := func(file selectq.File) bool { return file.Path == f.Path || strings.HasPrefix(file.Path, f.Path+"/") }
	if err := f.check(); err != nil || f.Path == "." || slices.ContainsFunc(c.tree.Files(), holds) {
		return err
	}
	return fmt.Errorf("the repository has no folder %q", f.Path)
}

func (c *checker) selector(ctx context.Context, id string, written json.RawMessage, before int) (rules.Selector, error) {
	at := slices.IndexFunc(c.scans, func(scan *rules.Scan) bool {
		return slices.ContainsFunc(scan.Rules, func(rule rules.Rule) bool { return rule.ID == id && rule.Exact == "" })
	})
	switch {
	case at < 0:
		return rules.Selector{}, fmt.Errorf("%q is not among the rules that you were given", id)
	case before >= maxSelectors:
		return rules.Selector{}, fmt.Errorf("a profile takes at most %d selectors", maxSelectors)
	}
	selector, err := planner.ParseSelector(written)
	if err != nil {
		return selector, err
	}
	return selector, planner.CheckSelector(ctx, c.tree, c.scans[at], selector)
}
