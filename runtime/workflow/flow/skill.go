package flow

// A SKILL.md is YAML between two lines of "---", and then prose, which is context
// for the model and decides nothing. The YAML has name, description and steps. Each
// step has one of the words on the left, and may have `when` and those on the right:
//
//	ask: {name: question}    type, choices or from, pattern, check
//	say: text
//	do: tool                 with, as, check
//	confirm: question        by
//	chat: opening
//	repeat: {name: list}     steps

import (
	"regexp"

	"canvass/internal/yamlfile"
)

// skill is one SKILL.md.
type skill struct {
	Name        string  `yaml:"name"`
	Description string  `yaml:"description"`
	Steps       []*step `yaml:"steps"`

	// Other readers of a SKILL.md define these, and they mean nothing here.
	License       any `yaml:"license"`
	Compatibility any `yaml:"compatibility"`
	Metadata      any `yaml:"metadata"`
	AllowedTools  any `yaml:"allowed-tools"`

	prose string
	all   []*step // in the order of the file, with those under a repeat
}

// step is an item of steps: as it is written, and then what the loader makes of it.
type step struct {
	Ask     map[string]string `yaml:"ask"`
	Say     string            `yaml:"say"`
	Do      string            `yaml:"do"`
	Confirm string            `yaml:"confirm"`
	Chat    string            `yaml:"chat"`
	Repeat  map[string]string `yaml:"repeat"`

	When    string            `yaml:"when"`
	Check   map[string]string `yaml:"check"`
	Type    string            `yaml:"type"`
	Choices []string          `yaml:"choices"`
	From    string            `yaml:"from"`
	Pattern string            `yaml:"pattern"`
	With    map[string]string `yaml:"with"`
	As      string            `yaml:"as"`
	By      string            `yaml:"by"`
	Steps   []*step           `yaml:"steps"`

	at     yamlfile.Place
	number int    // from 1
	verb   string // which of the six it is
	text   string // the template of what it says or asks
	within *step  // the repeat that it is under

	name string // that it gives a value to, if any
	kind Kind   // of that value, unless it has fields

	when    *condition
	checks  []*condition
	pattern *regexp.Regexp
	tool    *tool
	reads   []*step // whose values its own is made from

	gates    []*step // of a changing do: the confirms that show it
	covers   []*step // of a confirm: the changing steps that it shows
	decisive bool    // which steps run depends on its value
}

func (s *step) changes() bool  { return s.tool != nil && !s.tool.ReadOnly }
func (s *step) isSecret() bool { return s.kind == Secret }

func (s *step) fields() map[string]Kind {
	if s.tool == nil {
		return nil
	}
	return s.tool.fields
}

// guards are the conditions under which the step is taken.
func (s *step) guards() []*condition {
	if s.within == nil {
		return []*condition{s.when}
	}
	return []*condition{s.within.when, s.when}
}

// zero is the step's value if it is skipped.
func (s *step) zero() any {
	if s.fields() == nil {
		return s.kind.zero()
	}
	fields := map[string]any{}
	for name, kind := range s.fields() {
		fields[name] = kind.zero()
	}
	return fields
}
