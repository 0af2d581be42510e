package tui

// This file draws one finding.

import (
	"fmt"
	"slices"

	"canvass/scan/report"
)

func describeFinding(f report.Finding, marks []report.Mark, width int) []line {
	pen := severityInk(f.Severity)
	var marked []span
	for _, mark := range marks {
		marked = append(marked, map[string]ink{"bad": red, "caution": yellow, "good": green}[string(mark.Tone)].of(mark.Text))
	}
	verdict := bold
	switch f.Status {
	case report.Confirmed:
		verdict |= green
	case report.Unverified:
		verdict |= yellow
	}
	lines := slices.Concat(paragraphs(bold, f.Title, width), []line{dotted(pen.of(string(f.Severity)), plain.of(f.Rule), plain.of(f.Weakness()), faint.of(f.Within), faint.of(f.ID))})
	if len(marked) > 0 {
		lines = append(lines, dotted(marked...))
	}
	if f.Dismissal != nil {
		lines = append(lines, led(line{(yellow | bold).of("dismissed: ")}, plain, f.Dismissal.String(), width)...)
	}
	if f.Lapsed != nil {
		lines = append(lines, led(line{(yellow | bold).of("dismissal lapsed: ")}, plain, f.Lapsed.Lapse(), width)...)
	}
	judged := led(line{verdict.f("%s: ", f.Status)}, plain, f.Reason, width)
	if f.Source != nil {
		judged = append(judged, describeStep(faint.of("source: "), *f.Source, width)...)
	}
	for _, part := range [][]line{code(f, width), paragraphs(plain, f.Detail, width), judged} {
		if len(part) > 0 {
			lines = slices.Concat(lines, []line{nil}, part)
		}
	}
	return slices.Concat(lines, section("Trace", "", trace(f, width)), section("Ways in", "", waysIn(f, width)), section("Suggested fix", "", suggestion(f, width)))
}

func describeStep(lead span, step report.Step, width int) []line {
	width -= line{lead}.width()
	return hanging(line{lead}, slices.Concat(
		verbatim(cyan, fmt.Sprintf("%s:%d", step.Path, step.Line), width),
		led(line{faint.of("│ ")}, bold, step.Quote, width),
		paragraphs(plain, step.Note, width)))
}

func trace(f report.Finding, width int) (lines []line) {
	for i, step := range f.Trace {
		lines = append(lines, describeStep(faint.f("%d. ", i+1), step, width)...)
	}
	return lines
}

func waysIn(f report.Finding, width int) (lines []line) {
	for _, way := range f.NotableWaysIn() {
		pen := plain
		if way.New {
			pen = yellow
		}
		lines = append(lines, paragraphs(pen, way.String(), width)...)
	}
	return lines
}

func suggestion(f report.Finding, width int) (lines []line) {
	for _, text := range splitLines(f.Replacement()) {
		lines = append(lines, hanging(line{green.of("+ ")}, verbatim(green, text, width-2))...)
	}
	return lines
}

// code is the lines around a finding. Context gives way to a narrow pane; the quote never does.
func code(f report.Finding, width int) (lines []line) {
	digits := len(fmt.Sprint(f.Frame.Line + len(f.Frame.Lines)))
	for i, text := range f.Frame.Lines {
		n := f.Frame.Line + i
		gutter := line{(severityInk(f.Severity) | bold).f("> %*d │ ", digits, n)}
		if n >= f.Line && n <= f.EndLine && !f.Removed {
			lines = append(lines, hanging(gutter, verbatim(bold, text, width-gutter.width()))...)
		} else {
			lines = append(lines, line{faint.f("  %*d │ ", digits, n), plain.of(text)})
		}
	}
	if f.Removed || len(lines) == 0 {
		lead := line{faint.of("quoted │ ")}
		if f.Removed {
			lead = line{red.of("removed │ ")}
		}
		lines = append(lines, led(lead, bold, f.Quote, width)...)
	}
	return lines
}
