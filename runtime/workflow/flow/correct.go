package flow

import (
	"cmp"
	"slices"
	"strings"
)

// correctable lists the answers that no changing tool has built on yet.
func (a *attempt) correctable() (answers []Named) {
	for _, at := range a.path {
		if name := at.step.name; at.step.verb == "ask" && a.sources[name] == at && !a.settled[at.key] {
			answers = append(answers, Named{name, show(a.values[name])})
		}
	}
	return answers
}

// correct takes a reply of the form "name=value", which needs no model.
func (a *attempt) correct(r reply, asked Kind) (corrected bool, err error) {
	name, words, found := strings.Cut(r.words, "=")
	name = strings.TrimSpace(name)
	at, known := a.sources[name]
	if found && !known && asked != Secret && slices.ContainsFunc(secretsOf(a.program.skills...), func(s *step) bool { return s.name == name }) {
		a.problem = name + " is a secret, so it is taken only when it is asked for."
		return true, nil
	}
	if !found || !known || at.step.verb != "ask" || asked == Outcome {
		return false, nil
	}
	s := at.step
	items, ok := s.read(strings.TrimSpace(words), a.options(s))
	switch {
	case a.settled[at.key]:
		a.problem = s.name + " cannot be changed any more, since a tool has acted on it."
	case r.standing == Relay && (s.isSecret() || s.kind == YesNo):
		a.problem = "Only the user can change " + s.name + "."
	case s.isSecret(): // it is asked for again, where it is not shown
		return true, a.forget(at)
	case !ok:
		a.problem = s.wanted()
	default:
		a.offers[at.key] = offer{items, r.by()}
		return true, a.forget(at)
	}
	return true, nil
}

// forget drops an answer, and re-arms the gates below it: every yes and every secret
// that is neither above it nor settled.
func (a *attempt) forget(at place) error {
	above := map[string]bool{}
	for _, p := range a.path[:slices.Index(a.path, at)] {
		above[p.key] = true
	}
	keys := []string{at.key}
	for _, kind := range []factKind{agreed, answered} {
		for _, key := range sortedKeys(a.facts[kind]) {
			if (kind == agreed || a.facts[kind][key].Items == nil) && !above[key] && !a.settled[key] && key != at.key {
				keys = append(keys, key)
			}
		}
	}
	a.record(fact{Kind: forgot, Items: keys}, cmp.Or(at.step.name, "a yes")+" is to be given anew, and the gates below it are re-armed", "")
	a.withdraw()
	return errAgain
}
