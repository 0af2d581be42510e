package report

// This file selects and arranges findings for the formats.

import (
	"cmp"
	"slices"
	"strings"
)

func where(findings []Finding, keep func(*Finding) bool) []*Finding {
	var kept []*Finding
	for i := range findings {
		if keep(&findings[i]) {
			kept = append(kept, &findings[i])
		}
	}
	return kept
}

func hasLessons(f *Finding) bool { return len(f.Lessons) > 0 }

func every(*Finding) bool { return true }

// splitByAge separates the new findings from those that stand at the base too.
func splitByAge(r *Report) (fresh, older []*Finding) {
	fresh = where(r.Findings, func(f *Finding) bool { return !isOlder(r, f) })
	older = where(r.Findings, func(f *Finding) bool { return isOlder(r, f) })
	return fresh, older
}

func isOlder(r *Report, f *Finding) bool {
	return r.Scope.Base != "" && !f.New
}

func unverified(r *Report) []*Finding {
	return where(r.Findings, func(f *Finding) bool { return f.Status == Unverified })
}

func dismissedByChange(f *Finding) bool {
	return f.Dismissal != nil && f.Dismissal.ByChange
}

// pending reports whether f's dismissal is the change's own, and not accepted.
func pending(f *Finding) bool {
	return dismissedByChange(f) && !f.Dismissal.Accepted
}

func pendingDismissals(r *Report) []*Finding {
	return where(r.Dismissed, pending)
}

// alerts are the findings that a CI platform should show, most urgent first.
func alerts(r *Report) []*Finding {
	all := append(where(r.Findings, every), pendingDismissals(r)...)
	slices.SortStableFunc(all, byUrgency(r))
	return all
}

// byUrgency puts first the findings that fail the gate, then new ones, then the gravest.
func byUrgency(r *Report) func(a, b *Finding) int {
	failing := failingIDs(r)
	urgency := func(f *Finding) int {
		switch {
		case failing[f.ID]:
			return 2
		case isOlder(r, f):
			return 0
		}
		return 1
	}
	return func(a, b *Finding) int {
		return cmp.Or(urgency(b)-urgency(a), b.Severity.Rank()-a.Severity.Rank())
	}
}

func failingIDs(r *Report) map[string]bool {
	failing := make(map[string]bool, len(r.Gate.Failing))
	for _, id := range r.Gate.Failing {
		failing[id] = true
	}
	return failing
}

// index finds findings by id.
type index map[string]*Finding

func indexOf(findings []*Finding) index {
	byID := make(index, len(findings))
	for _, f := range findings {
		byID[f.ID] = f
	}
	return byID
}

// steps returns a chain's findings, in order.
func (x index) steps(c Chain) []*Finding {
	var steps []*Finding
	for _, id := range c.Findings {
		if f := x[id]; f != nil {
			steps = append(steps, f)
		}
	}
	return steps
}

// cause is a finding with its duplicates.
type cause struct {
	*Finding
	Duplicates []*Finding
	News       string // see [news]
}

// byCause folds duplicates into their originals. A model chose them, so a
// duplicate stands alone unless its original is here and at least as urgent.
//
// SARIF and GitLab fold nothing. A platform closes the alert of a finding that a
// report lacks, and a model's grouping must not be able to do that.
func byCause(findings []*Finding) []cause {
	byID := indexOf(findings)
	duplicates := map[string][]*Finding{}
	var causes []cause
	for _, f := range findings {
		original := byID[f.DuplicateOf]
		if f.DuplicateOf != "" && original != nil && original.DuplicateOf == "" &&
			original.Severity.Reaches(f.Severity) && (original.New || !f.New) {
			duplicates[original.ID] = append(duplicates[original.ID], f)
		} else {
			causes = append(causes, cause{Finding: f})
		}
	}
	for i := range causes {
		causes[i].Duplicates = duplicates[causes[i].ID]
	}
	return causes
}

const awaitingApproval = "Dismissed by this change, awaiting approval"

// remarks are what a reader should know besides a finding's title and detail.
func remarks(c cause) []fact {
	var all []fact
	if c.Lapsed != nil {
		all = append(all, fact{lapsed, c.Lapsed.Lapse(), caution})
	}
	if c.RoseFrom != "" {
		all = append(all, fact{"Worse", "this was " + string(c.RoseFrom) + " before the change", caution})
	}
	if c.Removed && !c.OfFile {
		all = append(all, fact{"Removed", "the change deleted the quoted code", neutral})
	}
	if c.Tool != "" {
		all = append(all, fact{"Reported by", c.Tool, neutral})
	}
	if c.Status == Unverified {
		all = append(all, fact{"Unverified", cmp.Or(c.Reason, "no second agent checked this"), caution})
	} else if c.Reason != "" {
		all = append(all, fact{"Verifier", c.Reason, neutral})
	}
	for _, text := range c.Lessons {
		all = append(all, fact{"Lesson", text, neutral})
	}
	if c.Source != nil {
		all = append(all, fact{"Intended", sourceText(c.Finding), neutral})
	}
	if pending(c.Finding) {
		all = append(all, fact{awaitingApproval, cmp.Or(c.Dismissal.Reason, "no reason given"), caution})
	} else if c.Dismissal != nil {
		all = append(all, fact{"Dismissed", c.Dismissal.String(), neutral})
	}
	for _, f := range c.SameCause {
		all = append(all, fact{"Same cause", f.Mention(), neutral})
	}
	for _, f := range c.Duplicates {
		all = append(all, fact{"Same cause", f.Mention(), neutral})
	}
	return all
}

// detail is a finding's detail, unless it only repeats the title.
func detail(f *Finding) string {
	if text := strings.TrimSpace(f.Detail); text != strings.TrimSpace(f.Title) {
		return text
	}
	return ""
}

// describe is a finding in plain paragraphs, without its title.
func describe(c cause) string {
	paragraphs := []string{detail(c.Finding)}
	for _, remark := range remarks(c) {
		paragraphs = append(paragraphs, remark.Label+": "+remark.Text)
	}
	return join("\n\n", append(paragraphs, prefixed("Ways in: ", waysText(c.Finding)))...)
}

// maxBrief bounds a brief list. JSON and HTML have every entry.
const maxBrief = 10

// aside is a list of findings that need less attention than the new ones.
type aside struct {
	Title    string
	Findings []*Finding
	Urgent   bool // it can fail the gate
	Settled  bool // it needs nothing done
}

func asides(r *Report) []aside {
	_, older := splitByAge(r)
	accepted := func(f *Finding) bool { return dismissedByChange(f) && !pending(f) }
	earlier := func(f *Finding) bool { return !dismissedByChange(f) }
	return slices.DeleteFunc([]aside{
		{Title: awaitingApproval, Findings: pendingDismissals(r), Urgent: true},
		{Title: "Dismissed by this change, accepted", Findings: where(r.Dismissed, accepted), Settled: true},
		{Title: fixedTitle(r), Findings: where(r.Fixed, every), Settled: true},
		{Title: "Older than this change", Findings: older},
		{Title: "Dismissed", Findings: where(r.Dismissed, earlier), Settled: true},
		{Title: "True, but intended", Findings: where(r.Intended, every), Settled: true},
		{Title: "Refuted with a lesson", Findings: where(r.Refuted, hasLessons), Settled: true},
		{Title: "Refuted by the verifier", Findings: where(r.Refuted, func(f *Finding) bool { return !hasLessons(f) }), Settled: true},
	}, func(a aside) bool { return len(a.Findings) == 0 })
}

// excuses say why a finding is set aside or in doubt, if it is.
func excuses(f *Finding) []string {
	var why string
	switch {
	case f.Dismissal != nil:
		why = f.Dismissal.String()
	case f.Status == Refuted, f.Status == Intended:
		why = f.Reason
	case f.Status == Unverified:
		why = join(": ", "Unverified", f.Reason)
	}
	all := []string{why, prefixed("Reported by ", f.Tool), sourceText(f), lapseText(f)}
	if ways := opened(f); dismissedByChange(f) && len(ways) > 0 {
		all = append(all, "The change adds a way in: "+ways[0].String())
	}
	for _, folded := range f.SameCause {
		all = append(all, "Same cause: "+folded.Mention())
	}
	for _, text := range f.Lessons {
		all = append(all, "Lesson: "+text)
	}
	return slices.DeleteFunc(all, func(text string) bool { return text == "" })
}
