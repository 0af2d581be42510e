package scan

import (
	"cmp"
	"strings"

	"canvass/runtime/source"
	"canvass/scan/report"
	"canvass/scan/rules"
	"canvass/selectq"
	"canvass/shard"
)

const exactQuoteBytes = 120 // of a line too long to quote whole

// exactFindings makes a finding of each signal of an exact rule.
func exactFindings(scan *rules.Scan, doc *source.Doc, s *site) []*finding {
	var findings []*finding
	for _, signal := range s.Exact {
		for i, place := range exactPlaces(doc, signal) {
			f := newExact(scan, s, signal.Rule, strings.Clone(strings.ToValidUTF8(place.of(doc.Source()), "")))
			f.Line, f.EndLine, f.column = signal.Line, signal.Line, place.start-doc.Offset(signal.Line)
			if f.ID = findingID(f, "", doc.Twins(f.Line)); len(signal.Columns) > 0 {
				f.ID = findingID(f, s.ID, i)
			}
			findings = append(findings, f)
		}
	}
	return findings
}

// fileFindings are those of exact rules that select a file by its name, whatever it holds.
func fileFindings(scan *rules.Scan, s *site) []*finding {
	findings := make([]*finding, len(s.Exact))
	for i, signal := range s.Exact {
		findings[i] = newExact(scan, s, signal.Rule, s.Path)
		findings[i].ID = findingID(findings[i], "file", 0)
	}
	return findings
}

func newExact(scan *rules.Scan, s *site, ruleID, quote string) *finding {
	rule := ruleOf(scan, ruleID)
	return &finding{scan: scan, site: s, Finding: report.Finding{
		Scan: scan.Name, Rule: rule.ID, Severity: rule.Severity, Title: cmp.Or(rule.Title, rule.Exact), Detail: rule.Exact,
		Path: s.Path, Line: s.Line, EndLine: s.Line, Quote: quote, Status: report.Exact, New: true, Within: s.Name,
	}}
}

func exactPlaces(doc *source.Doc, signal shard.Signal) []span {
	line, start := doc.Text(signal.Line, signal.Line), doc.Offset(signal.Line)
	if len(signal.Columns) == 0 {
		end := start + min(len(strings.TrimRightFunc(line, source.IsSpace)), shard.LongLine)
		return []span{{min(end, start+len(line)-len(strings.TrimLeftFunc(line, source.IsSpace))), end}}
	}
	places := make([]span, len(signal.Columns))
	for i, column := range signal.Columns {
		places[i] = span{start + column, start + min(column+exactQuoteBytes, len(line))}
	}
	return places
}

func (w *sweep) exactFindings(on *side, sites []*site) ([]*finding, error) {
	var findings []*finding
	for _, s := range sites {
		if len(s.Exact) == 0 {
			continue
		}
		if s.Bytes == 0 {
			findings = append(findings, fileFindings(w.scan, s)...)
			continue
		}
		doc, err := on.tree.Doc(s.Path)
		if source.Unstable(err) {
			w.cannotReview(s.Path, selectq.Changed)
			continue
		} else if err != nil {
			return nil, err
		}
		findings = append(findings, exactFindings(w.scan, doc, s)...)
	}
	return findings, nil
}
