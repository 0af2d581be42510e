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
		r.leads = append(r.leads, &Entry{Finding: f, Unselected: true, Added: true, isLead: true})
	}
}

// Select makes sites of the findings' code, less what earlier sites show.
func (r *Revisit) Select(ctx context.Context, in site.Input) (site.Selection, error) {
	earlier := byPath(in.Earlier)
	entries := slices.DeleteFunc(slices.Concat(r.known, r.leads), func(e *Entry) bool {
		return e.Scan != in.Scan.Name || !e.stands() || len(e.WaysIn) == 0 || e.Removed || !asksAbout(in.Scan, r.Rules, e) ||
			len(e.NotableWaysIn()) == 0 && slices.ContainsFunc(earlier[e.Path], e.hasCodeOf)
	})
	places, err := locate(ctx, in.Tree, entries, r.known)
	if err != nil || len(entries) == 0 {
		return site.Selection{}, err
	}
	inPlay := map[string]bool{}
	for _, file := range in.Files {
		inPlay[file.Path] = true
	}
	signals := map[string][]shard.Signal{}
	for _, e := range entries {
		at := places[e]
		if at.line == 0 && (!e.Unselected || e.isLead) {
			continue
		}
		for _, s := range spotsOf(in.Tree, e, at, func(path string) bool { return len(earlier[path]) > 0 }) {
			_, excluded := in.Scan.Excluded(s.path)
			doc, err := in.Tree.Doc(s.path)
			if excluded || !inPlay[s.path] || err != nil || len(s.among(earlier)) > 0 {
				continue
			}
			signal := signalAt(doc, s, e)
			asItWas := s.own && e.hasCodeOf(site.Holding(in.Scan, doc, signal))
			if e.isLead && (e.Added || asItWas) || !e.isLead && (e.Unselected || !asItWas) {
				signals[s.path] = append(signals[s.path], signal)
			}
		}
	}
	var sites []*site.Site
	for _, path := range slices.Sorted(maps.Keys(signals)) {
		doc, err := in.Tree.Doc(path)
		if err != nil {
			return site.Selection{}, err
		}
		slices.SortStableFunc(signals[path], func(a, b shard.Signal) int { return a.Line - b.Line })
		for _, s := range site.Around(in.Scan, doc, signals[path]) {
			s.ID = cache.Sum("revisit", s.ID).String()[:len(s.ID)] // an exact rule's site may have the same text
			s.Revisited, s.Region = true, 1                        // parts may know of different findings, so they are not dealt out
			sites = append(sites, s)
		}
	}
	return site.Selection{Sites: sites}, nil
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
	return isGeneral(rule) || slices.Contains(scan.RuleIDs(), rule) && (scan.Rule(rule).Exact != "") == (e.Status == report.Exact)
}

func isGeneral(rule string) bool {
	return rule == rules.ChangeRule || rule == rules.SkimRule || rule == rules.AllRule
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
