package flow

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"canvass/secret"
)

// sealed stands for a secret wherever values go. Its text is kept apart, in memory.
type sealed struct {
	Key    string
	Serial int // tells one entry from the next
}

const hidden = "(secret)"

func (a *attempt) takeSecret(at place, words string) {
	if words == "" || !at.step.matches([]string{words}) {
		a.problem = at.step.wanted()
		return
	}
	a.secrets[at.key], a.spoken = words, append(a.spoken, words)
	a.record(fact{Kind: answered, Key: at.key}, at.step.name+" = "+hidden, "from the user")
}

// wordForms find the user's words, first with their punctuation and then without.
var wordForms = sync.OnceValue(func() []*regexp.Regexp {
	return []*regexp.Regexp{regexp.MustCompile(`\S+`), regexp.MustCompile(`[^\s\p{Han}\p{P}=]([^\s\p{Han}=:,;]*[^\s\p{Han}\p{P}=])?`)}
})

// Redact makes the user's opening words fit to be stored. If all of them could be
// one of the flow's secrets, as any words can if that has no pattern, none is kept.
func (p *Program) Redact(words string) string {
	secrets := secretsOf(p.skills...)
	if slices.ContainsFunc(secrets, func(s *step) bool { return s.matches([]string{words}) }) {
		return hidden
	}
	return redact(words, secrets)
}

// forModel is what a model may hear of words that the user meant for the flow. It is
// nothing while all of them could be a secret that has yet to be entered.
func (a *attempt) forModel(words string) (heard string, ok bool) {
	if !a.Run.HasAgent() {
		return "", false
	}
	for _, s := range a.possibleSecrets() {
		entered := s.within == nil && a.facts[answered][placeOf(s, "").key] != nil && a.secrets[placeOf(s, "").key] != ""
		if !entered && (words == hidden || s.matches([]string{words})) {
			a.say("No model is shown your words, since they could hold the secret %s. Answer each question as it comes.", s.name)
			return "", false
		}
	}
	heard = a.redact(words)
	return heard, heard != "" && heard != hidden
}

// redact hides whatever has the pattern of one of the secrets, follows its name and
// a "=" or ":", or has the look of a credential.
func redact(words string, secrets []*step) string {
	for _, s := range secrets {
		words = regexp.MustCompile(`(?i)((?:^|[^\pL\d_])`+s.name+`\s*[=:]\s*)\S+`).ReplaceAllString(words, "${1}"+hidden)
		if s.pattern == nil {
			continue
		}
		for _, form := range wordForms() {
			parts := strings.Split(words, hidden) // what is hidden stays as it is
			for i, part := range parts {
				parts[i] = form.ReplaceAllStringFunc(part, func(word string) string {
					if s.pattern.MatchString(word) {
						return hidden
					}
					return word
				})
			}
			words = strings.Join(parts, hidden)
		}
	}
	return secret.Mask(words)
}

func (a *attempt) redact(words string) string {
	return redact(a.scrub(words), secretsOf(a.program.skills...))
}

// possibleSecrets are those that this run may ask for.
func (a *attempt) possibleSecrets() []*step {
	if a.skill == nil {
		return secretsOf(a.program.skills...)
	}
	return secretsOf(a.skill)
}

// secretsOf lists the steps that ask for one.
func secretsOf(skills ...*skill) (steps []*step) {
	for _, s := range skills {
		steps = append(steps, slices.DeleteFunc(slices.Clone(s.all), func(s *step) bool { return !s.isSecret() })...)
	}
	return steps
}

// scrub hides the secrets that were entered, as they are and as JSON would write them.
func (a *attempt) scrub(text string) string {
	var pairs []string
	for _, known := range slices.SortedFunc(slices.Values(a.spoken), func(a, b string) int { return len(b) - len(a) }) {
		quoted := encode(known)
		pairs = append(pairs, known, hidden, quoted[1:len(quoted)-1], hidden)
	}
	return strings.NewReplacer(pairs...).Replace(text)
}
