package flow

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// offer is an answer that has the right type, and has met no other rule yet.
type offer struct {
	items []string // one, unless it is a list
	by    string   // for the ledger
}

const byModel = "a model, from the user's words"

func (r reply) by() string {
	if r.standing == Relay {
		return "an agent, for the user"
	}
	return "the user"
}

// ask checks the step's answer on every replay, since its rules may read answers that have changed.
func (a *attempt) ask(at place) error {
	s := at.step
	q := Question{Kind: s.kind, Text: a.fill(s.text), Choices: a.options(s)}
	if s.From != "" && q.Choices == nil {
		return fmt.Errorf("there is nothing to choose from for: %s", q.Text)
	} else if q.Choices != nil && s.kind == Text {
		q.Kind = Choice
	}
	if given, ok := a.offers[at.key]; ok {
		delete(a.offers, at.key)
		if text := show(given.items); s.kind != Number && s.kind != YesNo && q.Choices == nil && a.scrub(text) != text {
			a.problem = "That holds a secret that you have entered, and an answer is stored. Leave it out."
		} else if problem := a.admit(at, given.items, q.Choices); problem != "" {
			a.problem = problem
		} else {
			a.record(fact{Kind: answered, Key: at.key, Items: given.items}, s.name+" = "+show(a.values[s.name]), "from "+given.by)
			if given.by == byModel {
				a.say("Understood: %s = %s", s.name, show(a.values[s.name]))
			}
		}
	}
	switch answer := a.facts[answered][at.key]; {
	case answer != nil && s.isSecret():
		a.define(at, sealed{at.key, answer.serial})
		return nil
	case answer != nil:
		if problem := a.admit(at, answer.Items, q.Choices); problem != "" {
			a.problem = problem
			return a.forget(at)
		}
		return nil
	}
	delete(a.sources, s.name)
	return &waiting{q, at.key, func(ctx context.Context, r reply) error {
		items, ok := s.read(r.words, q.Choices)
		switch {
		case s.isSecret():
			a.takeSecret(at, r.words)
		case ok && s.matches(items):
			a.offers[at.key] = offer{items, r.by()}
		case !a.interpret(ctx, r.words, at.key):
			a.problem = cmp.Or(a.problem, s.wanted())
		}
		return nil
	}}
}

// admit gives the step's name a value, and returns what is wrong with that, or "".
func (a *attempt) admit(at place, items []string, options []Option) string {
	s := at.step
	for i, item := range items {
		if chosen, ok := match(options, item); ok {
			items[i] = chosen
		} else if options != nil {
			return s.wanted()
		}
	}
	if !s.matches(items) {
		return s.wanted()
	}
	var value any = distinct(slices.Clone(items))
	if s.kind != List {
		value, _ = s.kind.parse(items[0])
	}
	a.define(at, value)
	return a.failedCheck(s)
}

func (s *step) matches(items []string) bool {
	return s.pattern == nil || !slices.ContainsFunc(items, func(item string) bool { return !s.pattern.MatchString(item) })
}

func (s *step) wanted() string {
	switch chooses := s.Choices != nil || s.From != ""; {
	case chooses && s.kind == List:
		return "Give choices or their numbers, with commas between them, or all."
	case chooses:
		return "Give one of the choices, or its number."
	case s.pattern != nil:
		return "The answer must match " + s.Pattern
	case s.kind == Number:
		return "Give a number, such as 1250.50."
	case s.kind == YesNo:
		return "Answer yes or no."
	}
	return "Give an answer, on one line."
}

func (a *attempt) options(s *step) (options []Option) {
	values := s.Choices
	if s.From != "" {
		values, _ = a.value(s.From).([]string)
	}
	for _, value := range values {
		options = append(options, Option{value, a.titles[value]})
	}
	return options
}

// read takes words as they stand for an answer of the step's type.
func (s *step) read(words string, options []Option) (items []string, ok bool) {
	value, ok := s.kind.parse(words)
	items = []string{show(value)}
	if s.kind == List {
		items = value.([]string)
	}
	if !ok || strings.ContainsFunc(words, unicode.IsControl) {
		return nil, false
	} else if options == nil {
		return items, true
	} else if chosen, ok := pick(options, words); ok {
		return []string{chosen}, true
	}
	if s.kind == List && strings.EqualFold(words, "all") {
		items = nil
		for _, option := range options {
			items = append(items, option.Value)
		}
	}
	for i, item := range items {
		if items[i], ok = pick(options, item); !ok {
			return nil, false
		}
	}
	return items, true
}

// match finds the choice that words spell, in its own letter case.
func match(options []Option, words string) (chosen string, ok bool) {
	for _, option := range options {
		if option.Value == words {
			return words, true
		} else if !ok && strings.EqualFold(option.Value, words) {
			chosen, ok = option.Value, true
		}
	}
	return chosen, ok
}

// pick is [match], but also takes a choice's number.
func pick(options []Option, words string) (string, bool) {
	if chosen, ok := match(options, words); ok {
		return chosen, true
	} else if n, err := strconv.Atoi(words); err == nil && n >= 1 && n <= len(options) {
		return options[n-1].Value, true
	}
	return "", false
}
