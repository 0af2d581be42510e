package shard

import (
	"cmp"
	"slices"
	"strings"

	"canvass/internal/chars"
	"canvass/shard/outline"
)

const (
	contextBefore = 1536 // more than after, since data flows down to a signal
	contextAfter  = 512
	columnContext = LongLine / 2 // on each side of a match in a line that is cut
	nearBytes     = 1536         // signals this close share a window...
	groupBytes    = 3 << 10      // ...while that leaves room for context
)

// A span is a half-open range of byte offsets in a file.
type span struct{ start, end int }

func (s span) size() int { return s.end - s.start }

func linesSpan(o *outline.Outline, first, last int) span {
	start := o.Offset(first)
	return span{start, start + len(o.Text(first, last))}
}

// A mark is one place that a site must hold: a signal, or one of its columns.
type mark struct {
	signal        int // index among the file's signals
	line, endLine int
	column        int  // -1 if the signal has none
	at            int  // offset in the file
	need          span // the least that is shown of it; at most MaxWindowBytes
	cut           bool // need is part of a line that is too long for a site
	cell          span // the code of the notebook's packed cell that it is in, if any
}

// marksOf returns the marks of the signals, in the order of the file.
func marksOf(o *outline.Outline, signals []Signal) []mark {
	marks := make([]mark, 0, len(signals))
	for i, signal := range signals {
		m := mark{signal: i, line: max(1, min(signal.Line, o.Lines()))}
		m.endLine = max(m.line, min(signal.EndLine, o.Lines()))
		if linesSpan(o, m.line, m.endLine).size() > MaxWindowBytes {
			m.endLine = m.line
		}
		whole := linesSpan(o, m.line, m.endLine)
		columns := signal.Columns
		if len(columns) == 0 {
			columns = []int{-1}
		}
		for _, m.column = range columns {
			at, room := whole.start+max(0, min(m.column, whole.size()-1)), whole
			m.at, m.need, m.cut, m.cell = whole.start, whole, whole.size() > MaxWindowBytes, span{}
			if cell, ok := o.CellAt(at); ok && cell.Packed && m.column >= 0 {
				m.cell.start, m.cell.end = cell.Span()
				m.cut, room = true, span{max(whole.start, m.cell.start), min(whole.end, m.cell.end)}
			}
			if m.cut {
				m.at = chars.RuneStart(o.Source(), at)
				m.need.start = chars.RuneStart(o.Source(), max(room.start, m.at-columnContext))
				m.need.end = chars.RuneStart(o.Source(), min(room.end, m.at+columnContext))
			}
			marks = append(marks, m)
		}
	}
	slices.SortStableFunc(marks, func(a, b mark) int {
		return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(b.need.end, a.need.end))
	})
	return marks
}

// windows returns the parts of a region that become sites: all of it if it
// fits, else one for each group of marks.
func windows(o *outline.Outline, region span, marks []mark) []span {
	if region.size() <= MaxWindowBytes {
		return []span{region}
	}
	groups := groupMarks(o, marks)
	spans := make([]span, len(groups))
	room := region
	for i, g := range groups {
		spans[i] = g.need
		if !g.cut {
			room.end = region.end
			if i+1 < len(groups) {
				room.end = groups[i+1].need.start - 1
			}
			spans[i] = widen(o, g.need, room, i == 0)
		}
		room.start = spans[i].end + 1
	}
	return spans
}

// groupMarks merges near marks into disjoint ones.
func groupMarks(o *outline.Outline, marks []mark) []mark {
	groups := []mark{marks[0]}
	for _, m := range marks[1:] {
		g := &groups[len(groups)-1]
		gap, size := m.need.start-g.need.end, m.need.end-g.need.start
		switch {
		case m.need.end <= g.need.end:
		case m.cut == g.cut && gap <= nearBytes && size <= groupBytes && (!m.cut || m.line == g.line && gap <= 0):
			g.need.end = m.need.end
		case gap < 0 && m.cut:
			// Part midway, so that both matches keep some context.
			g.need.end = max(m.need.start, chars.RuneStart(o.Source(), (g.at+m.at+1)/2))
			if g.need.end <= g.at {
				g.need.end = m.at
			}
			m.need.start = g.need.end
			groups = append(groups, m)
			continue
		case gap <= 0 && !m.cut:
			// Overlapping ranges of lines: the later one takes the shared lines.
			g.need.end = m.need.start - 1
			fallthrough
		default:
			groups = append(groups, m)
			continue
		}
		g.at = m.at
	}
	return groups
}

// widen adds whole lines of context to need, within room. The first window of
// a block starts at the block's head if it can, since that names the inputs.
func widen(o *outline.Outline, need, room span, fromHead bool) span {
	spare := MaxWindowBytes - need.size()
	after := min(contextAfter, spare/4)
	last := o.LineAt(need.end)
	last = bestEdge(o, last, +1, min(room.end, need.end+after))
	end := linesSpan(o, last, last).end
	if fromHead && end-room.start <= MaxWindowBytes {
		return span{room.start, end}
	}
	first := bestEdge(o, o.LineAt(need.start), -1, max(room.start, need.start-min(contextBefore, spare-after)))
	return span{o.Offset(first), end}
}

// bestEdge walks from a line, in a direction, up to the offset limit. It returns
// the farthest line at which a window can stop without cutting a statement, or
// failing that the farthest that is not blank.
func bestEdge(o *outline.Outline, from, step, limit int) int {
	farthest, clean := from, 0
	for line := from; line >= 1 && line <= o.Lines(); line += step {
		s := linesSpan(o, line, line)
		if line != from && (step < 0 && s.start < limit || step > 0 && s.end > limit) {
			break
		}
		if strings.TrimSpace(o.Text(line, line)) == "" {
			continue
		}
		farthest = line
		if !o.Continues(line + max(step, 0)) {
			clean = line
		}
	}
	return cmp.Or(clean, farthest)
}
