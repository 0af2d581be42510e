package history

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"canvass/internal/words"
	"canvass/runtime/source"
	"canvass/scan/dismissal"
	"canvass/scan/finding"
	"canvass/scan/report"
	"canvass/scan/review"
)

// Outcome is what a run has found, and what it looked at.
type Outcome struct {
	Tree    *source.Tree
	Reviews []*review.Review
	Bounds  Bounds

	// Findings are all of them: also the refuted, and those that the report has as part of another.
	Findings []*finding.Finding

	// Settle has a verifier say which findings are earlier ones in other words.
	Settle func([]finding.Doubt)
}

// Record gives a report's findings their states, and stores what the scan has changed.
// With no base, it also lists in the report what was fixed.
func (t *Tracker) Record(ctx context.Context, r *report.Report, o Outcome) error {
	now := t.now()
	event := func(state report.State) Event { return Event{state, now, t.head} }
	made := map[string]*finding.Finding{}
	var findings, refuted []*report.Finding
	for _, f := range o.Findings {
		if f.Stands() || f.Status == report.Intended {
			made[f.ID] = f
		} else {
			refuted = append(refuted, &f.Finding)
		}
	}
	for _, list := range [][]report.Finding{r.Findings, r.Dismissed, r.Intended} {
		for i := range list {
			findings = append(findings, &list[i])
		}
	}
	sights := map[string]*sight{}
	for _, one := range o.Reviews {
		sights[one.Scan.Name] = sightOf(one, o.Bounds)
	}
	inScope := func(e *Entry) bool { return sights[e.Scan] != nil && o.Bounds.InPlay(e.Path) }
	t.inherit(findings)
	p, err := pair(ctx, o.Tree, slices.Concat(findings, refuted), t.entries, inScope)
	if err != nil {
		return err
	}
	p.byVerifier(findings, made, t.entries, o.Settle)
	t.unfold(findings, p)
	var fixed []*Entry
	retired := 0
	for _, f := range refuted {
		if e := p.entryOf[f]; e != nil && e.stands() && made[e.ID] == nil && e.refute(f, o.Findings, event) {
			fixed = append(fixed, e)
		}
	}
	folded := finding.FoldedIDs(o.Findings)
	for _, e := range t.entries {
		switch {
		case !e.stands() || p.seen[e] || made[e.ID] != nil || folded[e.ID] || !inScope(e):
		case isFoldedAt(findings, e, p.places[e]):
			e.become(event(withdrawn))
		case sights[e.Scan].fixes(e, p.places[e]):
			fixed = append(fixed, e)
		case e.State.IsOpen() && r.Scope.Base == "" && sights[e.Scan].lacksRuleOf(e): // a base may only be older than the rule
			e.Dismissal, e.Lapsed, e.RuleGone = &report.Dismissal{Reason: "The scan no longer has its rule."}, nil, true
			e.become(event(report.StateDismissed))
			retired++
		}
	}
	if retired > 0 {
		r.Notices = append(r.Notices, fmt.Sprintf("The history now lists %s as dismissed, whose rule the scan no longer has.", words.Count(retired, "finding")))
	}
	for _, e := range fixed {
		e.become(event(report.StateFixed))
		e.New, e.Dismissal, e.Lapsed, e.RuleGone = false, nil, nil, false
	}
	for _, f := range findings {
		t.see(f, p.entryOf[f], made[f.ID], event)
	}
	t.fold(findings, made, p, event)
	t.listFixed(r, fixed)
	return cmp.Or(t.save(now, r.Gate.NoDismissals), t.saveLeads(o.Findings, now))
}

// inherit takes over those of the base's findings that have come to the branch, as by a merge.
func (t *Tracker) inherit(findings []*report.Finding) {
	own, atBase := index(t.entries), index(t.inherited)
	for _, f := range findings {
		if e := atBase[f.ID]; e != nil && own[f.ID] == nil && own[e.ID] == nil && (e.stands() || t.branch.ReadOnly) {
			if !e.stands() { // the scanned commit is older than the fix
				e.State = report.StatePersisting
			}
			t.entries, own[e.ID] = append(t.entries, e), e
		}
	}
}

// fold withdraws the findings that are part of others, so that a fault is listed once.
func (t *Tracker) fold(findings []*report.Finding, made map[string]*finding.Finding, p pairing, event func(report.State) Event) {
	byID := index(t.entries)
	for _, f := range findings {
		for _, folded := range f.SameCause {
			e := byID[folded.ID]
			if e == nil {
				e = &Entry{}
				e.become(event(report.StateNew))
				t.entries, byID[folded.ID] = append(t.entries, e), e
			} else if p.seen[e] || made[e.ID] != nil { // another scan lists it
				continue
			}
			e.take(folded)
			e.FoldedInto = f.ID
			e.become(event(withdrawn))
		}
	}
}

// isFoldedAt reports whether an entry's code, which has moved to a place, is now part of one of the findings.
func isFoldedAt(findings []*report.Finding, e *Entry, at place) bool {
	isEntry := func(f report.Finding) bool { return f.Path == at.path && f.Line == at.line && sameOnLine(e, &f) }
	return at.line > 0 && slices.ContainsFunc(findings, func(f *report.Finding) bool { return slices.ContainsFunc(f.SameCause, isEntry) })
}

// unfold brings back the folded findings that a scan has by themselves, as a narrower one
// does. They are no news while the finding that they were part of stands.
func (t *Tracker) unfold(findings []*report.Finding, p pairing) {
	byID := index(t.entries)
	for _, f := range findings {
		e := p.entryOf[f]
		if e == nil {
			continue
		}
		if into := byID[e.FoldedInto]; e.State == withdrawn && into != nil && into.State != report.StateFixed {
			e.State = report.StatePersisting
			e.Events = slices.DeleteFunc(slices.Clone(e.Events), func(event Event) bool { return event.State == withdrawn })
		}
		e.FoldedInto = ""
	}
}

// see notes that a finding stands. E is nil if it has no entry yet.
func (t *Tracker) see(f *report.Finding, e *Entry, made *finding.Finding, event func(report.State) Event) {
	switch {
	case f.Path == dismissal.Path: // which is about the change, and not about the code
		f.State, f.FirstSeen = report.StateNew, event("").Time
		return
	case e == nil:
		e = &Entry{}
		t.entries, f.State = append(t.entries, e), report.StateNew
	case e.State == withdrawn:
		e.Events, f.State = nil, report.StateNew
	case e.stands():
		f.State = report.StatePersisting
	case f.Status == report.Unverified && e.Status != report.Unverified: // only a verifier can undo a fix
		f.State, f.FirstSeen = report.StateReopened, e.FirstSeen
		return
	default:
		f.State = report.StateReopened
	}
	e.take(*f)
	if made != nil {
		e.Unselected = slices.ContainsFunc(made.Ways, isUnselected)
	}
	isDismissed := f.Status == report.Intended || f.Dismissal.Holds()
	if !isDismissed || f.State != report.StatePersisting {
		e.become(event(f.State))
	}
	if isDismissed {
		e.become(event(report.StateDismissed))
	}
	e.date()
	f.FirstSeen, f.ReopenedAt = e.FirstSeen, e.ReopenedAt
}

// take has the entry tell of the finding as it is now.
func (e *Entry) take(f report.Finding) {
	if e.ID != "" && e.ID != f.ID {
		e.Formerly = append(slices.DeleteFunc(e.Formerly, func(id string) bool { return id == f.ID }), e.ID)
	}
	if f.Status == report.Unverified && e.Status == report.Confirmed {
		f.Status, f.Reason = e.Status, e.Reason
	}
	e.Finding, e.RuleGone = f, false
}

// refute notes a verifier's refutation, and reports whether that is of a fix. It is none
// if nobody had confirmed the finding, if it is only too slight, or if a lesson has cleared code that is as it was.
func (e *Entry) refute(f *report.Finding, all []*finding.Finding, event func(report.State) Event) (fixed bool) {
	asItWas := func(made *finding.Finding) bool { return &made.Finding == f && e.hasCodeOf(made.Site) }
	switch {
	case e.Status == report.Unverified || f.IsSlight():
		e.become(event(withdrawn))
	case len(f.Lessons) > 0 && slices.ContainsFunc(all, asItWas):
		e.Dismissal, e.Lessons = &report.Dismissal{Reason: strings.Join(f.Lessons, " "), Kind: report.FalsePositive}, f.Lessons
		e.become(event(report.StateDismissed))
	default:
		return true
	}
	return false
}

// listFixed leaves a report with a base its own list, which is of what that change has fixed.
func (t *Tracker) listFixed(r *report.Report, fixed []*Entry) {
	byID := index(t.entries)
	for i := range r.Fixed {
		f := &r.Fixed[i]
		f.State = report.StateFixed
		if byID[f.ID] != nil {
			f.FirstSeen, f.FixedAt = byID[f.ID].FirstSeen, byID[f.ID].FixedAt
		}
	}
	if r.Scope.Base != "" {
		return
	}
	slices.SortFunc(fixed, byUrgency)
	for _, e := range fixed {
		r.Fixed = append(r.Fixed, e.Finding)
	}
}
