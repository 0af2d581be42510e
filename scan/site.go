package scan

import (
	"cmp"
	"slices"
	"strings"

	"canvass/cache"
	"canvass/runtime/source"
	"canvass/scan/change"
	"canvass/scan/rules"
	"canvass/shard"
)

// site is a [shard.Site] without its text, which is read again when an agent
// needs it. So memory does not grow with the code, and sites can be kept by blob id.
type site struct {
	ID, Path, Name        string
	Line, EndLine, Column int
	Block                 [2]int // the first and last line of what it is a window of, or its own
	Bytes                 int
	Sum                   string // SHA-256 of the text
	Code                  string // the same of its lines that are not blank, if that differs

	Asks  []string       // the rules that need an agent, sorted
	Uses  []string       // the names for whose use it was selected, sorted
	Exact []shard.Signal // the signals of exact rules

	edit *change.Edit // what the change under review did to it, if anything
}

func (s *site) diff() string {
	if s.edit == nil {
		return ""
	}
	return s.edit.Diff
}

// code is the digest that a dismissal is tied to.
func (s *site) code() string { return cmp.Or(s.Code, s.Sum) }

// rules lists every rule that selected the site, sorted. The list may be shared.
func (s *site) rules() []string {
	if len(s.Exact) == 0 {
		return s.Asks
	}
	ids := slices.Clone(s.Asks)
	for _, signal := range s.Exact {
		ids = append(ids, signal.Rule)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// offset is where the site's text starts in its file.
func (s *site) offset(doc *source.Doc) int {
	return doc.Offset(s.Line) + s.Column
}

// sitesAround turns one file's signals into sites.
func sitesAround(scan *rules.Scan, doc *source.Doc, signals []shard.Signal) []site {
	found := shard.Sites(doc.Path, doc.Outline, signals)
	sites := make([]site, len(found))
	for i, from := range found {
		s := site{
			ID: from.ID, Path: from.Path, Name: strings.Clone(from.Name), Line: from.Line, EndLine: from.EndLine, Column: from.Column,
			Bytes: len(from.Text), Sum: cache.Sum(from.Text).String(),
		}
		if code := withoutBlankLines(from.Text); code != from.Text {
			s.Code = cache.Sum(code).String()
		}
		first, _ := doc.BlockAt(from.Line)
		last, _ := doc.BlockAt(from.EndLine)
		s.Block = [2]int{cmp.Or(first.Start, from.Line), max(last.End, from.EndLine)}
		for _, signal := range from.Signals {
			if ruleOf(scan, signal.Rule).Exact != "" {
				s.Exact = append(s.Exact, signal)
			} else if !slices.Contains(s.Asks, signal.Rule) {
				s.Asks = append(s.Asks, signal.Rule)
			}
		}
		if len(s.Asks) > 1 { // a question of its own says more than the general one
			s.Asks = slices.DeleteFunc(s.Asks, func(id string) bool { return id == rules.AllRule })
		}
		slices.Sort(s.Asks)
		sites[i] = s
	}
	return sites
}

// ruleOf finds one of the scan's rules, or one of the two that every scan has.
func ruleOf(scan *rules.Scan, id string) *rules.Rule {
	for i := range scan.Rules {
		if scan.Rules[i].ID == id {
			return &scan.Rules[i]
		}
	}
	if id == rules.ChangeRule {
		return &rules.Rule{ID: id, Title: "Fault in changed code", Severity: rules.Medium,
			Ask: "Does this code, as it now stands, have a fault of the kind that the goal is about, or has it lost something that prevented one?"}
	}
	return &rules.Rule{ID: id, Title: "Fault in code that no selector picked", Severity: rules.Medium,
		Ask: "Does this code have a fault of the kind that the goal is about?"}
}

func askedRules(sites []*site) []string {
	var ids []string
	for _, s := range sites {
		for _, id := range s.Asks {
			if at, found := slices.BinarySearch(ids, id); !found {
				ids = slices.Insert(ids, at, id)
			}
		}
	}
	return ids
}

func siteIDs(sites []*site) []string {
	ids := make([]string, len(sites))
	for i, s := range sites {
		ids[i] = s.ID
	}
	return ids
}

// subjectOf digests the code of some sites, whatever is asked about it.
func subjectOf(sites []*site) cache.Digest {
	parts := make([]string, 0, 3*len(sites))
	for _, s := range sites {
		parts = append(parts, s.Path, s.Sum, s.diff())
	}
	return cache.Sum(parts...)
}

// split groups the sites that need an agent into shards.
func split(sites []*site) [][]*site {
	asked := slices.DeleteFunc(slices.Clone(sites), func(s *site) bool { return len(s.Asks) == 0 })
	return shard.Split(asked, func(s *site) shard.Extent {
		size := s.Bytes
		if s.Asks[0] == rules.ChangeRule && len(s.Asks) == 1 && s.edit != nil && !s.edit.AllNew {
			size += len(s.edit.Diff) // a signal's site must be sharded as in a full scan; a hunk's need not
		}
		return shard.Extent{ID: s.ID, Path: s.Path, Name: s.Name, Line: s.Line, Column: s.Column, Bytes: size}
	})
}
