package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"canvass/runtime"
	"canvass/runtime/source"
	"canvass/scan/finding"
	"canvass/scan/site"
	"canvass/secret"
)

const (
	maxTraceSteps      = 12
	maxNoteBytes       = 300
	maxSuggestionBytes = 2000
)

// answered is one site as an agent's answer is checked against it.
type answered struct {
	*Review
	site  *site.Site
	text  string
	offer *runtime.Offer
}

// accept ties each claim to the code. Claims of one rule on one line are one finding.
func accept(r *Review, s *site.Site, given verdict, offer *runtime.Offer) (kept verdict, problems []string) {
	text, err := s.Text(r.Tools.Tree())
	if err != nil {
		return kept, []string{err.Error()}
	}
	a := answered{r, s, text, offer}
	for _, said := range given.Findings {
		c, err := a.anchor(said, kept.Findings)
		if err != nil {
			problems = append(problems, err.Error())
			continue
		}
		c.Trace, c.Suggestion = a.trace(said.Trace), suggestion(said, c)
		if same := slices.IndexFunc(kept.Findings, c.Same); same < 0 {
			kept.Findings = append(kept.Findings, c)
		} else if c.Severity.Rank() > kept.Findings[same].Severity.Rank() {
			kept.Findings[same] = c
		}
	}
	if !r.AtBase { // a note may come from the change, whose effect is what is in question
		kept.Findings = a.carryOver(kept.Findings)
	}
	return kept, problems
}

// hasRule reports whether a finding from this site may stand under a rule.
func hasRule(r *Review, s *site.Site, rule string) bool {
	return slices.Contains(s.Asks, rule) || slices.Contains(r.Scan.RuleIDs(), rule)
}

// anchor finds a claim's quote in its site, or else in the code that its agent read.
func (a answered) anchor(said finding.Claim, earlier []finding.Claim) (finding.Claim, error) {
	c := finding.Claim{
		Rule: said.Rule, Severity: said.Severity, CWE: said.CWE, Quote: secret.Mask(said.Quote), Occurrence: said.Occurrence,
		Title:  cmp.Or(finding.Prose(said.Title, finding.MaxTitleBytes), a.Scan.Rule(said.Rule).Title, said.Rule),
		Detail: finding.Prose(said.Detail, finding.MaxProseBytes),
	}
	if !hasRule(a.Review, a.site, c.Rule) {
		return c, fmt.Errorf("%.60q is not one of the scan's rules; use %s, or another that is listed", c.Rule, strings.Join(a.site.Asks, " or "))
	}
	if inSite := c; finding.NamesFile(said.Path, a.site.Path) && finding.Anchor(&inSite, a.site, a.text, earlier) {
		return inSite, nil
	}
	if said.Path == "" {
		return c, fmt.Errorf("the quote %.200q is not in its text; copy the faulty line exactly, and give its path if it lies outside this site", c.Quote)
	}
	cited, seen, found := finding.Cite(a.Tools.Tree(), nil, said.Path, c.Quote, a.offer.Saw)
	if !found || !seen {
		return c, fmt.Errorf("the quote %.200q is in nothing that you have read of %.200q; look the line up, and copy it exactly", c.Quote, said.Path)
	}
	c.Path, c.Within, c.Quote, c.Occurrence = cited.Path, cited.Within, cited.Quote, cited.Occurrence
	_, err := finding.New(a.Scan, a.Tools.Tree(), a.site, c)
	return c, err
}

// trace keeps the steps that are in the code. A wrong one does not cost the finding.
func (a answered) trace(steps []finding.Citation) (kept []finding.Citation) {
	for _, step := range steps[:min(len(steps), maxTraceSteps)] {
		cited, _, found := finding.Cite(a.Tools.Tree(), a.site, cmp.Or(step.Path, a.site.Path), step.Quote, a.offer.Saw)
		if found {
			cited.Note = finding.Prose(step.Note, maxNoteBytes)
			kept = append(kept, cited)
		} else {
			a.offer.Remark("site %s: the trace's quote %.200q is not in %.200q as it stands; copy the line exactly, or leave the step out", a.site.ID, secret.Mask(step.Quote), step.Path)
		}
	}
	return kept
}

// suggestion is "" unless it can safely replace the finding's lines: the agent
// quoted them whole, and nothing in either is masked.
func suggestion(said, anchored finding.Claim) string {
	text := strings.TrimRightFunc(strings.ReplaceAll(said.Suggestion, "\r\n", "\n"), source.IsSpace)
	quote := source.Squeeze(anchored.Quote)
	if anchored.Removed || len(text) > maxSuggestionBytes || source.Squeeze(said.Quote) != quote || source.Squeeze(text) == quote ||
		secret.Mask(text) != text || strings.Contains(text, "****") {
		return ""
	}
	return text
}
