// Package finding defines the findings that pass between a scan's stages, and
// ties them to code. A finding's id and place come from the code alone, never
// from a model's words or from a line number that it gave.
package finding

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"canvass/cache"
	"canvass/runtime/source"
	"canvass/scan/report"
	"canvass/scan/rules"
	"canvass/scan/site"
	"canvass/secret"
	"canvass/shard"
)

const idDigits = 12

// The bounds of a model's text.
const (
	MaxTitleBytes = 200
	MaxProseBytes = 4000
)

// Finding is a [report.Finding] with where it came from.
type Finding struct {
	report.Finding
	Site   *site.Site // that it stands in
	Ways   []Way      // none for a finding that no mapping agent made
	Column int        // where the quote starts in its line
	Claim  Claim      // as its agent made it, if one did

	// Was is the same finding at the base of a change, if it stood there.
	Was *Finding

	// Restated holds the earlier findings that a verifier takes it for. See [Doubt].
	Restated []Kind

	// Folded are the findings that a verifier has called this same fault. A report has them only as part of it.
	Folded []*Finding

	// SameAs are the ids of findings in other sites that its own verifier took it for.
	SameAs []string

	// alone is its severity before any other was folded into it, if one was.
	alone rules.Severity

	// VerifiedBy is the number of the call that verified it in this run, or 0.
	VerifiedBy int
}

// New places a claim that the review of a site led to. It is unverified until a verifier says more.
func New(scan *rules.Scan, tree *source.Tree, s *site.Site, c Claim) (*Finding, error) {
	f := &Finding{Site: s, Ways: []Way{{Site: s}}, Claim: c, Finding: report.Finding{
		Scan: scan.Name, Rule: c.Rule, Severity: c.Severity, Title: c.Title, Detail: c.Detail, CWE: int(c.CWE), Suggestion: c.Suggestion,
		Path: s.Path, Within: s.Name, Quote: c.Quote, Status: report.Unverified, New: true, Removed: c.Removed,
	}}
	for _, cited := range c.Trace {
		if step := cited.Step(tree); step != nil {
			f.Trace = append(f.Trace, *step)
		}
	}
	if c.Path != "" {
		return f, f.placeOutside(scan, tree)
	}
	return f, f.placeInSite(tree)
}

var errGone = errors.New("a cached finding's quote is not in the code; run `canvass cache clear`")

func (f *Finding) placeInSite(tree *source.Tree) error {
	s, c := f.Site, f.Claim
	text, err := s.Text(tree)
	if err != nil {
		return err
	}
	place, ok := c.Place(c.quoted(s, text))
	if !ok {
		return errGone
	}
	if c.Removed {
		removal := s.Edit.Removed[strings.Count(s.Edit.RemovedText()[:place.Start], "\n")]
		f.Path, f.Line, f.EndLine = cmp.Or(removal.Path, f.Path), removal.Near, removal.Near
		f.OfFile = removal.Path != ""
		f.Identify("removed "+s.ID, c.Occurrence)
		return nil
	}
	doc, err := tree.Doc(s.Path)
	if err == nil {
		f.locate(doc, Span{s.Offset(doc) + place.Start, s.Offset(doc) + place.End})
	}
	return err
}

// placeOutside gives the finding the site around its own line, so that it has the id
// and the dismissal that it would have had if a selector had picked that line.
func (f *Finding) placeOutside(scan *rules.Scan, tree *source.Tree) error {
	c := f.Claim
	doc, place, found := Citation{Path: c.Path, Within: c.Within, Quote: c.Quote, Occurrence: c.Occurrence}.find(tree)
	if !found {
		return errGone
	}
	signal := shard.Signal{Line: doc.LineAt(place.Start), Rule: c.Rule}
	if len(doc.Text(signal.Line, signal.Line)) > shard.LongLine {
		signal.Columns = []int{place.Start - doc.Offset(signal.Line)}
	}
	f.Site = site.Holding(scan, doc, signal)
	f.Path = f.Site.Path
	f.locate(doc, place)
	return nil
}

// locate sets the lines and the id of a finding that quotes a place in a file.
func (f *Finding) locate(doc *source.Doc, place Span) {
	f.Line, f.EndLine = doc.LineAt(place.Start), doc.LineAt(max(place.Start, place.End-1))
	f.Column, f.Within = place.Start-doc.Offset(f.Line), f.Site.NameAt(doc, f.Line)
	inLine := ""
	if line := doc.Text(f.Line, f.Line); len(line) > MaxQuotedLine {
		inLine = strconv.Itoa(strings.Count(source.Squeeze(line[:f.Column]), source.Squeeze(f.Quote)))
	}
	f.Identify(inLine, doc.Twins(f.Line))
}

// Identify sets the finding's id. Place and occurrence tell apart findings whose
// rule, function and quote are the same.
func (f *Finding) Identify(place string, occurrence int) {
	f.ID = cache.Sum(f.FirstRule(), f.Path, f.Within, source.Squeeze(f.Quote), place, strconv.Itoa(occurrence)).String()[:idDigits]
}

// Prose tidies a model's text for keeping.
func Prose(text string, limit int) string {
	return source.Excerpt(secret.Mask(strings.TrimSpace(text)), 0, limit)
}
