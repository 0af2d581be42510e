package match

import "bytes"

// A span is a part of a line in which a pattern needs no more work: no match
// starts there, or the line is a hit. Its bounds count from the scanner's first
// segment, so an old span never covers a later line.
//
// Spans keep a line with many candidates linear: a pattern's DFA passes over each
// byte once in a span's growth, and at most once more with the whole line.
type span struct {
	from, to int64
}

// try confirms t's patterns if t starts at that offset in w.
func (sc *Scanner) try(t *trigger, w *window, offset int) {
	if !t.matches(w.from(offset)) {
		return
	}
	at := w.start + offset + t.inside
	sc.findLine(at)
	for i := range t.uses {
		switch u := &t.uses[i]; {
		case u.most == anywhere:
			sc.confirm(u.pattern, sc.lineStart, sc.lineEnd)
		case u.most < unbounded:
			sc.confirm(u.pattern, max(sc.lineStart, at-u.most), at)
		default:
			sc.confirm(u.pattern, sc.startOfRun(&u.bytes, at), at)
		}
	}
}

// startOfRun returns where the run of a set's bytes that ends at a place starts.
// For a long run it returns the line's start, so that looking back stays linear.
func (sc *Scanner) startOfRun(set *byteSet, at int) int {
	const longRun = 24
	for start := at; start > max(sc.lineStart, at-longRun); start-- {
		if !set.has(sc.segment[start-1]) {
			return start
		}
	}
	return sc.lineStart
}

// confirmLine runs a pattern on the line that holds or ends at a place in the segment.
func (sc *Scanner) confirmLine(pattern, at int) {
	sc.findLine(at)
	sc.confirm(pattern, sc.lineStart, sc.lineEnd)
}

func (sc *Scanner) findLine(at int) {
	if at < sc.lineStart || at > sc.lineEnd {
		sc.lineStart = bytes.LastIndexByte(sc.segment[:at], '\n') + 1
		sc.lineEnd = endOfLine(sc.segment, at)
	}
}

// confirm records a hit if a match starts from first to last in the current line.
func (sc *Scanner) confirm(pattern, first, last int) {
	settled, lineStart := &sc.settled[pattern], sc.lineStart
	from, to := settled.from-sc.scanned, settled.to-sc.scanned
	switch {
	case to <= int64(first) || from > int64(sc.lineEnd):
		from = int64(first)
	case from > int64(first): // out of order, which two filters can cause
		from, first, last = int64(lineStart), lineStart, sc.lineEnd
	case to > int64(last):
		return
	default:
		first = int(to)
	}

	line := sc.segment[lineStart:sc.lineEnd]
	found, end := sc.dfas.search(pattern, line, first-lineStart, last-lineStart)
	if found {
		sc.hits = append(sc.hits, hit(lineStart)<<32|hit(pattern))
		from = int64(lineStart)
	}
	*settled = span{sc.scanned + from, sc.scanned + int64(lineStart+end)}
}
