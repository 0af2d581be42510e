package match

import "bytes"

// try confirms t's patterns if t starts at that offset in w.
func (sc *Scanner) try(t *trigger, w *window, offset int) {
	if !t.matches(w.from(offset)) {
		return
	}
	for _, pattern := range t.patterns {
		sc.confirmLine(pattern, w.start+offset+t.inside)
	}
}

// confirmLine runs a pattern on the line that holds or ends at a place in the segment.
// It does not run it twice in a row on one line, which keeps a line with many candidates linear.
func (sc *Scanner) confirmLine(pattern, at int) {
	if at < sc.lineStart || at > sc.lineEnd {
		sc.lineStart = bytes.LastIndexByte(sc.segment[:at], '\n') + 1
		sc.lineEnd = endOfLine(sc.segment, at)
	}
	next := sc.scanned + int64(sc.lineEnd) + 1
	if sc.settled[pattern] == next {
		return
	}
	sc.settled[pattern] = next
	if sc.dfas.search(pattern, sc.segment[sc.lineStart:sc.lineEnd]) {
		sc.hits = append(sc.hits, hit(sc.lineStart)<<32|hit(pattern))
	}
}
