package history

// A branch's history knows nothing of another's, and a squashed merge leaves no trace of
// the branch. So each finding that only a change led to is also a lead: an entry of the
// cache, for the whole repository, that any branch follows once it has that code.

import (
	"encoding/json"
	"slices"
	"time"

	"canvass/cache"
	"canvass/runtime/source"
	"canvass/scan/change"
	"canvass/scan/finding"
	"canvass/scan/report"
	"canvass/scan/rules"
	"canvass/scan/site"
	"canvass/shard"
)

// lead is as much of a finding as it takes to find its code.
type lead struct {
	Finding report.Finding `json:"finding"`

	// Added is set if having its line, or its ways in, is having the change.
	// Otherwise its site must be as the change left it.
	Added bool `json:"added,omitempty"`

	// A finding on a line that the change removed shows only in its site's diff.
	// The finding's Line is then the site's first, from which the edit's lines count.
	Edit   *change.Edit `json:"edit,omitempty"`
	SiteID string       `json:"siteId,omitempty"`
}

func (t *Tracker) leadsSubject() cache.Digest { return cache.Sum("leads", t.repo.Identity()) }

// readLeads lists the newest first.
func (t *Tracker) readLeads() (leads []*Entry) {
	for _, stored := range slices.Backward(t.store.About(t.leadsSubject())) {
		if l := new(lead); json.Unmarshal(stored.Result, l) == nil {
			leads = append(leads, &Entry{Finding: l.Finding, Unselected: true, lead: l})
		}
	}
	return leads
}

// saveLeads also keeps the leads that are still followed from being pruned.
func (t *Tracker) saveLeads(findings []*finding.Finding, now time.Time) error {
	var entries []cache.Entry
	for _, f := range findings {
		if !f.Stands() || f.OfFile || f.Site.Bytes == 0 || !f.Removed && !slices.ContainsFunc(f.Ways, isUnselected) {
			continue
		}
		l := leadTo(f)
		result, err := json.Marshal(l)
		if err != nil {
			return err
		}
		question := cache.Sum(f.Scan, f.FirstRule(), f.Path, f.Within, source.Squeeze(f.Quote), f.Site.Code(), f.Ways[0].Path, f.Ways[0].Name)
		entries = append(entries, cache.Entry{Key: cache.Key{Subject: t.leadsSubject(), Question: question}, Result: result, Origin: cache.Origin{Time: now}})
	}
	return t.store.PutNew(entries)
}

func leadTo(f *finding.Finding) lead {
	l := lead{Added: f.Site.Edit.AddsAny(f.Line, f.EndLine), Finding: report.Finding{
		Scan: f.Scan, Rule: f.FirstRule(), Path: f.Path, Line: f.Line, Within: f.Within, Quote: f.Quote, Removed: f.Removed,
		Anchor: &report.Anchor{Rule: f.FirstRule(), Code: f.Site.Code()},
	}}
	for _, way := range f.Ways {
		l.Finding.WaysIn = append(l.Finding.WaysIn, report.WayIn{Path: way.Path, Line: way.Line, Within: way.Name})
		l.Added = l.Added || way.Site != f.Site
	}
	if f.Removed {
		l.Edit, l.SiteID, l.Finding.Line = f.Site.Edit, f.Site.ID, f.Site.Line
	}
	return l
}

// isUnselected reports whether a scan of the same code with no base would lack the site.
func isUnselected(way finding.Way) bool {
	selects := func(rule string) bool { return rule != rules.ChangeRule && rule != rules.SkimRule }
	return way.Revisited || way.Edit != nil && !slices.ContainsFunc(way.Asks, selects)
}

// removalSite shows a function with the diff that took a line out of it, or is nil. The
// function must be as that change left it, unless the branch is known to have the finding.
func (e *Entry) removalSite(scan *rules.Scan, doc *source.Doc, isKnown bool) *site.Site {
	var found *site.Site
	for _, block := range doc.Blocks() {
		if block.Name != e.Within {
			continue
		}
		s := site.Holding(scan, doc, shard.Signal{Line: block.Start, Rule: e.Rule})
		if e.hasCodeOf(s) {
			found = s
			break
		} else if found == nil && isKnown && block.Function && flatten(doc).find(e) == 0 {
			found = s
		}
	}
	if found == nil {
		return nil
	}
	found.ID, found.Edit = e.lead.SiteID, &change.Edit{Diff: e.lead.Edit.Diff} // so the finding has the id that it had
	for _, removal := range e.lead.Edit.Removed {
		removal.Near = max(found.Line, min(removal.Near-e.Line+found.Line, found.EndLine))
		found.Edit.Removed = append(found.Edit.Removed, removal)
	}
	return found
}
