package finding

import (
	"slices"
	"strings"

	"canvass/internal/lazy"
	"canvass/runtime/source"
)

// MaxQuotedLine is the length up to which a quote is widened to its whole line.
const MaxQuotedLine = 500

// Span is a range of bytes.
type Span struct{ Start, End int }

// Of returns the text in the range.
func (s Span) Of(text string) string { return text[s.Start:s.End] }

// Overlaps reports whether two ranges share a byte.
func (s Span) Overlaps(other Span) bool { return s.Start < other.End && other.Start < s.End }

// findQuote returns the places in text that a model's quote may mean, each
// widened to whole lines, so that how much of a line was quoted changes nothing.
// White space is not compared. Places that the quote fills beat those that only
// contain it.
func findQuote(text, quote string) []Span {
	flat, offsets := withoutSpace(text)
	for _, variant := range []string{quote, copiedPrefix().ReplaceAllString(quote, "")} {
		needle, _ := withoutSpace(variant)
		if needle == "" {
			return nil
		}
		var filled, containing []Span
		for from := 0; ; {
			at := strings.Index(flat[from:], needle)
			if at < 0 {
				break
			}
			from += at + len(needle)
			exact := Span{offsets[from-len(needle)], offsets[from-1] + 1}
			if wide := widen(text, exact); wide == exact {
				filled = append(filled, wide)
			} else if !slices.Contains(containing, wide) {
				containing = append(containing, wide)
			}
		}
		if found := append(filled, containing...); len(found) > 0 {
			return found
		}
	}
	return nil
}

// copiedPrefix is what comes along when a line is copied from a diff or a tool.
var copiedPrefix = lazy.Regexp(`(?m)^\s*([+-]|\d+\t)`)

// copiesOf returns the places that hold exactly this quote, in order.
func copiesOf(text, quote string) []Span {
	return slices.DeleteFunc(findQuote(text, quote), func(place Span) bool { return !sameCode(place.Of(text), quote) })
}

func sameCode(a, b string) bool { return source.Squeeze(a) == source.Squeeze(b) }

// withoutSpace is [source.Squeeze], with each remaining byte's offset in text.
func withoutSpace(text string) (flat string, offsets []int) {
	for i := range len(text) {
		if !source.IsSpace(rune(text[i])) {
			offsets = append(offsets, i)
		}
	}
	return source.Squeeze(text), offsets
}

// widen grows a span to its lines, less the white space around them. A minified
// line is not worth quoting whole.
func widen(text string, s Span) Span {
	start := strings.LastIndexByte(text[:s.Start], '\n') + 1
	rest, _, _ := strings.Cut(text[s.End:], "\n")
	if s.Start-start+len(rest) > MaxQuotedLine {
		return s
	}
	return Span{s.Start - len(strings.TrimLeftFunc(text[start:s.Start], source.IsSpace)), s.End + len(strings.TrimRightFunc(rest, source.IsSpace))}
}

// findQuoteAt is findQuote in a part of the text.
func findQuoteAt(text string, part Span, quote string) []Span {
	places := findQuote(part.Of(text), quote)
	for i, place := range places {
		places[i] = Span{part.Start + place.Start, part.Start + place.End}
	}
	return places
}
