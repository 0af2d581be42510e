package flow

import (
	"regexp"
	"slices"
	"strings"

	"canvass/internal/lazy"
	"canvass/secret"
)

// secretRef stands for a secret wherever values go. Its text is kept apart, in [secrets].
type secretRef struct {
	Key    string
	Serial int // tells one entry from the next
}

const hidden = "(secret)"

// secrets keeps what the user has entered, in memory alone, and hides it in other text.
type secrets struct {
	asks    []*step           // that ask for one, in any of the program's skills
	current map[string]string // by key
	entered []string          // current or not, the longest first
}

func newSecrets(steps []*step) *secrets {
	asks := slices.DeleteFunc(slices.Clone(steps), func(s *step) bool { return !s.isSecret() })
	return &secrets{asks: asks, current: map[string]string{}}
}

func (s *secrets) enter(key, text string) {
	s.current[key] = text
	s.entered = append(s.entered, text)
	slices.SortFunc(s.entered, func(a, b string) int { return len(b) - len(a) })
}

func (s *secrets) isName(name string) bool {
	return slices.ContainsFunc(s.asks, func(ask *step) bool { return ask.name == name })
}

// suspect finds a secret, yet to be entered, that the words as a whole could be, as
// any words can if it has no pattern. If a skill has been chosen, only its secrets count.
func (s *secrets) suspect(words string, chosen *skill) *step {
	for _, ask := range s.asks {
		awaited := (chosen == nil || slices.Contains(chosen.all, ask)) && (ask.parent != nil || s.current[ask.visit("").key] == "")
		if awaited && (words == hidden || ask.Pattern.matches(words)) {
			return ask
		}
	}
	return nil
}

// scrub hides the secrets that were entered, as they are and as JSON would write them.
func (s *secrets) scrub(text string) string {
	var pairs []string
	for _, known := range s.entered {
		quoted := encode(known)
		pairs = append(pairs, known, hidden, quoted[1:len(quoted)-1], hidden)
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// These find the user's words, with their punctuation and without.
var (
	wholeWord = lazy.Regexp(`\S+`)
	bareWord  = lazy.Regexp(`[^\s\p{Han}\p{P}=]([^\s\p{Han}=:,;]*[^\s\p{Han}\p{P}=])?`)
)

// redact scrubs the user's words, and also hides whatever has the pattern of one of
// the secrets, follows its name and a "=" or ":", or has the look of a credential.
func (s *secrets) redact(words string) string {
	words = s.scrub(words)
	for _, ask := range s.asks {
		words = regexp.MustCompile(`(?i)((?:^|[^\pL\d_])`+ask.name+`\s*[=:]\s*)\S+`).ReplaceAllString(words, "${1}"+hidden)
		if ask.Pattern != nil {
			words = hideWords(words, wholeWord(), ask.Pattern)
			words = hideWords(words, bareWord(), ask.Pattern)
		}
	}
	return secret.Mask(words)
}

func hideWords(text string, word *regexp.Regexp, matching *pattern) string {
	parts := strings.Split(text, hidden) // what is hidden stays as it is
	for i, part := range parts {
		parts[i] = word.ReplaceAllStringFunc(part, func(found string) string {
			if matching.matches(found) {
				return hidden
			}
			return found
		})
	}
	return strings.Join(parts, hidden)
}

// Redact makes the user's opening words fit to be stored. If all of them could be one
// of the flow's secrets, none is kept.
func (p *Program) Redact(words string) string {
	s := newSecrets(p.steps)
	if s.suspect(words, nil) != nil {
		return hidden
	}
	return s.redact(words)
}
