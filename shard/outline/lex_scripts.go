package outline

import (
	"strings"

	"canvass/internal/chars"
)

// This file holds the hooks of the scripting, settings and markup languages.

func heredocHook(l *lexer, at int) int {
	if l.peek(at+1) != '<' || l.peek(at-1) == '<' {
		return 0
	}
	return l.heredoc(at + len("<<"))
}

// heredoc masks a body that starts on the next line, given the offset after <<.
// The lexer goes on with the rest of this line, and then runs over the masked body.
func (l *lexer) heredoc(at int) int {
	if isAny(l.peek(at), "-~") {
		at++
	}
	if l.peek(at) == ' ' && (l.syntax.id == shellSyntax || l.syntax.id == phpSyntax || l.syntax.id != rubySyntax && isAny(l.peek(at+1), `"'`)) {
		at++
	}
	quoted := isAny(l.peek(at), "\"'`\\")
	if quoted {
		at++
	}
	tag := firstWord(l.text[min(at, len(l.text)):])
	if tag == "" || chars.IsDigit(tag[0]) || l.syntax.id == rubySyntax && !quoted && !chars.IsUpper(tag[0]) && !isAny(l.text[at-1], "-~") {
		return 0
	}
	start := max(l.endOfLine(at), l.heredocEnd)
	end, closed := start, false
	for end < len(l.text) && !closed {
		next := lineEnd(l.text, end+1)
		line := l.text[end+1 : next]
		rest, found := strings.CutPrefix(strings.TrimLeft(line, " \t"), tag)
		closed = found && (strings.TrimSpace(rest) == "" || l.syntax.id == phpSyntax && !isWord(rest[0]))
		end = next
		if closed {
			end -= len(rest)
		}
	}
	if start > len(l.text) || !l.accept(start, end, closed) {
		return 0
	}
	l.heredocEnd = l.fill(start, end, stringByte)
	if quoted && l.peek(at+len(tag)) == l.text[at-1] {
		return l.fill(at-1, at+len(tag)+1, stringByte)
	}
	return at + len(tag)
}

// paired reads a literal, such as %w[a b], whose author chose the delimiter at open.
func (l *lexer) paired(start, open int) int {
	c := l.peek(open)
	if c <= ' ' || isWord(c) || isAny(c, "=,;)]}>") {
		return 0
	}
	d := quote(l.text[open : open+1]).long()
	if i := strings.IndexByte("([{<", c); i >= 0 {
		d.close, d.nests = ")]}>"[i:i+1], true
	}
	return l.delimited(start, open+1, &d)
}

// rubyPerlHook reads what the two languages share.
func rubyPerlHook(l *lexer, at int) int {
	rest := l.text[at:]
	switch rest[0] {
	case '$':
		if isAny(l.peek(at+1), "\"'`#/") {
			return at + 2 // a variable named by punctuation
		}
	case '/':
		if l.peek(at+1) == '/' {
			return at + 2
		}
		return l.regex(at)
	case '<':
		return heredocHook(l, at)
	case '=':
		if l.peek(at-1) == '\n' && chars.IsLetter(l.peek(at+1)) { // embedded documentation
			closer := "\n=cut"
			if l.syntax.id == rubySyntax {
				closer = "\n=end"
			}
			body, _, _ := strings.Cut(rest, closer)
			return l.comment(at, min(len(l.text), at+len(body)+len(closer)))
		}
	case '_':
		if l.peek(at-1) == '\n' && (strings.HasPrefix(rest, "__END__\n") || strings.HasPrefix(rest, "__DATA__\n")) {
			return l.fill(at, len(l.text), stringByte)
		}
	}
	return 0
}

func rubyHook(l *lexer, at int) int {
	switch l.text[at] {
	case '?':
		return l.questionCharacter(at)
	case '%':
		if isWord(l.peek(at-1)) || isAny(l.peek(at-1), ")]:.") || l.peek(at-1) == ' ' && l.wordBefore(at-1) == "def" {
			return 0
		}
		if isAny(l.peek(at+1), "qQwWiIrsx") {
			return l.paired(at, at+2)
		}
		if isAny(l.peek(at+1), "([{<|!") {
			return l.paired(at, at+1)
		}
	}
	return rubyPerlHook(l, at)
}

// questionCharacter reads a character written as ?x.
func (l *lexer) questionCharacter(at int) int {
	character := at + 1
	if l.peek(character) == '\\' {
		character++
	}
	if isAny(l.peek(at-1), " ([{<,.") && isAny(l.peek(character), "\"'`#/()[]{}\\") && !isWord(l.peek(character+1)) {
		return l.fill(at, character+1, stringByte)
	}
	return 0
}

func perlHook(l *lexer, at int) int {
	if !chars.IsLetter(l.text[at]) {
		return rubyPerlHook(l, at)
	}
	word := firstWord(l.text[at:])
	open := at + len(word)
	if isWord(l.peek(at-1)) || isAny(l.peek(at-1), "$@%&*#>-:") || at > 0 && l.wordBefore(at-1) == "sub" {
		return open
	}
	if l.peek(open) == ' ' && isAny(l.peek(open+1), "({[/") {
		open++
	}
	end := 0
	switch word {
	case "q", "qq", "qw", "qr", "qx", "m":
		end = l.paired(at, open)
	case "s", "tr", "y":
		if end = l.paired(at, open); end == 0 {
			break
		}
		second := end - 1
		if isAny(l.text[open], "([{<") {
			second = len(l.text) - len(strings.TrimLeft(l.text[end:], " \t\n"))
		}
		end = max(end, l.paired(end, second))
	}
	return max(end, at+len(word))
}

func elixirHook(l *lexer, at int) int {
	if l.text[at] == '?' {
		return l.questionCharacter(at)
	}
	open := at + 1 + len(firstWord(l.text[at+1:]))
	if open == at+1 || strings.HasPrefix(l.text[open:], `"""`) || strings.HasPrefix(l.text[open:], "'''") {
		return 0
	}
	return l.paired(at, open)
}

// luaHook reads long brackets, such as [==[ … ]==], as a string or after -- as a comment.
func luaHook(l *lexer, at int) int {
	rest, comment := strings.CutPrefix(l.text[at:], "--")
	if !strings.HasPrefix(rest, "[") {
		return 0
	}
	body := strings.TrimLeft(rest[1:min(len(rest), 64)], "=")
	level := rest[1 : min(len(rest), 64)-len(body)]
	if !strings.HasPrefix(body, "[") {
		return 0
	}
	return l.delimited(at, len(l.text)-len(rest)+len(level)+2, &delimiter{close: "]" + level + "]", multiline: true, comment: comment})
}

func shellHook(l *lexer, at int) int {
	switch l.text[at] {
	case '#':
		return wordCommentHook(l, at)
	case '<':
		return heredocHook(l, at)
	case '$':
		if l.peek(at+1) != '\'' {
			return 0
		}
		d := quote("'").long()
		return l.delimited(at, at+2, &d)
	}
	return escapeHook(l, at)
}

// escapeHook skips the byte after an escape character.
func escapeHook(l *lexer, at int) int {
	if l.peek(at+1) == '\n' {
		return 0
	}
	return l.fill(at, at+2, stringByte)
}

// wordCommentHook reads a # comment, which must start a word.
func wordCommentHook(l *lexer, at int) int {
	if l.peek(at-1) > ' ' {
		return 0
	}
	return l.comment(at, l.endOfLine(at))
}

func dockerHook(l *lexer, at int) int {
	if l.text[at] == '<' {
		return heredocHook(l, at)
	}
	if l.before(at) != '\n' {
		return 0
	}
	return wordCommentHook(l, at)
}

// sqlHook reads PostgreSQL's $tag$ … $tag$ strings.
func sqlHook(l *lexer, at int) int {
	end := at + 1 + len(firstWord(l.text[at+1:min(len(l.text), at+64)]))
	if l.peek(end) != '$' || isWord(l.peek(at-1)) || isAny(l.peek(at-1), ";") || strings.EqualFold(l.wordBefore(max(0, at-1)), "delimiter") {
		return 0
	}
	if l.peek(end+1) == '\n' && strings.EqualFold(l.wordBefore(max(0, at-1)), "end") {
		return end + 1 // MySQL's custom terminator
	}
	return l.delimited(at, end+1, &delimiter{close: l.text[at : end+1], multiline: true})
}

func yamlHook(l *lexer, at int) int {
	switch c := l.text[at]; {
	case c == '#':
		return wordCommentHook(l, at)
	case !isAny(l.before(at), ":-[{,\n"):
		return 0 // inside a plain scalar
	case c == '"' || c == '\'':
		d := quote(l.text[at : at+1])
		if c == '\'' {
			d = d.raw()
		}
		return l.delimited(at, at+1, &d)
	}
	start := l.endOfLine(at)
	if header := strings.TrimLeft(l.text[at+1:start], "+-123456789 "); header != "" && header[0] != '#' {
		return 0
	}
	// A block scalar is a string: a # in it is not YAML's comment.
	line := l.text[strings.LastIndexByte(l.text[:at], '\n')+1 : at]
	margin := " "
	if l.before(at) == ':' {
		margin = " -"
	}
	indent, end := len(line)-len(strings.TrimLeft(line, margin)), start
	for next := start; next < len(l.text); {
		line := l.text[next+1 : lineEnd(l.text, next+1)]
		next += 1 + len(line)
		if content := strings.TrimLeft(line, " "); content != "" {
			if len(line)-len(content) <= indent {
				break
			}
			end = next
		}
	}
	l.fill(start, end, stringByte)
	return start
}

// markupHook reads a comment, or a script as JavaScript. The < of <script and
// the / of </script are listed as a pair of brackets.
func markupHook(l *lexer, at int) int {
	rest := l.text[at:]
	if strings.HasPrefix(rest, "<!--") {
		body, _, closed := strings.Cut(rest, "-->")
		end := min(len(l.text), at+len(body)+len("-->"))
		if !l.accept(at, end, closed) {
			return 0
		}
		if strings.ContainsAny(body, "{%?$@") {
			return end // a template runs its code inside a comment too
		}
		return l.comment(at, end)
	}
	if !strings.HasPrefix(rest, "<script") {
		return 0
	}
	script, _, closed := strings.Cut(rest, "</script")
	end := at + len(script)
	if !l.accept(at, end, closed) {
		return 0
	}
	if tag := strings.IndexByte(script, '>'); closed && tag >= 0 {
		text, markup := l.text, l.syntax
		l.text, l.syntax = text[:end], markup.script
		l.brackets = append(l.brackets, at)
		l.run(at+tag+1, end)
		l.brackets = append(l.brackets, end+1)
		l.text, l.syntax, l.lineEnd = text, markup, -1
	}
	return end
}
