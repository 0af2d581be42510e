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
	colon, host := strings.IndexByte(authority, ':'), strings.LastIndexByte(authority, '@')
	if colon < 0 || host <= colon {
		return
	}
	for _, end := range [...]int{host, colon + strings.IndexByte(authority[colon:], '@')} {
		if password := authority[colon+1 : end]; isLiteral(password) && !strings.ContainsAny(password, "[]") {
			m.hideLiteral(at+colon+1, password, true)
			return
		}
	}
}

// authorization hides the credential after a scheme such as "Bearer ".
func (m *masker) authorization(start, end int) {
	if !m.startsWord(start) {
		return
	}
	value := leading(m.text[end:], func(c byte) bool { return isBase64(c) || strings.IndexByte("_-.~=", c) >= 0 })
	after := m.text[end+len(value):]
	if len(value) < 8 || after != "" && after[0] > ' ' && after[0] != '\\' && !isQuote(after[0]) {
		return
	}
	// These words are also prose, and "Token name" declares a variable.
	before := strings.TrimRight(m.text[max(0, start-40):start], ` "':=>,]`)
	inHeader := hasSuffixFold(before, "authorization")
	endsLiteral := after != "" && isQuote(after[0]) && !strings.EqualFold(m.text[start:end], "token ")
	encoded := has(value, chars.IsDigit) || strings.HasSuffix(value, "=") || inHeader && has(value[1:], chars.IsUpper) && has(value, chars.IsLower)
	if encoded && (inHeader || endsLiteral && len(value) >= 12) || looksGenerated(value) {
		m.hide(end, end+len(value))
	}
}
