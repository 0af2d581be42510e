package outline

import (
	"encoding/binary"
	"slices"
	"strings"
)

// A layout is a lexed text, measured line by line.
type layout struct {
	lexer
	lines    []line
	balanced bool // the brackets can be trusted
}

// A line describes one line of the mask. Lines are indexed from 0 here.
type line struct {
	start       int // offset
	first, last int // the offsets around its code; equal if it has none
	indent      int
	reach       int  // the line that closes the outermost bracket left open here, else 0
	opener      byte // the innermost bracket left open here
	joined      bool // it ends inside a string, or with a backslash
	directive   bool // it is for the preprocessor
	inList      bool // it starts inside ( or [
}

func (l *line) hasCode() bool { return l.first < l.last }

func isOpener(c byte) bool { return c == '(' || c == '[' || c == '{' || c == '<' }

const tabWidth = 8

// load lexes the text and measures its lines. If something is left unclosed, it
// tries whether a stray quote is to blame.
func (t *layout) load(text string, s *syntax) {
	attempt := func(careful bool) {
		t.lex(text, s, careful)
		t.measure()
		t.balanced = t.pair("([{<")
	}
	attempt(false)
	if runaway := t.runaway; runaway || !t.balanced {
		attempt(true)
		if !runaway && !t.balanced {
			attempt(false)
		}
	}
	if !t.balanced {
		t.measure()
		t.pair("<")
	}
}

func (t *layout) measure() {
	text, mask := t.text, t.mask
	preprocessed := t.syntax.preprocessed()
	t.lines = slices.Grow(t.lines[:0], strings.Count(text, "\n")+1)
	inDirective := false
	for start := 0; start < len(text); {
		end := lineEnd(text, start)
		first, last, indent := start, end, 0
		for ; first < end && (text[first] == ' ' || text[first] == '\t'); first++ {
			indent++
			if text[first] == '\t' {
				indent += tabWidth - 1
			}
		}
		for last-first >= 8 && binary.NativeEndian.Uint64(mask[last-8:]) == commentByte {
			last -= 8
		}
		for first < last && mask[last-1] <= ' ' {
			last--
		}
		for first < last && mask[first] <= ' ' {
			first++
		}
		l := line{start: start, first: first, last: last, indent: indent, directive: inDirective}
		l.joined = end < len(text) && mask[end] == stringByte
		if first < last {
			l.joined = l.joined || mask[last-1] == '\\'
			l.directive = inDirective || preprocessed && mask[first] == '#'
			if t.syntax.id == yamlSyntax && strings.HasPrefix(text[first:last], "- ") {
				l.indent++ // a list may stand level with its key
			}
		}
		inDirective = l.directive && (l.joined || end > start && text[end-1] == '\\')
		l.joined = l.joined || inDirective
		t.lines = append(t.lines, l)
		start = end + 1
	}
}

// An openBracket waits for its pair.
type openBracket struct {
	line int
	kind byte
}

// pair matches the brackets of the given kinds, and reports whether all of them balance.
func (t *layout) pair(kinds string) bool {
	var openerOf [256]byte
	for i := range len(kinds) {
		openerOf[kinds[i]] = kinds[i]
		openerOf[")]}/"[strings.IndexByte("([{<", kinds[i])]] = kinds[i]
	}
	open, brackets := make([]openBracket, 0, 64), t.brackets
	for i := range t.lines {
		l := &t.lines[i]
		if n := len(open); n > 0 {
			l.inList = open[n-1].kind == '(' || open[n-1].kind == '['
		}
		for ; len(brackets) > 0 && brackets[0] < l.last; brackets = brackets[1:] {
			switch c := t.text[brackets[0]]; {
			case openerOf[c] == 0:
			case openerOf[c] == c:
				open = append(open, openBracket{i, c})
			case len(open) == 0 || open[len(open)-1].kind != openerOf[c]:
				return false
			default:
				if from := open[len(open)-1].line; from < i {
					t.lines[from].reach = i
				}
				open = open[:len(open)-1]
			}
		}
		if n := len(open); n > 0 && open[n-1].line == i {
			l.opener = open[n-1].kind
		}
	}
	return len(open) == 0
}

// continuations says of each line whether it carries on an expression from above.
func (t *layout) continuations() []bool {
	continues := make([]bool, len(t.lines))
	for i := 1; i < len(t.lines); i++ {
		l, above := &t.lines[i], &t.lines[i-1]
		continues[i] = l.inList || above.joined ||
			above.hasCode() && isAny(t.mask[above.last-1], ",=+&|") || l.hasCode() && isAny(t.mask[l.first], ".?&|+")
	}
	return continues
}

func (t *layout) lineText(i int) string { return t.text[t.lines[i].start:t.endOf(i)] }

// endOf returns the offset of a line's newline, or of the end of the text.
func (t *layout) endOf(i int) int {
	if i+1 < len(t.lines) {
		return t.lines[i+1].start - 1
	}
	return len(strings.TrimSuffix(t.text, "\n"))
}

func (t *layout) isBlank(i int) bool { return strings.TrimSpace(t.lineText(i)) == "" }

// adjacent reports whether no blank line parts two lines.
func (t *layout) adjacent(above, below int) bool {
	for i := above + 1; i < below; i++ {
		if t.isBlank(i) {
			return false
		}
	}
	return true
}

// size returns the length of a range of lines.
func (t *layout) size(first, last int) int { return t.endOf(last) - t.lines[first].start }

func (t *layout) backToCode(at, first int) int {
	for at > first && !t.lines[at].hasCode() {
		at--
	}
	return at
}

// nextCode returns the next line with code other than a directive, or limit+1.
func (t *layout) nextCode(at, limit int) int {
	for at <= limit && (!t.lines[at].hasCode() || t.lines[at].directive) {
		at++
	}
	return at
}

// deeperRun returns the last line of the run, from at on, that is indented by more than indent.
func (t *layout) deeperRun(at, limit, indent int) int {
	for first := at; ; {
		if l := &t.lines[at]; at < limit && (l.reach > at || l.joined) {
			at = min(max(l.reach, at+1), limit)
			continue
		}
		next := t.nextCode(at+1, limit)
		if next > limit || t.lines[next].indent <= indent && (t.syntax.indented || t.balanced || !t.isLabel(next)) {
			return t.backToCode(at, first)
		}
		at = next
	}
}

func (t *layout) code(i int) string { return t.text[t.lines[i].first:t.lines[i].last] }

// isLabel reports whether a line is one that stands to the left of the code around it.
func (t *layout) isLabel(i int) bool {
	code := t.code(i)
	word := firstWord(code)
	return strings.HasSuffix(code, ":") && (word == "case" || len(word)+1 == len(code))
}
