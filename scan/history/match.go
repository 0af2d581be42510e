package history

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"canvass/runtime/source"
	"canvass/scan/finding"
	"canvass/scan/report"
	"canvass/scan/rules"
)

// pairing ties a scan's findings to the entries that they continue.
type pairing struct {
	entryOf map[*report.Finding]*Entry
	seen    map[*Entry]bool
	places  map[*Entry]place // of the standing entries whose ids the scan lacks
}

// pair goes by ids first. An id changes with its file's name, its function's and its
// line, so the rest are paired by their code. Earlier findings have the first choice.
func pair(ctx context.Context, tree *source.Tree, findings []*report.Finding, entries []*Entry, inScope func(*Entry) bool) (p pairing, err error) {
	p = pairing{entryOf: map[*report.Finding]*Entry{}, seen: map[*Entry]bool{}}
	byID := index(entries)
	for _, current := range []bool{true, false} {
		for _, f := range findings {
			if e := byID[f.ID]; e != nil && !p.seen[e] && (e.ID == f.ID) == current {
				p.entryOf[f], p.seen[e] = e, true
			}
		}
	}
	missing := slices.DeleteFunc(slices.Clone(entries), func(e *Entry) bool { return p.seen[e] || e.State == withdrawn })
	unpaired := map[string]bool{} // their names and quotes
	for _, f := range findings {
		if p.entryOf[f] == nil {
			unpaired[f.Within], unpaired[source.Squeeze(f.Quote)] = true, true
		}
	}
	standing := slices.DeleteFunc(slices.Clone(missing), func(e *Entry) bool { // so a narrow scan need not read every file that has a finding
		return !e.stands() || !inScope(e) && !unpaired[e.Within] && !unpaired[source.Squeeze(e.Quote)]
	})
	if p.places, err = locate(ctx, tree, standing, entries); err != nil {
		return p, err
	}
	isGone := func(path string) bool {
		_, exists := tree.Lookup(path)
		return !exists
	}
	p.by(findings, standing, func(e *Entry, f *report.Finding) bool { // moved or renamed, or under another rule
		at := p.places[e]
		return at.line > 0 && at.path == f.Path && (at.path == e.Path || at.within == e.Within || at.renamed) && sameQuote(e, f) && sameOnLine(e, f)
	})
	p.by(findings, standing, func(e *Entry, f *report.Finding) bool { // wrapped anew, and quoted in part
		at := p.places[e]
		return at.line == f.Line && at.path == f.Path && e.Path == f.Path && e.Removed == f.Removed && sameOnLine(e, f) && overlap(e.Quote, f.Quote)
	})
	p.by(findings, missing, func(e *Entry, f *report.Finding) bool { // fixed, and back in a file that was renamed since
		return !e.stands() && (e.Path == f.Path || isGone(e.Path)) && sameQuote(e, f) && sameOnLine(e, f)
	})
	p.by(findings, standing, func(e *Entry, f *report.Finding) bool { // its line was edited, and the fault stayed
		return p.places[e].line == 0 && (e.Path == f.Path || isGone(e.Path)) && sameNearby(e, f, true)
	})
	p.by(findings, standing, func(e *Entry, f *report.Finding) bool { // a later review quotes a line nearby
		return p.places[e].line > 0 && p.places[e].path == f.Path && !f.Removed && !sameQuote(e, f) && sameNearby(e, f, false)
	})
	return p, nil
}

// byVerifier asks about each finding that is left, if it meets entries that are left and whose lines
// still stand. A review carries those over, so this costs nothing while the cache has its notes.
func (p pairing) byVerifier(findings []*report.Finding, made map[string]*finding.Finding, entries []*Entry, settle func([]finding.Doubt)) {
	left := slices.DeleteFunc(slices.Clone(entries), func(e *Entry) bool {
		return p.seen[e] || made[e.ID] != nil || p.places[e].line == 0 || len(e.WaysIn) == 0 || e.Removed
	})
	var doubts []finding.Doubt
	for _, f := range findings {
		doubt := finding.Doubt{Finding: made[f.ID]}
		if p.entryOf[f] != nil || doubt.Finding == nil || !doubt.MayRestate() {
			continue
		}
		for _, e := range left {
			leadsThere := slices.ContainsFunc(e.WaysIn, func(way report.WayIn) bool { return way.Path == f.Path && way.Within == f.Within && f.Within != "" })
			if e.Scan == f.Scan && (leadsThere || doubt.Passes(p.places[e].path, p.places[e].line)) {
				doubt.Earlier = append(doubt.Earlier, kindOf(&e.Finding))
			}
		}
		if len(doubt.Earlier) > 0 {
			doubts = append(doubts, doubt)
		}
	}
	settle(doubts)
	for _, f := range findings {
		if p.entryOf[f] != nil || made[f.ID] == nil {
			continue
		}
		if at := slices.IndexFunc(left, func(e *Entry) bool { return !p.seen[e] && e.Scan == f.Scan && made[f.ID].Restates(kindOf(&e.Finding)) }); at >= 0 {
			p.entryOf[f], p.seen[left[at]] = left[at], true
		}
	}
}

// by pairs what is left, among code of the same name.
func (p pairing) by(findings []*report.Finding, entries []*Entry, same func(*Entry, *report.Finding) bool) {
	byName := map[string][]*Entry{}
	for _, e := range entries {
		name := e.Within
		if at := p.places[e]; at.line > 0 {
			name = at.within
		}
		byName[name] = append(byName[name], e)
	}
	for _, f := range findings {
		if p.entryOf[f] != nil {
			continue
		}
		if at := slices.IndexFunc(byName[f.Within], func(e *Entry) bool { return !p.seen[e] && same(e, f) }); at >= 0 {
			p.entryOf[f], p.seen[byName[f.Within][at]] = byName[f.Within][at], true
		}
	}
}

func sameQuote(e *Entry, f *report.Finding) bool {
	return source.Squeeze(e.Quote) == source.Squeeze(f.Quote) && e.Removed == f.Removed
}

func overlap(a, b string) bool {
	a, b = source.Squeeze(a), source.Squeeze(b)
	return strings.Contains(a, b) || strings.Contains(b, a)
}

// sameOnLine reports whether two findings on the same line are of one fault. Two of
// canvass's scans ask different questions, but another tool's alert may be either's.
func sameOnLine(e *Entry, f *report.Finding) bool {
	a, b := kindOf(&e.Finding), kindOf(f)
	if e.Status == report.Exact && f.Status == report.Exact {
		return a.Rule == b.Rule
	}
	return (e.Scan == f.Scan || e.Tool+f.Tool != "") && (a.SameOnLine(b) || e.Scan == f.Scan && (rules.IsGeneral(a.Rule) || rules.IsGeneral(b.Rule)))
}

// sameNearby reports whether two findings that a scan's agents made on different lines of
// a function are of one fault. After an edit, their quotes cannot be compared.
func sameNearby(e *Entry, f *report.Finding, edited bool) bool {
	was, is := kindOf(&e.Finding), kindOf(f)
	if edited {
		was.Quote, is.Quote = "", ""
	}
	return e.Within != "" && e.Scan == f.Scan && len(e.WaysIn) > 0 && len(f.WaysIn) > 0 && e.Removed == f.Removed && was.SameNearby(is)
}

func kindOf(f *report.Finding) finding.Kind {
	return finding.Kind{Rule: cmp.Or(f.Anchor, &report.Anchor{Rule: f.Rule}).Rule, CWE: f.CWE, Title: f.Title, Quote: f.Quote, Path: f.Path, Within: f.Within}
}

func (e *Entry) firstRule() string { return kindOf(&e.Finding).Rule }

// isFile reports whether the finding is of a file as such.
func (e *Entry) isFile() bool { return e.Quote == e.Path || e.OfFile }

// standsIn reports whether a way in is the site around the finding itself.
func (e *Entry) standsIn(way report.WayIn) bool {
	return way.Path == e.Path && (way.Within == e.Within || way.Within != "" && strings.HasPrefix(e.Within, way.Within+"."))
}
