package shard

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"canvass/shard/outline"
)

const (
	// maxFunctionBytes is the size above which a function is taken to be generated,
	// and only those of its parts that hold a signal become sites.
	maxFunctionBytes = 256 << 10
	minPartBytes     = 1 << 10 // a smaller part joins its neighbour
)

// A region is the code that some marks select.
type region struct {
	span
	whole bool // it is a function or a notebook's cell, which is not cut to windows
}

// regionsOf returns the sorted, disjoint regions around marks.
func regionsOf(marks []mark, around func(line int) region) []region {
	var regions []region
	for _, m := range marks {
		r := region{m.cell, true}
		if m.cell.size() == 0 {
			first, last := around(m.line), around(m.endLine)
			r = region{span{min(first.start, last.start), max(first.end, last.end)}, first.whole || last.whole}
		}
		// A function may hold the regions of earlier marks.
		for n := len(regions) - 1; n >= 0 && r.start <= regions[n].end; n-- {
			r = region{span{min(r.start, regions[n].start), max(r.end, regions[n].end)}, r.whole || regions[n].whole}
			regions = regions[:n]
		}
		regions = append(regions, r)
	}
	return regions
}

// blockAround returns the block that holds a line, or else the line.
func blockAround(o *outline.Outline, line int) region {
	if block, ok := o.BlockAt(line); ok {
		return region{linesSpan(o, block.Start, block.End), block.Function}
	}
	return region{span: linesSpan(o, line, line)}
}

// functions finds the function that a line is reviewed in.
type functions struct {
	*outline.Outline
	modules map[int]bool // by first line
}

// around widens a line's block to its function. A function inside another brings
// that one too, since it shares its variables, unless it can stand alone and the
// other is too long for one site.
func (f functions) around(line int) region {
	r, standsAlone := blockAround(f.Outline, line), false
	for _, scope := range f.ScopesAt(line) {
		s := linesSpan(f.Outline, scope.Start, scope.End)
		if s.start < r.start || s.end > r.end {
			if !scope.Function || standsAlone && s.size() > MaxSiteBytes || f.isModule(scope) {
				break
			}
			r = region{span{min(s.start, r.start), max(s.end, r.end)}, true}
		}
		standsAlone = standsAlone || s == r.span && !scope.Callback
	}
	return r
}

// isModule reports whether a function is little more than a wrapper around several others.
func (f functions) isModule(scope outline.Scope) bool {
	module, known := f.modules[scope.Start]
	if !known {
		members, size, end := 0, 0, 0
		for _, inner := range f.ScopesIn(scope.Start+1, scope.End) {
			if inner.Start > end && !inner.Callback {
				members, size, end = members+1, size+len(f.Text(inner.Start, inner.End)), inner.End
			}
		}
		module = members >= 4 && size > len(f.Text(scope.Start, scope.End))*3/4
		f.modules[scope.Start] = module
	}
	return module
}

// parts cuts a function that is too long for a site. Of a minified line in it, only the windows around marks are kept.
func parts(o *outline.Outline, function span, marks []mark) (spans []span) {
	first, last := o.LineAt(function.start), o.LineAt(function.end)
	for line := first; line <= last; line++ {
		if long := linesSpan(o, line, line); long.size() > MaxWindowBytes {
			spans = append(spans, cutLines(o, first, line-1)...)
			if inside := marksIn(marks, long); len(inside) > 0 {
				spans = append(spans, windows(o, long, inside)...)
			}
			first = line + 1
		}
	}
	return append(spans, cutLines(o, first, last)...)
}

// marksIn returns the marks that lie in a span, or just at its end.
func marksIn(marks []mark, s span) []mark {
	from, _ := slices.BinarySearchFunc(marks, s.start, func(m mark, at int) int { return cmp.Compare(m.at, at) })
	to, _ := slices.BinarySearchFunc(marks, s.end+1, func(m mark, at int) int { return cmp.Compare(m.at, at) })
	return marks[from:to]
}

// cutLines cuts a range of lines into sites' worths. Like Split, it cuts by hash
// and not by filling, so that an edit leaves the other parts as they were.
func cutLines(o *outline.Outline, first, last int) (spans []span) {
	var lines []span
	var items []item
	seen := map[string]int{}
	for line := first; line <= last; line++ {
		text := strings.TrimSpace(o.Text(line, line))
		if text == "" {
			continue
		}
		s := linesSpan(o, line, line)
		if n := len(lines); n > 0 {
			items[n-1].size = s.start - lines[n-1].start
		}
		// Best is a statement that is like no earlier one, and that no comment leads up to.
		level := min(seen[text], 1)
		if o.Continues(line) || o.Filler(line) || o.Code(line-1) == "" && strings.TrimSpace(o.Text(line-1, line-1)) != "" {
			level = 2
		}
		lines, items = append(lines, s), append(items, item{s.size(), rankOf(level, text+"\x00"+strconv.Itoa(seen[text]))})
		seen[text]++
	}
	for start, end := range partition(items, MaxSiteBytes-2*minPartBytes) {
		part := span{lines[start].start, lines[end-1].end}
		n := len(spans) - 1
		if n >= 0 && min(part.size(), spans[n].size()) < minPartBytes && part.end-spans[n].start <= MaxSiteBytes {
			spans[n].end = part.end
		} else {
			spans = append(spans, part)
		}
	}
	return spans
}
