package outline

import "strings"

const maxHoleDepth = 16

type lexer struct {
	maskedText
	syntax   *syntax
	brackets []int // the offsets of those that do not pair within their line

	// careful keeps a string within its paragraph, and one in plain quotes within
	// its line. It is for a file in which a stray quote swapped code and strings.
	careful bool
	runaway bool // a string that may span lines was never closed
	wasted  int  // bytes read in search of a closing mark that was not there

	bracketsEnd  int // the end of the last bracket's line
	earlier      int // how many brackets came before that line
	heredocEnd   int // where the last heredoc ended; the next may start no sooner
	directiveEnd int
	branches     []branch
}

// A hook reads a construct at an offset, and returns the offset after it, or 0 if there is none.
type hook func(l *lexer, at int) int

func (l *lexer) lex(text string, s *syntax, careful bool) {
	*l = lexer{
		maskedText: maskedText{text: text, mask: append(l.mask[:0], text...), comments: l.comments[:0], lineEnd: -1},
		syntax:     s, careful: careful, brackets: l.brackets[:0],
	}
	at := 0
	if strings.HasPrefix(text, "#!") {
		at = l.endOfLine(0)
		l.fill(0, at, ';')
	}
	if s.id == phpSyntax && strings.Contains(text, "<?") {
		at = l.inlineHTML(at)
	}
	l.run(at, len(text))
}

// run lexes from an offset until end. It returns where it stopped, which is
// later than end if a comment or string crosses it.
func (l *lexer) run(at, end int) int {
	mask, classes := l.mask[:end], &l.syntax.classes
	for at < len(mask) {
		if at = skipPlain(mask, at, classes); at == len(mask) {
			break
		}
		class, next := classes[mask[at]], 0
		if class&hookByte != 0 {
			next = l.syntax.hook(l, at)
		}
		if next == 0 && class&delimiterByte != 0 {
			if d := l.delimiterAt(at); d != nil {
				next = l.delimited(at, at+len(d.open), d)
			}
		}
		if next == 0 && class&bracketByte != 0 {
			l.bracket(at)
		}
		at = max(next, at+1)
	}
	return at
}

// bracket lists a bracket. A pair within one line says nothing of the structure, so
// it is taken off again, and a minified file needs no list several times its size.
func (l *lexer) bracket(at int) {
	if at >= l.bracketsEnd {
		l.bracketsEnd, l.earlier = lineEnd(l.text, at), len(l.brackets)
	}
	if last := len(l.brackets) - 1; last >= l.earlier && closes(l.text[at], l.text[l.brackets[last]]) {
		l.brackets = l.brackets[:last]
	} else {
		l.brackets = append(l.brackets, at)
	}
}

func closes(closer, opener byte) bool {
	return closer == ')' && opener == '(' || closer == ']' && opener == '[' || closer == '}' && opener == '{'
}

// skipPlain returns the offset of the next byte that the lexer must look at.
// It takes four at a step, since most bytes are of no interest.
func skipPlain(mask []byte, at int, classes *[256]byteClass) int {
	for ; at+4 <= len(mask); at += 4 {
		if b := mask[at : at+4]; (classes[b[0]]|classes[b[1]]|classes[b[2]]|classes[b[3]])&^wordByte != 0 {
			break
		}
	}
	for at < len(mask) && classes[mask[at]]&^wordByte == 0 {
		at++
	}
	return at
}

func (l *lexer) delimiterAt(at int) *delimiter {
	for i := range l.syntax.delimiters {
		if d := &l.syntax.delimiters[i]; d.open[0] == l.text[at] && strings.HasPrefix(l.text[at:], d.open) {
			return d
		}
	}
	return nil
}

// delimited masks the comment or string at start, whose contents begin at from.
// It returns the offset after it, or 0 if it is not closed.
func (l *lexer) delimited(start, from int, d *delimiter) int {
	end, closed := l.closing(from, d, 0)
	if !l.accept(start, end, closed) {
		l.runaway = l.runaway || d.multiline && !d.comment
		return 0
	}
	if d.comment {
		return l.comment(start, end)
	}
	return l.fill(start, end, stringByte)
}

// accept decides whether text that was searched up to end is taken as one token.
// An unclosed one is not, until such searches have cost too much: then it is,
// so that no text is searched again and the time stays linear.
func (l *lexer) accept(start, end int, closed bool) bool {
	if !closed {
		l.wasted += end - start
	}
	return closed || l.exhausted()
}

func (l *lexer) exhausted() bool { return l.wasted > 8*len(l.mask)+1<<16 }

// closing returns the offset after the closing mark, or where the search stopped.
func (l *lexer) closing(at int, d *delimiter, depth int) (end int, closed bool) {
	text := l.text
	if d.close == "" {
		return l.endOfLine(at), true
	}
	if d.comment && !d.nests {
		if i := strings.Index(text[at:], d.close); i >= 0 {
			return at + i + len(d.close), true
		}
		return len(text), false
	}
	for nested := 0; at < len(text); at++ {
		switch c := text[at]; {
		case c == d.close[0] && strings.HasPrefix(text[at:], d.close):
			at += len(d.close) - 1
			if nested == 0 {
				return at + 1, true
			}
			nested--
		case d.hole != "" && c == d.hole[0] && strings.HasPrefix(text[at:], d.hole) && depth < maxHoleDepth && !l.exhausted():
			if end, closed := l.hole(at+len(d.hole), d, depth); l.accept(at, end, closed) {
				at = end - 1
			}
		case c == d.escape && c != 0:
			at++
		case c == '\n':
			plain := d.close == `"` || d.close == "'"
			if !d.multiline || l.careful && !d.comment && (plain || strings.HasPrefix(text[at:], "\n\n")) {
				return at, false
			}
		case d.nests && strings.HasPrefix(text[at:], d.open):
			at += len(d.open) - 1
			nested++
		}
	}
	return len(text), false
}

// hole skips the code of an interpolation, which may hold strings of its own.
func (l *lexer) hole(at int, outer *delimiter, depth int) (end int, closed bool) {
	opener, closer := byte('{'), byte('}')
	if strings.HasSuffix(outer.hole, "(") {
		opener, closer = '(', ')'
	}
	for nested := 0; at < len(l.text); at++ {
		switch c := l.text[at]; {
		case c == closer && nested == 0:
			return at + 1, true
		case c == closer:
			nested--
		case c == opener:
			nested++
		case c == '\\':
			at++
		case c == '\n' && (!outer.multiline || l.careful):
			return at, false
		case c == '/' && l.text[at-1] == '(' && l.syntax.id != shellSyntax:
			if end, closed := l.regexEnd(at); l.accept(at, end, closed) {
				at = end - 1
			}
		case c == '"' || c == '\'' || c == '`':
			if d := l.delimiterAt(at); d != nil {
				if end, closed := l.closing(at+len(d.open), d, depth+1); l.accept(at, end, closed) {
					at = end - 1
				}
			}
		}
	}
	return len(l.text), false
}
