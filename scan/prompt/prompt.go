// Package prompt words what a scan's stages tell their agents. Prompts are part
// of every cache key, so editing one re-runs its stage.
package prompt

import (
	_ "embed" // the parts that stages share
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"canvass/scan/finding"
	"canvass/scan/rules"
)

var (
	//go:embed severity.md
	severity string
	//go:embed data.md
	data string
	//go:embed profile.md
	profile string
)

// System is what all of a scan's agents for one stage share.
func System(stage string, scans ...*rules.Scan) string {
	var b Builder
	b.WriteString(stage + severity + data)
	for _, scan := range scans {
		fmt.Fprintf(&b, "\n## The goal of this scan\n\n%s\n", strings.TrimSpace(scan.Goal))
		if context := strings.TrimSpace(scan.Context); context != "" {
			fmt.Fprintf(&b, "\nIts authors add:\n\n%s\n", context)
		}
	}
	if at := slices.IndexFunc(scans, func(scan *rules.Scan) bool { return scan.Brief != "" }); at >= 0 { // the scans of a run share one
		b.WriteString(profile)
		b.Fenced("yaml", strings.TrimSpace(scans[at].Brief))
	}
	return b.String()
}

// RuleList names the rules that a finding may stand under. An alert keeps its own, so
// that a rule which is new to an import does not make the cache miss for all others.
func RuleList(scan *rules.Scan) string {
	if len(scan.Rules) == 0 || scan.Imported {
		return ""
	}
	return "\n## The rules of this scan\n\n" + strings.Join(scan.RuleIDs(), ", ") + "\n"
}

// Builder builds the part of a prompt that is particular to one agent.
type Builder struct{ strings.Builder }

// Fenced writes text inside a fence that nothing in it can close.
func (b *Builder) Fenced(kind, text string) {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += fence
	}
	fmt.Fprintf(b, "%s%s\n%s\n%s\n", fence, kind, text, fence)
}

// Finding is a finding as agents get it: with no line number and nothing that
// depends on the state of the cache.
type Finding struct {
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

	Tool  string             `json:"tool,omitempty"`
	CWE   int                `json:"cwe,omitempty"`
	Trace []finding.Citation `json:"trace,omitempty"`

	// WaysIn are the sites that lead to it, other than the one that it stands in.
	WaysIn []string `json:"waysIn,omitempty"`
}

// Findings describes findings for an agent.
func Findings(findings []*finding.Finding) []Finding {
	inputs := make([]Finding, len(findings))
	for i, f := range findings {
		inputs[i] = Finding{ID: f.ID, Site: f.Site.ID, Path: f.Path, Within: f.Within, Rule: f.Rule, Severity: f.Severity, Title: f.Title, Detail: f.Detail, Quote: f.Quote}
		inputs[i].Tool, inputs[i].CWE = f.Tool, f.CWE
		for _, step := range f.Trace {
			inputs[i].Trace = append(inputs[i].Trace, finding.Citation{Path: step.Path, Quote: step.Quote, Note: step.Note})
		}
		for _, way := range f.Elsewhere() {
			inputs[i].WaysIn = append(inputs[i].WaysIn, strings.TrimSpace(way.Path+" "+way.Name))
		}
		inputs[i].WaysIn = slices.Compact(slices.Sorted(slices.Values(inputs[i].WaysIn)))
		if f.Claim.Occurrence > 1 {
			inputs[i].Occurrence = f.Claim.Occurrence
		}
	}
	return inputs
}

// Findings writes the findings under their heading.
func (b *Builder) Findings(inputs []Finding) {
	b.WriteString("\n# Findings\n\n")
	Lines(b, inputs)
}

// Lines writes each input as a line of JSON, so that its text stays text.
func Lines[T any](b *Builder, inputs []T) {
	lines := json.NewEncoder(b)
	lines.SetEscapeHTML(false)
	for _, input := range inputs {
		_ = lines.Encode(input) // strings and numbers, into memory
	}
}
