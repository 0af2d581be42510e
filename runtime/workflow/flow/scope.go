package flow

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// visit is a step at one item of its repeat.
type visit struct {
	*step
	item string // "" outside a repeat
	key  string // names the visit in the history
}

func (s *step) visit(item string) visit {
	if s.parent == nil {
		return visit{s, "", strconv.Itoa(s.number)}
	}
	return visit{s, item, strconv.Itoa(s.number) + ":" + item}
}

// scope is what one replay has found so far. It is worked out from the history alone.
type scope struct {
	path      []visit           // the steps taken, in order
	values    object            // by name; a skipped step has its zero
	sources   map[string]visit  // by name, of the steps that were taken
	titles    map[string]string // of the items of tools' lists
	confirmed []string          // the digests of the calls that have a yes
	ran       []Action          // the changing tools
}

func newScope() *scope {
	return &scope{values: object{}, sources: map[string]visit{}, titles: map[string]string{}, ran: []Action{}}
}

func (sc *scope) set(at visit, value any) {
	if at.name != "" {
		sc.values[at.name], sc.sources[at.name] = value, at
	}
}

// unset leaves a step's name as it is when the step is skipped.
func (sc *scope) unset(s *step) {
	sc.values[s.name] = s.zero()
	delete(sc.sources, s.name)
}

// has reports whether the step behind a path was taken.
func (sc *scope) has(path string) bool { return sc.sources[nameOf(path)].step != nil }

func (sc *scope) get(path string) any {
	if name, field, dotted := strings.Cut(path, "."); dotted {
		return sc.values[name].(object)[field]
	}
	return sc.values[path]
}

func (sc *scope) fill(text template) string {
	return text.fill(func(path string) string { return show(sc.get(path)) })
}

// answers lists the asks whose answers are in force, in order.
func (sc *scope) answers() []visit {
	return slices.DeleteFunc(slices.Clone(sc.path), func(v visit) bool { return v.verb != "ask" || sc.sources[v.name] != v })
}

func (sc *scope) options(s *step) (options []Option) {
	values := s.Choices
	if s.From != "" {
		values, _ = sc.get(s.From).([]string)
	}
	for _, value := range values {
		options = append(options, Option{value, sc.titles[value]})
	}
	return options
}

// failedCheck returns what the step says of the first of its checks that does not hold, or "".
func (sc *scope) failedCheck(s *step) string {
	for _, check := range s.checks {
		if holds, err := check.holds(sc.values); err != nil {
			return err.Error()
		} else if !holds {
			return cmp.Or(sc.fill(s.Check[check.text]), "This must hold: "+check.text)
		}
	}
	return ""
}

// setAnswer gives an ask's name a value, and returns what is wrong with that, or "".
// It respells each item as the choice that it stands for.
func (sc *scope) setAnswer(at visit, items []string) (problem string) {
	options := sc.options(at.step)
	for i, item := range items {
		if chosen, ok := match(options, item); ok {
			items[i] = chosen
		} else if options != nil {
			return at.hint()
		}
	}
	if !at.Pattern.matches(items...) {
		return at.hint()
	}
	var value any = distinct(slices.Clone(items))
	if at.Type != listType {
		value, _ = at.Type.parse(items[0])
	}
	sc.set(at, value)
	return sc.failedCheck(at.step)
}

// call is a tool with its inputs.
type call struct {
	visit
	Action
	inputs object // without those that were left out
	digest string // is stored with a yes, so what goes into it cannot change
}

func (sc *scope) call(at visit) call {
	c := call{visit: at, Action: Action{Tool: at.Do, Command: at.tool.commandLine()}, inputs: object{}}
	for _, name := range sortedKeys(at.With) {
		kind := at.tool.Inputs[name].kind
		switch path := at.With[name].onlyPath(); {
		case path == "":
			c.inputs[name], _ = kind.parse(sc.fill(at.With[name]))
		case sc.has(path):
			c.inputs[name] = sc.get(path)
		default:
			continue
		}
		shown := encode(c.inputs[name])
		if kind == secretType {
			shown = hidden
		}
		c.Inputs = append(c.Inputs, Named{name, shown})
	}
	c.digest = digest(at.key, c.Command, c.inputs)
	return c
}

// decode reads a tool's output as it was declared.
func (sc *scope) decode(s *step, result *record) (any, error) {
	output := result.Text
	switch { // a stand-in for the result would decide a gate, and might open it
	case s.decisive && output == leftOut:
		return nil, fmt.Errorf("it printed over %d MB, and a gate depends on its result", maxOutputBytes>>20)
	case s.decisive && (result.Vouched || output == "" && s.fields() != nil):
		return nil, errors.New("its result is not known, and a gate depends on it")
	case s.fields() == nil:
		return output, nil
	case output == "" && s.changes(): // a person has vouched for it, or it had nothing to say
		return s.zero(), nil
	}
	var printed object
	if json.Unmarshal([]byte(output), &printed) != nil {
		return nil, fmt.Errorf("it printed no JSON object: %.200q", output)
	}
	fields := object{}
	for _, name := range sortedKeys(s.fields()) {
		fields[name] = printed[name]
		if list, ok := printed[name].([]any); ok {
			items := sc.decodeList(list)
			if slices.Contains(items, "") {
				return nil, fmt.Errorf("an item of its %s is empty, or has no id", name)
			}
			fields[name] = items
		}
		if kind := s.fields()[name]; reflect.TypeOf(fields[name]) != reflect.TypeOf(kind.zero()) {
			return nil, fmt.Errorf("what it printed has no %s of the type %s", name, kind)
		}
	}
	return fields, nil
}

// decodeList takes an item that is an object for its id, and keeps its title to show beside that.
func (sc *scope) decodeList(list []any) []string {
	items := []string{}
	for _, item := range list {
		if described, ok := item.(object); ok {
			item = described["id"]
			sc.titles[show(item)] = show(described["title"])
		}
		items = append(items, show(item))
	}
	return distinct(items)
}
