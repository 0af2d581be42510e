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
	"slices"
	"strings"
	"unsafe"
)

// Mask replaces each byte of a secret with '*'. It keeps the length, every
// newline, valid UTF-8 and a token's telling prefix. Masking twice changes
// nothing more, and text with no secret is returned as it is, with no copy.
func Mask(text string) string {
	for {
		masked := scan(text).masked
		if masked == nil {
			return text
		}
		// Stars can change how their neighbours read.
		text = unsafe.String(&masked[0], len(masked)) // nothing else refers to it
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
	all := scan(text).found
	slices.SortStableFunc(all, func(a, b Found) int { return a.Start - b.Start })
	var found []Found
	for _, next := range all {
		if last := len(found) - 1; last < 0 || next.Start >= found[last].End || next.Kind != found[last].Kind && !IsVague(next.Kind) && !IsVague(found[last].Kind) {
			found = append(found, next)
		} else if IsVague(found[last].Kind) && !IsVague(next.Kind) {
			found[last] = next
		}
	}
	return found
}

// A masker makes one pass over a page, and knows the forms that secrets take.
type masker struct {
	page

	// How far each search has read, so that no byte is searched again and again.
	tokenRead    [len(tokens)]int
	keyRead      int
	lineRead     int
	manifestRead int
}

// scan looks up every three bytes of a text in a table, and looks closer only at a trigger.
func scan(text string) *page {
	m, table := &masker{page: page{text: text}}, triggers()
	for at := 0; ; at++ {
		skipped, bucket := table.next(text[at:])
		if bucket == 0 {
			return &m.page
		}
		at += skipped
		for _, t := range table.buckets[bucket] {
			start := at - t.offset
			if end := start + len(t.literal); start >= 0 && end <= len(text) && text[end-1]|' ' == t.literal[len(t.literal)-1]|' ' && strings.EqualFold(text[start:end], t.literal) {
				t.follow(m, start, end)
			}
		}
	}
}
