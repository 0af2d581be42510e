// Package secret hides credentials in text before a model, a report or a stored
// file can see them.
//
// It hides values and never logic: an agent must still be able to read the code,
// and a change must not be able to conceal a bug by dressing it as a secret. So
// whatever could be a call, an operator or an interpolation stays as it is, at
// the price of missing a secret that looks like one.
//
// The rules are canvass's own because masking runs over every file that is shown.
// It reads over 100 MB a second, where the library of gitleaks takes about 60 ms to
// start and reads under 2.
package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"canvass/internal/chars"
)

// Mask replaces each byte of a secret with '*'. It keeps the length, every
// newline, valid UTF-8 and a token's telling prefix. Masking twice changes
// nothing more, and text with no secret is returned as it is, with no copy.
func Mask(text string) string {
	for {
		m := masker{text: text}
		m.scan()
		if m.masked == nil {
			return text
		}
		// Stars can change how their neighbours read.
		text = unsafe.String(&m.masked[0], len(m.masked)) // nothing else refers to it
	}
}

// A Found is a secret in a text.
type Found struct {
	Kind       string // the id of a [Kind]
	Start, End int
}

// Find lists, in order, the secrets that Mask hides, less the samples that
// documentation shows. One that is known both by itself and by its name is
// listed as the first.
func Find(text string) []Found {
	m := masker{text: text, finds: true}
	m.scan()
	slices.SortStableFunc(m.found, func(a, b Found) int { return a.Start - b.Start })
	var found []Found
	for _, next := range m.found {
		if last := len(found) - 1; last < 0 || next.Start >= found[last].End || next.Kind != found[last].Kind && !IsVague(next.Kind) && !IsVague(found[last].Kind) {
			found = append(found, next)
		} else if IsVague(found[last].Kind) && !IsVague(next.Kind) {
			found[last] = next
		}
	}
	return found
}

// A masker makes one pass over a text.
type masker struct {
	text   string
	masked []byte // a copy, made at the first secret

	// How far each search has read, so that no byte is searched again and again.
	tokenRead    [len(tokens)]int
	keyRead      int
	lineRead     int
	manifestRead int

	valueStart, valueEnd int // the last value hidden, in which a secret word is no name

	finds bool
	found []Found
}

func (m *masker) record(kind string, start, end int) {
	if m.finds && strings.Trim(m.text[start:end], "*") != "" {
		m.found = append(m.found, Found{kind, start, end})
	}
}

func (m *masker) hide(start, end int) {
	for i := start; i < end; i++ {
		if m.text[i] == '*' {
			continue
		}
		if m.masked == nil {
			m.masked = []byte(m.text)
		}
		m.masked[i] = '*'
	}
}

// scan looks up every three bytes in a table, and looks closer only at a trigger.
func (m *masker) scan() {
	table := triggers()
	for at := 0; ; at++ {
		skipped, bucket := table.next(m.text[at:])
		if bucket == 0 {
			return
		}
		at += skipped
		m.try(table.buckets[bucket], at)
	}
}

func (m *masker) try(candidates []trigger, trigram int) {
	for i := range candidates {
		t := &candidates[i]
		at := trigram - t.offset
		end := at + len(t.literal)
		if at < 0 || end > len(m.text) || m.text[end-1]|' ' != t.literal[len(t.literal)-1]|' ' || !strings.EqualFold(m.text[at:end], t.literal) {
			continue
		}
		switch t.leadsTo {
		case leadToken:
			if m.text[at:end] == t.literal {
				m.token(t.index, at)
			}
		case leadKey:
			m.privateKey(end)
		case leadURL:
			m.urlPassword(end)
		case leadScheme:
			m.authorization(at, end)
		case leadDSN:
			m.dsnPassword(at)
		case leadOracle:
			m.oraclePassword(end)
		case leadName:
			m.named(at, end)
		case leadShortName:
			m.named(at, end-1)
		case leadCall:
			m.arguments(end, credentialCalls[t.index].place)
		case leadManifest:
			m.manifest(at)
		case leadSQL:
			m.identified(end)
		case leadCommand:
			m.commandPassword(at, end, commands[t.index].flags)
		}
	}
}

// token hides the tokens of one kind in the word that starts at an offset.
func (m *masker) token(kind, at int) {
	if at < m.tokenRead[kind] || !m.startsWord(at) {
		return
	}
	end := at
	for end < len(m.text) && m.text[end] > ' ' && !isQuote(m.text[end]) && m.text[end] != '\\' {
		end++
	}
	m.tokenRead[kind] = end
	if end-at < shortestToken {
		return
	}
	for _, match := range triggers().patterns[kind]().FindAllStringSubmatchIndex(m.text[at:end], -1) {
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
	m := masker{text: value}
	for i, t := range tokens {
		for prefix := range strings.FieldsSeq(t.prefixes) {
			if strings.HasPrefix(value, prefix) {
				m.token(i, 0)
			}
		}
	}
	return m.masked != nil && m.masked[len(value)-1] == '*'
}

// startsWord also sees through an escape such as \n or %20 before the word.
func (m *masker) startsWord(at int) bool {
	return at == 0 || !chars.IsWord(m.text[at-1]) || at >= 2 && m.text[at-2] == '\\' || at >= 3 && m.text[at-3] == '%' && chars.IsDigit(m.text[at-2])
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

// A trigger is a literal of three bytes or more that may lead to a secret.
type trigger struct {
	literal string
	leadsTo lead
	index   int // into tokens, credentialCalls or commands
	offset  int // of the three bytes by which it is looked up
}

type lead int

const (
	leadToken lead = iota
	leadKey
	leadURL
	leadScheme
	leadDSN
	leadOracle
	leadName
	leadShortName // its literal ends with the byte after the word
	leadCall
	leadSQL
	leadManifest
	leadCommand
)

type triggerTable struct {
	bucketOf [1 << 15]uint8 // by trigramHash; 0 for none
	buckets  [][]trigger
	patterns [len(tokens)]func() *regexp.Regexp
}

// trigramHash packs the low five bits of three bytes, so it ignores case.
func trigramHash(a, b, c byte) uint { return uint(a&31)<<10 | uint(b&31)<<5 | uint(c&31) }

// next returns the first place in text that has a bucket, or the bucket 0.
func (t *triggerTable) next(text string) (at int, bucket uint8) {
	if len(text) < 3 {
		return 0, 0
	}
	hash := trigramHash(0, text[0], text[1])
	for at, c := range []byte(text[2:]) {
		hash = hash<<5 | uint(c&31)
		if bucket := t.bucketOf[hash%uint(len(t.bucketOf))]; bucket != 0 {
			return at, bucket
		}
	}
	return 0, 0
}

// rarestTrigram returns the offset of the three bytes that code is least likely to have.
func rarestTrigram(literal string) (offset int) {
	const commonestFirst = " etrnisaoclud_pmf(hg.b"
	best := 0
	for i := range len(literal) - 2 {
		rarity := 0
		for _, c := range []byte(strings.ToLower(literal[i : i+3])) {
			rarity += strings.IndexByte(commonestFirst+string(c), c)
		}
		if rarity > best {
			best, offset = rarity, i
		}
	}
	return offset
}

var triggers = sync.OnceValue(func() *triggerTable {
	table := &triggerTable{buckets: make([][]trigger, 1)}
	add := func(t trigger) {
		t.offset = rarestTrigram(t.literal)
		bucket := &table.bucketOf[trigramHash(t.literal[t.offset], t.literal[t.offset+1], t.literal[t.offset+2])]
		if *bucket == 0 {
			*bucket = uint8(len(table.buckets))
			table.buckets = append(table.buckets, nil)
		}
		table.buckets[*bucket] = append(table.buckets[*bucket], t)
	}
	for i, t := range tokens {
		table.patterns[i] = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(t.pattern) })
		for prefix := range strings.FieldsSeq(t.prefixes) {
			add(trigger{literal: prefix, leadsTo: leadToken, index: i})
		}
	}
	add(trigger{literal: "PRIVATE KEY", leadsTo: leadKey})
	add(trigger{literal: "://", leadsTo: leadURL})
	for _, scheme := range [...]string{"bearer ", "basic ", "token "} {
		add(trigger{literal: scheme, leadsTo: leadScheme})
	}
	add(trigger{literal: "@tcp(", leadsTo: leadDSN})
	add(trigger{literal: "@unix(", leadsTo: leadDSN})
	add(trigger{literal: ":thin:", leadsTo: leadOracle})
	add(trigger{literal: "kind: Secret", leadsTo: leadManifest})
	add(trigger{literal: "identified ", leadsTo: leadSQL})
	for i, call := range credentialCalls {
		add(trigger{literal: call.opening, leadsTo: leadCall, index: i})
	}
	for i, command := range commands {
		add(trigger{literal: command.program, leadsTo: leadCommand, index: i})
	}
	for word := range strings.FieldsSeq(secretWords) {
		add(trigger{literal: word, leadsTo: leadName})
	}
	add(trigger{literal: "sig=", leadsTo: leadShortName})
	for _, after := range `=: "'` {
		add(trigger{literal: "pw" + string(after), leadsTo: leadShortName})
	}
	return table
})
