package finding

import (
	"slices"
	"strings"

	"canvass/runtime/source"
	"canvass/scan/report"
	"canvass/scan/site"
	"canvass/secret"
)

// Citation ties a quote to a file with no line number: by the name of its block,
// and by which copy it is among the blocks of that name.
type Citation struct {
	Path       string `json:"path"`
	Within     string `json:"within,omitempty"`
	Quote      string `json:"quote"`
	Occurrence int    `json:"occurrence,omitempty"`
	Note       string `json:"note,omitempty"`
}

// Cite finds a model's quote in a file. Of several copies it takes one in the site,
// which may be nil, and else one that the model saw. Seen says whether it saw that one.
func Cite(tree *source.Tree, near *site.Site, path, quote string, saw func(path string, line int) bool) (c Citation, seen, found bool) {
	doc, err := tree.Doc(cleanPath(path))
	if err != nil {
		return c, false, false
	}
	quote = secret.Mask(quote)
	var places []Span
	if near != nil && near.Path == doc.Path && near.Bytes > 0 {
		places = findQuoteAt(doc.Source(), Span{near.Offset(doc), near.Offset(doc) + near.Bytes}, quote)
	}
	if len(places) == 0 {
		places = findQuote(doc.Source(), quote)
	}
	if len(places) == 0 {
		return c, false, false
	}
	at := slices.IndexFunc(places, func(place Span) bool {
		return saw(doc.Path, doc.LineAt(place.Start)) && saw(doc.Path, doc.LineAt(place.End-1))
	})
	place := places[max(at, 0)]
	block, _ := doc.BlockAt(doc.LineAt(place.Start))
	if doc.LineAt(place.End-1) > block.End { // it runs on into another block, so its first line stands for it
		first, _, _ := strings.Cut(place.Of(doc.Source()), "\n")
		place.End = place.Start + len(strings.TrimRightFunc(first, source.IsSpace))
	}
	c = Citation{Path: doc.Path, Within: strings.Clone(block.Name), Quote: quoteAt(doc, place)}
	c.Occurrence = 1 + max(0, slices.Index(c.copies(doc), place))
	return c, at >= 0, true
}

func (c Citation) copies(doc *source.Doc) (places []Span) {
	for _, block := range doc.Blocks() {
		if block.Name != c.Within {
			continue
		}
		for _, place := range copiesOf(doc.Text(block.Start, block.End), c.Quote) {
			places = append(places, Span{doc.Offset(block.Start) + place.Start, doc.Offset(block.Start) + place.End})
		}
	}
	return places
}

// find returns where the citation stands now. If its block has been renamed, any copy will do.
func (c Citation) find(tree *source.Tree) (doc *source.Doc, place Span, found bool) {
	doc, err := tree.Doc(c.Path)
	if err != nil {
		return nil, place, false
	}
	copies := c.copies(doc)
	if len(copies) == 0 {
		copies = copiesOf(doc.Source(), c.Quote)
	}
	if len(copies) == 0 {
		return nil, place, false
	}
	return doc, copies[min(max(c.Occurrence, 1), len(copies))-1], true
}

// Step returns the citation with the line that it has in a snapshot, or nil if it is not there.
func (c Citation) Step(tree *source.Tree) *report.Step {
	doc, place, found := c.find(tree)
	if !found {
		return nil
	}
	return &report.Step{Path: c.Path, Line: doc.LineAt(place.Start), Quote: c.Quote, Note: c.Note}
}

// IsProse reports whether the quote stands in a document, or ends in a comment, or lies in a string such as a docstring.
func (c Citation) IsProse(tree *source.Tree) bool {
	doc, place, found := c.find(tree)
	if !found {
		return false
	}
	if !doc.Language().Source || doc.InComment(place.End-1) {
		return true
	}
	inString := doc.InString() // which parses the file again
	return inString(place.Start) && inString(place.End-1)
}
