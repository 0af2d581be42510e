package scan

import (
	"fmt"
	"slices"
	"strings"

	"canvass/internal/yamlfile"
	"canvass/scan/dismissal"
	"canvass/scan/finding"
)

// Barred are the ways of setting a finding aside that a policy keeps from the repository.
type Barred struct {
	dismissal.Barred
	Intent bool // its text saying that a finding is by design
}

// idleLessons tells of the lessons that seem meant for some of these findings, and do not apply.
func (w *work) idleLessons(open []*finding.Finding) (notices []string) {
	var ids []string
	for _, scan := range w.given.Scans {
		ids = append(ids, scan.RuleIDs()...)
	}
	for _, l := range w.Lessons {
		covers := func(f *finding.Finding) bool { return l.Covers(f.FirstRule(), f.Path) }
		text, written := finding.Prose(l.Text, finding.MaxTitleBytes), l.Rule
		if l.Until.Passed() && slices.ContainsFunc(open, covers) {
			notices = append(notices, fmt.Sprintf("A lesson held until %s, and no longer applies: %s", l.Until, text))
		}
		if written == "" || slices.ContainsFunc(ids, func(id string) bool { return strings.EqualFold(id, written) }) {
			continue
		}
		if l.Rule = yamlfile.Nearest(written, ids); l.Rule != "" && slices.ContainsFunc(open, covers) {
			notices = append(notices, fmt.Sprintf("A lesson names the rule %q; did you mean %q? It says: %s", written, l.Rule, text))
		}
	}
	return notices
}
