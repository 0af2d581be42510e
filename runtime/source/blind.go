package source

// A model could spell out a secret one guess at a time if what a search shows
// depended on it. So a line is shown if the pattern matches it with its secrets
// blotted out. A blot is matched by the dot and by a class that could spell a
// token, such as \w or [^"], and by nothing else, and no \b or \B holds beside one.
// The snapshot's search, which sees the raw text, only finds the candidates, and
// must not miss one for what a secret holds.

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
)

// blotted stands for a secret's byte. Unlike a star, no ordinary pattern names it.
const blotted = 0

// blindPattern is a pattern whose matches tell nothing of a secret.
type blindPattern struct {
	blind *regexp.Regexp // for a blotted line; its only groups are its \b and \B

	// loose matches the raw form of every line that blind matches. It is "" if the pattern itself does.
	loose string
}

func compileBlind(pattern string) (p blindPattern, err error) {
	if _, err = syntax.Parse(pattern, syntax.Perl); err != nil {
		return p, err
	}
	if loose := rewrite(pattern, loosen); loose != rewrite(pattern, func(*syntax.Regexp) {}) {
		p.loose = loose
	}
	p.blind, err = regexp.Compile(rewrite(pattern, admitBlots))
	return p, err
}

// matches reports whether the pattern matches a line that has a secret.
func (p blindPattern) matches(masked, raw string) bool {
	line := []byte(masked)
	for start := 0; start < len(masked); start++ {
		end := len(masked) - len(strings.TrimLeft(masked[start:], "*"))
		if masked[start:end] != raw[start:end] { // a star among a secret's goes too
			clear(line[start:end])
		}
		start = end
	}
	at := p.blind.FindSubmatchIndex(line)
	besideBlot := func(i int) bool { return i >= 0 && slices.Contains(line[max(0, i-1):min(i+1, len(line))], blotted) }
	return at != nil && !slices.ContainsFunc(at[2:], besideBlot)
}

// rewrite changes each part of a valid pattern.
func rewrite(pattern string, change func(*syntax.Regexp)) string {
	parsed, _ := syntax.Parse(pattern, syntax.Perl&^syntax.OneLine)
	walk(parsed, change)
	return parsed.String()
}

func walk(re *syntax.Regexp, change func(*syntax.Regexp)) {
	for _, part := range re.Sub {
		walk(part, change)
	}
	change(re)
}

func isBoundary(re *syntax.Regexp) bool {
	return re.Op == syntax.OpWordBoundary || re.Op == syntax.OpNoWordBoundary
}

func admitBlots(re *syntax.Regexp) {
	switch {
	case re.Op == syntax.OpLiteral && slices.Contains(re.Rune, blotted):
		*re = syntax.Regexp{Op: syntax.OpNoMatch}
	case re.Op == syntax.OpCapture:
		*re = *re.Sub[0]
	case isBoundary(re):
		*re = syntax.Regexp{Op: syntax.OpCapture, Sub: []*syntax.Regexp{{Op: re.Op}}}
	case re.Op != syntax.OpCharClass:
	case spellsTokens(re.Rune) && !inClass(re.Rune, blotted):
		re.Rune = slices.Concat([]rune{blotted, blotted}, re.Rune)
	case !spellsTokens(re.Rune) && inClass(re.Rune, blotted):
		if re.Rune[0]++; re.Rune[0] > re.Rune[1] {
			re.Rune = re.Rune[2:]
		}
	}
}

func loosen(re *syntax.Regexp) {
	switch {
	case re.Op == syntax.OpCharClass && spellsTokens(re.Rune):
		*re = syntax.Regexp{Op: syntax.OpAnyCharNotNL}
	case re.Op == syntax.OpStar || re.Op == syntax.OpPlus || re.Op == syntax.OpRepeat:
		walk(re, func(part *syntax.Regexp) { // a group tells only where it matched last
			if isBoundary(part) {
				*part = syntax.Regexp{Op: syntax.OpEmptyMatch}
			}
		})
	}
}

// spellsTokens reports whether a class has both digits and letters.
func spellsTokens(class []rune) bool {
	return inClass(class, '0') && inClass(class, '9') && (inClass(class, 'a') || inClass(class, 'A'))
}

func inClass(class []rune, r rune) bool {
	for span := range slices.Chunk(class, 2) {
		if span[0] <= r && r <= span[1] {
			return true
		}
	}
	return false
}
