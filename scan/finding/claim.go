package finding

import (
	"path"
	"slices"
	"strconv"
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

	// Path and Within are set for a quote that lies outside the site. They are as in [Citation].
	Path   string `json:"path,omitempty"`
	Within string `json:"within,omitempty"`

	CWE        CWE        `json:"cwe,omitempty"`
	Trace      []Citation `json:"trace,omitempty"`
	Suggestion string     `json:"suggestion,omitempty"`

	// Removed marks a quote from the lines that the site's diff removes, and
	// Earlier a finding that was carried over rather than made again.
	Removed bool `json:"removed,omitempty"`
	Earlier bool `json:"earlier,omitempty"`

	// NotedIn stands for the repository from whose notes it was carried over.
	NotedIn cache.Digest `json:"notedIn,omitzero"`

	// Restated is set on a claim that was carried over if the same verdict makes it anew,
	// on another line or under another rule. It counts that verdict's claims, from 1.
	Restated int `json:"restated,omitempty"`
}

// CWE is the number of a weakness. An agent may also write it as "CWE-89".
type CWE int

// UnmarshalJSON takes what is no such number for none.
func (c *CWE) UnmarshalJSON(data []byte) error {
	number, _ := strconv.ParseUint(strings.TrimPrefix(strings.ToUpper(strings.Trim(string(data), `" `)), "CWE-"), 10, 32)
	if number < 10_000 {
		*c = CWE(number)
	}
	return nil
}

// Kind is what the claim says of itself.
func (c Claim) Kind() Kind {
	return Kind{Rule: c.Rule, CWE: int(c.CWE), Title: c.Title, Quote: c.Quote}
}

// NamesFile reports whether the path that a claim gives, if any, is that file's.
func NamesFile(given, file string) bool { return given == "" || cleanPath(given) == file }

func cleanPath(given string) string { return path.Clean(strings.TrimSpace(given)) }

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
	return c.Rule == other.Rule && c.Path == other.Path && c.Within == other.Within && c.Removed == other.Removed && c.Occurrence == other.Occurrence && sameCode(c.Quote, other.Quote)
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
