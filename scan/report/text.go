package report

import (
	"fmt"
	"io"
	"strings"

	"canvass/internal/words"
	"canvass/scan/rules"
)

// writeText writes the findings first and the outcome last, where a terminal
// leaves it in view.
func writeText(w io.Writer, r *Report, s Style) error {
	p := newPrinter(s)
	p.phrase(bold, changesText(r))
	p.space()
	findings := findingPrinter{p}
	findings.leading(r)
	for _, chain := range attacks(r) {
		findings.chain(chain)
	}
	for _, a := range asides(r) {
		findings.aside(a)
	}
	p.leftOut(r.Coverage)
	p.blindSpots(r.Coverage)
	if r.Summary != "" {
		p.heading(plain, "Summary", "")
		p.prose(plain, r.Summary, margin(2))
	}
	p.notices(r.Notices)

	p.headline(headlineOf(r))
	p.phrase(plain, changesText(r))
	p.facts(facts(r))
	p.next(remedy(r), nextSteps(r))
	return p.write(w)
}

func (p *printer) headline(h headline) {
	p.space()
	p.phrase(h.Tone.ink().bold(), h.Text)
	p.phrase(bold, h.SoFar)
}

func (p *printer) heading(i ink, title, note string) {
	p.space()
	p.line(i.bold().of(title), faint.of(prefixed(" · ", note)))
}

func severityLabel(s rules.Severity) Span {
	return severityInk(s).of(pad(string(s), len("critical  ")))
}

func (p *printer) more(n int, noun string) {
	if n > 0 {
		p.line(margin(2), faint.of("and "+words.Count(n, "more "+noun)+"; --format json has them all"))
	}
}

func (p *printer) places(g gap) {
	if len(g.Places) == 0 {
		return
	}
	color := g.Tone.ink()
	p.heading(color, g.Title, g.count())
	groups, rest := first(g.Groups(), maxReasons)
	width := len(words.Number(len(groups[0].Places)))
	for _, group := range groups {
		p.phrase(plain, clip(group.Reason, 300), margin(2), color.of(fmt.Sprintf("%*s  ", width, words.Number(len(group.Places)))))
		p.phrase(faint, group.examples(), margin(2+width+2))
	}
	p.more(rest, "reason")
}

func (p *printer) blindSpots(c Coverage) {
	all := charts(c)
	if len(all) == 0 {
		return
	}
	p.heading(plain, "Blind spots", "share of code inside sites")
	for _, rows := range all {
		for _, row := range rows {
			p.line(margin(2), plain.of(row.name+"  "), cyan.of(row.inside), faint.of(row.outside), plain.of(" "+row.percent), faint.of(" "+row.note))
		}
		p.space()
	}
	p.phrase(yellow, noRuleText(c), margin(2))
}

func (p *printer) notices(notices []string) {
	p.space()
	for _, notice := range notices {
		p.phrase(plain, notice, yellow.bold().of("note: "))
	}
}

func factLabel(label string) Span {
	return faint.of("  " + pad(label, len("Coverage  ")))
}

func (p *printer) facts(all []fact) {
	for _, f := range all {
		p.phrase(f.Tone.ink(), f.Text, factLabel(f.Label))
	}
}

// next lists what to do now. A command is never wrapped, so it can be copied.
func (p *printer) next(advice string, steps []step) {
	label := factLabel("Next")
	blank := margin(cells(label.Text))
	if advice != "" {
		p.phrase(plain, advice, label)
		label = blank
	}
	widest, longest := 0, 0
	for _, s := range steps {
		widest, longest = max(widest, cells(s.Command)), max(longest, len(s.Purpose))
	}
	for _, s := range steps {
		purpose := ""
		if cells(blank.Text)+widest+2+longest <= p.width {
			purpose = strings.Repeat(" ", widest-cells(s.Command)+2) + s.Purpose
		}
		p.line(label, cyan.of(s.Command), faint.of(purpose))
		label = blank
	}
}
