// Package rules defines scans: what to select, and what to ask about it.
// A scan is data, written in YAML; the built-in ones are files like any other.
package rules

import (
	"encoding/json"
	"regexp"
	"slices"
)

// Scan is a named goal with its rules.
type Scan struct {
	Name string `yaml:"name" json:"name"`
	Goal string `yaml:"goal" json:"goal"`

	// Context is what agents should know beforehand: a threat model, house rules.
	Context string `yaml:"context,omitempty" json:"context,omitempty"`

	// Exclude holds globs of files to leave out; "!glob" takes an exclusion back.
	// It must not change once the scan is loaded.
	Exclude []string `yaml:"exclude,omitempty" json:"exclude,omitempty"`

	// Changes makes every changed hunk a site when a base is given.
	Changes bool     `yaml:"changes,omitempty" json:"changes,omitempty"`
	FailOn  Severity `yaml:"failOn,omitempty" json:"failOn,omitempty"`
	Rules   []Rule   `yaml:"rules" json:"rules"`

	exclusions *exclusions
	guesses    int             // how many of Exclude, from the first, are a built-in scan's
	included   map[string]bool // paths that no glob excludes
}

// Rule is selectors, plus a question for the agent or an exact message.
type Rule struct {
	ID       string   `yaml:"id" json:"id"`
	Title    string   `yaml:"title,omitempty" json:"title,omitempty"`
	Severity Severity `yaml:"severity" json:"severity"`
	CWE      int      `yaml:"cwe,omitempty" json:"cwe,omitempty"`
	Ask      string   `yaml:"ask,omitempty" json:"ask,omitempty"`

	// Exact makes every signal a finding with this message, with no agent.
	Exact string `yaml:"exact,omitempty" json:"exact,omitempty"`

	// Everywhere applies the rule to excluded files too.
	Everywhere bool       `yaml:"everywhere,omitempty" json:"everywhere,omitempty"`
	Select     []Selector `yaml:"select" json:"select"`
}

// Selector picks lines (Grep) or whole files (Files).
type Selector struct {
	Grep string `yaml:"grep,omitempty" json:"grep,omitempty"`

	// Secret is a kind of secret. Grep then only finds the files that may hold one.
	Secret string `yaml:"secret,omitempty" json:"secret,omitempty"`

	// Unless drops the lines that match Grep but also match this pattern.
	Unless      string `yaml:"unless,omitempty" json:"unless,omitempty"`
	Glob        Globs  `yaml:"glob,omitempty" json:"glob,omitempty"`
	IgnoreCase  bool   `yaml:"ignoreCase,omitempty" json:"ignoreCase,omitempty"`
	FixedString bool   `yaml:"fixedString,omitempty" json:"fixedString,omitempty"`

	// Language names the languages whose file names loading has added to Glob.
	Language []string `yaml:"language,omitempty" json:"language,omitempty"`

	// UsesOf picks the lines that use a definition which this pattern marks, and
	// UsesOfChanged those that use one which the change deletes or redeclares.
	UsesOf        string `yaml:"usesOf,omitempty" json:"usesOf,omitempty"`
	UsesOfChanged bool   `yaml:"usesOfChanged,omitempty" json:"usesOfChanged,omitempty"`

	Files Globs `yaml:"files,omitempty" json:"files,omitempty"`
}

// MarshalJSON leaves out the pattern that a kind of secret implies, so that the result reads back as a scan file.
func (s Selector) MarshalJSON() ([]byte, error) {
	type fields Selector
	if s.Secret != "" {
		s.Grep = ""
	}
	return json.Marshal(fields(s))
}

// Regexp compiles one of the selector's patterns, all of which were checked when
// the scan was loaded.
func (s Selector) Regexp(expr string) *regexp.Regexp {
	if s.FixedString {
		expr = regexp.QuoteMeta(expr)
	}
	if s.IgnoreCase {
		expr = "(?i)" + expr
	}
	return regexp.MustCompile(expr)
}

// FollowsChange reports whether some selector depends on the change under review.
func (s *Scan) FollowsChange() bool {
	return s.hasSelector(func(selector Selector) bool { return selector.UsesOfChanged })
}

// NeedsBase reports whether the scan selects nothing unless it is given a change.
func (s *Scan) NeedsBase() bool {
	return !s.hasSelector(func(selector Selector) bool { return !selector.UsesOfChanged })
}

func (s *Scan) hasSelector(suits func(Selector) bool) bool {
	return slices.ContainsFunc(s.Rules, func(rule Rule) bool { return slices.ContainsFunc(rule.Select, suits) })
}

// Globs is one glob or a list of them.
type Globs []string

// Rule finds one of the scan's rules, or one of the two that every scan has.
func (s *Scan) Rule(id string) *Rule {
	for i := range s.Rules {
		if s.Rules[i].ID == id {
			return &s.Rules[i]
		}
	}
	if id == ChangeRule {
		return &Rule{ID: id, Title: "Fault in changed code", Severity: Medium,
			Ask: "Does this code, as it now stands, have a fault of the kind that the goal is about, or has it lost something that prevented one?"}
	}
	return &Rule{ID: id, Title: "Fault in code that no selector picked", Severity: Medium,
		Ask: "Does this code have a fault of the kind that the goal is about?"}
}
