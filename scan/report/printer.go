package report

import (
	"bufio"
	"io"
	"math"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/rivo/uniseg"

	"canvass/internal/inert"
	"canvass/scan/rules"
)

// ink is a terminal's graphic rendition. Only the basic colours are used, so
// the user's own theme decides how they look.
type ink string

const (
	plain   ink = ""
	bold    ink = "1"
	faint   ink = "2"
	red     ink = "31"
	green   ink = "32"
	yellow  ink = "33"
	blue    ink = "34"
	magenta ink = "35"
	cyan    ink = "36"
)

func (i ink) bold() ink { return ink(join(";", string(bold), string(i))) }

func severityInk(s rules.Severity) ink {
	switch s {
	case rules.Critical:
		return magenta
	case rules.High:
		return red
	case rules.Medium:
		return yellow
	}
	return blue
}

func (t tone) ink() ink {
	switch t {
	case good:
		return green
	case caution:
		return yellow
	case bad:
		return red
	}
	return plain
}

// span is inert text in one ink.
type span struct {
	ink  ink
	text string
}

// of is how text gets into a span, and so to the terminal.
func (i ink) of(text string) span { return span{i, inert.Line(text)} }

// printer lays out text for a terminal or a log.
type printer struct {
	out     *bufio.Writer
	style   Style
	width   int  // of prose
	started bool // a line has been written
	gap     bool // a blank line is due before the next
}

func newPrinter(w io.Writer, s Style) *printer {
	const narrowest, widest = 40, 96
	width := widest
	if s.Width > 0 {
		width = min(max(s.Width-1, narrowest), widest)
	}
	return &printer{out: bufio.NewWriter(w), style: s, width: width}
}

// space asks for one blank line, if more follows.
func (p *printer) space() { p.gap = p.started }

// line writes spans side by side. Errors wait in the buffer for its flush.
func (p *printer) line(spans ...span) {
	var line strings.Builder
	if p.gap {
		line.WriteByte('\n')
	}
	for _, s := range spans {
		if p.style.Color && s.ink != plain && strings.TrimSpace(s.text) != "" {
			s.text = "\x1b[" + string(s.ink) + "m" + s.text + "\x1b[0m"
		}
		line.WriteString(s.text)
	}
	_, _ = p.out.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	p.started, p.gap = true, false
}

// prose wraps text after a lead, and indents later lines to match.
func (p *printer) prose(i ink, text string, lead ...span) {
	p.fill(p.width, i, text, lead)
}

// phrase is like prose at a terminal. In a log it is not wrapped, so that a
// search finds it.
func (p *printer) phrase(i ink, text string, lead ...span) {
	width := p.width
	if p.style.Width == 0 {
		width = math.MaxInt
	}
	p.fill(width, i, text, lead)
}

func (p *printer) fill(width int, i ink, text string, lead []span) {
	indent := 0
	for _, s := range lead {
		indent += cells(s.text)
	}
	for _, line := range wrap(text, width-indent) {
		p.line(append(lead, i.of(line))...)
		lead = []span{margin(indent)}
	}
}

func margin(width int) span { return span{plain, strings.Repeat(" ", width)} }

// wrap breaks text into lines of at most width cells. It keeps the text's own
// line breaks and indentation, and never splits a word, which may be a path.
func wrap(text string, width int) []string {
	var lines []string
	for paragraph := range strings.Lines(inert.Text(strings.TrimSpace(text))) {
		paragraph = strings.ReplaceAll(paragraph, "\t", "    ")
		indent := paragraph[:min(indentation(paragraph), max(width/2, 0))]
		line, used := "", 0
		for _, word := range splitWords(paragraph) {
			size := cells(word)
			if line != "" && used+1+size <= width {
				line, used = line+" "+word, used+1+size
				continue
			}
			if line != "" {
				lines = append(lines, line)
			}
			line, used = indent+word, len(indent)+size
		}
		lines = append(lines, line)
	}
	return lines
}

// splitWords splits text at white space, but keeps a count with what it counts.
func splitWords(text string) []string {
	var all []string
	afterCount := false
	for word := range strings.FieldsSeq(text) {
		if afterCount {
			all[len(all)-1] += " " + word
		} else {
			all = append(all, word)
		}
		afterCount = !afterCount && strings.Trim(word, "0123456789,") == ""
	}
	return all
}

// cells is the width of s in a terminal.
func cells(s string) int {
	// Measuring graphemes is slow, and most text is ASCII.
	for i := range len(s) {
		if s[i] > '~' {
			return uniseg.StringWidth(s)
		}
	}
	return len(s)
}

// keepStart and keepEnd cut s to a width in cells, and mark the cut.
func keepStart(s string, width int) string { return ansi.Truncate(s, max(width, 1), "…") }

func keepEnd(s string, width int) string {
	if over := cells(s) - width; over > 0 {
		return ansi.TruncateLeft(s, over+1, "…")
	}
	return s
}

func pad(s string, width int) string {
	return s + strings.Repeat(" ", max(width-cells(s), 0))
}
