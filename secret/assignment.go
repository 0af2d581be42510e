package secret

import (
	"strings"

	"canvass/internal/chars"
)

const longestValue = 512

// A cursor is the text that is left to read, to a limit.
type cursor struct {
	rest string
	end  int // the offset at which rest ends
}

func (c cursor) at() int { return c.end - len(c.rest) }

func (c *cursor) skip(class func(byte) bool) { c.rest = skip(c.rest, class) }

// take passes the first of the prefixes that is there, and returns it.
func (c *cursor) take(prefixes ...string) string {
	for _, prefix := range prefixes {
		if c.rest != "" && c.rest[0] == prefix[0] && strings.HasPrefix(c.rest, prefix) {
			c.rest = c.rest[len(prefix):]
			return prefix
		}
	}
	return ""
}

// literal returns the contents of the string literal at the cursor, and their offset.
func (c cursor) literal() (value string, at int, ok bool) {
	c.take("b", "r#", "r", "u", "@", "N", "L", `\`)
	quote := c.take(`"""`, "'''", `"`, "'", "`", "&quot;")
	if quote == "" {
		return "", 0, false
	}
	value, _, closed := strings.Cut(c.rest, quote)
	// A backquote runs a command in several languages.
	if !closed && len(c.rest) < longestValue/2 || quote == "`" && !looksScrambled(value) && !looksOpaque(value) || strings.Contains(value, "\n") {
		value = ""
	}
	return strings.TrimSuffix(strings.TrimSuffix(value, `\`), `\n`), c.at(), true
}

// An assignment is a name, an operator, and the text that follows.
type assignment struct {
	name
	cursor   // at the value
	operator string
	quoted   bool // the name is in quotes
	spaced   bool // there is a space before or after the operator
	wrapped  bool // the value is on a later line
	isData   bool // the form shows that a bare value is no variable
}

// named hides what is given to a name, of which text[word:end] is the secret word.
func (m *masker) named(word, end int) {
	if m.valueStart <= word && word < m.valueEnd {
		return
	}
	n, end := readName(m.text, word, end)
	if n.strength == noValue {
		return
	}
	if strings.HasSuffix(n.margin, "${") && m.hideValue(n, end-len(n.text)-len("${"), "") {
		return
	}
	after := m.cursorAt(end)
	if m.column(n, after) {
		return
	}
	if !m.assigned(readAssignment(n, after)) && !m.paired(n, after) {
		m.literalsAfter(n, after)
		m.literalBefore(n, end-len(n.text))
	}
}

// readAssignment reads from the end of a name to the start of its value.
func readAssignment(n name, c cursor) assignment {
	a := assignment{name: n, quoted: c.take(`"`, "'", "`", `\"`, "&quot;") != ""}
	if a.quoted || strings.HasSuffix(n.margin, ":") {
		c.take("]")
	}
	if tag := leading(c.rest, func(c byte) bool { return c != '>' && c != '<' && c != '\n' }); n.isElement() && strings.HasSuffix(tag, `"`) && strings.HasPrefix(c.rest[len(tag):], ">") {
		c.rest = c.rest[len(tag):] // past its attributes
	}
	start := c.at()
	c.skip(isBlank)
	typed := c // as in `password: &str = "…"`
	typed.take(":")
	typed.skip(func(c byte) bool { return chars.IsWord(c) || strings.IndexByte(" &[]<>?", c) >= 0 })
	if typeName := c.rest[:typed.at()-c.at()]; strings.HasSuffix(typeName, " ") && strings.Count(typeName, " ") <= 3 && strings.HasPrefix(typed.rest, "= ") &&
		(typeName[0] == ':' || typeName[0] == '[' || hasSuffixFold(typeName, "string ")) {
		c = typed
	}
	a.operator = c.take("===", "!==", "==", "!=", ":::=", "::=", ":=", "=>", "??=", "||=", "?=", ".=", "+=", "<-", "=", ":", ",", ">", "(")
	c.skip(isBlank)
	if a.operator == "" {
		c.take("is ")
	}
	a.spaced = c.at()-start > len(a.operator)
	if a.operator != "" {
		c.take("!!str ")
		block := c
		a.isData = a.operator == ":" && block.take("|-", "|+", "|", ">-", ">") != ""
		if block.take("<<-", "<<~", "<<") != "" {
			block.skip(chars.IsUpper)
			a.isData = true
		}
		if block.take("\n", "\r\n", "\\\n") != "" {
			block.skip(isSpace)
			block.take("- ")
			c, a.wrapped = block, true
		}
		a.isData = a.isData && a.wrapped
	}
	if a.operator == ">" {
		c.take("<![CDATA[")
	}
	a.cursor = c
	return a
}

// assigned hides the value of an assignment, and reports whether that is a secret.
func (m *masker) assigned(a assignment) bool {
	if a.operator == "" && !a.spaced {
		return false
	}
	if value, at, ok := a.literal(); ok {
		return m.hideValue(a.atMost(a.limitOfLiteral()), at, value)
	}
	if a.operator == "," || a.operator == "(" || len(a.operator) > 1 && !strings.HasSuffix(a.operator, ":=") && a.operator != "?=" && a.operator != "=>" {
		return false
	}
	word := leading(a.rest, func(c byte) bool { return c > ' ' && !isQuote(c) })
	if a.operator != "" && strings.HasPrefix(word, "${") {
		return m.hideValue(a.name, a.at(), "")
	}
	// A setting that has its line to itself may hold any symbol.
	if !a.wrapped && (a.operator == "=" && !a.spaced || a.operator == ":") && a.startsLine() && endsLine(a.rest[len(word):]) &&
		!strings.ContainsAny(word, ";|") && strings.TrimRight(word, ",)]({[") == word && !isMemberPath(word) && a.atMost(generatedValue).holds(word) {
		return m.hideValue(a.name, a.at(), word)
	}
	if (a.operator == "=" || a.operator == ":") && a.strength > generatedValue && word != "" && (strings.IndexByte("%({./", word[0]) >= 0 || strings.HasPrefix(word, "q{")) &&
		!isPath(word) && m.hideGenerated(assignedSecret, a.at(), word) { // in brackets, or in quotes of the language's own
		return true
	}
	value := leading(word, func(c byte) bool { return strings.IndexByte(`;,<\&|()[]{}`, c) < 0 })
	after := a.rest[len(value):]
	if value == "" || strings.HasPrefix(after, "(") || strings.HasPrefix(after, "[") || isMemberPath(value) || a.wrapped && strings.HasSuffix(value, ":") {
		return false
	}
	if a.atMost(generatedValue).holds(value) || a.operator != "" && looksOpaque(value) && a.holds(value) {
		prose := a.operator == "" && (a.strength == generatedValue && has(a.text, chars.IsLower) || strings.ContainsAny(strings.TrimRight(value, "="), "=:"))
		return !prose && m.hideValue(a.name, a.at(), value)
	}
	return chars.IsAlnum(value[0]) && a.setsData(value, after) && m.hideValue(a.name, a.at(), value)
}

// limitOfLiteral is the most that the name can count for when a string literal follows in this way.
func (a assignment) limitOfLiteral() strength {
	sure := true
	switch a.operator {
	case ",": // or a list of names
		callee, call := strings.CutSuffix(strings.TrimRight(a.margin, `"' `), "(")
		sure = a.quoted && call && isOneOf(lastWord(callee), "define env getenv setenv variable property put set setdefault default fetch config") ||
			a.quoted && call && !has(a.text, chars.IsLower) && isOneOf(lastWord(callee), "get")
	case "(": // or a look-up
		sure = strings.Contains(a.text, "set") || strings.Contains(a.text, "Set") || strings.Contains(a.text, "with") ||
			hasSuffixFold(a.text, ".equals") || strings.HasSuffix(a.text, ".password")
	case "": // or prose
		sure = !a.quoted && (a.startsLine() || !has(a.text, chars.IsLower) || a.isOption() || hasSuffixFold(a.margin, "with ") || strings.HasSuffix(a.margin, ":"))
	case ">":
		sure = false
	}
	if sure {
		return anyValue
	}
	return generatedValue
}

func (a assignment) isOption() bool { return strings.HasPrefix(a.text, "-") }

// setsData reports whether the form shows a bare value to be data.
// In code, the same characters would be a variable or an expression.
func (a assignment) setsData(value, after string) bool {
	above, hasDigit := strings.TrimRight(a.above, " \t\r\n"), has(value, chars.IsDigit)
	switch {
	case a.isData:
		return endsLine(after) || strings.IndexByte("<, }", after[0]) >= 0 && !a.wrapped
	case a.operator == ">": // under an attribute's name there are also labels
		closes := strings.HasPrefix(skip(after, isSpace), "</") || strings.HasPrefix(after, "]]>")
		return closes && (a.isElement() || a.quoted && hasDigit)
	case a.wrapped:
		return false
	case a.operator == "":
		return a.isOption() && hasDigit || isOneOf(strings.TrimSpace(a.margin), "ENV") || strings.Contains(a.margin, "machine ") && strings.Contains(a.margin, " login ") ||
			a.startsLine() && endsLine(after) && (isOneOf(a.text, "requirepass masterauth") || hasDigit && !strings.Contains(a.margin, "#") && !has(a.text, chars.IsUpper))
	case a.operator == ":": // YAML, unless it is the last field of a literal or a type annotation
		inCode := above != "" && strings.IndexByte(",{(;", above[len(above)-1]) >= 0
		return a.startsLine() && endsLine(after) && a.spaced && !inCode && (hasDigit || !chars.IsUpper(value[0]) || !has(a.text, chars.IsLower))
	case hasDigit && strings.ContainsAny(value, "@!#") && has(value, chars.IsLetter):
		return true
	case a.spaced:
		property := strings.Count(a.text, ".") > 1 && !has(a.text, chars.IsUpper) || strings.Contains(a.text, "-")
		return a.margin == "" && endsLine(after) && (property && !strings.Contains(value, "_") || inSection(above))
	case a.isOption() || strings.HasSuffix(a.margin, "--set "):
		return true
	case !has(a.text, chars.IsLower): // an environment variable
		return (has(value, chars.IsLower) || hasDigit) && (endsLine(after) || strings.IndexByte(" ;\\\"'", after[0]) >= 0)
	case a.margin == "": // a properties file
		return endsLine(after) && (strings.Contains(a.text, ".") || a.text[0] == '_' || hasDigit || inSection(above))
	}
	return inConnectionString(a.margin)
}

// inConnectionString reports whether a line so far is a URL's query, or the settings of a connection.
func inConnectionString(margin string) bool {
	inString := strings.Count(margin, `"`)%2 == 1 || strings.Count(margin, "'")%2 == 1 || strings.Contains(margin, "://")
	last := margin[len(margin)-1]
	if inString && strings.IndexByte("?&;", last) >= 0 || last == ':' && strings.HasPrefix(margin, "//") {
		return true
	}
	for _, setting := range [...]string{"host=", "user=", "dbname=", "Server=", "Host=", "Source=", "Id=", "ID=", ":6379"} {
		if strings.Contains(margin, setting) {
			return inString || strings.HasSuffix(strings.TrimRight(margin, " "), ";")
		}
	}
	return false
}

func endsLine(s string) bool {
	s = skip(s, isBlank)
	return s == "" || s[0] == '\n' || s[0] == '\r' || s[0] == '#'
}

// inSection reports whether the lines above are settings under an INI file's [section].
func inSection(above string) bool {
	for above != "" {
		start := strings.LastIndexByte(above, '\n') + 1
		line := strings.TrimSpace(above[start:])
		if strings.HasPrefix(line, "[") && strings.HasSuffix(line, "]") {
			return !strings.ContainsAny(line, "(,")
		}
		if line != "" && line[0] != '#' && line[0] != ';' && !strings.Contains(line, "=") {
			break
		}
		above = above[:max(0, start-1)]
	}
	return false
}
