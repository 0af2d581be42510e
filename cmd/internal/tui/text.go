package tui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"canvass/internal/inert"
)

// ink is how text looks: one of the terminal's own colours, which suit its
// background, and any number of effects.
type ink uint8

const (
	plain ink = iota
	red
	green
	yellow
	blue
	magenta
	cyan
)

const (
	colours ink = 1<<3 - 1

	bold    ink = 1 << 3
	faint   ink = 1 << 4
	reverse ink = 1 << 5
	banded  ink = 1 << 6 // the selected row
)

// background is what the terminal has said of its own.
type background int

const (
	unknownBackground background = iota
	darkBackground
	lightBackground
)

func (i ink) style(on background) ansi.Style {
	var style ansi.Style
	switch colour := i & colours; {
	case colour == yellow && on == lightBackground: // most palettes' yellow is lost on white
		style = style.ForegroundColor(ansi.IndexedColor(130))
	case colour != plain:
		style = style.ForegroundColor(ansi.BasicColor(colour))
	}
	if i&banded != 0 && on != unknownBackground {
		band, text := ansi.IndexedColor(237), ansi.IndexedColor(255)
		if on == lightBackground {
			band, text = 254, 232
		}
		style = style.BackgroundColor(band)
		if i&colours == plain { // still legible if the theme has changed since
			style = style.ForegroundColor(text)
		}
	}
	if i&bold != 0 {
		style = style.Bold()
	} else if i&faint != 0 {
		style = style.Faint()
	}
	if i&reverse != 0 {
		style = style.Reverse(true)
	}
	return style
}

// span is inert text in one ink. Text reaches the screen only as spans, and
// their text comes from [ink.of] or from a [report.Span], so nothing shown can steer the terminal.
type span struct {
	ink  ink
	text string
}

func (i ink) of(text string) span {
	return span{i, strings.ReplaceAll(inert.Line(text), "\t", "    ")}
}

func (i ink) f(format string, args ...any) span { return i.of(fmt.Sprintf(format, args...)) }

// inline is for prose that must take one line, whatever breaks it has.
func (i ink) inline(text string) span { return i.of(strings.Join(strings.Fields(text), " ")) }

func gap(cells int) span { return span{text: strings.Repeat(" ", max(cells, 0))} }

// line is one row of the screen, or a part of one.
type line []span

func (l line) width() (cells int) {
	for _, s := range l {
		cells += ansi.StringWidth(s.text)
	}
	return cells
}

// fit cuts or pads the line to exactly that width.
func (l line) fit(width int) line {
	if spare := width - l.width(); spare >= 0 {
		return append(slices.Clip(l), gap(spare))
	} else if width <= 0 {
		return nil
	}
	var cut line
	room := width - 1
	for _, s := range l {
		kept := span{s.ink, ansi.Truncate(s.text, room, "")}
		cut, room = append(cut, kept), room-ansi.StringWidth(kept.text)
		if kept != s {
			return append(cut, span{s.ink, "…"}, gap(room))
		}
	}
	return cut
}

// right is the span at the right edge of a column.
func (s span) right(width int) span {
	return span{s.ink, gap(width-ansi.StringWidth(s.text)).text + s.text}
}

// spread puts two parts at the two edges. The left one gives way.
func spread(left, right line, width int) line {
	if len(right) == 0 {
		return left.fit(width)
	}
	return slices.Concat(left.fit(width-right.width()-1), line{gap(1)}, right).fit(width)
}

// dotted joins the spans that have text.
func dotted(parts ...span) (l line) {
	for _, part := range parts {
		if part.text != "" && len(l) > 0 {
			l = append(l, faint.of(" · "))
		}
		if part.text != "" {
			l = append(l, part)
		}
	}
	return l
}

func (l line) render(out *strings.Builder, on background) {
	for _, s := range l {
		if style := s.ink.style(on); len(style) > 0 {
			out.WriteString(style.Styled(s.text))
		} else {
			out.WriteString(s.text)
		}
	}
}

// paragraphs wraps text at its spaces.
func paragraphs(i ink, text string, width int) (lines []line) {
	for _, raw := range splitLines(text) {
		lines = append(lines, i.of(raw).broken(width, func(s string, n int) string { return ansi.Wrap(s, n, "") })...)
	}
	return lines
}

// verbatim wraps code, and loses no character of it.
func verbatim(i ink, code string, width int) []line { return line{i.of(code)}.folded(width) }

// folded wraps a line's last span under itself, at any character.
func (l line) folded(width int) []line {
	if len(l) == 0 {
		return []line{nil}
	}
	lead, last := l[:len(l)-1], l[len(l)-1]
	return hanging(lead, last.broken(width-lead.width(), func(s string, n int) string { return ansi.Hardwrap(s, n, true) }))
}

func (s span) broken(width int, wrap func(string, int) string) (lines []line) {
	if len(s.text) <= width {
		return []line{{s}}
	}
	for part := range strings.SplitSeq(wrap(s.text, max(width, 8)), "\n") {
		lines = append(lines, line{{s.ink, part}})
	}
	return lines
}

func splitLines(text string) []string {
	if text = strings.TrimRight(strings.ReplaceAll(text, "\r\n", "\n"), "\n"); text == "" {
		return nil
	}
	return strings.Split(text, "\n")
}

// hanging puts a lead before the first line, and as much space before the others.
func hanging(lead line, lines []line) []line {
	indent := line{gap(lead.width())}
	for i := range lines {
		lines[i], lead = slices.Concat(lead, lines[i]), indent
	}
	return lines
}

// led is prose that hangs from a lead.
func led(lead line, i ink, text string, width int) []line {
	return hanging(lead, paragraphs(i, text, width-lead.width()))
}

// section is a heading over its lines, or nothing if there are none.
func section(title, note string, lines []line) []line {
	if len(lines) == 0 {
		return nil
	}
	return append([]line{nil, {bold.of(title), gap(2), faint.of(note)}}, lines...)
}
