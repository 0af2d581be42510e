package dismissal

import (
	"cmp"
	"slices"

	"canvass/runtime/source"
	"canvass/scan/finding"
	"canvass/scan/report"
	"canvass/scan/rules"
)

// Grant is a dismissal from outside the repository that the job vouches for, such as a
// maintainer's reply on a pull request. Unlike a change's own entry it needs no approval,
// so it says how much its author saw, and covers no more.
type Grant struct {
	Entry
	Severity rules.Severity `json:"severity,omitempty"`
	Ways     []Way          `json:"ways,omitempty"` // those that the change opened

	// SameCause are for the findings that were shown as part of this one. A scan is given each by itself.
	SameCause []Grant `json:"sameCause,omitempty"`
}

// Way names the site of a way in.
type Way struct {
	Path   string `json:"path"`
	Within string `json:"within,omitempty"`
}

// GrantFor is the grant that would dismiss a report's finding, as in [Reported].
func GrantFor(f report.Finding, checkout *source.Tree) (Grant, error) {
	entry, err := Reported(f, checkout)
	grant := Grant{Entry: entry, Severity: f.Severity}
	for _, way := range f.WaysIn {
		if way.New {
			grant.Ways = append(grant.Ways, Way{way.Path, way.Within})
		}
	}
	for _, folded := range f.SameCause {
		if part, err := GrantFor(folded, checkout); err == nil { // or else it stays open
			grant.SameCause = append(grant.SameCause, part)
		}
	}
	return grant, err
}

// Each lists one grant for each finding that the grant is for, all with its decision.
func (g Grant) Each() []Grant {
	each := append([]Grant{g}, g.SameCause...)
	for i := range each {
		one := &each[i]
		one.Reason, one.Kind, one.Author, one.Date, one.Until, one.SameCause = g.Reason, g.Kind, g.Author, g.Date, g.Until, nil
	}
	return each
}

// Covers reports whether another grant is for the same code, and for nothing more.
func (g Grant) Covers(other Grant) bool {
	own := g.Each()
	return g.Same(other.Entry) && !slices.ContainsFunc(other.Each(), func(wanted Grant) bool {
		return !slices.ContainsFunc(own, func(one Grant) bool { return one.Same(wanted.Entry) && one.reaches(wanted) })
	})
}

func (g Grant) reaches(other Grant) bool {
	return g.Severity.Rank() >= other.Severity.Rank() && !slices.ContainsFunc(other.Ways, func(way Way) bool { return !slices.Contains(g.Ways, way) })
}

// Grant dismisses the findings that grants cover and that nothing else has excused.
// It comes after [Decisions.Dismiss].
func (d *Decisions) Grant(grants []Grant, findings []*finding.Finding) {
	if len(grants) == 0 {
		return
	} else if d.barred.Findings {
		d.notices = append(d.notices, "The policy does not allow dismissals, so those by reply do not count.")
		return
	}
	index, used := d.indexOf(grants), map[Entry]string{}
	for _, inFile := range finding.ByFile(finding.Filter(findings, (*finding.Finding).Stands)) {
		var unnamed []*finding.Finding
		for _, f := range inFile {
			t := d.target(f.Site, f)
			if !d.grant(t, index, grants, used, func(entry Entry) bool { return cmp.Or(used[entry], f.Path) == f.Path && t.isCoveredBy(entry) }) {
				unnamed = append(unnamed, f)
				continue
			}
			for _, folded := range f.Folded { // their own grants are not left over for a neighbour
				if entry, ok := t.in(index, d.target(folded.Site, folded).isCoveredBy); ok {
					used[entry] = f.Path
				}
			}
		}
		for _, f := range unnamed { // only now is it known which grants are left
			t := d.target(f.Site, f)
			if d.grant(t, index, grants, used, func(entry Entry) bool { return used[entry] == "" && t.isRestatedIn(entry) }) || f.Dismissal != nil {
				continue
			}
			if entry, ok := t.in(index, func(entry Entry) bool { return used[entry] == "" && t.hasOutgrown(entry) }); ok {
				f.Lapsed = entry.Dismissal()
			}
		}
	}
}

func (d *Decisions) indexOf(grants []Grant) Index {
	var entries []Entry
	for _, grant := range grants {
		entries = append(entries, grant.Entry)
	}
	return NewIndex(entries, d.renamed)
}

// grant reports whether any entry names the target. All that do are used up, since
// a second reply to one finding must not be left over for its neighbour.
func (d *Decisions) grant(t target, index Index, grants []Grant, used map[Entry]string, names func(Entry) bool) bool {
	f := t.finding
	named := slices.DeleteFunc(t.all(index), func(entry Entry) bool { return !names(entry) })
	for _, entry := range named {
		used[entry] = f.Path
	}
	var brought Grant // by the change
	if d.change != nil && f.New {
		brought.Severity = f.Severity
		for _, way := range f.Ways {
			if way.New {
				brought.Ways = append(brought.Ways, Way{way.Path, way.Name})
			}
		}
	}
	at := slices.IndexFunc(grants, func(g Grant) bool {
		return slices.Contains(named, g.Entry) && !g.expired() && (brought.Severity == "" || g.reaches(brought))
	})
	if at >= 0 && (f.Dismissal == nil || f.Dismissal.ByChange && !f.Dismissal.Accepted) {
		f.Dismissal, f.Lapsed = grants[at].Dismissal(), nil
		f.Dismissal.Reply = true
	}
	return len(named) > 0
}
