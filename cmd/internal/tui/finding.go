package tui

import (
	"strings"

	"canvass/scan/report"
)

// describeFinding is the text report's account of a finding, under its status and its marks.
func describeFinding(view report.View, f report.Standing, width int) []line {
	marks := []span{faint.of(string(f.Status))}
	for _, mark := range view.Marks(f) {
		if mark.Text != string(f.Status) {
			marks = append(marks, map[string]ink{"bad": red, "caution": yellow, "good": green}[string(mark.Tone)].of(mark.Text))
		}
	}
	lines := []line{dotted(marks...)}
	for _, spans := range view.Lines(f.Finding, width) {
		var l line
		for _, s := range spans {
			l = append(l, span{inkOf(string(s.Ink)), strings.ReplaceAll(s.Text, "\t", "    ")})
		}
		lines = append(lines, l.folded(width)...)
	}
	return lines
}

var renditions = map[string]ink{"1": bold, "2": faint, "31": red, "32": green, "33": yellow, "34": blue, "35": magenta, "36": cyan}

func inkOf(rendition string) (pen ink) {
	for code := range strings.SplitSeq(rendition, ";") {
		pen |= renditions[code]
	}
	return pen
}
