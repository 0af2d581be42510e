package tools

import (
	"fmt"
	"slices"
	"strings"

	"canvass/secret"
)

// unmask gives back their secrets to the masked lines that an agent kept. It
// refuses a change that would write stars over a secret, or take away what marks
// it as one, after which the other tools would show it.
func unmask(changed, masked, plain string) (string, error) {
	if masked == plain {
		return changed, nil
	}
	secrets := map[string][]string{} // a masked line, trimmed, to what it stood for each time
	var stars []string
	plainLines := strings.Split(plain, "\n")
	for i, line := range strings.Split(masked, "\n") {
		if line != plainLines[i] {
			secrets[strings.TrimSpace(line)] = append(secrets[strings.TrimSpace(line)], strings.TrimSpace(plainLines[i]))
			stars = append(stars, slices.MaxFunc(strings.FieldsFunc(line, func(r rune) bool { return r != '*' }), strings.Compare))
		}
	}
	lines := strings.Split(changed, "\n")
	kept := map[string]int{}
	for _, line := range lines {
		kept[strings.TrimSpace(line)]++
	}
	for i, line := range lines {
		key := strings.TrimSpace(line)
		originals := secrets[key]
		if len(originals) > 0 && (kept[key] == len(originals) || len(slices.Compact(slices.Clone(originals))) == 1) {
			lines[i] = strings.Replace(line, key, originals[0], 1)
			secrets[key], kept[key] = originals[1:], kept[key]-1
		} else if slices.ContainsFunc(stars, func(run string) bool { return strings.Contains(line, run) }) && !slices.Contains(plainLines, line) {
			return "", fmt.Errorf("the line %q holds a masked secret; leave such a line as it is, or take the secret out of it", key)
		}
	}
	text := strings.Join(lines, "\n")
	shownNext := strings.Split(secret.Mask(text), "\n")
	for i, line := range strings.Split(changed, "\n") {
		if line != lines[i] && shownNext[i] != line {
			return "", fmt.Errorf("the secret in the line %q would no longer be masked; leave the lines around it as they are, or take it out", strings.TrimSpace(line))
		}
	}
	return text, nil
}
