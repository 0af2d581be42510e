package secret

import (
	"strings"

	"canvass/internal/chars"
)

// urlPassword hides the password in user:password@host, given the offset after "://".
func (m *masker) urlPassword(at int) {
	authority := leading(m.text[at:min(len(m.text), at+longestValue)], func(c byte) bool {
		return c > ' ' && c != '/' && c != '\\' && !isQuote(c)
	})
	host := strings.LastIndexByte(authority, '@')
	if host < 0 {
		// A password may hold a slash that nobody escaped.
		if user, rest, _ := strings.Cut(argument(m.cursorAt(at).rest), ":"); len(user) < len(authority) && !chars.IsDigit(m.text[at+len(authority)-1]) || len(authority)-len(user) > len(":65535") {
			if password, _, found := strings.Cut(rest, "@"); found && looksScrambled(password) && !isTemplate(password) {
				m.hideLiteral(urlPassword, at+len(user)+1, password)
			}
		}
		return
	}
	colon := strings.IndexByte(authority[:host], ':')
	if user := authority[:host]; colon < 0 || colon == host-1 || strings.HasSuffix(user, ":x-oauth-basic") { // a token may stand for the user
		m.hideGenerated(urlPassword, at, user)
		return
	}
	for _, end := range [...]int{host, colon + strings.IndexByte(authority[colon:], '@')} {
		if m.connectionPassword(at+colon+1, authority[colon+1:end]) {
			return
		}
	}
	m.hideGenerated(urlPassword, at+colon+1, authority[colon+1:host])
}

// dsnPassword hides the password in user:password@tcp(host), given the offset of the @.
func (m *masker) dsnPassword(at int) {
	login := trailing(m.text[max(0, at-longestName):at], func(c byte) bool { return c > ' ' && !isQuote(c) })
	if _, password, found := strings.Cut(login, ":"); found && !strings.HasPrefix(password, "//") {
		m.connectionPassword(at-len(password), password)
	}
}

// oraclePassword hides the password in jdbc:oracle:thin:user/password@host, given the offset of the user.
func (m *masker) oraclePassword(at int) {
	login, _, hasHost := strings.Cut(argument(m.cursorAt(at).rest), "@")
	if user, password, found := strings.Cut(login, "/"); found && hasHost {
		m.connectionPassword(at+len(user)+1, password)
	}
}

func (m *masker) connectionPassword(at int, password string) bool {
	if fallback, offset := interpolatedDefault(password); offset > 0 {
		at, password = at+offset, fallback
	}
	escaped := len(password) > 3 && password[0] == '%' && chars.IsDigit(password[1]) && isLiteral(password[1:])
	ok := (escaped || isLiteral(password)) && !strings.ContainsAny(password, "[]") || looksScrambled(password) && !isTemplate(password)
	if ok {
		m.hideLiteral(urlPassword, at, password)
	}
	return ok
}

// authorization hides the credential after a scheme such as "Bearer ".
func (m *masker) authorization(start, end int) {
	if !m.startsWord(start) {
		return
	}
	value := leading(m.text[end:], isTokenByte)
	after := m.text[end+len(value):]
	if len(value) < 8 || after != "" && after[0] > ' ' && strings.IndexByte(`\<;,`, after[0]) < 0 && !isQuote(after[0]) {
		return
	}
	// These words are also prose, and "Token name" declares a variable.
	before := strings.TrimRight(m.text[max(0, start-40):start], ` "':=>,]\`)
	inHeader := hasSuffixFold(before, "authorization")
	endsLiteral := after != "" && isQuote(after[0]) && !strings.EqualFold(m.text[start:end], "token ")
	encoded := has(value, chars.IsDigit) || strings.HasSuffix(value, "=") || inHeader && has(value[1:], chars.IsUpper) && has(value, chars.IsLower)
	if encoded && (inHeader || endsLiteral && len(value) >= 12) || looksGenerated(value) {
		m.hideLiteral(authorizationHeader, end, value)
	}
}
