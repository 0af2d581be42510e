package outline

import (
	"bytes"
	"strings"

	"canvass/internal/chars"
)

const (
	maxHeadTokens = 48
	maxGroupBytes = 16 << 10 // of a parameter list
	maxTypeBytes  = 4 << 10  // of a list of type parameters, or of an object's type
	maxAngleDepth = 12
	maxLabelBytes = 80
)

// A head is the start of a statement, as tokens, up to its first { or ;.
// A bracketed group is one token, as is an object's type in an annotation, and type parameters are left out.
type head struct {
	scope
	text      string
	mask      []byte
	whole     span // the statement, less its decorators
	multiline bool
	tokens    []token
}

// A token's kind is its first byte, or one of the constants below.
type token struct {
	kind byte
	span
}

const (
	noToken     = 0
	wordToken   = 'w'
	stringToken = stringByte
	arrowToken  = 'a' // =>
	thinToken   = 't' // ->
	scopeToken  = 's' // ::
	otherToken  = 'o' // ==, += and the like
)

// A word is a name and its offset.
type word struct {
	text string
	at   int
}

// A reading is what a statement's head says about it.
type reading struct {
	name    word   // what it defines, if anything
	aliases []word // further names that it defines
	owner   string // the receiver or class that is written before the name
	kind    Kind
	inside  place

	callback bool   // it holds an anonymous function
	label    string // what to call a block that defines no name
	labelled bool   // the label holds a string, as a route's or a test's does
}

func (h *head) read(p *parser, whole span, multiline bool, in scope) reading {
	if in.syntax.read == nil {
		return reading{inside: inLiteral}
	}
	*h = head{scope: in, text: p.text, mask: p.mask[:whole.end], whole: whole, multiline: multiline, tokens: h.tokens[:0]}
	h.tokenize()
	return in.syntax.read(h)
}

func (h *head) tokenize() {
	mask, classes := h.mask, &h.syntax.classes
	for at := h.whole.start; at < len(mask) && len(h.tokens) < maxHeadTokens; {
		c, end := mask[at], at+1
		t := token{kind: c}
		switch {
		case c == '\n' && h.syntax.indented && !h.syntax.terminated:
			return
		case c <= ' ' || len(h.tokens) == 0 && (c == ';' || h.syntax.id == jsSyntax && h.endsMember(at)):
			at++
			continue
		case c == '#' && h.syntax.preprocessed() && len(h.tokens) > 0:
			at = lineEnd(h.text, at)
			continue
		case classes[c]&wordByte != 0:
			for t.kind = wordToken; end < len(mask) && classes[mask[end]]&wordByte != 0; {
				end++
			}
		case c == stringByte:
			for end < len(mask) && mask[end] == stringByte {
				end++
			}
		case c == '(' || c == '[':
			end = groupEnd(mask, at, at+maxGroupBytes)
		case c == '{' && h.syntax.id == jsSyntax:
			end = max(end, h.objectTypeEnd(at))
		case c == '<' && !h.syntax.indented && h.word(len(h.tokens)-1) != "operator":
			if after := angleEnd(mask, at); after > 0 {
				at = after
				continue
			}
		case end < len(mask):
			t.kind, end = operator(c, mask[end], at)
		}
		t.span = span{at, end}
		h.tokens = append(h.tokens, t)
		if c == '{' && end == at+1 || c == ';' || end-at >= maxGroupBytes {
			return
		}
		at = end
	}
}

// endsMember reports whether an offset holds the , or the }, that ends the member before this one.
func (h *head) endsMember(at int) bool {
	rest, ok := strings.CutPrefix(strings.TrimPrefix(h.text[at:h.whole.end], "}"), ",")
	return ok && startsMember(rest)
}

// followsComma reports whether the statement is a later item of a list.
func (h *head) followsComma() bool {
	if len(h.tokens) == 0 {
		return false
	}
	at := h.tokens[0].start
	for at > 0 && h.mask[at-1] <= ' ' {
		at--
	}
	return at > 0 && h.mask[at-1] == ','
}

// objectTypeEnd returns the offset after the braces at an offset if they are
// a type in an annotation, as in "f: { a: A } = …", else 0.
func (h *head) objectTypeEnd(at int) int {
	if previous := h.kind(len(h.tokens) - 1); !isAny(previous, ":|&") && previous != arrowToken || h.find(0, ':') < 0 || h.find(0, '=') >= 0 {
		return 0
	}
	end := groupEnd(h.mask, at, at+maxTypeBytes)
	if rest := bytes.TrimLeft(h.mask[end:], " \t\n"); len(rest) == 0 || h.mask[end-1] != '}' || !isAny(rest[0], "=|&[") {
		return 0
	}
	return end
}

// operator reads the one or two bytes of punctuation at an offset.
func operator(c, next byte, at int) (kind byte, end int) {
	switch {
	case c == '=' && next == '>':
		return arrowToken, at + 2
	case c == '-' && next == '>':
		return thinToken, at + 2
	case c == ':' && next == ':':
		return scopeToken, at + 2
	case c == ':' && next == '=':
		return '=', at + 2
	case next == '=' && isAny(c, "=!<>+-*/|&%^."):
		return otherToken, at + 2
	}
	return c, at + 1
}

// groupEnd returns the offset after the bracket that closes the one at an offset, or the limit.
func groupEnd(mask []byte, at, limit int) int {
	mask = mask[:max(at+1, min(limit, len(mask)))]
	opener, closer := mask[at], byte(')')
	if opener != '(' {
		closer = opener + 2 // ] or }
	}
	for depth := 0; at < len(mask); at++ {
		if c := mask[at]; c == opener {
			depth++
		} else if c == closer {
			if depth--; depth == 0 {
				return at + 1
			}
		}
	}
	return at
}

// angleEnd returns the offset after a list of type parameters, or 0 if < means something else.
func angleEnd(mask []byte, at int) int {
	if at+1 >= len(mask) || isAny(mask[at+1], " <=") {
		return 0
	}
	for depth, limit := 0, min(len(mask), at+maxTypeBytes); at < limit && depth <= maxAngleDepth; at++ {
		if c := mask[at]; c == '<' {
			depth++
		} else if c == '>' && mask[at-1] != '-' && mask[at-1] != '=' {
			if depth--; depth == 0 {
				return at + 1
			}
		}
	}
	return 0
}

func (h *head) kind(i int) byte {
	if i < 0 || i >= len(h.tokens) {
		return noToken
	}
	return h.tokens[i].kind
}

// word returns token i if it is a word, else "".
func (h *head) word(i int) string {
	if h.kind(i) != wordToken {
		return ""
	}
	return h.text[h.tokens[i].start:h.tokens[i].end]
}

// name returns token i, less its quotes or its $, if it is a word or a string.
func (h *head) name(i int) word {
	if h.kind(i) != wordToken && h.kind(i) != stringToken {
		return word{}
	}
	t := h.tokens[i]
	name := h.text[t.start:t.end]
	if t.kind == stringToken {
		name = strings.Trim(name, "\"'`")
	} else if h.syntax.id != jsSyntax {
		name = strings.TrimPrefix(name, "$")
	}
	if name == "" || len(name) > maxNameBytes || chars.IsDigit(name[0]) || strings.Contains(name, "\n") {
		return word{}
	}
	return word{name, t.start}
}

// wordIn returns the first word inside the group that is token i.
func (h *head) wordIn(i int) word { return h.wordFrom(h.tokens[i].start, h.tokens[i].end) }

func (h *head) wordFrom(at, end int) word {
	for ; at < end; at++ {
		if isWord(h.mask[at]) && !chars.IsDigit(h.mask[at]) {
			if name := firstWord(h.text[at:min(end, at+maxNameBytes+1)]); len(name) <= maxNameBytes {
				return word{name, at}
			}
			break
		}
	}
	return word{}
}

// find returns the index of the first token of a kind from i on, or -1.
func (h *head) find(i int, kind byte) int {
	for ; i < len(h.tokens); i++ {
		if h.tokens[i].kind == kind {
			return i
		}
	}
	return -1
}

// path reads a name such as a.b.c or A::b, and returns the index after it.
func (h *head) path(i int) (owner string, name word, next int) {
	first := i
	for h.kind(i) == wordToken && h.kind(i+2) == wordToken &&
		(h.kind(i+1) == '.' || h.kind(i+1) == scopeToken || h.kind(i+1) == ':' && h.syntax.id == luaSyntax) {
		i += 2
	}
	for ; first < i; first += 2 {
		if part := h.word(first); !isImplicitOwner(part) {
			owner = qualify(owner, part)
		}
	}
	return owner, h.name(i), i + 1
}

func isImplicitOwner(name string) bool {
	return name == "self" || name == "this" || name == "prototype" || name == "module" || name == "exports"
}

// end returns the statement's last byte, not counting a final ; or comma.
func (h *head) end() byte {
	for at := len(h.mask) - 1; at >= h.whole.start; at-- {
		if c := h.mask[at]; c > ' ' && c != ';' && c != ',' {
			return c
		}
	}
	return 0
}

func (h *head) endsWithSemicolon() bool {
	return h.whole.end > h.whole.start && h.mask[len(h.mask)-1] == ';'
}

func (h *head) holdsLambda() bool { return containsAny(h.mask[h.whole.start:], h.syntax.lambdas) }

// plain is the reading of a statement that defines nothing.
func (h *head) plain() reading {
	if h.place == inFunction || h.syntax.indented && h.place <= inType && h.isControl() {
		return reading{inside: h.place} // a definition under an if is still the module's
	}
	return reading{inside: inLiteral}
}

// call reads a statement that defines nothing. It may pass a callback, and then
// is labelled with what it calls and the string that it passes first.
func (h *head) call() reading {
	if h.isControl() || !h.holdsLambda() || isAny(h.kind(0), "{[") || h.kind(1) == ':' && isAny(h.kind(2), "{[") {
		return h.plain()
	}
	first := 0
	if h.word(0) == "await" || h.word(0) == "return" {
		first = 1
	}
	r := reading{callback: true, inside: inFunction}
	next := first
	for ; h.kind(next) == wordToken; next += 2 {
		r.label += h.word(next)
		if k := h.kind(next + 1); k != '.' && k != ':' && k != scopeToken && k != thinToken || h.kind(next+2) != wordToken {
			break
		}
		r.label += "."
	}
	if len(r.label) > maxLabelBytes {
		r.label = ""
	}
	if r.label == "" || h.kind(next+1) != '(' && h.kind(next+1) != stringToken {
		return r
	}
	at := h.tokens[next+1].start
	for at < len(h.mask) && (h.mask[at] == '(' || h.mask[at] <= ' ') {
		at++
	}
	end := at
	for end < len(h.mask) && h.mask[end] == stringByte {
		end++
	}
	if text := strings.Trim(h.text[at:end], "\"'`"); text != "" && len(text) <= maxLabelBytes && !strings.Contains(text, "\n") {
		r.label, r.labelled = r.label+" "+text, h.multiline || h.place != inFunction
	}
	return r
}

// isControl reports whether the statement is an if, a loop or the like.
func (h *head) isControl() bool {
	switch h.word(0) {
	case "if", "else", "elif", "unless", "for", "foreach", "while", "until", "do", "switch", "case", "when", "select", "guard",
		"try", "catch", "except", "finally", "with", "using", "lock", "fixed", "begin":
		return h.kind(1) != '.' && h.kind(1) != '=' // each is an ordinary name in some language
	case "synchronized": // also a method's modifier
		return h.kind(1) == '('
	}
	return false
}

// isMacroName reports whether a name is written in capitals.
func isMacroName(name string) bool { return len(name) > 1 && strings.ToUpper(name) == name }
