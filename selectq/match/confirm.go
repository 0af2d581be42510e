package match

import "bytes"

// try confirms t's patterns if t starts at that offset in w.
func (sc *Scanner) try(t *trigger, w *window, offset int) {
	if t.matches(w.from(offset)) {
		for _, pattern := range t.patterns {
			sc.confirm(pattern, w.start+offset+t.inside)
		}
	}
}

// confirm runs a pattern on the line that holds or ends at a place in the segment.
// It passes over the pattern's last line, so that one with many candidates stays linear.
func (sc *Scanner) confirm(pattern, at int) {
	if at < sc.lineStart || at > sc.lineEnd {
		sc.lineStart = bytes.LastIndexByte(sc.segment[:at], '\n') + 1
		sc.lineEnd = endOfLine(sc.segment, at)
	}
	line := sc.scanned + int64(sc.lineStart) + 1
	if sc.lastLine[pattern] == line {
		return
	}
	sc.lastLine[pattern] = line
	if sc.dfas.matches(pattern, sc.segment[sc.lineStart:sc.lineEnd]) {
		sc.hits = append(sc.hits, hit(sc.lineStart)<<32|hit(pattern))
	}
}
