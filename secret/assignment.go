package secret

import (
	"strings"

	"canvass/internal/chars"
)

const (
	longestName  = 80
	longestValue = 512
)

// secretWords end the name of something secret, as in dbPassword or API_KEY.
var secretWords = [...]string{"password", "passwd", "passphrase", "pass", "pwd", "secret", "token", "key", "key_base", "credential", "credentials", "_auth"}

// An assignment is a name, an operator, and the text that follows.
type assignment struct {
	before   string // the text before the name, to a limit
	name     string
	operator string
	spaced   bool   // there is a space before or after the operator
	rest     string // from the value on
	// A password may be any word. Under a vaguer name, such as token or pass, a
	// word is more likely a constant that the logic depends on.
	anyWord bool
}

// assignment hides a literal that is given to a name, of which text[word:end] is the secret word.
func (m *masker) assignment(word, end int) {
	a, ok := readOperator(skip(m.text[end:], chars.IsDigit))
	if !ok {
		return
	}
	stem := trailing(m.text[max(0, word-longestName):word], func(c byte) bool { return chars.IsWord(c) || c == '.' || c == '-' })
	start := word - len(stem)
	a.before, a.name = m.text[max(0, start-2*longestValue):start], m.text[start:end]
	if a.anyWord, ok = classifyName(stem, m.text[word:end]); !ok {
		return
	}
	at := len(m.text) - len(a.rest)
	a.rest = a.rest[:min(len(a.rest), longestValue)]
	if value, offset, ok := quotedValue(a.rest); ok {
		if a.isSecret(value) {
			m.hideLiteral(at+offset, value, a.rest[offset-1] != '\'')
		}
	} else if value := a.bareValue(); a.isSecret(value) {
		m.hideLiteral(at, value, true)
	}
}

// classifyName says whether stem+word names a secret, and whether any word may be its value.
func classifyName(stem, word string) (anyWord, ok bool) {
	qualifiedBy := func(qualifiers string) bool {
		for qualifier := range strings.SplitSeq(qualifiers, " ") {
			if hasSuffixFold(strings.TrimRight(stem, "_-."), qualifier) {
				return true
			}
		}
		return false
	}
	switch {
	case isOneOf(word, "key key_base"):
		anyWord = qualifiedBy("secret api secret_access secretaccess")
		return anyWord, anyWord || qualifiedBy("access private signing encryption master auth app client license account session subscription hmac jwt")
	case isOneOf(word, "token"):
		return qualifiedBy("api auth access refresh bearer secret bot"), true
	case isOneOf(word, "pass pwd"):
		whole := stem == "" || !chars.IsLetter(stem[len(stem)-1]) || chars.IsUpper(word[0]) && chars.IsLower(stem[len(stem)-1]) // not bypass
		return qualifiedBy("db mysql smtp mail admin user root redis"), whole
	}
	return isOneOf(word, "password passwd passphrase secret"), true
}

// readOperator reads from the end of a name to the start of its value.
func readOperator(s string) (a assignment, ok bool) {
	quoted := s != "" && isQuote(s[0])
	if quoted {
		s = strings.TrimPrefix(s[1:], "]")
	} else if strings.HasPrefix(s, `\"`) {
		s, quoted = s[2:], true
	}
	rest := skip(s, isBlank)
	if rest == "" || strings.IndexByte("=:!,>(?[sSv", rest[0]) < 0 {
		return a, false
	}
	for _, declared := range [...]string{"string ", ": string ", ": String ", ": str ", ": &str ", "[] "} {
		if after, found := strings.CutPrefix(rest, declared); found && strings.HasPrefix(after, "=") {
			rest = after
		}
	}
	for _, operator := range [...]string{"===", "!==", "==", "!=", ":=", "=>", "?=", "=", ":", ",", ">", "(", "value="} {
		if after, found := strings.CutPrefix(rest, operator); found {
			a = assignment{operator: operator, rest: skip(after, isBlank)}
			a.spaced = len(s)-len(a.rest) > len(operator)
			return a, quoted || operator != ","
		}
	}
	return a, false
}

// quotedValue returns the contents of the string literal that s starts with, and their offset.
func quotedValue(s string) (value string, offset int, ok bool) {
	for _, prefix := range [...]string{"", "b", "r", "u", "@", `\`, "[]byte("} {
		if rest, found := strings.CutPrefix(s, prefix); found && rest != "" && isQuote(rest[0]) {
			value, _, closed := strings.Cut(rest[1:], rest[:1])
			// A backquote runs a command in several languages.
			if !closed || rest[0] == '`' && !looksRandom(value) {
				value = ""
			}
			return strings.TrimSuffix(value, `\`), len(prefix) + 1, true
		}
	}
	return "", 0, false
}

// bareValue returns the unquoted value, if its setting shows that it is data.
// In code, the same characters would be a variable or an expression.
func (a assignment) bareValue() string {
	value := leading(a.rest, func(c byte) bool { return c > ' ' && !isQuote(c) && strings.IndexByte(`;,<\`, c) < 0 })
	if query := strings.HasSuffix(a.before, "?") || strings.HasSuffix(a.before, "&"); query {
		value, _, _ = strings.Cut(value, "&")
	}
	after := a.rest[len(value):]
	if value == "" || strings.ContainsAny(value, "()[]|") || !chars.IsAlnum(value[0]) && !looksRandom(value) || isMemberPath(value) {
		return ""
	}
	lineStart := strings.LastIndexByte(a.before, '\n') + 1
	above, margin := strings.TrimRight(a.before[:lineStart], " \t\r\n"), a.before[lineStart:]
	startsLine := strings.Trim(margin, " \t-+#") == ""
	next := skip(after, isBlank)
	endsLine := next == "" || next[0] == '\n' || next[0] == '\r' || next[0] == '#'

	isData := false
	switch {
	case a.operator == ">":
		isData = strings.HasSuffix(margin, "<") && strings.HasPrefix(after, "</")
	case a.operator != "=" && a.operator != ":":
	case looksGenerated(value):
		isData = true
	case a.operator == ":": // YAML, unless it is the last field of a literal or a type annotation
		inCode := above != "" && strings.IndexByte(",{(;", above[len(above)-1]) >= 0
		isData = startsLine && endsLine && a.spaced && !inCode && (has(value, chars.IsDigit) || !chars.IsUpper(value[0]) || !has(a.name, chars.IsLower))
	case a.spaced:
		isData = margin == "" && endsLine && inSection(above)
	case strings.HasPrefix(a.name, "--"):
		isData = true
	case !has(a.name, chars.IsLower): // an environment variable
		isData = (has(value, chars.IsLower) || has(value, chars.IsDigit)) && (endsLine || after[0] == ' ' || isQuote(after[0]))
	case margin == "": // a properties file
		isData = endsLine && (strings.Contains(a.name, ".") || has(value, chars.IsDigit) || inSection(above))
	default: // a query or a connection string
		inString := strings.ContainsAny(margin, `"'`) || strings.Contains(margin, "://")
		isData = inString && strings.IndexByte("?&;", margin[len(margin)-1]) >= 0
	}
	if !isData {
		return ""
	}
	return value
}

// isMemberPath reports whether s reads as an expression such as config.db.password or p->key.
func isMemberPath(s string) bool {
	rest := skip(s, func(c byte) bool { return chars.IsWord(c) || c == '.' })
	return rest == "" && strings.Contains(s, ".") && !looksGenerated(s) || strings.Contains(s, "->") || strings.Contains(s, "::")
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

// notSecrets are words that stand where a value would, in schemas, types and switches.
const notSecrets = "true false null none undefined string bytes text bool boolean number required optional " +
	"inherit include omit same-origin write read hidden password secret token"

func (a assignment) isSecret(value string) bool {
	if len(value) < 4 || !isLiteral(value) || isPath(value) || isOneOf(value, notSecrets) {
		return false
	}
	if a.operator == "," || a.operator == "(" { // more often a list of names, or a look-up
		setter := a.operator == "," && !has(a.name, chars.IsLower) || strings.Contains(a.name, "set")
		return has(value, chars.IsDigit) && (looksRandom(value) || setter && a.anyWord && has(value, chars.IsLower))
	}
	if a.anyWord {
		return has(value, chars.IsDigit) || !has(value, chars.IsLetter) || !echoes(a.name, value)
	}
	return looksRandom(value) || len(value) >= 8 && has(value, chars.IsDigit) && has(value, chars.IsLower) && !isMemberPath(value)
}

// echoes reports whether a name ends with all the letters of a value, as in
// KeyDBPassword = "db_password", where the value only names a setting.
func echoes(name, value string) bool {
	notLetter := func(c byte) bool { return !chars.IsLetter(c) }
	for {
		name, value = name[:len(name)-len(trailing(name, notLetter))], value[:len(value)-len(trailing(value, notLetter))]
		if name == "" || value == "" || name[len(name)-1]|' ' != value[len(value)-1]|' ' {
			return value == ""
		}
		name, value = name[:len(name)-1], value[:len(value)-1]
	}
}

func isPath(s string) bool {
	return strings.Contains(s, "://") || strings.Contains(s, "./") || strings.HasPrefix(s, "~/") || s[0] == '/' && !looksRandom(s)
}

// isLiteral reports whether s cannot be an interpolation, a format, a command,
// or the code between two string literals, as in "password="+password+"&".
func isLiteral(s string) bool {
	if s == "" || strings.IndexByte(".,;:&|%)]<?", s[0]) >= 0 || s[0] == '+' && (!looksRandom(s) || strings.HasSuffix(s, "+")) {
		return false
	}
	if s[0] == '$' && len(s) > 1 && !chars.IsDigit(s[1]) {
		return false
	}
	for i := range len(s) {
		switch c := s[i]; {
		case c <= ' ' || isQuote(c) || c == '{' || c == '\\':
			return false
		case c == '(' && strings.IndexByte(s[i:], ')') >= 0 && (len(s) < 32 || !looksRandom(s) || strings.Contains(s, "$(")):
			return false
		case c == '%' && i+1 < len(s) && strings.IndexByte("svq", s[i+1]) >= 0 && !looksRandom(s):
			return false
		}
	}
	return true
}

// hideLiteral hides a value that starts at an offset. Where a shell or PHP would
// expand a $name in it, that stays visible.
func (m *masker) hideLiteral(at int, value string, expands bool) {
	for i := 0; i < len(value); i++ {
		if expands && value[i] == '$' && (i == 0 || value[i-1] != '$') {
			if name := leading(value[i+1:], chars.IsWord); name != "" && !chars.IsDigit(name[0]) && !looksRandom(name) {
				i += len(name)
				if strings.HasPrefix(value[i+1:], "[") || strings.HasPrefix(value[i+1:], "->") {
					return
				}
				continue
			}
		}
		m.hide(at+i, at+i+1)
	}
}
