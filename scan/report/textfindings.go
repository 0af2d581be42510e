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

// findingPrinter writes findings as text, at whatever length their place in a report calls for.
type findingPrinter struct{ to *printer }

// leading starts with a table of the new findings, and then shows the gravest in full.
func (p findingPrinter) leading(r *Report) {
	fresh, past := leading(r), hasPast(r)
	if len(fresh) > 1 {
		p.table(fresh, past)
	}
	causes := byCause(fresh)
	if !p.to.style.Full && len(causes) > maxInFull {
		causes = causes[:maxInFull]
		which := "gravest"
		if news(fresh[0], past) != "" {
			which = "most pressing"
		}
		p.to.heading(plain, fmt.Sprintf("The %d %s of %s", maxInFull, which, words.Number(len(fresh))), "")
		p.to.phrase(faint, "`"+join(" ", "canvass runs report", r.Run.ID, "--full")+"` shows them all; --severity, --rule and --path choose some.")
	}
	for _, c := range causes {
		p.finding(c)
	}
}

// table gives each finding a line. In a log nothing is cut. A narrow terminal
// loses the rule, and then the start of the place and the end of the title.
func (p findingPrinter) table(findings []*Finding, past bool) {
	const gap = 2
	idWidth, ruleWidth, placeWidth := len("ID"), len("RULE"), len("PLACE")
	for _, f := range findings {
		idWidth, ruleWidth = max(idWidth, cells(f.ID)), max(ruleWidth, cells(f.Rule))
		placeWidth = max(placeWidth, min(cells(location(f.Path, f.Line)), maxPlaceCells))
	}
	idWidth, ruleWidth, placeWidth = idWidth+gap, ruleWidth+gap, placeWidth+gap
	room := p.to.style.Width - 1 - cells(severityLabel("").Text) - idWidth
	if p.to.style.Width > 0 && room < ruleWidth+placeWidth+minTitleCells {
		ruleWidth, placeWidth = 0, max(min(placeWidth, room*2/5), len("PLACE")+gap)
	}
	row := func(severity, id, rule, place, title Span) {
		if ruleWidth == 0 {
			rule.Text = ""
		}
		if p.to.style.Width > 0 {
			place.Text, title.Text = keepEnd(place.Text, placeWidth-gap), keepStart(title.Text, room-ruleWidth-placeWidth)
		}
		id.Text, rule.Text, place.Text = pad(id.Text, idWidth), pad(rule.Text, ruleWidth), pad(place.Text+"  ", placeWidth)
		p.to.line(severity, id, rule, place, title)
	}
	row(faint.of(severityLabel("SEVERITY").Text), faint.of("ID"), faint.of("RULE"), faint.of("PLACE"), faint.of("TITLE"))
	for _, f := range findings {
		title := oneLine(f.Title)
		if f.Status == Unverified {
			title = "(unverified) " + title
		}
		if mark := news(f, past); mark != "" {
			title = "(" + mark + ") " + title
		}
		row(severityLabel(f.Severity), faint.of(f.ID), plain.of(f.Rule), cyan.of(location(f.Path, f.Line)), plain.of(title))
		p.to.phrase(yellow, clip(lapseText(f), 300), margin(cells(severityLabel("").Text)))
	}
}

func (p findingPrinter) finding(c cause) {
	color := severityInk(c.Severity)
	p.to.space()
	p.to.phrase(bold, c.Title, color.bold().of(string(c.Severity)+": "))
	p.to.line(margin(2), cyan.of(location(c.Path, c.Line)), faint.of(prefixed(" in ", c.Within)+" · "+join(" · ", c.Rule, c.Weakness(), c.ID)))
	p.to.space()
	p.frame(codeFrame(c.Finding), color)
	p.to.space()
	p.to.prose(plain, detail(c.Finding), margin(2))
	p.trace(c.Trace)
	p.waysIn(c.NotableWaysIn())
	p.suggestion(suggestedDiff(c.Finding))
	p.to.space()
	for _, remark := range remarks(c) {
		label := remark.Tone.ink()
		if remark.Tone == neutral {
			label = faint
		}
		p.to.prose(plain, remark.Text, margin(2), label.of(remark.Label+": "))
	}
}

func (p findingPrinter) frame(lines []codeLine, color ink) {
	width := gutterWidth(lines)
	for _, line := range lines {
		gutter := fmt.Sprintf("%s %*s", line.marker(), width, line.Number)
		if line.Quoted {
			p.to.line(margin(2), color.bold().of(gutter), color.of(" │ "), Span{plain, line.Code})
			continue
		}
		// Context gives way to a narrow terminal; the quote never does.
		if room := p.to.style.Width - cells(gutter) - cells("   │ "); room > 0 && cells(line.Code) > room {
			line.Code = clip(line.Code, room)
		}
		p.to.line(margin(2), faint.of(gutter+" │ "), Span{faint, line.Code})
	}
}

// label opens a part of a finding that has n entries, unless there are none.
func (p findingPrinter) label(title string, n int) {
	if n > 0 {
		p.to.space()
		p.to.line(margin(2), faint.of(title+":"))
	}
}

func (p findingPrinter) trace(steps []Step) {
	p.label("Trace", len(steps))
	for i, s := range steps {
		number := faint.of(fmt.Sprintf("%d. ", i+1))
		indent := margin(4 + cells(number.Text))
		p.to.line(margin(4), number, cyan.of(location(s.Path, s.Line)))
		p.to.phrase(plain, s.code(), indent, faint.of("│ "))
		p.to.prose(plain, s.Note, indent)
	}
}

func (p findingPrinter) waysIn(ways []WayIn) {
	p.label("Ways in", len(ways))
	shown, rest := first(ways, p.to.style.room(maxBrief))
	for _, way := range shown {
		mark := Span{}
		if way.New {
			mark = yellow.of(" (new)")
		}
		p.to.line(margin(4), cyan.of(location(way.Path, way.Line)), faint.of(prefixed(" in ", way.Within)), mark)
	}
	if rest > 0 {
		p.to.phrase(faint, "and "+words.Number(rest)+" more", margin(4))
	}
}

func (p findingPrinter) suggestion(diff []codeLine) {
	p.label("Suggested fix", len(diff))
	for _, line := range diff {
		color := red
		if line.Added {
			color = green
		}
		p.to.line(margin(4), color.of(line.marker()+" "), Span{color, line.Code})
	}
}

func (p findingPrinter) chain(c attack) {
	p.to.space()
	p.to.phrase(bold, c.Title, severityInk(c.Severity).bold().of(string(c.Severity)+" chain: "))
	p.to.space()
	for i, f := range c.Steps {
		p.brief(f, faint.of(fmt.Sprintf("%d. ", i+1)))
	}
	p.to.space()
	p.to.prose(plain, c.Detail, margin(2))
}

// brief writes a finding's title and place.
func (p findingPrinter) brief(f *Finding, lead Span) {
	p.to.phrase(plain, f.Title, margin(2), lead)
	p.to.line(margin(2+cells(lead.Text)), cyan.of(location(f.Path, f.Line)), faint.of(" · "+f.ID))
}

func (p findingPrinter) aside(a aside) {
	color, limit := plain, maxBrief
	if a.Urgent {
		color, limit = yellow, len(a.Findings)
	}
	p.to.heading(color, a.Title, words.Count(len(a.Findings), "finding"))
	if p.to.style.Full {
		for _, f := range a.Findings {
			p.finding(cause{Finding: f})
		}
		return
	}
	shown, rest := first(a.Findings, limit)
	for _, f := range shown {
		lead := severityLabel(f.Severity)
		if a.Settled {
			lead.Ink = faint
		}
		p.brief(f, lead)
		for _, text := range excuses(f) {
			p.to.phrase(faint, clip(text, 300), margin(2+cells(lead.Text)))
		}
	}
	p.to.more(rest, "finding")
}
