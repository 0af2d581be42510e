package tools

// An agent could spell out a secret one guess at a time if what grep shows
// depended on it. So a line is shown if the pattern matches it with its secrets
// blotted out. The snapshot's search, which sees the raw text, only finds the
// candidates, and must not miss one for what a secret holds.

import (
	"regexp/syntax"
	"slices"
)

// blotted stands for a secret's byte. Unlike a star, no ordinary pattern names it.
const blotted = 0

// blot returns a masked line with what was masked blotted out.
func blot(masked, plain string) string {
	if masked == plain {
		return masked
	}
	line := []byte(masked)
	for i := range line {
		if line[i] != plain[i] {
			line[i] = blotted
		}
	}
	return string(line)
}

// blindToSecrets loosens a pattern so that it matches the raw form of every
// blotted line that it matched. Most patterns stay as they are.
func blindToSecrets(pattern string) (string, error) {
	parsed, err := syntax.Parse(pattern, syntax.Perl&^syntax.OneLine)
	if err != nil || !loosen(parsed) {
		return pattern, err
	}
	return parsed.String(), nil
}

func loosen(re *syntax.Regexp) (changed bool) {
	anything := syntax.Regexp{Op: syntax.OpAnyCharNotNL}
	switch {
	case re.Op == syntax.OpCharClass && slices.Contains(re.Rune, blotted):
		*re = anything
	case re.Op == syntax.OpLiteral && slices.Contains(re.Rune, blotted):
		*re = syntax.Regexp{Op: syntax.OpStar, Sub: []*syntax.Regexp{&anything}}
	case re.Op == syntax.OpNoWordBoundary:
		*re = syntax.Regexp{Op: syntax.OpEmptyMatch}
	default:
		for _, part := range re.Sub {
			changed = loosen(part) || changed
		}
		return changed
	}
	return true
}
