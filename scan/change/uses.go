package change

import (
	"regexp"
	"slices"
	"strings"

	"canvass/internal/chars"
	"canvass/runtime/source"
)

// namesPerPattern keeps each pattern small, and most of them the same when one name comes or goes.
const namesPerPattern = 50

// NamePatterns returns patterns that match any of the names, followed by suffix,
// but not a longer name.
func NamePatterns(names []string, suffix string) []string {
	// A name may start or end with a character that \b does not know, as in $el, valid? or café.
	edge := func(b byte) string {
		if chars.IsWord(b) {
			return `\b`
		}
		return ""
	}
	var patterns []string
	for chunk := range slices.Chunk(slices.Compact(slices.Sorted(slices.Values(names))), namesPerPattern) {
		for i, name := range chunk {
			chunk[i] = edge(name[0]) + regexp.QuoteMeta(name) + edge(name[len(name)-1])
		}
		patterns = append(patterns, "(?:"+strings.Join(chunk, "|")+")"+suffix)
	}
	return patterns
}

// UsedOn returns the pattern's matches in a line, less those in a comment and the
// one by which the line defines a thing of that name.
func UsedOn(doc *source.Doc, line int, pattern *regexp.Regexp) []string {
	used := pattern.FindAllString(doc.Code(line), -1)
	for _, def := range doc.Definitions() {
		if def.NameLine != line {
			continue
		}
		if at := slices.IndexFunc(used, func(use string) bool { return strings.TrimRight(use, "( \t") == def.Name }); at >= 0 {
			used = slices.Delete(used, at, at+1)
		}
	}
	return used
}
