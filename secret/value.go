package secret

import (
	"strings"
	"unicode/utf8"

	"canvass/internal/chars"
)

// settingWords stand where a value would in schemas, types, switches and validation rules.
const settingWords = "true false yes no on off null nil none undefined empty string str bytes text bool boolean number int integer varchar char function object " +
	"required optional nullable sometimes confirmed present filled prohibited exclude min max length same origin different current new " +
	"inherit include omit write read only hidden visible enabled disabled always never auto prompt ask allow deny any env file " +
	"plain plaintext cleartext hash hashed encrypted md sha bcrypt scrypt argon id pbkdf crypt scram noop basic bearer " +
	"password passwords confirmation confirm field input secret token"

// holds reports whether a value is a secret under this name.
func (n name) holds(value string) bool {
	if len(value) < 4 || n.strength == noValue || isPath(value) || isVersion(value) {
		return false
	}
	if looksScrambled(value) {
		return !isTemplate(value) && (len(value) >= 12 || !isOneOf(n.text, "key keys"))
	}
	if n.strength > generatedValue && looksOpaque(value) && !asksForValue(value) && !isMemberPath(value) {
		return true
	}
	if n.strength == generatedValue || !isLiteral(value) || isTemplate(value) {
		return n.strength > generatedValue && n.holdsPhrase(value)
	}
	if isSetting(value) || isMemberPath(value) && !has(value, chars.IsDigit) || asksForValue(value) || n.labels(value) {
		return false
	}
	if n.strength == anyValue {
		return has(value, chars.IsDigit) || !has(value, chars.IsLetter) || !echoes(n.text, value)
	}
	return looksRandom(value) || len(value) >= 8 && has(value, chars.IsDigit) && (has(value, chars.IsLower) || len(value) >= 16 && !strings.Contains(value, "_")) && !isMemberPath(value)
}

// holdsPhrase tells a passphrase from a label or a message, which has a capital or a word of grammar.
func (n name) holdsPhrase(value string) bool {
	if n.strength != anyValue || !strings.Contains(strings.TrimSpace(value), " ") || value[0] == ' ' ||
		skip(value, func(c byte) bool { return chars.IsLower(c) || chars.IsDigit(c) || c == ' ' }) != "" {
		return false
	}
	for word := range strings.FieldsSeq(value) {
		if isOneOf(word, "a an the is are be not must of to for in or and de your enter invalid wrong missing key") || isOneOf(word, settingWords) {
			return false
		}
	}
	return true
}

// labels reports whether a value is the name's translation: a word with a capital
// or in another script, among lines that give phrases.
func (n name) labels(value string) bool {
	if !startsPhrase(value) || has(value, chars.IsDigit) && value[0] < utf8.RuneSelf || strings.ContainsAny(value, "!@#$") {
		return false
	}
	phrases := 0
	for line := range strings.Lines(n.above) {
		line = strings.TrimRight(line, ", \r\n")
		if line == "" || !isQuote(line[len(line)-1]) {
			continue
		}
		text := line[strings.LastIndexByte(line[:len(line)-1], line[len(line)-1])+1:]
		if startsPhrase(text) && (strings.Contains(text, " ") || text[0] >= utf8.RuneSelf) && !strings.Contains(text, "=") {
			phrases++
		}
	}
	return phrases >= 3 || value[0] >= utf8.RuneSelf && !has(value, chars.IsDigit) && strings.ContainsAny(n.margin, `"'`)
}

func startsPhrase(s string) bool { return chars.IsUpper(s[0]) || s[0] >= utf8.RuneSelf }

// isVersion knows a dependency such as "auth-token": "^4.0.0".
func isVersion(s string) bool {
	return strings.Count(s, ".") == 2 && strings.Trim(strings.TrimLeft(s, "^~>=v"), "0123456789.x") == ""
}

// isSetting reports whether a value is a rule such as required|min:8, or is made of setting words, as argon2id is.
func isSetting(value string) bool {
	if first := leading(value, func(c byte) bool { return chars.IsLower(c) || c == '_' }); first != "" && first != value {
		if mark := value[len(first)]; mark == '|' && !has(value, chars.IsDigit) || strings.IndexByte("|:,=", mark) >= 0 && isOneOf(first, settingWords) {
			return true
		}
	}
	words := 0
	for word := range strings.FieldsFuncSeq(value, func(r rune) bool { return r < 0x80 && !chars.IsLetter(byte(r)) }) {
		// With a number or a symbol, these are weak passwords.
		words++
		if !isOneOf(word, settingWords) || isOneOf(word, "password secret token") && (has(value, chars.IsDigit) || strings.ContainsAny(value, "!@")) {
			return false
		}
	}
	return words > 0
}

// asksForValue reports whether a value is plainly one to fill in. It stays readable, so that an agent can tell.
func asksForValue(value string) bool {
	return strings.Trim(value, "xX-_.") == "" ||
		textureOf(value).moves <= 1 && !chars.IsDigit(value[len(value)-1]) && (isOneOf(leading(value, chars.IsLetter), "your placeholder redacted") || isOneOf(lastWord(value), "here"))
}

// isTemplate reports whether s has an interpolation, is a regular expression, or is the code between two literals.
func isTemplate(s string) bool {
	for _, mark := range [...]string{"${", "#{", "{{", "$(", "<%", "<?", "(?", "a-z", "A-Z", "0-9]", `\d`, `\w`, "%Y-%m", "%H:%M"} {
		if strings.Contains(s, mark) && (mark[1] != '-' || strings.Contains(s, "[")) {
			return true
		}
	}
	if _, field, found := strings.Cut(s, "{"); found && strings.HasPrefix(skip(field, func(c byte) bool { return chars.IsWord(c) || c == '.' }), "}") {
		return true
	}
	first, last := s[0], s[len(s)-1]
	return first == last && strings.IndexByte("+.,&%", first) >= 0 || first == '^' && last == '$' || strings.HasPrefix(s, ".*")
}

// isMemberPath reports whether s reads as an expression such as config.db.password or p->key.
func isMemberPath(s string) bool {
	rest := skip(s, func(c byte) bool { return chars.IsWord(c) || c == '.' })
	return rest == "" && strings.Contains(s, ".") && !looksGenerated(s) && (len(s) < 24 || !looksScrambled(s)) || strings.Contains(s, "->") || strings.Contains(s, "::")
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
	return strings.Contains(s, "://") || strings.HasPrefix(s, "./") || strings.Contains(s, "../") || strings.HasPrefix(s, "~/") || s[0] == '/' && !looksRandom(s) && (strings.Contains(s[1:], "/") || !looksScrambled(s)) ||
		strings.Contains(s, ".") && isOneOf(s[strings.LastIndexByte(s, '.')+1:], "pem key crt json txt yml yaml p12 jks")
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
		case c <= ' ' || isQuote(c) || c == '{' || c == '\\' || c == '[' && strings.HasSuffix(s, "]"):
			return false
		case c == '(' && strings.IndexByte(s[i:], ')') >= 0 && (len(s) < 32 || !looksRandom(s) || strings.Contains(s, "$(")):
			return false
		case c == '%' && i+1 < len(s) && strings.IndexByte("svq", s[i+1]) >= 0 && !looksRandom(s):
			return false
		}
	}
	return true
}

// interpolatedDefault returns the default in ${NAME:-default} or ${NAME:default}, and its offset or 0.
func interpolatedDefault(s string) (value string, offset int) {
	rest, found := strings.CutPrefix(s, "${")
	if !found {
		return "", 0
	}
	rest = skip(rest, func(c byte) bool { return chars.IsWord(c) || c == '.' || c == '-' && strings.Contains(s, ":") })
	for _, operator := range [...]string{":-", ":=", ":", "-", "="} {
		if after, found := strings.CutPrefix(rest, operator); found {
			after = strings.TrimLeft(after, `"'`)
			value = leading(after, func(c byte) bool { return c > ' ' && c != '}' && !isQuote(c) })
			if operator == ":" && !has(value, chars.IsLetter) && strings.Contains(value, ":") { // a substring
				break
			}
			return value, len(s) - len(after)
		}
	}
	return "", 0
}
