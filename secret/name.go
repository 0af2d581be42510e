package secret

import (
	"strings"

	"canvass/internal/chars"
)

const longestName = 80

// secretWords are what a name holds if it is of something secret, as in dbPassword or API_KEY_PROD.
const secretWords = "password passwd passphrase passcode pass pwd secret token key credential creds auth authorization cookie session sessionid salt pepper psk"

// A strength says which values are secrets under a name.
type strength int

const (
	noValue        strength = iota
	generatedValue          // STRIPE_KEY: most keys are of maps and caches
	mixedValue              // token: letters with digits, since a word is more likely a constant that the logic depends on
	anyValue                // password
)

// A name is one that may be of a secret, with the text around it.
type name struct {
	text     string
	strength strength
	above    string // the lines before its own, to a limit
	margin   string // its line up to the name, to a limit
}

// readName reads the name around the secret word text[word:end], and returns where it ends.
func readName(text string, word, end int) (n name, nameEnd int) {
	inName := func(c byte) bool { return chars.IsWord(c) || c == '.' || c == '-' }
	stem := trailing(text[max(0, word-longestName):word], inName)
	suffix := strings.TrimRight(leading(text[end:min(len(text), end+longestName)], inName), ".-")
	if n.strength = strengthAfter(suffix, text[word:end]); n.strength == noValue {
		return n, 0
	}
	n.strength = min(n.strength, strengthOf(stem, text[word:end]))
	start := word - len(stem)
	n.text = text[start : end+len(suffix)]
	n.above, n.margin = linesBefore(text, start)
	return n, end + len(suffix)
}

func linesBefore(text string, at int) (above, margin string) {
	before := text[max(0, at-2*longestValue):at]
	line := strings.LastIndexByte(before, '\n') + 1
	return before[:line], before[line:]
}

// strengthAfter is the most that a name can have if a suffix follows its secret word.
func strengthAfter(suffix, word string) strength {
	suffix = strings.TrimRight(suffix, "0123456789_")
	last := lastWord(suffix)
	switch {
	case suffix == "":
		return anyValue
	case suffix == "s" || suffix == "S":
		return generatedValue
	case chars.IsLower(suffix[0]) || chars.IsUpper(suffix[0]) && !has(word, chars.IsLower): // keyboard, AUTHOR
		return noValue
	case len(suffix) <= len(last)+1 && isOneOf(last, "prod production live dev development stage staging test qa uat local old new base value plain raw b equals"):
		return anyValue
	case isOneOf(last, "id ids name names file path dir url uri type size len length hash digest sha fingerprint arn ref version algorithm alg prefix pattern regex chars"):
		return noValue
	}
	return generatedValue
}

// strengthOf is that of the name stem+word.
func strengthOf(stem, word string) strength {
	qualifier := lastWord(stem)
	whole := stem == "" || !chars.IsLetter(stem[len(stem)-1]) || chars.IsUpper(word[0]) && chars.IsLower(stem[len(stem)-1]) // not bypass
	switch {
	case isOneOf(word, "key"):
		return strengthOfKey(strings.TrimRight(stem, "_-."), whole)
	case isOneOf(word, "token") && isOneOf(qualifier, "api auth access refresh bearer secret bot"),
		isOneOf(word, "pass pwd pw") && isOneOf(qualifier, "db pg mysql smtp mail email ftp ssh admin user root redis rabbitmq default store key require proxy ldap bind"),
		isOneOf(word, "auth") && isOneOf(qualifier, "master"):
		return anyValue
	case isOneOf(word, "token credential creds pass pwd pw psk") && (whole || len(word) > 4), isOneOf(word, "auth") && strings.HasSuffix(stem, "_"):
		return mixedValue
	case !isOneOf(word, "password passwd passphrase passcode secret"):
		if whole || isOneOf(qualifier, "o j") {
			return generatedValue
		}
		return noValue
	case isOneOf(qualifier, "hash require requires allow use has is show hide enable disable validate verify check reset forgot change confirm "+
		"encrypt store remember existing invalid wrong missing enter prompt ask skip label empty") && !isOneOf(qualifier+word, "hashsecret storepassword encryptsecret"):
		return generatedValue // a switch, or a message, about a password
	}
	return anyValue
}

func strengthOfKey(stem string, whole bool) strength {
	endsWith := func(qualifiers string) bool {
		for qualifier := range strings.SplitSeq(qualifiers, " ") {
			if hasSuffixFold(stem, qualifier) {
				return true
			}
		}
		return false
	}
	switch {
	case stem == "":
		return generatedValue
	case endsWith("secret api secret_access secretaccess"):
		return anyValue
	case endsWith("access private signing encryption master auth app client license account session subscription hmac jwt shared consumer"):
		return mixedValue
	case !whole || endsWith("public pub publishable cache foreign sort partition idempotency gpg host"):
		return noValue
	}
	return generatedValue
}

// lastWord returns the last word of a name in snake, kebab or camel case.
func lastWord(s string) string {
	s = strings.TrimRight(s, "_-.0123456789")
	small := trailing(s, chars.IsLower)
	if small == "" {
		return trailing(s, chars.IsUpper)
	}
	start := len(s) - len(small)
	if start > 0 && chars.IsUpper(s[start-1]) {
		start--
	}
	return s[start:]
}

// atMost returns the name as it counts where the form leaves more doubt.
func (n name) atMost(limit strength) name {
	n.strength = min(n.strength, limit)
	return n
}

// startsLine allows for the marks of a list, a diff and a comment.
func (n name) startsLine() bool { return strings.Trim(n.margin, " \t-+#") == "" }

// isElement reports whether the name opens an XML element, as in <password> or <wsse:Password>.
func (n name) isElement() bool {
	margin := n.margin
	if prefixed, found := strings.CutSuffix(margin, ":"); found {
		margin = strings.TrimSuffix(prefixed, trailing(prefixed, chars.IsAlnum))
	}
	return strings.HasSuffix(margin, "<")
}
