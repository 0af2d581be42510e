package dismissal

// A report carries what a dismissal is tied to, so that a finding can be dismissed
// on a machine that never scanned.

import (
	"fmt"
	"strings"

	"canvass/cache"
	"canvass/runtime/source"
	"canvass/scan/finding"
	"canvass/scan/report"
	"canvass/scan/site"
)

// anchor leaves out [Entry.Secrets], since a report goes to people who may not read the code.
func (t target) anchor() *report.Anchor {
	entry := t.entry()
	anchor := &report.Anchor{Rule: entry.Rule, Site: entry.Within, Code: entry.Code, Twins: entry.Twins}
	if entry.Secrets != "" {
		anchor.Column, anchor.Bytes = t.Column, t.Bytes
	}
	return anchor
}

// Reported is the entry that would dismiss a report's finding in a checkout of what was scanned.
func Reported(f report.Finding, checkout *source.Tree) (Entry, error) {
	a := f.Anchor
	if a == nil {
		return Entry{}, fmt.Errorf("the report does not tie the finding %s to its code; it is not open, or an older canvass wrote the report", f.ID)
	}
	entry := Entry{ID: f.ID, Path: f.Path, Within: a.Site, Rule: a.Rule, Title: f.Title, CWE: f.CWE, Quote: f.Quote, Twins: a.Twins, Code: a.Code}
	if f.Removed {
		return entry, nil
	}
	doc, err := checkout.Doc(f.Path)
	found := err == nil && strings.Contains(source.Squeeze(doc.Source()), source.Squeeze(strings.Trim(f.Quote, "…")))
	if found && a.Bytes > 0 {
		entry.Secrets = secretsAt(doc, a)
		found = entry.Secrets != ""
	}
	if !found {
		return Entry{}, fmt.Errorf("%s does not have the code of the finding %s here; check out what was scanned", f.Path, f.ID)
	}
	return entry, nil
}

// secretsAt finds an anchor's site wherever it has moved in a file, and returns its [Entry.Secrets].
func secretsAt(doc *source.Doc, a *report.Anchor) string {
	for line := 1; line <= doc.Lines(); line++ {
		start := doc.Offset(line) + a.Column
		if a.Column < 0 || start < 0 || a.Bytes > len(doc.Source())-start {
			break
		}
		if span := (finding.Span{Start: start, End: start + a.Bytes}); cache.Sum(site.Dense(span.Of(doc.Source()))).String() == a.Code {
			return secretsIn(doc, span)
		}
	}
	return ""
}

func secretsIn(doc *source.Doc, span finding.Span) string {
	return cache.Sum(site.Dense(span.Of(doc.Unmasked))).String()[:secretDigits]
}
