package secret

import "strings"

// commands take a password after one of their flags or, with none, as any word of the line.
var commands = [...]struct{ program, flags string }{
	{"curl", "-u --user -U --proxy-user"}, {"mysql", "-p"}, {"mariadb", "-p"}, {"sshpass", "-p"}, {"redis-cli", "-a"}, {"mongo", "-p"},
	{"login ", "-p"}, {"sqlcmd", "-P"}, {"ldap", "-w"}, {"zip ", "-P"}, {"mosquitto_", "-P"}, {"openssl", "-k"},
	{"htpasswd", ""}, {"chpasswd", ""}, {"--password-stdin", ""}, {"sqlplus", ""}, {"rabbitmqctl", ""}, {"net user ", ""}, {":5432:", ""},
}

// commandPassword hides the password on a command's line, as in `curl -u USER:PASSWORD`
// and `mysql -pPASSWORD`, given where the program's name starts and ends.
func (m *masker) commandPassword(start, end int, flags string) {
	c := m.cursorAt(end)
	if flags == "" {
		_, margin := linesBefore(m.text, start)
		line, _, _ := strings.Cut(c.rest, "\n")
		if start >= m.lineRead {
			m.lineRead = end + len(line)
			m.hideGenerated(assignedSecret, start-len(margin), m.text[start-len(margin):m.lineRead])
		}
		return
	}
	if !m.startsWord(start) {
		return
	}
	program := m.text[start:end]
	for c.rest != "" {
		c.skip(func(c byte) bool { return c > ' ' })
		c.skip(isBlank)
		if continued := m.text[c.at()-1] == '\\'; continued && c.take("\n", "\r\n") != "" {
			c.skip(isBlank)
		}
		if c.rest == "" || c.rest[0] <= ' ' || strings.IndexByte("|&;", c.rest[0]) >= 0 {
			return
		}
		for flag := range strings.FieldsSeq(flags) {
			if value := c; value.take(flag) != "" {
				m.flagValue(program, value)
			}
		}
	}
}

func (m *masker) flagValue(program string, c cursor) {
	joined := c.take(" ", "=") == ""
	c.skip(isBlank)
	if isOneOf(program, "mysql mariadb") != joined && !isOneOf(program, "curl sshpass") { // after `mysql -p ` comes the database
		return
	}
	c.take(`"`, "'", `\"`)
	if isOneOf(program, "curl") {
		user := leading(c.rest, func(c byte) bool { return c > ' ' && c != ':' })
		at := c.at()
		c.rest = c.rest[len(user):]
		if c.take(":") == "" {
			return
		}
		if argument(c.rest) == "" { // a key may stand for the user
			m.hideGenerated(assignedSecret, at, user)
		}
	}
	password := argument(c.rest)
	isPorts := strings.Contains(password, ":") && strings.Trim(password, "0123456789:.") == ""
	if looksScrambled(password) && !isTemplate(password) || isLiteral(password) && !strings.ContainsAny(password, "$%{}()[]<>|&;") && (joined || password[0] != '-') && !isPorts {
		m.hideLiteral(assignedSecret, c.at(), password)
	}
}

func argument(s string) string {
	return leading(s, func(c byte) bool { return c > ' ' && c != '\\' && !isQuote(c) })
}
