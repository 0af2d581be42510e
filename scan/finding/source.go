package finding

import (
	"context"

	"canvass/runtime/source"
	"canvass/scan/report"
	"canvass/scan/rules"
	"canvass/scan/site"
	"canvass/selectq"
	"canvass/shard"
)

// Source gives findings that cost no agent. Those that it leaves unverified go to
// the verifier. With a base, it is asked about that snapshot too.
type Source interface {
	Find(ctx context.Context, in Input) ([]*Finding, error)
}

// Input is what a [Source] looks at.
type Input struct {
	Scan  *rules.Scan
	Tree  *source.Tree
	Files []selectq.File // sorted; those that the scan excludes are among them
	Sites []*site.Site
}

// OnLine returns an unverified finding that quotes a line, in the site around that
// line. The claim needs a rule, a severity, a title and a detail.
func OnLine(scan *rules.Scan, doc *source.Doc, line int, c Claim) *Finding {
	signal := shard.Signal{Line: line, Rule: c.Rule}
	return InSite(scan, doc, site.Holding(scan, doc, signal), signal, c)
}

// InSite is [OnLine] for a signal whose site is known.
func InSite(scan *rules.Scan, doc *source.Doc, s *site.Site, signal shard.Signal, c Claim) *Finding {
	place := placesOf(doc, signal)[0]
	f := &Finding{Site: s, Claim: c, Finding: report.Finding{
		Scan: scan.Name, Rule: c.Rule, Severity: c.Severity, Title: Prose(c.Title, MaxTitleBytes), Detail: Prose(c.Detail, MaxProseBytes),
		Path: s.Path, Quote: quoteAt(doc, place), Status: report.Unverified, New: true, Within: s.Name, CWE: int(c.CWE),
	}}
	f.locate(doc, place)
	return f
}
