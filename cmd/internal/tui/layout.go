package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"canvass/internal/words"
)

// Below twoPanes columns, a screen shows only the pane that has the focus.
const twoPanes = 72

// pane is a frame around some lines.
type pane struct {
	width, height int
	focused       bool
}

func (p pane) columns() int { return max(p.width-4, 1) }
func (p pane) rows() int    { return max(p.height-2, 1) }

// draw sets the title into the top edge, and the note into the bottom one.
func (p pane) draw(title, note string, body []line) []line {
	edge, heading := faint, plain
	if p.focused {
		edge, heading = cyan, bold
	}
	inset := func(s span) line {
		if s.text == "" {
			return nil
		}
		return slices.Concat(line{gap(1)}, line{s}.fit(min(line{s}.width(), p.width-6)), line{gap(1)})
	}
	rule := func(beside line) line { return line{edge.of(strings.Repeat("─", max(p.width-3-beside.width(), 0)))} }
	top, bottom := inset(heading.inline(title)), inset(faint.of(note))
	lines := []line{slices.Concat(line{edge.of("╭─")}, top, rule(top), line{edge.of("╮")})}
	for _, l := range padded(body, p.rows()) {
		lines = append(lines, slices.Concat(line{edge.of("│ ")}, l.fit(p.columns()), line{edge.of(" │")}))
	}
	return append(lines, slices.Concat(line{edge.of("╰")}, rule(bottom), bottom, line{edge.of("─╯")}))
}

// padded is exactly that many lines.
func padded(lines []line, height int) []line {
	out := make([]line, max(height, 0))
	copy(out, lines)
	return out
}

func beside(left, right []line) []line {
	for i := range left {
		left[i] = append(left[i], right[i]...)
	}
	return left
}

// clipped is the first lines of many, the last of them saying where the rest is.
func clipped(lines []line, most int, rest string) []line {
	if len(lines) <= most {
		return lines
	}
	return append(slices.Clip(lines[:most-1]), line{faint.of("… " + rest)})
}

// moves go by a row with the given keys, and by a page or to an end with the usual ones.
func moves(up, down string, page int, move func(step int)) []action {
	by := func(step int) func() tea.Cmd {
		return func() tea.Cmd { move(step); return nil }
	}
	const far = 1 << 30
	return []action{
		on(up, "", by(-1)), on(down, "", by(1)), on("pgup ctrl+u", "", by(-page)), on("pgdown ctrl+d", "", by(page)),
		on("home g", "", by(-far)), on("end G", "", by(far)),
	}
}

// list is a cursor over rows, of which only those in view are ever drawn.
type list struct{ at, top, rows int }

func (l *list) moves(count int) []action {
	return moves("up k", "down j", l.rows, func(step int) { l.at = max(min(l.at+step, count-1), 0) })
}

// draw marks the selected row with a sign, since there may be no colours.
func (l *list) draw(count, width, height int, focused bool, row func(i, width int) line) (lines []line) {
	l.rows, l.at = max(height, 1), max(min(l.at, count-1), 0)
	l.top = max(min(l.top, l.at, count-l.rows), l.at-l.rows+1, 0)
	for i := l.top; i < min(l.top+l.rows, count); i++ {
		drawn := append(line{gap(2)}, row(i, width-2)...).fit(width)
		switch {
		case i == l.at && focused:
			drawn[0] = (cyan | bold).of("❯ ")
			for n := range drawn {
				drawn[n].ink = drawn[n].ink&^faint | banded
			}
		case i == l.at:
			drawn[0] = plain.of("› ")
		}
		lines = append(lines, drawn)
	}
	return lines
}

// in draws the list as a pane.
func (l *list) in(p pane, title string, count int, row func(i, width int) line) []line {
	body, place := l.draw(count, p.columns(), p.rows(), p.focused, row), ""
	if count > l.rows {
		place = words.Number(l.at+1) + " of " + words.Number(count)
	}
	return p.draw(title, place, body)
}

// pager scrolls through lines.
type pager struct{ top, rows int }

// scroll leaves it to drawing to bring the pager back within bounds.
func (p *pager) scroll(step int) { p.top += step }

func (p *pager) moves() []action { return moves("up k", "down j", p.rows-1, p.scroll) }

// movesBesideList leave the arrows to a list on the same screen.
func (p *pager) movesBesideList() []action {
	all := moves("K shift+up", "J shift+down", p.rows-1, p.scroll)
	all[1].label, all[1].help = "J/K", "scroll"
	return all
}

func (p *pager) in(frame pane, title string, lines []line) []line {
	p.rows = frame.rows()
	p.top = max(min(p.top, len(lines)-p.rows), 0)
	place := ""
	if len(lines) > p.rows {
		place = "lines " + words.Number(p.top+1) + "–" + words.Number(p.top+p.rows) + " of " + words.Number(len(lines))
	}
	return frame.draw(title, place, lines[p.top:])
}

// wrapped keeps the lines made for a key, so that a long text is not read and
// wrapped again for every frame.
type wrapped[Key comparable] struct {
	key   Key
	width int
	lines []line
}

func (w *wrapped[Key]) get(key Key, width int, wrap func() []line) []line {
	if w.key != key || w.width != width {
		w.key, w.width, w.lines = key, width, wrap()
	}
	return w.lines
}
