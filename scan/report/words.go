package report

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"canvass/internal/chars"
	"canvass/internal/inert"
	"canvass/internal/words"
)

// tally is a count with a word that does not change: "3 cached".
type tally struct {
	n    int
	what string
}

// tallies lists those that are not zero.
func tallies(all ...tally) string {
	var parts []string
	for _, t := range all {
		if t.n > 0 {
			parts = append(parts, words.Number(t.n)+" "+t.what)
		}
	}
	return strings.Join(parts, ", ")
}

// join is [strings.Join] without the empty parts.
func join(separator string, parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, separator)
}

// prefixed returns prefix+s, or nothing if s is empty.
func prefixed(prefix, s string) string {
	if s == "" {
		return ""
	}
	return prefix + s
}

func oneLine(s string) string { return strings.Join(strings.Fields(s), " ") }

func capital(s string) string {
	if s == "" {
		return ""
	}
	first, size := utf8.DecodeRuneInString(s)
	return string(unicode.ToUpper(first)) + s[size:]
}

// first returns up to n items, and how many it left out.
func first[T any](items []T, n int) ([]T, int) {
	n = min(n, len(items))
	return items[:n], len(items) - n
}

// names lists up to n names: "a, b, c and 4 more".
func names(all []string, n int) string {
	shown, rest := first(all, n)
	if rest > 0 {
		shown = append(shown[:n:n], words.Number(rest)+" more")
	}
	last := len(shown) - 1
	if last < 1 {
		return strings.Join(shown, "")
	}
	return strings.Join(shown[:last], ", ") + " and " + shown[last]
}

// clip cuts s to at most limit bytes, and marks the cut.
func clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return s[:chars.RuneStart(s, max(limit-len("…"), 0))] + "…"
}

// fit returns escape(s) in at most limit bytes. It cuts before escaping, so
// that no escape is cut in two.
func fit(s string, limit int, escape func(string) string) string {
	for keep := limit; ; {
		cut := clip(s, keep)
		escaped := escape(cut)
		if len(escaped) <= limit {
			return escaped
		}
		keep = len(cut) * limit / len(escaped)
	}
}

// location is "path:line", on one inert line.
func location(path string, line int) string {
	if line > 0 {
		path += ":" + strconv.Itoa(line)
	}
	return inert.Line(path)
}

func shortCommit(commit string) string {
	if len(commit) >= 40 {
		return commit[:10]
	}
	return commit
}
