package report

import (
	"fmt"

	"canvass/internal/words"
)

const (
	maxInFull     = 5 // findings, unless the style asks for all
	maxPlaceCells = 48
	minTitleCells = 32
)

// findings leads with a table of the new findings, and then shows the gravest in full.
func (p *printer) findings(r *Report) {
	fresh, past := leading(r), hasPast(r)
	if len(fresh) > 1 {
		p.table(fresh, past)
	}
	causes := byCause(fresh)
	if !p.style.Full && len(causes) > maxInFull {
		causes = causes[:maxInFull]
		which := "gravest"
		if news(fresh[0], past) != "" {
			which = "most pressing"
		}
		p.heading(plain, fmt.Sprintf("The %d %s of %s", maxInFull, which, words.Number(len(fresh))), "")
		p.phrase(faint, "`"+join(" ", "canvass runs report", r.Run.ID, "--full")+"` shows them all; --severity, --rule and --path choose some.")
	}
	for _, c := range causes {
		p.finding(c)
	}
}

// table gives each finding a line. In a log nothing is cut. A narrow terminal
// loses the rule, and then the start of the place and the end of the title.
func (p *printer) table(findings []*Finding, past bool) {
	const gap = 2
	idWidth, ruleWidth, placeWidth := len("ID"), len("RULE"), len("PLACE")
	for _, f := range findings {
		idWidth, ruleWidth = max(idWidth, cells(f.ID)), max(ruleWidth, cells(f.Rule))
		placeWidth = max(placeWidth, min(cells(location(f.Path, f.Line)), maxPlaceCells))
	}
	idWidth, ruleWidth, placeWidth = idWidth+gap, ruleWidth+gap, placeWidth+gap
	room := p.style.Width - 1 - cells(severityLabel("").text) - idWidth
	if p.style.Width > 0 && room < ruleWidth+placeWidth+minTitleCells {
		ruleWidth, placeWidth = 0, max(min(placeWidth, room*2/5), len("PLACE")+gap)
	}
	row := func(severity, id, rule, place, title span) {
		if ruleWidth == 0 {
			rule.text = ""
		}
		if p.style.Width > 0 {
			place.text, title.text = keepEnd(place.text, placeWidth-gap), keepStart(title.text, room-ruleWidth-placeWidth)
		}
		id.text, rule.text, place.text = pad(id.text, idWidth), pad(rule.text, ruleWidth), pad(place.text+"  ", placeWidth)
		p.line(severity, id, rule, place, title)
	}
	row(faint.of(severityLabel("SEVERITY").text), faint.of("ID"), faint.of("RULE"), faint.of("PLACE"), faint.of("TITLE"))
	for _, f := range findings {
		title := oneLine(f.Title)
		if f.Status == Unverified {
			title = "(unverified) " + title
		}
		if mark := news(f, past); mark != "" {
			title = "(" + mark + ") " + title
		}
		row(severityLabel(f.Severity), faint.of(f.ID), plain.of(f.Rule), cyan.of(location(f.Path, f.Line)), plain.of(title))
		p.phrase(yellow, clip(lapseText(f), 300), margin(cells(severityLabel("").text)))
	}
}

func (p *printer) finding(c cause) {
	color := severityInk(c.Severity)
	p.space()
	p.phrase(bold, c.Title, color.bold().of(string(c.Severity)+": "))
	p.line(margin(2), cyan.of(location(c.Path, c.Line)), faint.of(prefixed(" in ", c.Within)+" · "+join(" · ", c.Rule, c.Weakness(), c.ID)))
	p.space()
	p.frame(codeFrame(c.Finding), color)
	p.space()
	p.prose(plain, detail(c.Finding), margin(2))
	p.trace(c.Trace)
	p.waysIn(c.NotableWaysIn())
	p.suggestion(suggestedDiff(c.Finding))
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

// label opens a part of a finding that has n entries, unless there are none.
func (p *printer) label(title string, n int) {
	if n > 0 {
		p.space()
		p.line(margin(2), faint.of(title+":"))
	}
}

func (p *printer) trace(steps []Step) {
	p.label("Trace", len(steps))
	for i, s := range steps {
		number := faint.of(fmt.Sprintf("%d. ", i+1))
		indent := margin(4 + cells(number.text))
		p.line(margin(4), number, cyan.of(location(s.Path, s.Line)))
		p.phrase(plain, s.code(), indent, faint.of("│ "))
		p.prose(plain, s.Note, indent)
	}
}

func (p *printer) waysIn(ways []WayIn) {
	p.label("Ways in", len(ways))
	shown, rest := first(ways, p.limit(len(ways)))
	for _, way := range shown {
		mark := span{}
		if way.New {
			mark = yellow.of(" (new)")
		}
		p.line(margin(4), cyan.of(location(way.Path, way.Line)), faint.of(prefixed(" in ", way.Within)), mark)
	}
	p.phrase(faint, moreWays(rest), margin(4))
}

// limit is how many entries of a list of n are shown.
func (p *printer) limit(n int) int {
	if p.style.Full {
		return n
	}
	return maxBrief
}

func (p *printer) suggestion(diff []codeLine) {
	p.label("Suggested fix", len(diff))
	for _, line := range diff {
		color := red
		if line.Added {
			color = green
		}
		p.line(margin(4), color.of(line.marker()+" "), span{color, line.Code})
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
	if p.style.Full {
		for _, f := range a.Findings {
			p.finding(cause{Finding: f})
		}
		return
	}
	shown, rest := first(a.Findings, limit)
	for _, f := range shown {
		lead := severityLabel(f.Severity)
		if a.Settled {
			lead.ink = faint
		}
		p.brief(f, lead)
		for _, text := range excuses(f) {
			p.phrase(faint, clip(text, 300), margin(2+cells(lead.text)))
		}
	}
	p.more(rest, "finding")
}
