package secret

import (
	"strings"

	"canvass/internal/chars"
)

// privateKey hides the body of a PEM, OpenSSH or PGP key, given the offset after
// the words PRIVATE KEY. The body is runs of base64 with only glue between them:
// line ends and their escapes, comment marks, and the joins between string
// literals. It ends at anything else, so it needs no END line, and a header with
// no body after it hides nothing.
func (m *masker) privateKey(at int) {
	const longestHeader = len("BEGIN SSH2 ENCRYPTED PRIVATE KEY")
	rest := strings.TrimPrefix(strings.TrimPrefix(m.text[at:], " BLOCK"), " ")
	if at < m.keyRead || !strings.HasPrefix(rest, "----") || !strings.Contains(m.text[max(0, at-longestHeader):at], "BEGIN ") {
		return
	}
	header := strings.LastIndex(m.text[:at], "BEGIN ")
	header -= len(trailing(m.text[:header], func(c byte) bool { return c == '-' }))
	inBody, inCode, hidden := false, false, 0
	for {
		if rest, inCode = skipGlue(rest, inCode); inCode {
			// Between two literals, only a prefix such as b"…" or a builder's call is not code.
			word := leading(rest, chars.IsLetter)
			if word == "" || !isOneOf(word, "b r u append") {
				break
			}
			rest = rest[len(word):]
			continue
		}
		if armor := armorHeader(rest); armor != "" && !inBody {
			rest = rest[len(armor):]
			continue
		}
		run := leading(rest, func(c byte) bool { return isBase64(c) || c == '=' })
		after := rest[len(run):]
		if !isKeyLine(run, after, inBody) {
			break
		}
		start := len(m.text) - len(rest)
		m.hide(start, start+len(run))
		rest, inBody = after, true
		if !isSample(run) {
			hidden += len(run)
		}
	}
	// The shortest keys take one full line, and documentation cuts its samples short.
	if hidden >= 60 && !strings.HasPrefix(rest, "...") && !strings.HasPrefix(rest, "…") {
		m.record(privateKey, header, len(m.text)-len(rest))
	}
	m.keyRead = len(m.text) - len(rest)
}

// skipGlue skips what may stand between two lines of a key. Each quote passes
// between a string literal and the code around it.
func skipGlue(s string, inCode bool) (rest string, stillInCode bool) {
	for len(s) > 0 {
		switch c := s[0]; {
		case c == '\\':
			s = strings.TrimLeft(s, `\`)
			if s != "" && strings.IndexByte("nrt", s[0]) >= 0 {
				s = s[1:]
			}
			continue
		case strings.HasPrefix(s, "&#10;") || strings.HasPrefix(s, "&#13;") || strings.HasPrefix(s, "&#xA;") || strings.HasPrefix(s, "&#xD;"):
			s = s[4:]
		case isQuote(c):
			inCode = !inCode
		case strings.HasPrefix(s, "// "):
			s = s[2:]
		case c <= ' ' || strings.IndexByte("+-*#>", c) >= 0:
		case inCode && strings.IndexByte(".,;&|<()", c) >= 0:
		default:
			return s, inCode
		}
		s = s[1:]
	}
	return s, inCode
}

// armorHeader returns the line such as "Proc-Type: 4,ENCRYPTED" that s starts with, if any.
func armorHeader(s string) string {
	name := leading(s, func(c byte) bool { return chars.IsLetter(c) || c == '-' })
	if !strings.HasPrefix(s[len(name):], ": ") || !isOneOf(name, "Proc-Type DEK-Info Version Comment Charset") {
		return ""
	}
	return leading(s, func(c byte) bool { return c != '\n' && c != '\\' && !isQuote(c) })
}

func isKeyLine(run, after string, inBody bool) bool {
	if run == "" || strings.HasPrefix(after, "(") || strings.Contains(strings.Trim(run, "="), "=") {
		return false
	}
	if looksRandom(run) || len(run) >= 40 && has(run, chars.IsUpper) || len(run) >= 16 && strings.HasPrefix(run, "MI") {
		return true
	}
	// The last line may be short.
	next, _ := skipGlue(after, false)
	padded := len(run)%4 == 0 && strings.HasSuffix(run, "=") && (after == "" || after[0] <= ' ' || after[0] == '\\')
	return inBody && (padded || strings.HasPrefix(next, "END ") || strings.HasPrefix(next, "=") && len(leading(next[1:], isBase64)) == 4)
}
