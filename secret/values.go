package secret

import (
	"cmp"
	"slices"
	"strings"
)

// Values lists what [Mask] has hidden of a text. They must never be shown or stored.
func Values(masked, unmasked string) (values []string) {
	if masked == unmasked {
		return nil
	}
	for start := 0; start < len(masked); start++ {
		end := start
		for end < len(masked) && masked[end] == '*' {
			end++
		}
		if masked[start:end] != unmasked[start:end] {
			values = append(values, unmasked[start:end])
		}
		start = end
	}
	return values
}

// MaskWith is [Mask] for prose about some code. It also hides that code's [Values],
// which nothing in the prose would show to be secrets.
func MaskWith(text string, values []string) string {
	longestFirst := func(a, b string) int { return cmp.Compare(len(b), len(a)) } // one may be a part of another
	for _, value := range slices.SortedFunc(slices.Values(values), longestFirst) {
		text = strings.ReplaceAll(text, value, strings.Repeat("*", len(value)))
	}
	return Mask(text)
}
