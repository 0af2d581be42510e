package flow

import (
	"cmp"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"canvass/internal/yamlfile"
)

const maxSteps = 500

// skill is one SKILL.md: YAML between two lines of "---", and then prose, which is
// context for the model and decides nothing.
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

// step is an item of steps: as it is written, and then what loading adds.
type step struct {
	// A step has one of these verbs, and may have some of the words below them.
	Ask     map[string]template `yaml:"ask"`
	Say     template            `yaml:"say"`
	Do      string              `yaml:"do"`
	Confirm template            `yaml:"confirm"`
	Chat    template            `yaml:"chat"`
	Repeat  map[string]string   `yaml:"repeat"`

	When    string              `yaml:"when"`
	Check   map[string]template `yaml:"check"`
	Type    valueType           `yaml:"type"` // of its value, unless that has fields
	Choices []string            `yaml:"choices"`
	From    string              `yaml:"from"` // the list of an ask's choices, or of a repeat's items
	Pattern *pattern            `yaml:"pattern"`
	With    map[string]template `yaml:"with"` // once loaded, every input that the tool gets
	As      string              `yaml:"as"`
	By      string              `yaml:"by"`
	Steps   []*step             `yaml:"steps"`

	at     yamlfile.Place
	number int // from 1
	verb   string
	text   template // what it says or asks
	name   string   // that it gives a value to, if any
	parent *step    // the repeat that it is under

	when     *condition
	checks   []*condition
	tool     *tool
	reads    []*step // whose values its own is made from
	covers   []*step // of a confirm: the changing steps that it shows
	decisive bool    // a gate depends on its value
}

// verbs maps each verb to the other words that its step may have.
func verbs() map[string][]string {
	return map[string][]string{
		"ask":     {"type", "choices", "from", "pattern", "check", "when"},
		"say":     {"when"},
		"do":      {"with", "as", "check", "when"},
		"confirm": {"by", "when"},
		"chat":    {"when"},
		"repeat":  {"steps", "when"},
	}
}

func (s *step) changes() bool    { return s.tool != nil && !s.tool.ReadOnly }
func (s *step) isSecret() bool   { return s.Type == secretType }
func (s *step) hasChoices() bool { return s.Choices != nil || s.From != "" }

// needsPerson reports whether neither a model nor an agent may give the step's answer.
func (s *step) needsPerson() bool { return s.Type == secretType || s.Type == yesNoType }

// confirmer is who must give a confirm's yes.
func (s *step) confirmer() string { return cmp.Or(s.By, "the user") }

// fields is nil unless the step's value is an object that a tool prints.
func (s *step) fields() map[string]valueType {
	if s.tool == nil || len(s.tool.Returns) == 0 {
		return nil
	}
	return s.tool.Returns
}

// guards are the conditions under which the step is taken.
func (s *step) guards() (guards []*condition) {
	if s.parent != nil {
		guards = s.parent.guards()
	}
	if s.when != nil {
		guards = append(guards, s.when)
	}
	return guards
}

// zero is the step's value if it is skipped.
func (s *step) zero() any {
	if s.fields() == nil {
		return s.Type.zero()
	}
	fields := object{}
	for name, kind := range s.fields() {
		fields[name] = kind.zero()
	}
	return fields
}

// pattern is a regular expression that a whole answer must match.
type pattern struct {
	text  string
	whole *regexp.Regexp
}

func (p *pattern) UnmarshalText(text []byte) (err error) {
	p.text = string(text)
	if _, err := regexp.Compile(p.text); err != nil { // alone first, so that it cannot close the group
		return err
	}
	p.whole, err = regexp.Compile(`^(?:` + p.text + `)$`)
	return err
}

// matches reports whether all the items do. Anything matches a nil pattern.
func (p *pattern) matches(items ...string) bool {
	return p == nil || !slices.ContainsFunc(items, func(item string) bool { return !p.whole.MatchString(item) })
}

var errNoSteps = errors.New(`a flow begins with a line "---", and lists its steps before the next such line`)

// parseSkill reads a SKILL.md, and checks the form of each step on its own.
func parseSkill(file, text string) (*skill, error) {
	// The first line stays, as YAML's own start of a document, so line numbers hold.
	lines := strings.SplitAfter(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n")
	isRule := func(line string) bool { return strings.TrimRight(line, " \t\n") == "---" }
	end := 1 + slices.IndexFunc(lines[1:], isRule)
	if !isRule(lines[0]) || end == 0 {
		return nil, &yamlfile.Error{File: file, Line: 1, Err: errNoSteps}
	}
	sk := &skill{Name: filepath.Base(filepath.Dir(file)), prose: strings.TrimSpace(strings.Join(lines[end+1:], ""))}
	top, err := yamlfile.Read(file, []byte(strings.Join(lines[:end], "")), sk)
	if err != nil {
		return nil, err
	} else if len(sk.Steps) == 0 {
		return nil, top.Errorf("%w", errNoSteps)
	}
	return sk, sk.add(sk.Steps, top.Key("steps"), nil)
}

// add numbers a list of steps, and those under them.
func (sk *skill) add(steps []*step, list yamlfile.Place, parent *step) error {
	for i, s := range steps {
		sk.all = append(sk.all, s)
		s.at, s.number, s.parent = list.Index(i), len(sk.all), parent
		if s.number > maxSteps {
			return s.at.Errorf("a flow can have %d steps at most", maxSteps)
		}
		if err := s.parse(); err != nil {
			return err
		}
		if err := sk.add(s.Steps, s.at.Key("steps"), s); err != nil {
			return err
		}
	}
	return nil
}

// parse finds the step's verb, name and text. It refuses a word that would have no
// effect, since that may have been meant as a guard.
func (s *step) parse() error {
	found := present(s.at, sortedKeys(verbs())...)
	if len(found) != 1 {
		return s.at.Errorf("a step needs exactly one of ask, say, do, confirm, chat and repeat")
	}
	s.verb, s.name, s.text = found[0], s.As, s.Say+s.Confirm+s.Chat
	for _, word := range s.at.Keys() {
		if allowed := verbs()[s.verb]; word != s.verb && !slices.Contains(allowed, word) {
			return s.at.Key(word).Errorf("%s does not go with %s, which takes: %s", word, s.verb, strings.Join(allowed, ", "))
		} else if s.at.Key(word).Empty() {
			return s.at.Key(word).Errorf("%s is empty", word)
		}
	}
	for name, question := range s.Ask {
		s.name, s.text = name, question
	}
	for name, list := range s.Repeat {
		s.name, s.From = name, list
	}
	switch pairs := len(s.Ask) + len(s.Repeat); {
	case pairs > 1, s.Ask != nil && s.text == "", s.Repeat != nil && s.From == "":
		return s.at.Errorf("%s takes one name and one value, as in `ask: {amount: How much?}` or `repeat: {file: files}`", s.verb)
	case s.Repeat != nil && (s.parent != nil || len(s.Steps) == 0):
		return s.at.Errorf("a repeat needs steps under it, and none of them can be a repeat")
	case pairs == 1 || s.As != "":
		return checkName(s.name, s.at)
	}
	return nil
}

// present lists those of the keys that a mapping has, even with no value.
func present(at yamlfile.Place, keys ...string) []string {
	return slices.DeleteFunc(at.Keys(), func(key string) bool { return !slices.Contains(keys, key) })
}
