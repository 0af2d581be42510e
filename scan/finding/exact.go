package finding

import (
	"cmp"
	"context"
	"strings"

	"canvass/runtime/source"
	"canvass/scan/report"
	"canvass/scan/rules"
	"canvass/scan/site"
	"canvass/selectq"
	"canvass/shard"
)

const exactQuoteBytes = 120 // of a line too long to quote whole

// Exact is the [Source] that makes a finding of each signal of an exact rule.
type Exact struct{}

// Find marks a site as unreadable if its file has changed since it was selected.
func (Exact) Find(_ context.Context, in Input) (findings []*Finding, err error) {
	for _, s := range in.Sites {
		if len(s.Exact) == 0 {
			continue
		}
		if s.Bytes == 0 {
			findings = append(findings, ofFile(in.Scan, s)...)
			continue
		}
		switch doc, err := in.Tree.Doc(s.Path); {
		case source.Unstable(err):
			s.Unreadable = selectq.Changed
		case err != nil:
			return nil, err
		default:
			findings = append(findings, ofSignals(in.Scan, doc, s)...)
		}
	}
	return findings, nil
}

func ofSignals(scan *rules.Scan, doc *source.Doc, s *site.Site) (findings []*Finding) {
	for _, signal := range s.Exact {
		for i, place := range placesOf(doc, signal) {
			f := newExact(scan, s, signal.Rule, quoteAt(doc, place))
			f.Line, f.EndLine, f.Column = signal.Line, signal.Line, place.Start-doc.Offset(signal.Line)
			if len(signal.Columns) > 0 {
				f.Identify(s.ID, i)
			} else {
				f.Identify("", doc.Twins(f.Line))
			}
			findings = append(findings, f)
		}
	}
	return findings
}

// ofFile is for rules that select a file by its name, whatever it holds.
func ofFile(scan *rules.Scan, s *site.Site) []*Finding {
	findings := make([]*Finding, len(s.Exact))
	for i, signal := range s.Exact {
		findings[i] = newExact(scan, s, signal.Rule, s.Path)
		findings[i].Identify("file", 0)
	}
	return findings
}

func newExact(scan *rules.Scan, s *site.Site, ruleID, quote string) *Finding {
	rule := scan.Rule(ruleID)
	return &Finding{Site: s, Finding: report.Finding{
		Scan: scan.Name, Rule: rule.ID, Severity: rule.Severity, Title: cmp.Or(rule.Title, rule.Exact), Detail: rule.Exact,
		Path: s.Path, Line: s.Line, EndLine: s.Line, Quote: quote, Status: report.Exact, New: true, Within: s.Name,
	}}
}

// placesOf returns a signal's line, or each of its matches in a long line.
func placesOf(doc *source.Doc, signal shard.Signal) []Span {
	line, start := doc.Text(signal.Line, signal.Line), doc.Offset(signal.Line)
	if len(signal.Columns) == 0 {
		end := start + min(len(strings.TrimRightFunc(line, source.IsSpace)), shard.LongLine)
		return []Span{{min(end, start+len(line)-len(strings.TrimLeftFunc(line, source.IsSpace))), end}}
	}
	places := make([]Span, len(signal.Columns))
	for i, column := range signal.Columns {
		places[i] = Span{start + column, start + min(column+exactQuoteBytes, len(line))}
	}
	return places
}

func quoteAt(doc *source.Doc, place Span) string {
	return strings.Clone(strings.ToValidUTF8(place.Of(doc.Source()), ""))
}
