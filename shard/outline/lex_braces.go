package outline

import (
	"strings"
	"unicode/utf8"
)

// This file holds the hooks of the languages with braces.

func jsHook(l *lexer, at int) int {
	if l.text[at] == '\'' {
		if word := l.wordBefore(at); word != "" && !precedesOperand(word) {
			return at + 1 // an apostrophe in JSX text
		}
		return 0
	}
	if l.peek(at+1) == '/' && l.peek(at-1) == ':' && strings.HasPrefix(l.wordBefore(at-1), "http") {
		return at + 2 // an address in JSX text
	}
	if isAny(l.peek(at+1), "/*") {
		return 0
	}
	return l.regex(at)
}

// regex reads a /literal/ where a value is expected; elsewhere a slash divides.
func (l *lexer) regex(at int) int {
	previous := at
	for previous > 0 && l.mask[previous-1] <= ' ' {
		previous--
	}
	if previous > 0 && !isAny(l.mask[previous-1], "(,=:[!&|?{;>~+") && !precedesOperand(l.wordBefore(previous)) {
		return 0
	}
	if end, closed := l.regexEnd(at); l.accept(at, end, closed) {
		return l.fill(at, end, stringByte)
	}
	return 0
}

func (l *lexer) regexEnd(at int) (end int, closed bool) {
	inClass := false
	for at++; at < len(l.text) && l.text[at] != '\n'; at++ {
		switch l.text[at] {
		case '\\':
			at++
		case '[':
			inClass = l.syntax.id == jsSyntax
		case ']':
			inClass = false
		case '/':
			if !inClass {
				return at + 1, true
			}
		}
	}
	return min(at, len(l.text)), false
}

func precedesOperand(word string) bool {
	switch word {
	case "return", "typeof", "case", "in", "of", "else", "throw", "yield", "await", "from", "import", "default",
		"if", "elsif", "unless", "when", "while", "until", "and", "or", "not", "split", "grep", "match", "assert_match", "scan":
		return true
	}
	return false
}

// characterHook tells a character from a lifetime or a symbol, which is never closed.
func characterHook(l *lexer, at int) int {
	if l.peek(at+1) == '\\' {
		d := quote("'")
		return l.delimited(at, at+1, &d)
	}
	if _, size := utf8.DecodeRuneInString(l.text[at+1:]); l.peek(at+1+size) == '\'' && l.peek(at+1) != '\n' {
		return l.fill(at, at+size+2, stringByte)
	}
	return 0
}

func rustHook(l *lexer, at int) int {
	if l.text[at] == '\'' {
		return characterHook(l, at)
	}
	hashes := at
	for l.peek(hashes-1) == '#' {
		hashes--
	}
	if prefix := l.wordBefore(hashes); prefix != "r" && prefix != "br" && prefix != "cr" {
		return 0
	}
	return l.delimited(hashes, at+1, &delimiter{close: `"` + l.text[hashes:min(at, hashes+255)], multiline: true})
}

func dartHook(l *lexer, at int) int {
	if l.wordBefore(at) != "r" {
		return 0
	}
	d := l.delimiterAt(at).raw().holding("")
	return l.delimited(at, at+len(d.open), &d)
}

func cHook(l *lexer, at int) int {
	const longestRawTag = 16
	switch l.text[at] {
	case '#':
		return l.directive(at)
	case '\'':
		if word := l.wordBefore(at); word != "" && word != "L" && word != "u" && word != "U" && word != "u8" {
			return at + 1 // 1'000, or an apostrophe in an #error
		}
	case '"':
		if l.peek(at-1) != 'R' || len(l.wordBefore(at)) > len("u8R") {
			return 0
		}
		if tag, _, ok := strings.Cut(l.text[at+1:min(len(l.text), at+2+longestRawTag)], "("); ok && !strings.ContainsAny(tag, "\" \n") {
			return l.delimited(at, at+1, &delimiter{close: ")" + tag + `"`, multiline: true})
		}
	}
	return 0
}

func csharpHook(l *lexer, at int) int {
	if l.text[at] == '#' {
		if l.before(at) == '\n' && strings.HasPrefix(l.text[at:], "#region") {
			return l.endOfLine(at) // free text
		}
		return l.directive(at)
	}
	if l.peek(at-1) == '@' || l.peek(at-1) == '$' && l.peek(at-2) == '@' {
		verbatim := delimiter{close: `"`, multiline: true}
		end := l.delimited(at, at+1, &verbatim)
		for end != 0 && l.peek(end) == '"' { // a doubled quote
			end = l.delimited(end, end+1, &verbatim)
		}
		return end
	}
	if l.peek(at-1) == '$' && !strings.HasPrefix(l.text[at:], `"""`) {
		d := quote(`"`).holding("{")
		return l.delimited(at, at+1, &d)
	}
	return 0
}

// A branch is an open #if.
type branch struct {
	start    int  // how many brackets came before its current arm
	lopsided bool // an earlier arm opened or closed a bracket, as this one will again
}

// directive reads a preprocessor line. Its brackets do not count, and of the
// arms of an #if that each open or close the same bracket, only the first does.
func (l *lexer) directive(at int) int {
	if at < l.directiveEnd || l.before(at) != '\n' {
		return 0
	}
	end := lineEnd(l.text, at)
	for end < len(l.text) && l.text[end-1] == '\\' {
		end = lineEnd(l.text, end+1)
	}
	count := len(l.brackets)
	l.directiveEnd = end
	next := l.run(at+1, end)
	l.brackets = l.brackets[:count]

	switch firstWord(strings.TrimLeft(l.text[at+1:end], " \t")) {
	case "if", "ifdef", "ifndef":
		l.branches = append(l.branches, branch{start: count})
	case "else", "elif":
		l.endArm(true)
	case "endif":
		l.endArm(false)
	}
	return next
}

func (l *lexer) endArm(another bool) {
	if len(l.branches) == 0 {
		return
	}
	b := &l.branches[len(l.branches)-1]
	if b.lopsided {
		l.brackets = l.brackets[:b.start]
	}
	if !another {
		l.branches = l.branches[:len(l.branches)-1]
		return
	}
	if arm := l.brackets[b.start:]; len(arm) <= maxArmBrackets {
		depth := 0
		for _, at := range arm {
			depth--
			if isOpener(l.text[at]) {
				depth += 2
			}
		}
		b.lopsided = b.lopsided || depth != 0
	}
	b.start = len(l.brackets)
}

// maxArmBrackets keeps nested #ifs linear. Lopsided arms are a few lines long.
const maxArmBrackets = 256

func phpHook(l *lexer, at int) int {
	switch rest := l.text[at:]; {
	case strings.HasPrefix(rest, "?>"):
		return l.inlineHTML(at)
	case strings.HasPrefix(rest, "<<<"):
		return l.heredoc(at + len("<<<"))
	case strings.HasPrefix(rest, "//") || rest[0] == '#' && l.peek(at+1) != '[':
		comment, _, _ := strings.Cut(l.text[at:l.endOfLine(at)], "?>")
		return l.comment(at, at+len(comment))
	}
	return 0
}

// inlineHTML masks the text outside <?php … ?> as so many empty statements.
func (l *lexer) inlineHTML(at int) int {
	for ; at < len(l.text); at++ {
		if rest := l.text[at:]; strings.HasPrefix(rest, "<?php") {
			return l.fill(at, at+len("<?php"), ';')
		} else if strings.HasPrefix(rest, "<?") && !strings.HasPrefix(rest, "<?xml") {
			return l.fill(at, at+len("<?"), ';')
		}
		if l.mask[at] > ' ' {
			l.mask[at] = ';'
		}
	}
	return at
}
