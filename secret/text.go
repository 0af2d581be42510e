package secret

import (
	"strings"

	"canvass/internal/chars"
)

func isBase64(c byte) bool { return chars.IsAlnum(c) || c == '+' || c == '/' }
func isQuote(c byte) bool  { return c == '"' || c == '\'' || c == '`' }
func isBlank(c byte) bool  { return c == ' ' || c == '\t' }

// leading returns the longest prefix of s whose bytes are all in a class.
func leading(s string, class func(byte) bool) string {
	n := 0
	for n < len(s) && class(s[n]) {
		n++
	}
	return s[:n]
}

// trailing returns the longest suffix of s whose bytes are all in a class.
func trailing(s string, class func(byte) bool) string {
	n := len(s)
	for n > 0 && class(s[n-1]) {
		n--
	}
	return s[n:]
}

func skip(s string, class func(byte) bool) string { return s[len(leading(s, class)):] }

func has(s string, class func(byte) bool) bool {
	for i := range len(s) {
		if class(s[i]) {
			return true
		}
	}
	return false
}

func hasSuffixFold(s, suffix string) bool {
	return len(s) >= len(suffix) && strings.EqualFold(s[len(s)-len(suffix):], suffix)
}

// isOneOf reports whether word is in a list separated by spaces, ignoring case.
func isOneOf(word, list string) bool {
	for entry := range strings.SplitSeq(list, " ") {
		if strings.EqualFold(word, entry) {
			return true
		}
	}
	return false
}

// looksRandom tells generated text from a name by how often it moves between
// digits, small letters and capitals. A capital that starts a word does not count.
func looksRandom(s string) bool {
	moves := 0
	for i := 1; i < len(s); i++ {
		a, b := s[i-1], s[i]
		if chars.IsAlnum(a) && chars.IsAlnum(b) && (chars.IsDigit(a) != chars.IsDigit(b) || chars.IsLower(a) && chars.IsUpper(b)) {
			moves++
		}
	}
	return len(s) >= 16 && moves*5 >= len(s)
}

// looksGenerated is stricter than looksRandom, for text that could be an
// identifier, such as testP256PrivateKey: it wants digits in several places.
func looksGenerated(s string) bool {
	numbers := 0
	for i := range len(s) {
		if chars.IsDigit(s[i]) && (i == 0 || !chars.IsDigit(s[i-1])) {
			numbers++
		}
	}
	return looksRandom(s) && (numbers >= 3 || len(s) >= 40 && numbers >= 1)
}
