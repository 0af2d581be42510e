package history

import (
	"context"
	"maps"
	"slices"
	"strings"

	"canvass/cache"
	"canvass/runtime/source"
	"canvass/scan/report"
	"canvass/scan/rules"
	"canvass/scan/site"
	"canvass/selectq"
	"canvass/shard"
)

// Revisit is the [site.Source] that leads back to known findings to which no other source
// does: those on a hunk that has been merged, and those whose code has changed so
// that no selector picks it. So they stay in the report until a review says otherwise.
type Revisit struct {
	Rules []string // to which the scan is narrowed, if any

	known, leads []*Entry
}

// Revisiting returns a source that leads back to these findings alone.
func Revisiting(findings []report.Finding) *Revisit {
	r := &Revisit{}
	for _, f := range findings {
		r.known = append(r.known, &Entry{Finding: f, Unselected: true})
	}
	return r
}

// Follow adds leads to findings whose change is known to have been merged.
func (r *Revisit) Follow(merged []report.Finding) {
	for _, f := range merged {
		r.leads = append(r.leads, &Entry{Finding: f, Unselected: true, lead: &lead{Added: true}})
	}
}

// Select makes sites of the findings' code, less what earlier sites show.
func (r *Revisit) Select(ctx context.Context, in site.Input) (site.Selection, error) {
	entries := slices.DeleteFunc(slices.Concat(r.known, r.leads), func(e *Entry) bool {
		return e.Scan != in.Scan.Name || !e.stands() || len(e.WaysIn) == 0 || !asksAbout(in.Scan, r.Rules, e)
	})
	if len(entries) == 0 {
		return site.Selection{}, nil
	}
	sites := r.removals(in, entries)
	signals, err := r.signals(ctx, in, entries, byPath(slices.Concat(in.Earlier, sites)))
	if err != nil {
		return site.Selection{}, err
	}
	for _, path := range slices.Sorted(maps.Keys(signals)) {
		slices.SortStableFunc(signals[path], func(a, b shard.Signal) int { return a.Line - b.Line })
		doc, err := in.Tree.Doc(path)
		if err != nil {
			return site.Selection{}, err
		}
		sites = append(sites, site.Around(in.Scan, doc, signals[path])...)
	}
	taken := map[string]bool{}
	for _, s := range in.Earlier {
		taken[s.ID] = true
	}
	for _, s := range sites {
		for taken[s.ID] { // another site may have the same text
			s.ID = cache.Sum(s.ID).String()[:len(s.ID)]
		}
		taken[s.ID], s.Revisited, s.Region = true, true, 1 // parts may know of different findings, so the first part takes them all
	}
	return site.Selection{Sites: sites}, nil
}

// docIn reads a file that the scan may review, or gives nil.
func docIn(in site.Input, path string) *source.Doc {
	_, inPlay := slices.BinarySearchFunc(in.Files, path, func(file selectq.File, path string) int { return strings.Compare(file.Path, path) })
	if !inPlay || !in.Scan.Includes(path) {
		return nil
	}
	doc, _ := in.Tree.Doc(path) // nil for what is no text
	return doc
}

// removals follows the leads to lines that a change took out.
func (r *Revisit) removals(in site.Input, entries []*Entry) (sites []*site.Site) {
	for _, e := range entries {
		if e.lead == nil || e.lead.Edit == nil || docIn(in, e.Path) == nil {
			continue
		}
		isKnown := slices.ContainsFunc(r.known, func(known *Entry) bool {
			return known.stands() && known.Path == e.Path && known.Within == e.Within && sameQuote(known, &e.Finding)
		})
		s := e.removalSite(in.Scan, docIn(in, e.Path), isKnown)
		if s != nil && !slices.ContainsFunc(sites, func(other *site.Site) bool {
			return other.Path == s.Path && other.Line == s.Line && other.Diff() == s.Diff()
		}) {
			sites = append(sites, s)
		}
	}
	return sites
}

// signals marks, by path, the findings' code that no site shows.
func (r *Revisit) signals(ctx context.Context, in site.Input, entries []*Entry, shown map[string][]*site.Site) (map[string][]shard.Signal, error) {
	entries = slices.DeleteFunc(entries, func(e *Entry) bool { // most have their site as it was, which spares reading their files
		return e.Removed && e.lead != nil || len(e.NotableWaysIn()) == 0 && slices.ContainsFunc(shown[e.Path], e.hasCodeOf)
	})
	places, err := locate(ctx, in.Tree, entries, r.known)
	if err != nil {
		return nil, err
	}
	signals := map[string][]shard.Signal{}
	for _, e := range entries {
		if places[e].line == 0 && (!e.Unselected || e.Removed || e.lead != nil) {
			continue
		}
		for _, s := range spotsOf(in.Tree, e, places[e], func(path string) bool { return len(shown[path]) > 0 }) {
			doc := docIn(in, s.path)
			if doc == nil || len(s.among(shown)) > 0 {
				continue
			}
			// Code that is as it was and has lost its site was picked by --all, the skim or a selector that is gone.
			signal := signalAt(doc, s, e)
			asItWas := s.own && e.hasCodeOf(site.Holding(in.Scan, doc, signal))
			if e.lead != nil && (e.lead.Added || asItWas) || e.lead == nil && (e.Unselected || !asItWas) {
				signals[s.path] = append(signals[s.path], signal)
			}
		}
	}
	return signals, nil
}

func signalAt(doc *source.Doc, s spot, e *Entry) shard.Signal {
	signal := shard.Signal{Line: s.lines[0], EndLine: s.lines[1], Rule: e.firstRule()}
	if line := doc.Text(signal.Line, signal.Line); len(line) > shard.LongLine {
		signal.Columns = []int{max(0, strings.Index(line, needleOf(e)))}
	}
	return signal
}

// asksAbout reports whether a scan, narrowed to some rules or to none, still looks for a finding of this kind.
func asksAbout(scan *rules.Scan, narrowed []string, e *Entry) bool {
	rule := e.firstRule()
	if len(narrowed) > 0 && !slices.Contains(narrowed, rule) {
		return false
	}
	return rules.IsGeneral(rule) || slices.Contains(scan.RuleIDs(), rule) && (scan.Rule(rule).Exact != "") == (e.Status == report.Exact)
}

// byPath indexes the sites that agents are asked about.
func byPath(sites []*site.Site) map[string][]*site.Site {
	index := map[string][]*site.Site{}
	for _, s := range sites {
		if s.NeedsAgent() && s.Bytes > 0 {
			index[s.Path] = append(index[s.Path], s)
		}
	}
	return index
}

// among returns the sites that show some of the spot.
func (s spot) among(sites map[string][]*site.Site) []*site.Site {
	return site.Filter(sites[s.path], func(one *site.Site) bool {
		return s.lines[0] == 0 || one.Line <= s.lines[1] && s.lines[0] <= one.EndLine
	})
}
