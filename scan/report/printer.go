package report

import (
	"bufio"
	"cmp"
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

// Span is inert text in one ink, such as "1;31".
type Span struct {
	Ink  ink
	Text string
}

// of is how text gets into a span, and so to the terminal.
func (i ink) of(text string) Span { return Span{i, inert.Line(text)} }

// printer lays out text for a terminal or a log.
type printer struct {
	style Style
	width int // of prose
	lines [][]Span
	gap   bool // a blank line is due before the next
}

func newPrinter(s Style) *printer {
	const narrowest, widest = 40, 96
	return &printer{style: s, width: min(max(cmp.Or(s.Width, widest+1)-1, narrowest), widest)}
}

// space asks for one blank line, if more follows.
func (p *printer) space() { p.gap = len(p.lines) > 0 }

// line puts spans side by side.
func (p *printer) line(spans ...Span) {
	if p.gap {
		p.lines = append(p.lines, nil)
	}
	p.lines, p.gap = append(p.lines, spans), false
}

func (p *printer) write(w io.Writer) error {
	out := bufio.NewWriter(w)
	for _, spans := range p.lines {
		line := ""
		for _, s := range spans {
			if p.style.Color && s.Ink != plain && strings.TrimSpace(s.Text) != "" {
				s.Text = "\x1b[" + string(s.Ink) + "m" + s.Text + "\x1b[0m"
			}
			line += s.Text
		}
		_, _ = out.WriteString(strings.TrimRight(line, " ") + "\n") // Flush has any error
	}
	return out.Flush()
}

// prose wraps text after a lead, and indents later lines to match.
func (p *printer) prose(i ink, text string, lead ...Span) {
	p.fill(p.width, i, text, lead)
}

// phrase is like prose at a terminal. In a log it is not wrapped, so that a
// search finds it.
func (p *printer) phrase(i ink, text string, lead ...Span) {
	width := p.width
	if p.style.Width == 0 {
		width = math.MaxInt
	}
	p.fill(width, i, text, lead)
}

func (p *printer) fill(width int, i ink, text string, lead []Span) {
	indent := 0
	for _, s := range lead {
		indent += cells(s.Text)
	}
	for _, line := range wrap(text, width-indent) {
		p.line(append(lead, i.of(line))...)
		lead = []Span{margin(indent)}
	}
}

func margin(width int) Span { return Span{plain, strings.Repeat(" ", width)} }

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
