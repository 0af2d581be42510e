package outline

import (
	"encoding/binary"
	"slices"
	"strings"
)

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
func (p *parser) load(text string, s *syntax) {
	attempt := func(careful bool) {
		p.lex(text, s, careful)
		p.measure()
		p.balanced = p.pair("([{<")
	}
	attempt(false)
	if runaway := p.runaway; runaway || !p.balanced {
		attempt(true)
		if !runaway && !p.balanced {
			attempt(false)
		}
	}
	if !p.balanced {
		p.measure()
		p.pair("<")
	}
}

func (p *parser) measure() {
	text, mask := p.text, p.mask
	preprocessed := p.syntax.preprocessed()
	p.lines = slices.Grow(p.lines[:0], strings.Count(text, "\n")+1)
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
			if p.syntax.id == yamlSyntax && strings.HasPrefix(text[first:last], "- ") {
				l.indent++ // a list may stand level with its key
			}
		}
		inDirective = l.directive && (l.joined || end > start && text[end-1] == '\\')
		l.joined = l.joined || inDirective
		p.lines = append(p.lines, l)
		start = end + 1
	}
}

// An openBracket waits for its pair.
type openBracket struct {
	line int
	kind byte
}

// pair matches the brackets of the given kinds, and reports whether all of them balance.
func (p *parser) pair(kinds string) bool {
	var openerOf [256]byte
	for i := range len(kinds) {
		openerOf[kinds[i]] = kinds[i]
		openerOf[")]}/"[strings.IndexByte("([{<", kinds[i])]] = kinds[i]
	}
	open, brackets := make([]openBracket, 0, 64), p.brackets
	for i := range p.lines {
		l := &p.lines[i]
		if n := len(open); n > 0 {
			l.inList = open[n-1].kind == '(' || open[n-1].kind == '['
		}
		for ; len(brackets) > 0 && brackets[0] < l.last; brackets = brackets[1:] {
			switch c := p.text[brackets[0]]; {
			case openerOf[c] == 0:
			case openerOf[c] == c:
				open = append(open, openBracket{i, c})
			case len(open) == 0 || open[len(open)-1].kind != openerOf[c]:
				return false
			default:
				if from := open[len(open)-1].line; from < i {
					p.lines[from].reach = i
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
func (p *parser) continuations() []bool {
	continues := make([]bool, len(p.lines))
	for i := 1; i < len(p.lines); i++ {
		l, above := &p.lines[i], &p.lines[i-1]
		continues[i] = l.inList || above.joined ||
			above.hasCode() && isAny(p.mask[above.last-1], ",=+&|") || l.hasCode() && isAny(p.mask[l.first], ".?&|+")
	}
	return continues
}

func (p *parser) lineText(i int) string { return p.text[p.lines[i].start:p.endOf(i)] }

// endOf returns the offset of a line's newline, or of the end of the text.
func (p *parser) endOf(i int) int {
	if i+1 < len(p.lines) {
		return p.lines[i+1].start - 1
	}
	return len(strings.TrimSuffix(p.text, "\n"))
}

func (p *parser) isBlank(i int) bool { return strings.TrimSpace(p.lineText(i)) == "" }

// adjacent reports whether no blank line parts two lines.
func (p *parser) adjacent(above, below int) bool {
	for i := above + 1; i < below; i++ {
		if p.isBlank(i) {
			return false
		}
	}
	return true
}

// size returns the length of a range of lines.
func (p *parser) size(first, last int) int { return p.endOf(last) - p.lines[first].start }
