package outline

import (
	"bytes"
	"slices"
	"strings"

	"canvass/internal/chars"
)

// A splitter decides where a statement ends.
type splitter struct {
	layout
	bodies []body // a stack: those of each statement that is being read
}

// skipDecorators returns the offset and the line at which a statement's head starts.
func (p *splitter) skipDecorators(first, limit int, s *syntax) (at, headLine int) {
	at, headLine = p.lines[first].first, first
	if s.decorator == "" || p.mask[at] != s.decorator[0] {
		return at, headLine
	}
	mask := p.mask[:p.lines[limit].last]
	for bytes.HasPrefix(mask[at:], []byte(s.decorator)) && !bytes.HasPrefix(mask[at:], []byte("@interface ")) {
		if mask[at] != '[' {
			at++
		}
		for at < len(mask) && (isWord(mask[at]) || isAny(mask[at], ".:([")) {
			opener := isOpener(mask[at])
			at++
			if opener {
				at = groupEnd(mask, at-1, p.groupLimit(at, headLine))
				if s.decorator != "@" {
					break
				}
			}
		}
		for headLine < limit && p.lines[headLine+1].start < at {
			headLine++
		}
		for at < len(mask) && (mask[at] <= ' ' || mask[at] == '#' && s.preprocessed()) {
			if at++; mask[at-1] == '#' {
				at = min(lineEnd(p.text, at), len(mask))
			}
		}
	}
	for at < len(mask) && headLine < limit && p.lines[headLine+1].start <= at {
		headLine++
	}
	return at, headLine
}

// groupLimit keeps an unclosed bracket in a decorator from taking the lines after it.
func (p *splitter) groupLimit(at, line int) int {
	for line+1 < len(p.lines) && p.lines[line+1].start < at {
		line++
	}
	if !p.balanced {
		line = max(line, p.deeperRun(line, len(p.lines)-1, p.lines[line].indent))
		if line+1 < len(p.lines) && p.lines[line+1].hasCode() && isAny(p.mask[p.lines[line+1].first], ")]}") {
			line++
		}
		return p.endOf(line)
	}
	return len(p.mask)
}

// extent returns the last line of a statement, and pushes its bodies.
func (p *splitter) extent(first, at, limit int, in scope) int {
	s := in.syntax
	if p.lines[at].directive {
		for at < limit && p.lines[at].joined {
			at++
		}
		return p.backToCode(at, first)
	}
	if s.id == cSyntax {
		if last, ok := p.objectiveCExtent(at, limit); ok {
			return last
		}
		at = p.skipParameterDeclarations(at, limit)
	}
	indent, angles := p.lines[first].indent, 0
	for {
		if !s.indented {
			angles = p.openAngles(at, angles)
		}
		if l := &p.lines[at]; l.reach > at && at < limit {
			p.bodies = append(p.bodies, body{at + 1, min(l.reach-1, limit), l.opener})
			at = min(l.reach, limit)
			if s.id == jsSyntax && angles == 0 && p.closesAndOpensMember(at) {
				return p.backToCode(at-1, first)
			}
			continue
		} else if l.joined && at < limit {
			at++
			continue
		}
		last := p.backToCode(at, first)
		next := p.nextCode(at+1, limit)
		if next > limit {
			return last
		}
		if n := &p.lines[next]; angles > 0 && p.balanced && p.mask[p.lines[last].last-1] != ';' && (n.indent > indent || p.mask[n.first] == '>') {
			at = next
			continue
		}
		if !p.carriesOn(last, next, indent, in) {
			return last
		}
		at = next
		if p.lines[next].indent > indent && (s.indented || !p.balanced || isAny(p.mask[p.lines[last].last-1], s.bodyAfter)) {
			at = p.deeperRun(next, limit, indent)
			p.bodies = append(p.bodies, body{next, at, 0})
		}
	}
}

// openAngles returns how many lists of type parameters are open after a line, given how many
// were before it. The lexer cannot pair these, so a comparison may be counted too. That does no
// harm, since the count only keeps deeper lines, and those that start with >, in the statement.
func (p *splitter) openAngles(i, open int) int {
	code := p.mask[p.lines[i].first:p.lines[i].last]
	if open == 0 && bytes.IndexByte(code, '<') < 0 {
		return 0
	}
	for at := 0; at < len(code); at++ {
		switch c := code[at]; {
		case c == '<' && (at+1 == len(code) || !isAny(code[at+1], " <=")):
			open++
		case c == '>' && (at == 0 || !isAny(code[at-1], "-=")):
			open = max(0, open-1)
		case isAny(c, "([{"):
			at = groupEnd(code, at, len(code)) - 1
		}
	}
	return open
}

// closesAndOpensMember reports whether a line is like "}, next: function () {".
// Statements do not share lines, so it goes to the member that it names.
func (p *splitter) closesAndOpensMember(i int) bool {
	rest, ok := strings.CutPrefix(p.code(i), "},")
	return ok && p.lines[i].reach > i && startsMember(strings.TrimLeft(rest, " "))
}

// startsMember reports whether the JavaScript after a comma is an object's next member or
// the next variable, and not the next name in a class's header or in an import.
func startsMember(code string) bool {
	at := strings.IndexAny(code, "=(:<>{,")
	return at > 0 && isAny(code[at], "=(:")
}

// startsAfresh reports whether a line of JavaScript is no part of the one above, however it is indented.
func (p *splitter) startsAfresh(end byte, next int) bool {
	code := p.code(next)
	if rest, ok := strings.CutPrefix(code, ","); ok || end == ',' {
		return startsMember(rest)
	}
	word := firstWord(code)
	return end != ':' && (word == "const" || word == "let" || word == "export")
}

// carriesOn reports whether line next belongs to the statement that has reached line at.
func (p *splitter) carriesOn(at, next, indent int, in scope) bool {
	s, n := in.syntax, &p.lines[next]
	end, start := p.mask[p.lines[at].last-1], p.mask[n.first]
	deeper, byIndent := n.indent > indent, s.indented || !p.balanced
	switch {
	case byIndent && deeper:
		return true
	case byIndent && n.indent < indent:
		return false
	case byIndent && (isAny(start, ")]}") || s.id == markupSyntax && closesMarkup(p.code(next))):
		return true
	case chars.IsLetter(start) && slices.Contains(s.closers, firstWord(p.code(next))):
		return s.id != jsSyntax || in.place != inType && end != ',' // a method may be called catch
	case !byIndent && end == ';':
		return false
	case s.id == jsSyntax && p.startsAfresh(end, next):
		return false
	case start == '{' && s.id != pythonSyntax && s.id != markupSyntax:
		// A body may follow Rust's where clause, or C++'s member{initialisers}.
		return !isAny(end, "};,") || in.place <= inType && (end == ',' && s.id == rustSyntax || end == '}' && s.id == cSyntax)
	case s.indented && !s.terminated, end == ';':
		return false
	case end == '}':
		return (isAny(start, ".?:") || deeper && isAny(start, ",|&=")) && p.lines[at].reach == 0
	case end == ',' && !s.indented:
		return deeper || s.id == javaSyntax && in.place <= inType // the list after throws or implements
	case !s.terminated:
		return deeper || isAny(end, "=&|.") || start == '.'
	case end == ':' && isWord(p.mask[max(0, p.lines[at].last-2)]) && p.lines[at].indent <= indent && s.id != rustSyntax:
		return false // public:
	}
	return deeper || p.adjacent(at, next) && !p.isLabel(next) && !p.isLoneMacro(at)
}

// isLoneMacro reports whether a line is a use of a macro, such as Q_OBJECT, that needs no semicolon.
func (p *splitter) isLoneMacro(i int) bool {
	code := p.code(i)
	name := firstWord(code)
	return p.syntax.id == cSyntax && isMacroName(name) &&
		(strings.HasSuffix(name, "_DECLS") || strings.HasPrefix(name, "Q_") || strings.Contains(name, "NAMESPACE"))
}

func closesMarkup(code string) bool {
	code = strings.TrimLeft(code, "<{%-@ ")
	return strings.HasPrefix(code, "/") || strings.HasPrefix(code, ">") || strings.HasPrefix(code, ":else") ||
		strings.HasPrefix(code, "end") || strings.HasPrefix(code, "else") || strings.HasPrefix(code, "elif")
}

// skipParameterDeclarations returns the line of the { if line at starts a K&R function, else at.
func (p *splitter) skipParameterDeclarations(at, limit int) int {
	const most = 20
	first := at
	if end := p.mask[p.lines[at].last-1]; (isWord(end) || end == '*') && p.lines[at].reach == 0 && at < limit {
		at++ // the return type has a line of its own
	}
	if !p.lines[at].hasCode() || p.mask[p.lines[at].last-1] != ')' {
		return first
	}
	for next := p.nextCode(at+1, min(limit, at+most)); next <= min(limit, at+most); next = p.nextCode(next+1, min(limit, at+most)) {
		if l := &p.lines[next]; p.mask[l.first] == '{' && l.indent == 0 {
			return next
		} else if p.mask[l.last-1] != ';' {
			break
		}
	}
	return first
}

// objectiveCExtent reads from @interface, @implementation or @protocol to its @end.
func (p *splitter) objectiveCExtent(first, limit int) (last int, ok bool) {
	opens := func(i int) bool {
		code := p.code(i)
		return strings.HasPrefix(code, "@i") || strings.HasPrefix(code, "@protocol")
	}
	if p.mask[p.lines[first].first] != '@' || !opens(first) {
		return 0, false
	}
	for last = first + 1; last <= limit && !opens(last); last++ {
		if strings.HasPrefix(p.code(last), "@end") {
			p.bodies = append(p.bodies, body{min(max(first, p.lines[first].reach)+1, last), last - 1, '{'})
			return last, true
		}
	}
	return first, true
}

// closingBrace returns the line on which a statement's code ends, and the offset after it. That is
// past its last line if its brace starts a line that another statement holds, as in "}});".
func (p *splitter) closingBrace(last int, bodies []body) (line, end int) {
	if n := len(bodies); n > 0 && bodies[n-1].opener == '{' && p.balanced {
		if line = p.lines[bodies[n-1].first-1].reach; line > last && p.mask[p.lines[line].first] == '}' {
			return line, p.lines[line].first + 1
		}
	}
	return last, p.lines[last].last
}
