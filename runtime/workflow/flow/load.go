package flow

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"canvass/internal/yamlfile"
)

// loader checks a skill from the top down, and ties each step to those that it reads.
type loader struct {
	all   []*step
	tools map[string]*tool
	known map[string]*step // the names that the step being loaded can read
}

func loadSkill(file, text, toolsText string) (*skill, error) {
	sk, err := parseSkill(file, text)
	if err != nil {
		return nil, err
	}
	tools, err := loadTools(filepath.Dir(file), toolsText)
	if err != nil {
		return nil, err
	}
	l := loader{sk.all, tools, map[string]*step{}}
	if err := l.steps(sk.Steps); err != nil {
		return nil, err
	}
	markDecisive(sk.all)
	return sk, nil
}

func (l *loader) steps(steps []*step) error {
	// The order of the phases decides which of them can read the step's own name.
	phases := []func(*step) error{l.when, l.text, l.from, l.ask, l.do, l.define, l.checks, l.repeat}
	for _, s := range steps {
		for _, phase := range phases {
			if err := phase(s); err != nil {
				return err
			}
		}
	}
	return bindConfirms(steps)
}

func (l *loader) when(s *step) (err error) {
	if s.When != "" {
		s.when, err = l.condition(s.When, s.at.Key("when"))
	}
	return err
}

func (l *loader) text(s *step) error {
	_, err := l.template(s.text, s.at.Key(s.verb))
	return err
}

func (l *loader) from(s *step) error {
	if s.From == "" {
		return nil
	}
	from, kind, err := l.resolve(s.From, s.at.Key("from"))
	if err == nil && kind != listType {
		return s.at.Key("from").Errorf("%s is of the type %s, and %s needs a list", s.From, kind, s.verb)
	}
	s.reads = []*step{from}
	return err
}

// ask settles the type of a step's value, and checks that the rules for an answer suit it.
func (l *loader) ask(s *step) error {
	for _, user := range l.all { // with no type of its own, an answer has that of the input that it feeds
		if t := l.tools[user.Do]; t != nil && s.Ask != nil && user.With[s.name] == "" {
			s.Type = cmp.Or(s.Type, t.Inputs[s.name].kind)
		}
	}
	s.Type = cmp.Or(s.Type, textType)
	if at := s.at.Key("choices"); len(s.Choices) == 1 && at.Index(0) == at { // written with no brackets
		s.Choices = splitList(s.Choices[0])
		if len(s.Choices) == 0 {
			return at.Errorf("choices is empty")
		}
	}
	if s.Choices != nil && s.From != "" || s.hasChoices() && s.Type != textType && s.Type != listType {
		return s.at.Errorf("give either choices or from, and only for the types text and list")
	} else if s.Pattern != nil && (s.Type == numberType || s.Type == yesNoType) {
		return s.at.Key("pattern").Errorf("pattern does not go with the type %s; use check", s.Type)
	}
	return nil
}

// do finds a step's tool, and leaves in With a template for each input that the tool gets.
func (l *loader) do(s *step) error {
	if s.verb != "do" {
		return nil
	}
	s.tool = l.tools[s.Do]
	switch {
	case len(l.tools) == 0:
		return s.at.Errorf("there is no tool %q; declare it in %s beside the skill", s.Do, toolsFile)
	case s.tool == nil:
		return s.at.Errorf("there is no tool %q; %s", s.Do, yamlfile.Suggest(s.Do, sortedKeys(l.tools)))
	case s.With == nil:
		s.With = map[string]template{}
	}
	inputs := sortedKeys(s.tool.Inputs)
	for _, name := range inputs {
		if _, given := s.With[name]; given {
			continue
		} else if slices.ContainsFunc(l.all, func(other *step) bool { return other.name == name && other != s }) {
			s.With[name] = template("{{" + name + "}}")
		} else if !s.tool.Inputs[name].optional {
			return s.at.Errorf("%s needs the input %s, which nothing collects; ask for it above, or give it under `with`", s.Do, name)
		}
	}
	for _, name := range sortedKeys(s.With) {
		at := s.at.Key("with").Key(name)
		if !slices.Contains(inputs, name) {
			return at.Errorf("%s has no input %q; %s", s.Do, name, yamlfile.Suggest(name, inputs))
		} else if err := l.input(s, name, at); err != nil {
			return err
		}
	}
	return nil
}

// input checks that what a tool is given has the right type, and is there on every path that needs it.
func (l *loader) input(s *step, name string, at yamlfile.Place) error {
	in, given := s.tool.Inputs[name], s.With[name]
	var sources []*step
	if path := given.onlyPath(); path != "" {
		from, kind, err := l.resolve(path, at)
		if err != nil {
			return err
		} else if kind != in.kind {
			return at.Errorf("%s takes %s as the type %s, and %s is of the type %s", s.Do, name, in.kind, path, kind)
		}
		sources = []*step{from}
	} else {
		quoted, err := l.template(given, at)
		if err != nil {
			return err
		} else if _, ok := in.kind.parse(string(given)); !ok || in.kind == secretType || in.kind != textType && quoted != nil {
			return at.Errorf("%s takes %s as the type %s, which %q is not", s.Do, name, in.kind, given)
		}
		sources = quoted
	}
	s.reads = append(s.reads, sources...)
	for _, from := range sources {
		if collected, err := implies(s.guards(), from.when); err != nil {
			return at.Errorf("%w", err)
		} else if !collected && !in.optional {
			return at.Errorf("%s needs the input %s, which nothing collects unless %s; give this step that condition too, or declare the input as %s?", s.Do, name, from.When, in.kind)
		}
	}
	return nil
}

func (l *loader) define(s *step) error {
	if earlier := l.known[s.name]; earlier != nil {
		return s.at.Errorf("line %d has taken the name %s; choose another", earlier.at.Line(), s.name)
	} else if s.name != "" {
		l.known[s.name] = s
	}
	return nil
}

func (l *loader) checks(s *step) error {
	for _, text := range sortedKeys(s.Check) {
		at := s.at.Key("check").Key(text)
		check, err := l.condition(text, at)
		if err != nil {
			return err
		} else if _, err := l.template(s.Check[text], at); err != nil {
			return err
		}
		s.checks = append(s.checks, check)
	}
	return nil
}

// repeat loads the steps under a repeat. Their names, and the item's, stay inside it.
func (l *loader) repeat(s *step) error {
	if s.Repeat == nil {
		return nil
	}
	inside := loader{l.all, l.tools, maps.Clone(l.known)}
	delete(l.known, s.name)
	return inside.steps(s.Steps)
}

// template checks text that is shown or stored, and returns the steps that it reads.
func (l *loader) template(text template, at yamlfile.Place) (sources []*step, err error) {
	for _, path := range text.paths() {
		from, kind, err := l.resolve(path, at)
		if err != nil {
			return nil, err
		} else if kind == secretType {
			return nil, at.Errorf("%s is a secret, which can only be a tool's whole input", path)
		} else if !slices.Contains(sources, from) {
			sources = append(sources, from)
		}
	}
	return sources, nil
}

// resolve finds the step and the type of "name" or "name.field".
func (l *loader) resolve(path string, at yamlfile.Place) (*step, valueType, error) {
	name, field, dotted := strings.Cut(path, ".")
	from, err := l.lookUp(name, at)
	switch {
	case err != nil:
		return nil, "", err
	case from.fields() == nil && dotted:
		return nil, "", at.Errorf("%s has no fields; a tool declares them under `returns`", name)
	case from.fields() == nil:
		return from, from.Type, nil
	case from.fields()[field] == "":
		return nil, "", at.Errorf("%s has no field %q; %s", name, field, yamlfile.Suggest(field, sortedKeys(from.fields())))
	}
	return from, from.fields()[field], nil
}

func (l *loader) lookUp(name string, at yamlfile.Place) (*step, error) {
	if from := l.known[name]; from != nil {
		return from, nil
	}
	switch i := slices.IndexFunc(l.all, func(s *step) bool { return s.name == name && name != "" }); {
	case i >= 0 && l.all[i].at.Line() < at.Line() && (l.all[i].parent != nil || l.all[i].Repeat != nil):
		return nil, at.Errorf("%s is known only further down, or inside its repeat (line %d)", name, l.all[i].at.Line())
	case i >= 0:
		return nil, at.Errorf("%s is read before it is asked, at line %d", name, l.all[i].at.Line())
	case len(l.known) == 0:
		return nil, at.Errorf("nothing above asks for %q", name)
	}
	return nil, at.Errorf("nothing above asks for %q; %s", name, yamlfile.Suggest(name, sortedKeys(l.known)))
}
