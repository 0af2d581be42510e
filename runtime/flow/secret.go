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

var wordForm = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`[^\s\p{Han}\p{P}=]([^\s\p{Han}=:,;]*[^\s\p{Han}\p{P}=])?`)
})

// Redact hides whatever in the user's words has the pattern of one of the flow's
// secrets, follows its name and a "=" or ":", or has the look of a credential.
func (p *Program) Redact(words string) string {
	for _, s := range p.secrets() {
		words = regexp.MustCompile(`(?i)((?:^|[^\pL\d_])`+s.name+`\s*[=:]\s*)\S+`).ReplaceAllString(words, "${1}"+hidden)
		if s.pattern == nil {
			continue
		}
		parts := strings.Split(words, hidden) // what is hidden stays as it is
		for i, part := range parts {
			parts[i] = wordForm().ReplaceAllStringFunc(part, func(word string) string {
				if s.pattern.MatchString(word) {
					return hidden
				}
				return word
			})
		}
		words = strings.Join(parts, hidden)
	}
	return secret.Mask(words)
}

// secrets lists the steps that ask for one.
func (p *Program) secrets() (steps []*step) {
	for _, s := range p.skills {
		steps = append(steps, slices.DeleteFunc(slices.Clone(s.all), func(s *step) bool { return !s.isSecret() })...)
	}
	return steps
}

func (a *attempt) redact(words string) string { return a.program.Redact(a.scrub(words)) }

// scrub hides the secrets that were entered, as they are and as JSON would write them.
func (a *attempt) scrub(text string) string {
	var pairs []string
	for _, known := range slices.SortedFunc(slices.Values(a.spoken), func(a, b string) int { return len(b) - len(a) }) {
		quoted := encode(known)
		pairs = append(pairs, known, hidden, quoted[1:len(quoted)-1], hidden)
	}
	return strings.NewReplacer(pairs...).Replace(text)
}
