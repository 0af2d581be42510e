package match

import (
	"bytes"
	"slices"
)

// A Scanner runs a Set over texts. Each goroutine needs its own.
type Scanner struct {
	set  *Set
	dfas dfaCache

	// A text is filtered one segment of whole lines at a time.
	segment            []byte
	lineStart, lineEnd int    // of the last candidate
	scanned            int64  // the length of all earlier segments, each with its '\n'
	settled            []span // by pattern
	hits               []hit
	patterns           []int

	window    window
	padded    [windowSize + 2*margin]byte
	even, odd trigramPass
	streams   streamCache
}

// A hit is a line's start in the segment above a pattern's index, so that hits
// sort into the order in which they are reported.
type hit uint64

func (h hit) start() int   { return int(h >> 32) }
func (h hit) pattern() int { return int(uint32(h)) }

const (
	maxSegment = 128 << 10

	// maxHits bounds a segment's hits, even if every pattern matches every line.
	maxHits = 2 << 20
)

// NewScanner returns a Scanner for s.
func (s *Set) NewScanner() *Scanner {
	return &Scanner{
		set:     s,
		dfas:    dfaCache{programs: s.programs, dfas: make([]*dfa, len(s.programs))},
		settled: make([]span, len(s.programs)),
	}
}

// Scan calls hit, in order, for each line of text that some pattern matches,
// with its 1-based number, its byte range without the '\n', and the ascending
// indexes of the patterns that match it. That slice is reused.
//
// The last line may lack its '\n'. No empty line follows a final '\n'.
func (sc *Scanner) Scan(text []byte, hit func(line, start, end int, patterns []int)) {
	segmentSize := min(maxSegment, maxHits/max(1, len(sc.settled)))
	line, counted := 1, 0
	for from := 0; from < len(text); {
		to := endOfLine(text, min(from+segmentSize, len(text)-1))
		for hits := sc.filter(text[from:to]); len(hits) > 0; {
			first := hits[0]
			sc.patterns = sc.patterns[:0]
			for ; len(hits) > 0 && hits[0].start() == first.start(); hits = hits[1:] {
				sc.patterns = append(sc.patterns, hits[0].pattern())
			}
			start := from + first.start()
			line += bytes.Count(text[counted:start], []byte{'\n'})
			counted = start
			hit(line, start, endOfLine(text, start), sc.patterns)
		}
		from = to + 1
	}
}

// filter returns the sorted hits in segment, whose last line has no '\n'.
func (sc *Scanner) filter(segment []byte) []hit {
	sc.segment, sc.hits = segment, sc.hits[:0]
	sc.lineStart, sc.lineEnd = 0, -1

	prefilter := sc.set.prefilter()
	if len(prefilter.literalFilters) > 0 {
		for from := 0; from < len(segment); from += windowStep {
			w := sc.view(from-overlap, min(from+windowStep, len(segment))+overlap)
			for _, f := range prefilter.literalFilters {
				f.search(sc, w)
			}
		}
	}
	prefilter.bitstream.search(sc)

	sc.scanned += int64(len(segment)) + 1
	sc.segment, sc.window.padded = nil, nil // the text is only borrowed
	slices.Sort(sc.hits)
	return slices.Compact(sc.hits)
}

// A window is a stretch of the segment that fits the processor's first cache.
// It has a margin on both sides, so that filters need no cases for the edges.
type window struct {
	padded []byte // margin, size bytes, margin; '\n' outside the segment
	start  int    // where the size bytes start in the segment
	size   int    // a multiple of 64
}

const (
	windowSize = 4096
	margin     = 32

	// overlap is how far literal filters look past both ends of their share of
	// the segment, for a literal's context and to warm up.
	overlap    = 16
	windowStep = windowSize - 2*overlap
)

// from returns the text from an offset in w to the end of its margin.
func (w *window) from(offset int) []byte { return w.padded[margin+offset:] }

// words is how many words of a stream cover w, rounded up for the kernels.
// Whatever the extra words hold never flows into the others.
func (w *window) words() int { return ceilDiv(w.size, 256) * 4 }

// view moves the scanner's window, to start at from and reach at least to.
func (sc *Scanner) view(from, to int) *window {
	w := &sc.window
	w.start, w.size = from, ceilDiv(to-from, 64)*64
	lo, hi := from-margin, from+w.size+margin
	if lo >= 0 && hi <= len(sc.segment) {
		w.padded = sc.segment[lo:hi]
		return w
	}
	// What sticks out is at most a margin, an overlap and the rounding to 64.
	const newlines = "\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n"
	const edge = newlines + newlines + newlines + newlines
	w.padded = sc.padded[:hi-lo]
	n := copy(w.padded, edge[:max(0, -lo)])
	n += copy(w.padded[n:], sc.segment[max(0, lo):])
	copy(w.padded[n:], edge)
	return w
}

func endOfLine(text []byte, from int) int {
	if i := bytes.IndexByte(text[from:], '\n'); i >= 0 {
		return from + i
	}
	return len(text)
}
