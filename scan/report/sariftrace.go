package report

import (
	"cmp"
	"strings"
)

// GitHub shows this many steps of a result's flows.
const githubMaxSteps = 1000

// codeFlows is a finding's trace, as one flow of one thread.
func codeFlows(f *Finding) []sarifCodeFlow {
	steps, _ := first(f.Trace, githubMaxSteps)
	if len(steps) == 0 {
		return nil
	}
	var thread sarifThreadFlow
	for _, s := range steps {
		at := lineOf(s.Path, s.Line, cmp.Or(strings.TrimSpace(s.Note), s.code()))
		at.PhysicalLocation.Region.EndLine += strings.Count(strings.TrimSpace(s.Quote), "\n")
		thread.Locations = append(thread.Locations, sarifStep{at})
	}
	return []sarifCodeFlow{{[]sarifThreadFlow{thread}}}
}

// lineOf is a whole line. With no end column, a region ends before the line break.
func lineOf(path string, line int, text string) sarifLocation {
	l := sarifLocation{Message: message(text, githubMaxDescription)}
	l.PhysicalLocation.ArtifactLocation.URI = relativeURI(path)
	l.PhysicalLocation.Region = sarifRegion{StartLine: max(line, 1), StartColumn: 1, EndLine: max(line, 1)}
	return l
}

// fixes is a finding's suggestion, if a tool can apply it as it stands. It cannot
// if the lines are gone, or if it would write a mask over a secret.
func fixes(f *Finding) []sarifFix {
	text, old := f.Replacement(), f.quotedLines()
	if text == "" || len(old) == 0 || strings.Contains(text, "****") {
		return nil
	}
	if strings.HasSuffix(old[0], "\r") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	var replacement sarifReplacement
	replacement.DeletedRegion = sarifRegion{StartLine: f.Line, StartColumn: 1, EndLine: max(f.Line, f.EndLine)}
	replacement.InsertedContent.Text = text
	change := sarifChange{sarifArtifact{relativeURI(f.Path)}, []sarifReplacement{replacement}}
	return []sarifFix{{sarifMessage{"A model's suggestion, which nothing has tested."}, []sarifChange{change}}}
}

// suppressions are the dismissals that do not hold: one that awaits approval, and one
// that has lapsed. GitHub opens an alert for every result, suppressed or not, so a
// finding that is dismissed or intended is no result at all.
func suppressions(f *Finding) []sarifSuppression {
	all := []sarifSuppression{} // every result of a run has the list, or none has
	add := func(d *Dismissal, status string) {
		kind := "external"
		if d.Inline {
			kind = "inSource"
		}
		all = append(all, sarifSuppression{kind, status, clip(d.Reason, githubMaxDescription)})
	}
	if pending(f) {
		add(f.Dismissal, "underReview")
	}
	if f.Lapsed != nil {
		add(f.Lapsed, "rejected")
	}
	return all
}
