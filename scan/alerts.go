package scan

import (
	"slices"

	"canvass/scan/alert"
	"canvass/scan/report"
	"canvass/scan/rules"
)

func (p *picker) alertSource() alert.Source {
	source := alert.Source{List: p.Alerts, Head: p.Head, NoSuppressions: p.Barred.Comments}
	if p.change != nil {
		source.Change = p.change.Change
	}
	return source
}

// countAlerts counts the imported alerts in scope. One that has no place is an unreviewed site.
func (w *work) countAlerts(c *report.Coverage) {
	if w.Alerts == nil {
		return
	}
	c.Alerts = &report.Alerts{}
	for _, scan := range w.Scans {
		tool := w.Alerts.Tool(scan.Name)
		if tool == nil {
			continue
		}
		for _, a := range tool.Alerts {
			if len(w.Rules) > 0 && !slices.Contains(w.Rules, a.Rule) || !w.wantsImported(a.Path) {
				continue
			}
			if c.Alerts.Imported++; a.Unplaced != "" {
				c.Alerts.Unplaced, c.Sites = c.Alerts.Unplaced+1, c.Sites+1
				c.Unreviewed = append(c.Unreviewed, report.Place{Path: a.Path, Line: a.Line, Reason: report.UnplacedReason(tool.Name, a.Rule, a.Unplaced)})
			}
		}
	}
	if !slices.ContainsFunc(w.Scans, func(scan *rules.Scan) bool { return !scan.Imported }) { // what the scanners overlook is not known
		c.Languages, c.Folders, c.Source = []report.Share{}, []report.Share{}, report.Source{Bytes: c.Source.Bytes, Unread: c.Source.Bytes}
	}
}

// wantsImported is true of a scanner's path that is unknown, wherever that may be, unless a glob excludes it.
func (s *subject) wantsImported(path string) bool {
	if _, known := s.Head.Lookup(path); known {
		return s.bounds.inPlay(path)
	}
	return s.bounds.excluded == nil || !s.bounds.excluded.Match(path)
}
