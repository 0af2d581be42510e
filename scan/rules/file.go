package rules

// A scan file is YAML or JSON; docs/scans.md is its reference.
//
//	name, goal, context, changes, failOn   as in Scan
//	profile: true, skim: TEXT              as in Scan
//	extend: NAME or PATH                   the scan to start from; a path starts at this file
//	exclude: [GLOB or !GLOB, …]
//	language: [NAME, …]                    for the grep selectors that name no files
//	modules: [NAME, …]                     as in Scan
//	rules:
//	  - id, title, severity, cwe, ask, exact, callees, everywhere   as in Rule
//	    disabled: true                     drops a rule of the extended scan
//	    select:
//	      - {grep: PATTERN or [PATTERN, …], unless, glob, language, ignoreCase, fixedString}
//	      - {function: PATTERN or [PATTERN, …], unless, glob, language}
//	      - {secret: KIND or [KIND, …], unless, glob, language}
//	      - {usesOf: PATTERN or [PATTERN, …], unless, glob, language, ignoreCase, fixedString}
//	      - {usesOfChanged: true, unless, glob, language}
//	      - {files: GLOB or [GLOB, …]}
//
// A file is a set of edits to the scan that it extends, or to an empty one, so the
// types here can tell a key that is absent from one that is false.

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

type scanFile struct {
	Name     string     `yaml:"name" json:",omitempty"`
	Extend   string     `yaml:"extend" json:",omitempty"`
	Goal     string     `yaml:"goal" json:",omitempty"`
	Context  string     `yaml:"context" json:",omitempty"`
	Skim     *string    `yaml:"skim" json:",omitempty"`
	Exclude  Globs      `yaml:"exclude" json:",omitempty"`
	Language []string   `yaml:"language" json:",omitempty"`
	Modules  []string   `yaml:"modules" json:",omitempty"`
	Changes  *bool      `yaml:"changes" json:",omitempty"`
	Profile  *bool      `yaml:"profile" json:",omitempty"`
	FailOn   grade      `yaml:"failOn" json:",omitempty"`
	Rules    []ruleFile `yaml:"rules" json:",omitempty"`
}

type ruleFile struct {
	ID         string         `yaml:"id" json:",omitempty"`
	Title      string         `yaml:"title" json:",omitempty"`
	Severity   grade          `yaml:"severity" json:",omitempty"`
	CWE        weakness       `yaml:"cwe" json:",omitempty"`
	Ask        string         `yaml:"ask" json:",omitempty"`
	Exact      string         `yaml:"exact" json:",omitempty"`
	Callees    *bool          `yaml:"callees" json:",omitempty"`
	Everywhere *bool          `yaml:"everywhere" json:",omitempty"`
	Disabled   bool           `yaml:"disabled" json:",omitempty"`
	Select     []selectorFile `yaml:"select" json:",omitempty"`
}

type selectorFile struct {
	Grep          []string `yaml:"grep" json:",omitempty"`
	Function      []string `yaml:"function" json:",omitempty"`
	Secret        []string `yaml:"secret" json:",omitempty"`
	UsesOf        []string `yaml:"usesOf" json:",omitempty"`
	UsesOfChanged bool     `yaml:"usesOfChanged" json:",omitempty"`
	Files         Globs    `yaml:"files" json:",omitempty"`
	Unless        string   `yaml:"unless" json:",omitempty"`
	Glob          Globs    `yaml:"glob" json:",omitempty"`
	Language      []string `yaml:"language" json:",omitempty"`
	IgnoreCase    bool     `yaml:"ignoreCase" json:",omitempty"`
	FixedString   bool     `yaml:"fixedString" json:",omitempty"`
}

// grade is a Severity as people type it.
type grade Severity

func (g *grade) UnmarshalText(text []byte) error {
	severity, err := ParseSeverity(string(text))
	*g = grade(severity)
	return err
}

// weakness is a CWE number, written 89 or CWE-89.
type weakness int

func (w *weakness) UnmarshalText(text []byte) error {
	digits := strings.TrimLeft(strings.TrimPrefix(strings.ToUpper(strings.TrimSpace(string(text))), "CWE"), " -")
	number, err := strconv.ParseUint(strings.TrimSuffix(digits, ".0"), 10, 16)
	if err != nil || text[0] == '-' {
		return fmt.Errorf("%q is no CWE number; write it as 89 or CWE-89", text)
	}
	*w = weakness(number)
	return nil
}

func (w weakness) MarshalText() ([]byte, error) {
	return strconv.AppendInt(nil, int64(w), 10), nil
}

// apply makes the file's edits to the scan.
func (f *scanFile) apply(s *Scan) {
	s.Goal = cmp.Or(strings.TrimSpace(f.Goal), s.Goal)
	s.Context = strings.TrimSpace(s.Context + "\n\n" + strings.TrimSpace(f.Context))
	s.Exclude = append(s.Exclude, f.Exclude...)
	s.Modules = append(s.Modules, f.Modules...)
	s.FailOn = cmp.Or(Severity(f.FailOn), s.FailOn)
	if f.Skim != nil {
		s.Skim = strings.TrimSpace(*f.Skim)
	}
	if f.Changes != nil {
		s.Changes = *f.Changes
	}
	if f.Profile != nil {
		s.Profile = *f.Profile
	}
	for _, edit := range f.Rules {
		i := s.ruleIndex(edit.ID)
		if i < 0 {
			i, s.Rules = len(s.Rules), append(s.Rules, Rule{ID: edit.ID, Severity: Medium})
		}
		if edit.Disabled {
			s.Rules = slices.Delete(s.Rules, i, i+1)
			continue
		}
		edit.apply(&s.Rules[i], f.Language)
	}
}

func (s *Scan) ruleIndex(id string) int {
	return slices.IndexFunc(s.Rules, func(r Rule) bool { return r.ID == id })
}

func (f *ruleFile) apply(r *Rule, defaultLanguage []string) {
	r.Title = cmp.Or(strings.TrimSpace(f.Title), r.Title)
	r.Severity = cmp.Or(Severity(f.Severity), r.Severity)
	r.CWE = cmp.Or(int(f.CWE), r.CWE)
	if ask, exact := strings.TrimSpace(f.Ask), strings.TrimSpace(f.Exact); ask != "" || exact != "" {
		r.Ask, r.Exact = ask, exact
	}
	if f.Callees != nil {
		r.Callees = *f.Callees
	}
	if f.Everywhere != nil {
		r.Everywhere = *f.Everywhere
	}
	for _, selector := range f.Select {
		r.Select = selector.appendTo(r.Select, defaultLanguage)
	}
}

// appendTo adds one Selector for each pattern, with its languages turned into globs.
func (f *selectorFile) appendTo(selectors []Selector, defaultLanguage []string) []Selector {
	if len(f.Files) > 0 {
		return append(selectors, Selector{Files: f.Files})
	}
	selector := Selector{Unless: f.Unless, IgnoreCase: f.IgnoreCase, FixedString: f.FixedString}
	languages := f.Language
	if len(f.Glob) == 0 && len(f.Language) == 0 {
		languages = defaultLanguage
	}
	for _, name := range languages {
		selector.Language = append(selector.Language, strings.ToLower(name))
	}
	selector.Glob = withLanguages(f.Glob, selector.Language)
	for _, selector.UsesOf = range f.UsesOf {
		selectors = append(selectors, selector)
	}
	selector.UsesOfChanged = f.UsesOfChanged
	if f.UsesOfChanged {
		selectors = append(selectors, selector)
	}
	for _, selector.Grep = range f.Grep {
		selectors = append(selectors, selector)
	}
	for _, name := range f.Function {
		selector.Grep = functionPattern(name)
		selectors = append(selectors, selector)
	}
	for _, selector.Secret = range f.Secret {
		selector.Grep = secretPattern(selector.Secret)
		selectors = append(selectors, selector)
	}
	return selectors
}
