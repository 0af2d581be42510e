package secret

import (
	"regexp"
	"strings"
	"sync"

	"canvass/internal/lazy"
)

var tokenPatterns = sync.OnceValue(func() (patterns []func() *regexp.Regexp) {
	for _, t := range tokens {
		patterns = append(patterns, lazy.Regexp(t.pattern))
	}
	return patterns
})

// token hides the tokens of one kind in the word at an offset, if that starts with the prefix.
func (m *masker) token(kind int, prefix string, at int) {
	if at < m.tokenRead[kind] || !strings.HasPrefix(m.text[at:], prefix) || !m.startsWord(at) {
		return
	}
	end := at + len(argument(m.text[at:]))
	m.tokenRead[kind] = end
	if end-at < shortestToken {
		return
	}
	for _, match := range tokenPatterns()[kind]().FindAllStringSubmatchIndex(m.text[at:end], -1) {
		body := ""
		for group := match[2:]; len(group) > 0; group = group[2:] {
			if group[0] >= 0 {
				body += m.text[at+group[0] : at+group[1]]
			}
		}
		if isWords(body) {
			continue
		}
		for group := match[2:]; len(group) > 0; group = group[2:] {
			m.hide(at+group[0], at+group[1])
		}
		if !isSample(body) {
			m.record(tokens[kind].id, at+match[0], at+match[1])
		}
		if tokens[kind].id == "aws-access-key" {
			m.awsSecretNear(at + match[1])
		}
	}
}

const shortestToken = 16

// isToken reports whether all of a value is hidden as a vendor's token, but for its prefix.
func isToken(value string) bool {
	m := masker{page: page{text: value}}
	for i, t := range tokens {
		for prefix := range strings.FieldsSeq(t.prefixes) {
			m.token(i, prefix, 0)
		}
	}
	return m.masked != nil && m.masked[len(value)-1] == '*'
}

// awsSecretNear hides the secret half of a key pair, which has no prefix but
// often follows the id with no name, as in a CSV row or a constructor's arguments.
func (m *masker) awsSecretNear(at int) {
	const reach, length = 120, 40
	for limit := min(len(m.text), at+reach); at < limit; at++ {
		run := leading(m.text[at:min(len(m.text), at+length+1)], isBase64)
		if len(run) == length && looksRandom(run) {
			m.hide(at, at+length)
			m.record(awsSecretKey, at, at+length)
		}
		at += len(run)
	}
}
