package outline

import (
	"strings"

	"canvass/internal/chars"
)

// The lexer writes a mask: a copy of the text in which every byte of a comment
// or a string, newlines too, is replaced by one of these. Later steps read the
// mask, where anything up to a space is blank.
const (
	commentByte = 0
	stringByte  = 0x7f
)

// A maskedText is a text beside its mask, as far as that has been written.
type maskedText struct {
	text     string // cut short while a part of the file is lexed as another language
	mask     []byte
	comments []span
	lineEnd  int // caches endOfLine
}

func (t *maskedText) comment(start, end int) int {
	clear(t.mask[start:end])
	t.comments = append(t.comments, span{start, end})
	return end
}

func (t *maskedText) fill(start, end int, c byte) int {
	part := t.mask[start:end]
	for i := range part {
		part[i] = c
	}
	return end
}

// endOfLine returns the offset of the next newline, or the end of the text.
// The offsets that it is given never go back to an earlier line.
func (t *maskedText) endOfLine(at int) int {
	if at > t.lineEnd {
		t.lineEnd = lineEnd(t.text, at)
	}
	return min(t.lineEnd, len(t.text))
}

func lineEnd(text string, at int) int {
	if i := strings.IndexByte(text[at:], '\n'); i >= 0 {
		return at + i
	}
	return len(text)
}

// peek returns the byte at an offset, or a newline outside the text.
func (t *maskedText) peek(at int) byte {
	if at < 0 || at >= len(t.text) {
		return '\n'
	}
	return t.text[at]
}

// before returns the last byte before an offset that is not a space or a tab.
func (t *maskedText) before(at int) byte {
	for at--; t.peek(at) == ' ' || t.peek(at) == '\t'; {
		at--
	}
	return t.peek(at)
}

// wordBefore returns the word that ends at an offset.
func (t *maskedText) wordBefore(end int) string {
	start := end
	for start > 0 && isWord(t.mask[start-1]) {
		start--
	}
	return t.text[start:end]
}

// isWord takes any byte outside ASCII for part of a letter.
func isWord(c byte) bool { return chars.IsWord(c) || c >= 0x80 }

// isAny inlines, which beats a call to IndexByte for sets this small.
func isAny(c byte, set string) bool {
	for i := range len(set) {
		if set[i] == c {
			return true
		}
	}
	return false
}

// firstWord returns the word that s starts with.
func firstWord(s string) string {
	n := 0
	for n < len(s) && isWord(s[n]) {
		n++
	}
	return s[:n]
}
