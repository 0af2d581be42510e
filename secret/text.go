package secret

import (
	"strings"

	"canvass/internal/chars"
)

func isBase64(c byte) bool { return chars.IsAlnum(c) || c == '+' || c == '/' }
func isQuote(c byte) bool  { return c == '"' || c == '\'' || c == '`' }
func isBlank(c byte) bool  { return c == ' ' || c == '\t' }
func isSpace(c byte) bool  { return c <= ' ' }

// isTokenByte is true of either kind of base64, and of the dots between a token's parts.
func isTokenByte(c byte) bool { return isBase64(c) || strings.IndexByte("_-.~=", c) >= 0 }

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
		if len(word) == len(entry) && strings.EqualFold(word, entry) {
			return true
		}
	}
	return false
}
