package history

// A branch's history knows nothing of another's, and a squashed merge leaves no trace of
// the branch. So each finding that only a changed hunk led to is also a lead: an entry of
// the cache, for the whole repository, that any branch follows once it has that code.

import (
	"encoding/json"
	"slices"
	"time"

	"canvass/cache"
	"canvass/runtime/source"
	"canvass/scan/finding"
	"canvass/scan/report"
	"canvass/scan/rules"
)

func (t *Tracker) leadsSubject() cache.Digest { return cache.Sum("leads", t.repo.Identity()) }

func (t *Tracker) readLeads() (leads []*Entry) {
	for _, stored := range t.store.About(t.leadsSubject()) {
		if lead := (&Entry{isLead: true}); json.Unmarshal(stored.Result, lead) == nil {
			leads = append(leads, lead)
		}
	}
	return leads
}

// saveLeads also keeps the leads that are still followed from being pruned.
func (t *Tracker) saveLeads(findings []*finding.Finding, now time.Time) error {
	var entries []cache.Entry
	for _, f := range findings {
		if !f.Stands() || f.Removed || !slices.ContainsFunc(f.Ways, isUnselected) {
			continue
		}
		lead := Entry{Unselected: true, Added: f.Site.Edit.AddsAny(f.Line, f.EndLine), Finding: report.Finding{
			Scan: f.Scan, Rule: f.FirstRule(), Path: f.Path, Line: f.Line, Within: f.Within, Quote: f.Quote,
			Anchor: &report.Anchor{Rule: f.FirstRule(), Code: f.Site.Code()},
		}}
		for _, way := range f.Ways {
			lead.WaysIn = append(lead.WaysIn, report.WayIn{Path: way.Path, Line: way.Line, Within: way.Name})
			lead.Added = lead.Added || way.Site != f.Site
		}
		result, err := json.Marshal(lead)
		if err != nil {
			return err
		}
		question := cache.Sum(f.Scan, lead.Rule, f.Path, f.Within, source.Squeeze(f.Quote), f.Ways[0].Path, f.Ways[0].Name)
		entries = append(entries, cache.Entry{Key: cache.Key{Subject: t.leadsSubject(), Question: question}, Result: result, Origin: cache.Origin{Time: now}})
	}
	return t.store.PutNew(entries)
}

// isUnselected reports whether a scan of the same code with no base would lack the site.
func isUnselected(way finding.Way) bool {
	selects := func(rule string) bool { return rule != rules.ChangeRule && rule != rules.SkimRule }
	return way.Revisited || way.Edit != nil && !slices.ContainsFunc(way.Asks, selects)
}
