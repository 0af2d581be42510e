package report

// GitHub Actions reads annotations from a job's log, one a line:
//
//	::LEVEL file=PATH,line=N,endLine=N,title=TITLE::MESSAGE
//
// It shows only the first few of each level on the pull request, so the most
// urgent come first. The log has them all.

import (
	"fmt"
	"io"
	"strings"

	"canvass/internal/inert"
	"canvass/internal/words"
	"canvass/scan/rules"
)

const (
	githubMaxAnnotations = 10 // of each level, in a step

	maxAnnotationTitle = 255
	maxAnnotationText  = 4000
)

func writeGitHub(w io.Writer, r *Report) error {
	message := strings.NewReplacer("%", "%25", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	p := newPrinter(Style{})
	annotate := func(level, place, title, text string) {
		title, text = property.Replace(inert.Line(clip(title, maxAnnotationTitle))), message.Replace(inert.Text(clip(text, maxAnnotationText)))
		p.line(Span{Text: fmt.Sprintf("::%s %stitle=%s::%s", level, place, title, text)}) // the one line that is meant as a command
	}
	at := func(path string, line, endLine int) string {
		return fmt.Sprintf("file=%s,line=%d,endLine=%d,", property.Replace(inert.Line(path)), max(line, 1), max(line, endLine, 1))
	}

	if !r.Complete {
		annotate("warning", "", "canvass: incomplete scan", join("\n", shortfall(r)+".", strings.Join(r.Notices, "\n"), remedy(r)))
	}
	if partial := r.Scope.Partial(); partial != "" {
		annotate("notice", "", "canvass: partial scan", partial)
	}
	failing, causes := failingIDs(r), byCause(alerts(r))
	if len(causes) >= githubMaxAnnotations {
		annotate("notice", "", "canvass", fmt.Sprintf("GitHub may show only %d annotations of each level. The job's log has all %s.", githubMaxAnnotations, words.Number(len(causes))))
	}
	for _, c := range causes {
		level, title := "warning", string(c.Severity)+": "+c.Title
		switch {
		case failing[c.ID]:
			level = "error"
		case isOlder(r, c.Finding):
			level, title = "notice", "older, "+title
		case c.Severity.Reaches(rules.High):
			level = "error"
		case c.Severity == rules.Low:
			level = "notice"
		}
		// The log shows only the message, so it repeats the title and the place.
		annotate(level, at(c.Path, c.Line, c.EndLine), title, join("\n\n",
			c.Title+"\n"+join(" · ", location(c.Path, c.Line), c.Rule, c.Weakness(), c.ID),
			describe(c), prefixed("Trace:\n", traceText(c.Finding)), prefixed("Suggested fix:\n", c.Replacement())))
		// One is enough to bring the finding into the diff, and more would crowd out others.
		if ways := opened(c.Finding); len(ways) > 0 {
			annotate(level, at(ways[0].Path, ways[0].Line, 0), title, openedText(c.Finding)+"\n"+join(" · ", ways[0].String(), c.Rule, c.ID))
		}
	}
	for _, place := range unplacedAlerts(r) {
		annotate("notice", "", "canvass: unplaced alert", unplacedText(place))
	}
	for _, f := range settledAlerts(r) {
		annotate("notice", "", "canvass: settled alert", settledText(f))
	}
	for _, text := range leftOut(r.Coverage, maxAnnotationText) {
		annotate("notice", "", "canvass: not reviewed", text)
	}

	p.notices(r.Notices)
	p.phrase(plain, noRuleText(r.Coverage))
	p.headline(headlineOf(r))
	p.facts(facts(r))
	return p.write(w)
}
