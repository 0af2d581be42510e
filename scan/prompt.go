package scan

import (
	_ "embed" // the prompts
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"canvass/runtime/tools"
	"canvass/scan/rules"
)

// The prompts are part of every cache key, so editing one re-runs its stage.
var (
	//go:embed prompts/map.md
	mapPrompt string
	//go:embed prompts/verify.md
	verifyPrompt string
	//go:embed prompts/reduce.md
	reducePrompt string

	// These two are shared between stages.
	//go:embed prompts/severity.md
	severityPrompt string
	//go:embed prompts/data.md
	dataPrompt string
)

// systemPrompt is what all of a scan's agents for one stage share.
func systemPrompt(stage string, scans ...*rules.Scan) string {
	var p prompt
	p.WriteString(stage + severityPrompt + dataPrompt)
	for _, scan := range scans {
		p.printf("\n## The goal of this scan\n\n%s\n", strings.TrimSpace(scan.Goal))
		if context := strings.TrimSpace(scan.Context); context != "" {
			p.printf("\nIts authors add:\n\n%s\n", context)
		}
	}
	return p.String()
}

// prompt builds the part of a prompt that is particular to one agent.
type prompt struct{ strings.Builder }

func (p *prompt) printf(format string, args ...any) {
	fmt.Fprintf(p, format, args...)
}

// fenced writes text inside a fence that nothing in it can close.
func (p *prompt) fenced(kind, text string) {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += fence
	}
	p.printf("%s%s\n%s\n%s\n", fence, kind, text, fence)
}

// rules writes the questions of the rules that the sites were selected by.
func (p *prompt) rules(scan *rules.Scan, sites []*site) {
	p.printf("# Rules\n\n")
	for _, id := range askedRules(sites) {
		rule := ruleOf(scan, id)
		p.printf("- %s (%s): %s\n", rule.ID, rule.Severity, strings.TrimSpace(rule.Ask))
	}
}

// siteInput is a site as agents get it.
type siteInput struct {
	ID    string   `json:"id"`
	Path  string   `json:"path"`
	Line  int      `json:"line"`
	Rules []string `json:"rules"`
	Uses  []string `json:"uses,omitempty"`
	Text  string   `json:"text"`
	Diff  string   `json:"diff,omitempty"`
}

// keyed is a site as a cache key has it: with no line number, and with its
// text's digest, so that a cached shard's files need not be read at all.
func keyed(s *site) (siteInput, error) {
	return siteInput{ID: s.ID, Path: s.Path, Rules: s.Asks, Text: s.Sum, Diff: s.diff()}, nil
}

// sites writes each site as describe gives it, and returns those descriptions.
func (p *prompt) sites(sites []*site, describe func(*site) (siteInput, error)) ([]siteInput, error) {
	p.printf("\n# Sites\n")
	if slices.ContainsFunc(sites, func(s *site) bool { return s.edit != nil }) {
		p.printf("\nThis code is under review as a change. Look hardest at what it adds and what it takes away: a removed check is as much a bug as an added one.\n")
	}
	inputs := make([]siteInput, len(sites))
	for i, s := range sites {
		input, err := describe(s)
		if err != nil {
			return nil, err
		}
		inputs[i] = input
		p.printf("\n## Site %s\n\n%s from line %d. Rules: %s.\n\n", input.ID, strconv.Quote(input.Path), input.Line, strings.Join(input.Rules, ", "))
		if len(s.Uses) > 0 {
			p.printf("It was selected for its use of %s.\n\n", strings.Join(s.Uses, ", "))
		}
		if input.Text != "" {
			p.fenced("", input.Text)
		}
		switch {
		case s.edit == nil:
		case s.edit.AllNew:
			p.printf("The change adds all of this.\n")
		default:
			p.printf("The change:\n")
			p.fenced("diff", input.Diff)
		}
	}
	return inputs, nil
}

// passagesOf says where in their files the sites' texts stand.
func passagesOf(sites []*site) (passages []tools.Passage) {
	for _, s := range sites {
		if s.Bytes > 0 {
			passages = append(passages, tools.Passage{Path: s.Path, Start: s.Line, End: s.EndLine})
		}
	}
	return passages
}

// findingInput is a finding as agents get it: with no line number and nothing
// that depends on the state of the cache.
type findingInput struct {
	ID         string         `json:"id"`
	Site       string         `json:"site,omitempty"`
	Path       string         `json:"path"`
	Within     string         `json:"within,omitempty"`
	Rule       string         `json:"rule"`
	Severity   rules.Severity `json:"severity"`
	Title      string         `json:"title"`
	Detail     string         `json:"detail,omitempty"`
	Quote      string         `json:"quote"`
	Occurrence int            `json:"occurrence,omitempty"`
}

func (f *finding) input() findingInput {
	input := findingInput{ID: f.ID, Site: f.site.ID, Path: f.Path, Within: f.Within, Rule: f.Rule, Severity: f.Severity, Title: f.Title, Detail: f.Detail, Quote: f.Quote}
	if f.claim.Occurrence > 1 {
		input.Occurrence = f.claim.Occurrence
	}
	return input
}

// findings writes each finding as a line of JSON, so that its text stays text.
func (p *prompt) findings(inputs []findingInput) {
	p.printf("\n# Findings\n\n")
	lines := json.NewEncoder(p)
	lines.SetEscapeHTML(false)
	for _, input := range inputs {
		_ = lines.Encode(input) // strings and numbers, into memory
	}
}
