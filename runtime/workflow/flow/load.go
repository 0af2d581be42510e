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

var errNoSteps = errors.New(`a flow begins with a line "---", and lists its steps before the next such line`)

// loader checks a skill from the top down, and ties each step to those that it reads.
type loader struct {
	*skill
	tools map[string]*tool
	known map[string]*step // the names that the step being loaded can read
}

func loadSkill(file, text, toolsText string) (*skill, error) {
	// The first line stays, as YAML's own start of a document, so line numbers hold.
	lines := strings.SplitAfter(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n")
	isRule := func(line string) bool { return strings.TrimRight(line, " \t\n") == "---" }
	end := 1 + slices.IndexFunc(lines[1:], isRule)
	if !isRule(lines[0]) || end == 0 {
		return nil, &yamlfile.Error{File: file, Line: 1, Err: errNoSteps}
	}
	s := &skill{Name: filepath.Base(filepath.Dir(file)), prose: strings.TrimSpace(strings.Join(lines[end+1:], ""))}
	top, err := yamlfile.Read(file, []byte(strings.Join(lines[:end], "")), s)
	if err != nil {
		return nil, err
	} else if len(s.Steps) == 0 {
		return nil, top.Errorf("%w", errNoSteps)
	}
	l := loader{skill: s, known: map[string]*step{}}
	if l.tools, err = loadTools(filepath.Dir(file), toolsText); err != nil {
		return nil, err
	}
	if err := l.outline(s.Steps, top.Key("steps"), nil); err != nil {
		return nil, err
	}
	if err := l.block(s.Steps); err != nil {
		return nil, err
	}
	markDecisive(s.all)
	return s, nil
}

// outline numbers the steps, and finds what each is and what it names.
func (l *loader) outline(steps []*step, list yamlfile.Place, within *step) error {
	for i, s := range steps {
		l.all = append(l.all, s)
		s.at, s.number, s.within = list.Index(i), len(l.all), within
		verbs := present(s.at, "ask", "say", "do", "confirm", "chat", "repeat")
		if len(verbs) != 1 {
			return s.at.Errorf("a step needs exactly one of ask, say, do, confirm, chat and repeat")
		} else if s.number > maxSteps {
			return s.at.Errorf("a flow can have %d steps at most", maxSteps)
		}
		s.verb, s.text, s.name = verbs[0], s.Say+s.Confirm+s.Chat, s.As
		if err := s.checkWords(); err != nil {
			return err
		}
		for _, pair := range []map[string]string{s.Ask, s.Repeat} {
			for name, text := range pair {
				s.name, s.text = name, text
				if len(pair) > 1 || text == "" {
					return s.at.Errorf("%s takes one name and one value, as in `ask: {amount: How much?}` or `repeat: {file: files}`", s.verb)
				}
			}
		}
		if s.Repeat == nil {
			continue
		} else if within != nil || len(s.Steps) == 0 {
			return s.at.Errorf("a repeat needs steps under it, and none of them can be a repeat")
		}
		s.From, s.text = s.text, ""
		if err := l.outline(s.Steps, s.at.Key("steps"), s); err != nil {
			return err
		}
	}
	return nil
}

// checkWords refuses a word that would have no effect, since it may have been meant as a guard.
func (s *step) checkWords() error {
	sizes := map[string]int{
		s.verb: len(s.Ask) + len(s.Repeat) + len(s.text) + len(s.Do), "when": len(s.When), "check": len(s.Check), "type": len(s.Type), "choices": len(s.Choices),
		"from": len(s.From), "pattern": len(s.Pattern), "with": len(s.With), "as": len(s.As), "by": len(s.By), "steps": len(s.Steps),
	}
	beside := map[string][]string{
		"ask": {"type", "choices", "from", "pattern", "check"}, "do": {"with", "as", "check"}, "confirm": {"by"}, "repeat": {"steps"},
	}
	allowed := append(beside[s.verb], "when")
	for _, word := range present(s.at, sortedKeys(sizes)...) {
		if word != s.verb && !slices.Contains(allowed, word) {
			return s.at.Key(word).Errorf("%s does not go with %s, which takes: %s", word, s.verb, strings.Join(allowed, ", "))
		} else if sizes[word] == 0 {
			return s.at.Key(word).Errorf("%s is empty", word)
		}
	}
	return nil
}

func (l *loader) block(steps []*step) error {
	for _, s := range steps {
		if err := l.step(s); err != nil {
			return err
		}
	}
	return bindGates(steps)
}

func (l *loader) step(s *step) (err error) {
	if s.When != "" {
		if s.when, err = l.condition(s.When, s.at.Key("when")); err != nil {
			return err
		}
	}
	if _, err := l.template(s.text, s.at.Key(s.verb)); err != nil {
		return err
	}
	if s.From != "" {
		from, kind, err := l.read(s.From, s.at.Key("from"))
		if err != nil {
			return err
		} else if kind != List {
			return s.at.Key("from").Errorf("%s is of the type %s, and %s needs a list", s.From, kind, s.verb)
		}
		s.reads = []*step{from}
	}
	s.kind = Text
	switch s.verb {
	case "ask":
		err = l.ask(s)
	case "do":
		err = l.do(s)
	}
	if err = cmp.Or(err, l.define(s)); err != nil {
		return err
	}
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
	if s.Repeat == nil {
		return nil
	}
	err = l.block(s.Steps)
	for _, inner := range append([]*step{s}, s.Steps...) {
		delete(l.known, inner.name)
	}
	return err
}

func (l *loader) define(s *step) error {
	if s.name == "" && s.Ask == nil && s.Repeat == nil {
		return nil
	} else if earlier := l.known[s.name]; earlier != nil {
		return s.at.Errorf("line %d has taken the name %s; choose another", earlier.at.Line(), s.name)
	}
	l.known[s.name] = s
	return checkName(s.name, s.at)
}

func (l *loader) ask(s *step) (err error) {
	for _, user := range l.all { // with no type of its own, it has that of the input that it feeds
		if t := l.tools[user.Do]; t != nil && user.With[s.name] == "" && s.Type == "" {
			s.Type = strings.TrimSuffix(t.Inputs[s.name], "?")
		}
	}
	if s.kind, err = typeNamed(cmp.Or(s.Type, string(Text))); err != nil {
		return s.at.Key("type").Errorf("%w", err)
	}
	if at := s.at.Key("choices"); len(s.Choices) == 1 && at.Index(0) == at { // written with no brackets
		items, _ := List.parse(s.Choices[0])
		s.Choices = items.([]string)
		if s.Choices == nil {
			return at.Errorf("choices is empty")
		}
	}
	if s.Choices != nil && s.From != "" || (s.Choices != nil || s.From != "") && s.kind != Text && s.kind != List {
		return s.at.Errorf("give either choices or from, and only for the types text and list")
	}
	if s.Pattern == "" {
		return nil
	} else if s.kind == Number || s.kind == YesNo {
		return s.at.Key("pattern").Errorf("pattern does not go with the type %s; use check", s.kind)
	}
	if _, err = regexp.Compile(s.Pattern); err == nil { // alone first, so that it cannot close the group
		s.pattern, err = regexp.Compile(`^(?:` + s.Pattern + `)$`)
	}
	if err != nil {
		return s.at.Key("pattern").Errorf("%w", err)
	}
	return nil
}

// do leaves in With a template for each input that the tool gets.
func (l *loader) do(s *step) error {
	s.tool = l.tools[s.Do]
	if len(l.tools) == 0 {
		return s.at.Errorf("there is no tool %q; declare it in %s beside the skill", s.Do, toolsFile)
	} else if s.tool == nil {
		return s.at.Errorf("there is no tool %q; %s", s.Do, yamlfile.Suggest(s.Do, sortedKeys(l.tools)))
	}
	for _, name := range sortedKeys(s.With) {
		if s.tool.Inputs[name] == "" {
			return s.at.Key("with").Key(name).Errorf("%s has no input %q; %s", s.Do, name, yamlfile.Suggest(name, sortedKeys(s.tool.Inputs)))
		}
	}
	given := s.With
	s.With = map[string]string{}
	for _, in := range s.tool.inputs {
		template, ok := given[in.name]
		collected := slices.ContainsFunc(l.all, func(other *step) bool { return other.name == in.name && other != s })
		if !ok && !collected {
			if in.optional {
				continue
			}
			return s.at.Errorf("%s needs the input %s, which nothing collects; ask for it above, or give it under `with`", s.Do, in.name)
		} else if !ok {
			template = "{{" + in.name + "}}"
		}
		s.With[in.name] = template
		if err := l.input(s, in, s.at.Key("with").Key(in.name)); err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) input(s *step, in input, at yamlfile.Place) error {
	template := s.With[in.name]
	var sources []*step
	if path, ok := alone(template); ok {
		from, kind, err := l.read(path, at)
		sources = []*step{from}
		if err != nil {
			return err
		} else if kind != in.kind {
			return at.Errorf("%s takes %s as the type %s, and %s is of the type %s", s.Do, in.name, in.kind, path, kind)
		}
	} else {
		var err error
		if sources, err = l.template(template, at); err != nil {
			return err
		} else if _, ok := in.kind.parse(template); !ok || in.kind == Secret || in.kind != Text && sources != nil {
			return at.Errorf("%s takes %s as the type %s, which %q is not", s.Do, in.name, in.kind, template)
		}
	}
	s.reads = append(s.reads, sources...)
	for _, from := range sources {
		if skipped, err := possible(s.guards(), []*condition{from.when}); err != nil {
			return at.Errorf("%w", err)
		} else if skipped && !in.optional {
			return at.Errorf("%s needs the input %s, which nothing collects unless %s; give this step that condition too, or declare the input as %s?", s.Do, in.name, from.When, in.kind)
		}
	}
	return nil
}

// template checks text that is shown or stored, and returns the steps that it reads.
func (l *loader) template(text string, at yamlfile.Place) (sources []*step, err error) {
	if err := checkBraces(text); err != nil {
		return nil, at.Errorf("%w", err)
	}
	for _, path := range placeholders(text) {
		from, kind, err := l.read(path, at)
		if err != nil {
			return nil, err
		} else if kind == Secret {
			return nil, at.Errorf("%s is a secret, which can only be a tool's whole input", path)
		}
		sources = append(sources, from)
	}
	return sources, nil
}

// read resolves "name" or "name.field".
func (l *loader) read(path string, at yamlfile.Place) (*step, Kind, error) {
	name, field, dotted := strings.Cut(path, ".")
	from, err := l.source(name, at)
	switch {
	case err != nil:
		return nil, "", err
	case from.fields() == nil && dotted:
		return nil, "", at.Errorf("%s has no fields; a tool declares them under `returns`", name)
	case from.fields() == nil:
		return from, from.kind, nil
	case from.fields()[field] == "":
		return nil, "", at.Errorf("%s has no field %q; %s", name, field, yamlfile.Suggest(field, sortedKeys(from.fields())))
	}
	return from, from.fields()[field], nil
}

func (l *loader) source(name string, at yamlfile.Place) (*step, error) {
	if from := l.known[name]; from != nil {
		return from, nil
	}
	switch i := slices.IndexFunc(l.all, func(s *step) bool { return s.name == name && name != "" }); {
	case i >= 0 && l.all[i].at.Line() < at.Line() && (l.all[i].within != nil || l.all[i].Repeat != nil):
		return nil, at.Errorf("%s is known only further down, or inside its repeat (line %d)", name, l.all[i].at.Line())
	case i >= 0:
		return nil, at.Errorf("%s is read before it is asked, at line %d", name, l.all[i].at.Line())
	case len(l.known) == 0:
		return nil, at.Errorf("nothing above asks for %q", name)
	}
	return nil, at.Errorf("nothing above asks for %q; %s", name, yamlfile.Suggest(name, sortedKeys(l.known)))
}
