package flow

// The user, an agent and a model all give an answer in the same way: as an offer,
// which the next replay checks against the step's rules before it is recorded.

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// offer is an answer that has the right type, and has met no other rule yet.
type offer struct {
	items []string // one, unless it is a list
	by    string   // for the ledger
}

const byModel = "a model, from the user's words"

// ask checks the step's answer on every replay, since its rules may read answers that have changed.
func (e *engine) ask(ctx context.Context, at visit) error {
	q := Question{Kind: Kind(at.Type), Text: e.scope.fill(at.text), Choices: e.scope.options(at.step)}
	if at.From != "" && q.Choices == nil {
		return fmt.Errorf("there is nothing to choose from for: %s", q.Text)
	} else if q.Choices != nil && at.Type == textType {
		q.Kind = Choice
	}
	if given, ok := e.offers[at.key]; ok {
		delete(e.offers, at.key)
		e.accept(at, given)
	}
	if answer := e.history.get(answered, at.key); answer != nil {
		if at.isSecret() {
			e.scope.set(at, secretRef{at.key, answer.serial})
		} else if problem := e.scope.setAnswer(at, answer.Items); problem != "" {
			return e.askAgain(at, problem)
		}
		return nil
	}
	e.scope.unset(at.step)
	r, err := e.wait(ctx, q)
	if err != nil {
		return err
	}
	items, ok := at.parseAnswer(r.words, q.Choices)
	switch {
	case at.isSecret() && r.words != "" && at.Pattern.matches(r.words):
		e.secrets.enter(at.key, r.words)
		e.history.add(record{Kind: answered, Key: at.key}, at.name+" = "+hidden, "from the user")
	case at.isSecret():
		e.user.problem = at.hint()
	case ok && at.Pattern.matches(items...):
		e.offers[at.key] = offer{items, r.from.who()}
	case !e.interpret(ctx, r.words, at):
		e.user.problem = at.hint()
	}
	return errReplay
}

// accept records an offer that meets the step's rules, or else tells the user why not.
func (e *engine) accept(at visit, given offer) {
	isFreeText := (at.Type == textType || at.Type == listType) && !at.hasChoices()
	if text := show(given.items); isFreeText && e.secrets.scrub(text) != text {
		e.user.problem = "That holds a secret that you have entered, and an answer is stored. Leave it out."
		return
	}
	if problem := e.scope.setAnswer(at, given.items); problem != "" {
		e.user.problem = problem
		return
	}
	understood := at.name + " = " + show(e.scope.get(at.name))
	e.history.add(record{Kind: answered, Key: at.key, Items: given.items}, understood, "from "+given.by)
	if given.by == byModel {
		e.user.say("Understood: %s", understood)
	}
}

// interpret has a model turn free text into offers, and reports whether there were any.
// Asked is the ask that is open, if one is. The model may answer that, correct an answer
// above it, or answer ahead, but not inside a repeat whose item is still unknown.
func (e *engine) interpret(ctx context.Context, words string, asked visit) (offered bool) {
	var open []visit
	for _, s := range e.skill.all {
		at := s.visit("")
		switch {
		case s.verb != "ask" || s.needsPerson():
			continue
		case s == asked.step:
			at = asked
		case s == e.scope.sources[s.name].step:
			at = e.scope.sources[s.name]
		case s.parent != nil || e.history.get(answered, at.key) != nil:
			continue
		}
		if !e.history.locked[at.key] {
			open = append(open, at)
		}
	}
	words, answers := e.model.fillIn(ctx, e.skill, e.scope, open, asked, words)
	for _, at := range open {
		items, earlier := at.parseJSON(answers[at.name]), e.history.get(answered, at.key)
		switch {
		case items == nil, earlier != nil && slices.EqualFunc(items, earlier.Items, strings.EqualFold):
		case at.decisive && slices.ContainsFunc(items, func(item string) bool { return !at.typed(item, words) }):
			e.user.say("A gate depends on %s, so it is taken only as you type it.", at.name)
		default:
			e.offers[at.key], offered = offer{items, byModel}, true
			if earlier != nil {
				e.forget(at)
			}
		}
	}
	return offered
}

// wait puts a question, and returns the reply. A reply of the form "name=value" instead
// corrects an earlier answer, which needs no model, and wait then returns [errReplay].
func (e *engine) wait(ctx context.Context, q Question) (reply, error) {
	q.ID = digest(e.user.env.Folder.ID(), q, e.history.count)[:12]
	for _, at := range e.scope.answers() {
		if !e.history.locked[at.key] {
			q.Answers = append(q.Answers, Named{at.name, show(e.scope.get(at.name))})
		}
	}
	for {
		r, err := e.user.ask(ctx, q)
		name, words, found := strings.Cut(r.words, "=")
		name = strings.TrimSpace(name)
		switch at, known := e.scope.sources[name]; {
		case found && known && at.verb == "ask" && q.Kind != Outcome:
			return reply{}, e.correct(at, reply{r.from, strings.TrimSpace(words)})
		case found && !known && q.Kind != Secret && e.secrets.isName(name):
			e.user.problem = name + " is a secret, so it is taken only when it is asked for."
		default:
			return r, err
		}
	}
}

func (e *engine) correct(at visit, r reply) error {
	switch items, ok := at.parseAnswer(r.words, e.scope.options(at.step)); {
	case e.history.locked[at.key]:
		e.user.problem = at.name + " cannot be changed any more, since a tool has acted on it."
	case r.from == FromAgent && at.needsPerson():
		e.user.problem = "Only the user can change " + at.name + "."
	case at.isSecret(): // it is asked for again, where it is not shown
		e.forget(at)
	case !ok:
		e.user.problem = at.hint()
	default:
		e.offers[at.key] = offer{items, r.from.who()}
		e.forget(at)
	}
	return errReplay
}

// askAgain drops an answer or a yes that no longer holds, and says why.
func (e *engine) askAgain(at visit, problem string) error {
	e.user.problem = problem
	e.forget(at)
	return errReplay
}

// forget drops an answer or a yes, and with it the yeses and secrets below it.
func (e *engine) forget(at visit) {
	above := e.scope.path[:slices.Index(e.scope.path, at)]
	for _, key := range e.history.forget(at, above) {
		delete(e.secrets.current, key)
	}
	e.user.withdrawRequest()
}
