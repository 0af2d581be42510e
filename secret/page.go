package secret

import (
	"strings"

	"canvass/internal/chars"
)

// A page is a text, with what has been hidden of it so far.
type page struct {
	text   string
	masked []byte // a copy, made at the first secret
	found  []Found

	valueStart, valueEnd int // the last value hidden, in which a secret word is no name
}

func (p *page) record(kind string, start, end int) {
	if strings.Trim(p.text[start:end], "*") != "" {
		p.found = append(p.found, Found{kind, start, end})
	}
}

func (p *page) hide(start, end int) {
	for i := start; i < end; i++ {
		if p.text[i] == '*' {
			continue
		}
		if p.masked == nil {
			p.masked = []byte(p.text)
		}
		p.masked[i] = '*'
	}
}

// startsWord also sees through an escape such as \n or %20 before the word.
func (p *page) startsWord(at int) bool {
	return at == 0 || !chars.IsWord(p.text[at-1]) || at >= 2 && p.text[at-2] == '\\' || at >= 3 && p.text[at-3] == '%' && chars.IsDigit(p.text[at-2])
}

func (p *page) cursorAt(at int) cursor {
	end := min(len(p.text), at+longestValue)
	return cursor{p.text[at:end], end}
}

// hideValue hides the value that the text at an offset starts with, if the name
// holds it. Of one that has code in it, only the generated words go.
func (p *page) hideValue(n name, at int, value string) bool {
	if fallback, offset := interpolatedDefault(p.text[at:min(len(p.text), at+longestValue)]); offset > 0 {
		at, value = at+offset, fallback
	}
	if !n.holds(value) {
		return n.strength > generatedValue && value != "" && !isPath(value) && (n.strength == anyValue || strings.Count(value, " ") <= 1) && p.hideGenerated(assignedSecret, at, value)
	}
	if n.strength == generatedValue && isToken(value) { // it keeps its prefix, which says more than the name does
		return true
	}
	if len(value) > longestValue/2 { // it may have been cut short
		value = p.text[at : at+len(value)+len(leading(p.text[at+len(value):], isTokenByte))]
	}
	if hasSuffixFold(n.text, "secret_access_key") || hasSuffixFold(n.text, "secretAccessKey") {
		p.hideLiteral(awsSecretKey, at, value)
	} else {
		p.hideLiteral(assignedSecret, at, value)
	}
	return true
}

// hideGenerated hides the generated words in the text at an offset.
func (p *page) hideGenerated(kind string, at int, text string) (found bool) {
	for i := 0; i < len(text); i++ {
		word := leading(text[i:], chars.IsAlnum)
		if looksScrambled(word) && !strings.HasPrefix(text[i+len(word):], "(") {
			p.hideLiteral(kind, at+i, word)
			found = true
		}
		i += len(word)
	}
	return found
}

// hideLiteral hides a value that starts at an offset. Where a shell or PHP would
// expand a $name in it, that stays visible.
func (p *page) hideLiteral(kind string, at int, value string) {
	p.record(kind, at, at+len(value))
	p.valueStart, p.valueEnd = at, at+len(value)
	expands := (at == 0 || p.text[at-1] != '\'') && !looksScrambled(value)
	for i := 0; i < len(value); i++ {
		if expands && value[i] == '$' && (i == 0 || value[i-1] != '$') {
			if name := leading(value[i+1:], chars.IsWord); name != "" && !chars.IsDigit(name[0]) && !looksScrambled(name) {
				i += len(name)
				if strings.HasPrefix(value[i+1:], "[") || strings.HasPrefix(value[i+1:], "->") {
					return
				}
				continue
			}
		}
		if value[i] > ' ' && !isQuote(value[i]) {
			p.hide(at+i, at+i+1)
		}
	}
}
