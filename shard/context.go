package shard

import (
	"slices"
	"strings"

	"canvass/internal/chars"
	"canvass/shard/outline"
)

const (
	maxHeadBytes    = 1536
	maxContextBytes = 2 * maxHeadBytes
	elision         = "…"
)

// Context returns what stands around a site that starts at a line: the headers of its
// types and the signatures of its functions, with their decorators, the outermost first.
func Context(o *outline.Outline, line int) string {
	var heads []string
	size, before := 0, line
	for _, scope := range o.ScopesAt(line) {
		if scope.Start >= before {
			continue
		}
		head := headOf(o, scope, min(scope.HeadEnd, before-1))
		if size += len(head); size > maxContextBytes {
			break
		}
		heads, before = append(heads, head), scope.Start
	}
	slices.Reverse(heads)
	return strings.Join(heads, "\n")
}

// headOf returns a scope's lines up to last. If they are too many, each decorator keeps only its first.
func headOf(o *outline.Outline, scope outline.Scope, last int) string {
	if head := o.Text(scope.Start, last); len(head) <= maxHeadBytes {
		return head
	}
	const lineBytes = 160
	var decorators strings.Builder
	for line := scope.Start; line < min(scope.NameLine, last+1) && decorators.Len() < maxHeadBytes; line++ {
		if !o.Continues(line) && !o.Filler(line) {
			decorators.WriteString(shorten(o.Text(line, line), lineBytes) + "\n")
		}
	}
	return shorten(decorators.String(), maxHeadBytes/2) + shorten(o.Text(scope.NameLine, last), maxHeadBytes/2)
}

func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return text[:chars.RuneStart(text, limit-len(elision))] + elision
}
