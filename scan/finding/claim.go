package finding

import (
	"slices"
	"strings"

	"canvass/cache"
	"canvass/scan/rules"
	"canvass/scan/site"
)

// Claim is a finding as an agent gives it and as the cache keeps it: tied to its
// site by a quote, with no line number.
type Claim struct {
	Rule     string         `json:"rule"`
	Severity rules.Severity `json:"severity"`
	Title    string         `json:"title"`
	Detail   string         `json:"detail"`
	Quote    string         `json:"quote"`

	// Occurrence says which copy of the quote is meant, from 1.
	Occurrence int `json:"occurrence,omitempty"`

	// Removed marks a quote from the lines that the site's diff removes, and
	// Earlier a finding that was carried over rather than made again.
	Removed bool `json:"removed,omitempty"`
	Earlier bool `json:"earlier,omitempty"`

	// NotedIn stands for the repository from whose notes it was carried over.
	NotedIn cache.Digest `json:"notedIn,omitzero"`
}

// quoted returns the text that the claim quotes from.
func (c Claim) quoted(s *site.Site, siteText string) string {
	if c.Removed && s.Edit != nil {
		return s.Edit.RemovedText()
	}
	return siteText
}

// Place finds the claim in the text that it quotes from.
func (c Claim) Place(text string) (Span, bool) {
	copies := copiesOf(text, c.Quote)
	if c.Occurrence < 1 || c.Occurrence > len(copies) {
		return Span{}, false
	}
	return copies[c.Occurrence-1], true
}

// Same reports whether two claims about a site are of one rule on one line.
func (c Claim) Same(other Claim) bool {
	return c.Rule == other.Rule && c.Removed == other.Removed && c.Occurrence == other.Occurrence && sameCode(c.Quote, other.Quote)
}

// Anchor rewrites a claim's quote as the source has it, and settles which copy is
// meant: the one that the agent named, or else the first that no earlier claim
// has taken, lines that the change adds first. It fails if the site has no copy.
func Anchor(c *Claim, s *site.Site, siteText string, earlier []Claim) bool {
	places := findQuote(siteText, c.Quote)
	if s.Edit != nil {
		// A removed line is often part of the line that replaces it, or the reverse.
		removed := s.Edit.RemovedText()
		if len(places) == 0 || len(copiesOf(siteText, c.Quote)) == 0 && len(copiesOf(removed, c.Quote)) > 0 {
			places, c.Removed = findQuote(removed, c.Quote), true
		}
	}
	if len(places) == 0 {
		return false
	}
	text := c.quoted(s, siteText)
	switch {
	case c.Occurrence >= 1 && c.Occurrence <= len(places):
		places = places[c.Occurrence-1 : c.Occurrence]
	case s.Edit != nil && !c.Removed:
		isOld := func(place Span) bool { return !s.Edit.Adds(s.Line + strings.Count(text[:place.Start], "\n")) }
		places = slices.Concat(slices.DeleteFunc(slices.Clone(places), isOld), places)
	}
	// A place that holds the quote whole is preferred even when it is taken.
	whole := slices.DeleteFunc(slices.Clone(places), func(place Span) bool { return !sameCode(place.Of(text), c.Quote) })
	if len(whole) > 0 {
		places = whole
	}
	for _, place := range places {
		c.Quote = strings.Clone(place.Of(text))
		c.Occurrence = 1 + max(0, slices.Index(copiesOf(text, c.Quote), place))
		if !slices.ContainsFunc(earlier, c.Same) {
			break
		}
	}
	return true
}
