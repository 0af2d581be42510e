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
	p := newPrinter(w, s)
	fresh, _ := splitByAge(r)
	for _, c := range byCause(fresh) {
		p.finding(c)
	}
	byID := indexOf(alerts(r))
	for _, chain := range r.Chains {
		p.chain(chain, byID.steps(chain))
	}
	for _, a := range asides(r) {
		p.aside(a)
	}
	p.places("Not reviewed", yellow, r.Coverage.Unreviewed)
	p.places("Waived", plain, r.Coverage.Waived)
	p.leftOut(r.Coverage)
	p.blindSpots(r.Coverage)
	if r.Summary != "" {
		p.heading(plain, "Summary", "")
		p.prose(plain, r.Summary, margin(2))
	}
	p.notices(r.Notices)

	p.headline(headlineOf(r))
	p.facts(facts(r))
	p.next(remedy(r), nextSteps(r))
	return p.out.Flush()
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

func (p *printer) finding(c cause) {
	color := severityInk(c.Severity)
	p.space()
	p.phrase(bold, c.Title, color.bold().of(string(c.Severity)+": "))
	p.line(margin(2), cyan.of(location(c.Path, c.Line)), faint.of(prefixed(" in ", c.Within)+" · "+c.Rule+" · "+c.ID))
	p.space()
	p.frame(codeFrame(c.Finding), color)
	p.space()
	p.prose(plain, detail(c.Finding), margin(2))
	p.space()
	for _, remark := range remarks(c) {
		label := remark.Tone.ink()
		if remark.Tone == neutral {
			label = faint
		}
		p.prose(plain, remark.Text, margin(2), label.of(remark.Label+": "))
	}
}

func (p *printer) frame(lines []codeLine, color ink) {
	width := gutterWidth(lines)
	for _, line := range lines {
		gutter := fmt.Sprintf("%s %*s", line.marker(), width, line.Number)
		if line.Quoted {
			p.line(margin(2), color.bold().of(gutter), color.of(" │ "), span{plain, line.Code})
			continue
		}
		// Context gives way to a narrow terminal; the quote never does.
		if room := p.style.Width - cells(gutter) - cells("   │ "); room > 0 && cells(line.Code) > room {
			line.Code = clip(line.Code, room)
		}
		p.line(margin(2), faint.of(gutter+" │ "), span{faint, line.Code})
	}
}

func (p *printer) chain(c Chain, steps []*Finding) {
	p.space()
	p.phrase(bold, c.Title, severityInk(c.Severity).bold().of(string(c.Severity)+" chain: "))
	p.space()
	for i, f := range steps {
		p.brief(f, faint.of(fmt.Sprintf("%d. ", i+1)))
	}
	p.space()
	p.prose(plain, c.Detail, margin(2))
}

// brief writes a finding's title and place.
func (p *printer) brief(f *Finding, lead span) {
	p.phrase(plain, f.Title, margin(2), lead)
	p.line(margin(2+cells(lead.text)), cyan.of(location(f.Path, f.Line)), faint.of(" · "+f.ID))
}

func (p *printer) aside(a aside) {
	color, limit := plain, maxBrief
	if a.Urgent {
		color, limit = yellow, len(a.Findings)
	}
	p.heading(color, a.Title, words.Count(len(a.Findings), "finding"))
	shown, rest := first(a.Findings, limit)
	for _, f := range shown {
		lead := severityLabel(f.Severity)
		if a.Settled {
			lead.ink = faint
		}
		p.brief(f, lead)
		p.phrase(faint, clip(excuse(f), 300), margin(2+cells(lead.text)))
	}
	p.more(rest, "finding")
}

func severityLabel(s rules.Severity) span {
	return severityInk(s).of(pad(string(s), len("critical  ")))
}

func (p *printer) more(n int, noun string) {
	if n > 0 {
		p.line(margin(2), faint.of("and "+words.Count(n, "more "+noun)+"; --format json has them all"))
	}
}

func (p *printer) places(title string, color ink, sites []Place) {
	if len(sites) == 0 {
		return
	}
	p.heading(color, title, words.Count(len(sites), "site"))
	groups, rest := first(byReason(sites), maxReasons)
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

func factLabel(label string) span {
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
	blank := margin(cells(label.text))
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
		if cells(blank.text)+widest+2+longest <= p.width {
			purpose = strings.Repeat(" ", widest-cells(s.Command)+2) + s.Purpose
		}
		p.line(label, cyan.of(s.Command), faint.of(purpose))
		label = blank
	}
}
