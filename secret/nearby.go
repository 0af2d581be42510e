package secret

// The forms in which a value stands apart from its name.

import (
	"strings"

	"canvass/internal/chars"
)

// paired hides a value that has a label of its own, as after `name: DB_PASSWORD`,
// `<key>API_KEY</key>` or `variable "db_password" {`.
func (m *masker) paired(n name, c cursor) bool {
	label := strings.TrimRight(n.margin, "\"' \t:=>")
	opens := strings.TrimLeft(c.rest, "\"' :=")
	isEntry := len(label) < len(n.margin) && isOneOf(lastWord(label), "name key variable") && (strings.ContainsAny(n.margin[len(label):], `:=>"'`))
	isBlock := strings.Trim(n.margin, " \t\"'") == "" && len(opens) < len(c.rest) && (endsLine(opens) || opens[0] == '{')
	if !isEntry && !isBlock {
		return false
	}
	depth := len(leading(n.margin, func(c byte) bool { return isBlank(c) || c == '-' }))
	if isBlock {
		depth++
	}
	inPlist := strings.HasPrefix(c.rest, "</key>")
	for c.rest != "" {
		before := m.text[c.at()-1]
		word := leading(c.rest, func(c byte) bool { return chars.IsWord(c) || c == '-' })
		if word == "" || word[0] == '-' {
			if c.rest[0] == '\n' && len(leading(c.rest[1:], isBlank)) < depth || c.take("}", "/>", "- ") != "" {
				break
			}
			c.rest = c.rest[1:]
			continue
		}
		c.rest = c.rest[len(word):]
		isValue := isOneOf(lastWord(word), "value default") || inPlist && word == "string"
		if before == '/' || !isValue && !isOneOf(lastWord(word), "name key variable property") {
			continue
		}
		a := readAssignment(n, c)
		if a.operator == "" || a.operator == "," || a.operator == "(" {
			continue
		}
		a.isData = a.isData || a.operator == ">" || a.operator == ":" && !a.wrapped && !strings.ContainsAny(n.margin, `"'`)
		return isValue && m.assigned(a)
	}
	return false
}

// literalsAfter hides the secrets among the string literals in the rest of a
// statement, as in `secret = env.SECRET || "…"` and `key = []byte("…")`.
func (m *masker) literalsAfter(n name, c cursor) {
	c.take(`"`, "'")
	start, depth := c.at(), 0
	for c.rest != "" {
		switch c.rest[0] {
		case '"', '\'':
			value, at, _ := c.literal()
			if value == "" {
				c.rest = c.rest[1:]
				break
			}
			limit := generatedValue
			if leadsToDefault(m.text[start:c.at()]) {
				limit = anyValue
			}
			if n := n.atMost(limit); n.holds(value) {
				m.hideValue(n, at, value)
			}
			c.rest = c.rest[at-c.at()+len(value):]
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
		case ',', ';':
			if depth <= 0 && c.at() > start {
				return
			}
		case '\n':
			line, next := strings.TrimRight(m.text[start:c.at()], " \r"), skip(c.rest, isSpace)
			continues := line != "" && (strings.IndexByte("=(|?", line[len(line)-1]) >= 0 || depth > 0 && strings.HasSuffix(line, `",`))
			if !continues && !strings.HasPrefix(next, "||") && !strings.HasPrefix(next, "??") && (!strings.HasPrefix(next, `- "`) || !strings.HasSuffix(line, ":")) {
				return
			}
		}
		c.rest = c.rest[min(1, len(c.rest)):]
	}
}

// leadsToDefault reports whether a literal after this code is what a setting falls back on.
func leadsToDefault(code string) bool {
	code = strings.TrimRight(code, " \t\r\n(=")
	for _, mark := range [...]string{"||", "??", "?:", " or", "default", "orElse", "unwrap_or"} {
		if strings.HasSuffix(code, mark) {
			return true
		}
	}
	return (strings.HasSuffix(code, `",`) || strings.HasSuffix(code, "',")) && (strings.Contains(code, "env") || strings.Contains(code, "Env"))
}

// literalBefore hides a value that comes before its name, as in `"…" == password`
// and `<add value="…" key="password"/>`.
func (m *masker) literalBefore(n name, start int) {
	before := strings.TrimRight(m.text[max(0, start-longestValue):start], ` "'$`)
	for _, link := range [...]string{"===", "==", "!=", ".equals(", "name=", "key=", "name:", `"name":`} {
		rest, found := strings.CutSuffix(before, link)
		if !found {
			continue
		}
		rest = strings.TrimRight(rest, " \r\n,")
		closed := strings.TrimRight(rest, `"'`)
		value := trailing(closed, func(c byte) bool { return c > ' ' && !isQuote(c) })
		labelled := isOneOf(lastWord(strings.TrimRight(closed[:len(closed)-len(value)], `"' :=`)), "value")
		if compared := strings.IndexByte("=!.", link[0]) >= 0; compared && closed != rest || !compared && labelled {
			m.hideValue(n.atMost(mixedValue), start-len(m.text[max(0, start-longestValue):start])+len(closed)-len(value), value)
		}
		return
	}
}

// credentialCalls take a password or a key with no name. Each has the place of
// that argument, from 1, or 0 where only its look tells it from the others.
var credentialCalls = [...]struct {
	opening string
	place   int
}{
	{"getConnection(", 3}, {"mysqli_connect(", 3}, {"mysql_connect(", 3}, {"mysqli(", 3}, {"PDO(", 3}, {"Sequelize(", 3}, {"PlainAuth(", 3},
	{"BasicAuth(", 2}, {"basic_auth(", 2}, {"DigestAuth(", 2}, {"NetworkCredential(", 2}, {"PasswordAuthentication(", 2}, {"PasswordCredentials(", 2},
	{"UserPassword(", 2}, {"auth=(", 2}, {"auth = (", 2}, {"jwt.sign(", 2}, {"jwt.verify(", 2}, {"jwt.encode(", 2}, {"jwt.decode(", 2}, {"createHmac(", 2},
	{"cookieParser(", 1}, {"hmac.new(", 0}, {"hash_hmac(", 0}, {"HMAC256(", 1}, {"SignedString(", 0}, {"CookieStore(", 0}, {"NewCipher(", 0}, {"Fernet(", 0},
	{"login(", 0}, {"connect(", 0}, {"authenticate(", 0}, {"bind_s(", 0}, {"ldap_bind(", 3}, {"hashpw(", 0}, {"bcrypt.compare(", 0}, {"bcrypt.hash(", 0}, {"hashSync(", 0}, {"Stripe(", 0},
	{"_user(", 0}, {"createUser(", 0}, {"superuser(", 0}, {"SecureString ", 0}, {"signWith(", 0}, {"Credentials.basic(", 2}, {"AuthTokens.basic(", 2},
}

// arguments hides the secrets among a call's arguments, which start at an offset.
func (m *masker) arguments(at, secretPlace int) {
	c, place, depth := m.cursorAt(at), 1, 0
	for c.rest != "" && depth >= 0 {
		switch c.rest[0] {
		case '"', '\'':
			value, start, _ := c.literal()
			n := name{strength: generatedValue}
			if place == secretPlace && depth == 0 && !strings.HasSuffix(strings.TrimRight(m.text[at:c.at()], " "), "=") {
				n.strength = anyValue
			}
			if n.holds(value) {
				m.hideValue(n, start, value)
			}
			c.rest = c.rest[start-c.at()+len(value):]
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
		case '\n':
			if m.text[at-1] != '(' { // a command
				return
			}
		case ',':
			if depth == 0 {
				place++
			}
		}
		c.rest = c.rest[min(1, len(c.rest)):]
	}
}

// identified hides the password of SQL's IDENTIFIED BY, given the offset after the first word.
func (m *masker) identified(at int) {
	c := m.cursorAt(at)
	if c.take("WITH ", "with ") != "" {
		c.skip(chars.IsWord)
		c.skip(isBlank)
	}
	if c.take("BY ", "by ") != "" {
		m.assigned(readAssignment(name{text: "PASSWORD", strength: anyValue}, cursor{m.text[c.at()-1 : c.end], c.end}))
	}
}

// manifest hides the data of a Kubernetes Secret, whatever its names, given the offset of its kind.
func (m *masker) manifest(at int) {
	if at < m.manifestRead || at > 0 && m.text[at-1] != '\n' || !endsLine(m.text[at+len("kind: Secret"):]) {
		return
	}
	at = m.manifestRead + strings.LastIndex(m.text[m.manifestRead:at], "\n---") + 1
	at -= len(trailing(m.text[:at], func(c byte) bool { return c != '\n' }))
	document, _, _ := strings.Cut(m.text[at:], "\n---")
	m.manifestRead = at + len(document)
	inData := false
	for line := range strings.Lines(document) {
		setting, _, _ := strings.Cut(strings.TrimRight(line, " \r\n"), " #")
		if setting != "" && setting[0] > ' ' && setting[0] != '#' {
			inData = setting == "data:" || setting == "stringData:"
		} else if setting = strings.TrimRight(setting, `"'`); inData {
			value := trailing(setting, isTokenByte)
			label := strings.Trim(setting[:len(setting)-len(value)], ` "'`)
			encoded := len(value) >= 8 && len(value)%4 == 0 && has(value[1:], chars.IsUpper) && skip(strings.TrimRight(value, "="), isBase64) == ""
			if (label == "" || strings.HasSuffix(label, ":")) && (encoded || looksScrambled(value)) {
				m.hideLiteral(assignedSecret, at+len(setting)-len(value), value)
			}
		}
		at += len(line)
	}
}
