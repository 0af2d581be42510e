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
	Name string `json:"name"`
	Goal string `json:"goal"`

	// Context is what agents should know beforehand: a threat model, house rules.
	Context string `json:"context,omitempty"`

	// Profile asks for a profile of the repository. Brief is the part of it that
	// agents are shown; see [Scan.Profiled].
	Profile bool   `json:"profile,omitempty"`
	Brief   string `json:"-"`

	// Skim says what deserves a review. With it, a small model rates all the source.
	Skim string `json:"skim,omitempty"`

	// Exclude holds globs of files to leave out; "!glob" takes an exclusion back.
	// It must not change once the scan is loaded.
	Exclude []string `json:"exclude,omitempty"`

	// Modules are those whose members the patterns find under any imported name.
	Modules []string `json:"modules,omitempty"`

	// Changes makes every changed hunk a site when a base is given.
	Changes bool     `json:"changes,omitempty"`
	FailOn  Severity `json:"failOn,omitempty"`
	Rules   []Rule   `json:"rules"`

	// Imported marks a scan that stands for another scanner. Its rules select nothing,
	// are only those with an alert today, and have that scanner's words.
	Imported bool `json:"-"`

	// Security marks the built-in scan of that name, and those that extend it.
	Security bool `json:"-"`

	exclusions *exclusions
	guesses    int             // how many of Exclude, from the first, are a built-in scan's
	included   map[string]bool // paths that no glob excludes
	exposure   map[string]int  // by folder, from the profile
}

// Rule is selectors, plus a question for the agent or an exact message.
type Rule struct {
	ID       string   `json:"id"`
	Title    string   `json:"title,omitempty"`
	Severity Severity `json:"severity"`
	CWE      int      `json:"cwe,omitempty"`
	Ask      string   `json:"ask,omitempty"`

	// Exact makes every signal a finding with this message, with no agent.
	Exact string `json:"exact,omitempty"`

	// Callees also selects the functions that the rule's sites call.
	Callees bool `json:"callees,omitempty"`

	// Everywhere applies the rule to excluded files too.
	Everywhere bool       `json:"everywhere,omitempty"`
	Select     []Selector `json:"select"`
}

// Selector picks lines (Grep) or whole files (Files).
type Selector struct {
	Grep string `json:"grep,omitempty"`

	// Secret is a kind of secret. Grep then only finds the files that may hold one.
	Secret string `json:"secret,omitempty"`

	// Builtin is set unless the selector comes from a scan file or a planner.
	Builtin bool `json:"-"`

	// Unless drops the lines that match Grep but also match this pattern.
	Unless      string `json:"unless,omitempty"`
	Glob        Globs  `json:"glob,omitempty"`
	IgnoreCase  bool   `json:"ignoreCase,omitempty"`
	FixedString bool   `json:"fixedString,omitempty"`

	// Language names the languages whose file names loading has added to Glob.
	Language []string `json:"language,omitempty"`

	// UsesOf picks the lines that use a definition which this pattern marks, and
	// UsesOfChanged those that use one which the change deletes or redeclares.
	UsesOf        string `json:"usesOf,omitempty"`
	UsesOfChanged bool   `json:"usesOfChanged,omitempty"`

	Files Globs `json:"files,omitempty"`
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
	return !s.Imported && s.Skim == "" && !s.hasSelector(func(selector Selector) bool { return !selector.UsesOfChanged })
}

// AsksByPattern reports whether patterns pick what an agent is asked about, so that a skim could add to it.
func (s *Scan) AsksByPattern() bool {
	return slices.ContainsFunc(s.Rules, func(rule Rule) bool {
		return rule.Exact == "" && slices.ContainsFunc(rule.Select, func(selector Selector) bool { return selector.Grep != "" })
	})
}

func (s *Scan) hasSelector(suits func(Selector) bool) bool {
	return slices.ContainsFunc(s.Rules, func(rule Rule) bool { return slices.ContainsFunc(rule.Select, suits) })
}

// Globs is one glob or a list of them.
type Globs []string

// Rule finds one of the scan's rules, or one of the three that every scan has.
func (s *Scan) Rule(id string) *Rule {
	if i := s.ruleIndex(id); i >= 0 {
		return &s.Rules[i]
	}
	if id == ChangeRule {
		return &Rule{ID: id, Title: "Fault in changed code", Severity: Medium,
			Ask: "Does this code, as it now stands, have a fault of the kind that the goal is about, or has it lost something that prevented one?"}
	}
	if id == SkimRule {
		return &Rule{ID: id, Title: "Fault in code that the skim picked", Severity: Medium,
			Ask: "A quick read picked this code for what it is responsible for. Does it have a fault of the kind that the goal is about?"}
	}
	return &Rule{ID: id, Title: "Fault in code that no selector picked", Severity: Medium,
		Ask: "Does this code have a fault of the kind that the goal is about?"}
}

// RuleIDs lists the ids of the scan's own rules.
func (s *Scan) RuleIDs() []string {
	ids := make([]string, len(s.Rules))
	for i, rule := range s.Rules {
		ids[i] = rule.ID
	}
	return ids
}

// IsBuiltin reports whether the rule comes from a built-in scan, whatever has been added to it.
func (r Rule) IsBuiltin() bool {
	return slices.ContainsFunc(r.Select, func(s Selector) bool { return s.Builtin })
}
