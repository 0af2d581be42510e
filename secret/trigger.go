package secret

import (
	"strings"
	"sync"
)

// A trigger is a literal of three bytes or more that may lead to a secret, in either case.
type trigger struct {
	literal string
	offset  int                             // of the three bytes by which it is looked up
	follow  func(m *masker, start, end int) // is told where the literal stands
}

type triggerTable struct {
	bucketOf [1 << 15]uint8 // by trigramHash; 0 for none
	buckets  [][]trigger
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

// add keeps the triggers of a bucket in the order in which they were added.
func (t *triggerTable) add(follow func(m *masker, start, end int), literals ...string) {
	for _, literal := range literals {
		offset := rarestTrigram(literal)
		bucket := &t.bucketOf[trigramHash(literal[offset], literal[offset+1], literal[offset+2])]
		if *bucket == 0 {
			*bucket = uint8(len(t.buckets))
			t.buckets = append(t.buckets, nil)
		}
		t.buckets[*bucket] = append(t.buckets[*bucket], trigger{literal, offset, follow})
	}
}

var triggers = sync.OnceValue(func() *triggerTable {
	table := &triggerTable{buckets: make([][]trigger, 1)}
	for i, t := range tokens {
		for prefix := range strings.FieldsSeq(t.prefixes) {
			table.add(func(m *masker, start, _ int) { m.token(i, prefix, start) }, prefix)
		}
	}
	table.add(func(m *masker, _, end int) { m.privateKey(end) }, "PRIVATE KEY")
	table.add(func(m *masker, _, end int) { m.urlPassword(end) }, "://")
	table.add((*masker).authorization, "bearer ", "basic ", "token ")
	table.add(func(m *masker, start, _ int) { m.dsnPassword(start) }, "@tcp(", "@unix(")
	table.add(func(m *masker, _, end int) { m.oraclePassword(end) }, ":thin:")
	table.add(func(m *masker, start, _ int) { m.manifest(start) }, "kind: Secret")
	table.add(func(m *masker, _, end int) { m.identified(end) }, "identified ")
	for _, call := range credentialCalls {
		table.add(func(m *masker, _, end int) { m.arguments(end, call.place) }, call.opening)
	}
	for _, command := range commands {
		table.add(func(m *masker, start, end int) { m.commandPassword(start, end, command.flags) }, command.program)
	}
	table.add((*masker).named, strings.Fields(secretWords)...)
	// These words are so short that the byte after them is part of the trigger.
	table.add(func(m *masker, start, end int) { m.named(start, end-1) }, "sig=", "pw=", "pw:", "pw ", `pw"`, "pw'")
	return table
})
