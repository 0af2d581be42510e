package match

import (
	"bytes"
	"math/bits"
)

// A bitstreamFilter runs the outlines that have no good literal, on all bytes of
// a window at once.
//
// A class becomes a stream with one bit for each byte. So does progress: bit i
// is set if the steps so far can end with byte i. A step over a class is then a
// shift and an AND, and a loop is an addition whose carry runs through the class.
// No class holds '\n', so a window of whole lines needs nothing from the last.
type bitstreamFilter struct {
	chains   []chain
	sources  []source
	hasRunes bool // some chain has a oneRune step
}

func (f *bitstreamFilter) search(sc *Scanner) {
	if len(f.chains) == 0 {
		return
	}
	// A window holds whole lines and the '\n' on both sides of them.
	const room = windowSize - 2
	for from, to := 0, 0; from <= len(sc.segment); from = to + 1 {
		if to = len(sc.segment); to-from > room {
			to = from + bytes.LastIndexByte(sc.segment[from:from+room+1], '\n')
		}
		if to < from { // a line longer than a window
			for _, c := range f.chains {
				sc.confirmLine(c.pattern, from)
			}
			to = sc.lineEnd
			continue
		}
		sc.streams.reset(f, sc.view(from-1, to+1))
		for _, c := range f.chains {
			f.searchLines(sc, c, from, to)
		}
	}
}

// searchLines proposes the lines between from and to on which c gets to its end.
func (f *bitstreamFilter) searchLines(sc *Scanner, c chain, from, to int) {
	var ends stream
	words := ends[1:][:sc.window.size/64]
	for i := range words {
		words[i] = ^uint64(0)
	}
	if !sc.streams.advance(&ends, c.ops) {
		return
	}
	// Bit i is the byte before from+i.
	done := -1
	for w, word := range words {
		for ; word != 0; word &= word - 1 {
			if at := from + w*64 + bits.TrailingZeros64(word); at > done && at <= to {
				sc.confirmLine(c.pattern, at)
				done = sc.lineEnd
			}
		}
	}
}

// A streamCache computes the streams of one window as they are needed.
type streamCache struct {
	filter   *bitstreamFilter
	window   *window
	words    int
	ascii    bool // each oneRune step takes one byte
	streams  []stream
	computed []bool
}

func (c *streamCache) reset(f *bitstreamFilter, w *window) {
	if c.streams == nil {
		c.streams, c.computed = make([]stream, len(f.sources)), make([]bool, len(f.sources))
	}
	c.filter, c.window, c.words, c.ascii = f, w, w.words(), !f.hasRunes || isASCII(w.from(0), w.size)
	clear(c.computed)
}

func (c *streamCache) get(id streamID) *stream {
	s := &c.streams[id]
	if c.computed[id] {
		return s
	}
	c.computed[id] = true
	switch source := &c.filter.sources[id]; source.kind {
	case inClass:
		markClass(s, c.window.from(0), c.window.size, source.test)
	case nextInClass:
		markClass(s, c.window.from(1), c.window.size, source.test)
	case longerRun:
		from := c.get(source.from)
		shiftAnd(s, from, from, source.shift, c.words)
	case changes:
		from := c.get(source.from)
		for i := 1; i <= min(c.words, windowSize/64); i++ {
			s[i] = from[i] ^ (from[i]>>1 | from[i+1]<<63)
		}
	}
	return s
}

// advance moves ends over ops, and reports whether any is left.
func (c *streamCache) advance(ends *stream, ops []operation) bool {
	for i := range ops {
		switch op := &ops[i]; op.kind {
		case loop:
			extend(ends, c.get(op.class), c.words)
		case anyOf:
			if !c.advanceAny(ends, op.branches) {
				return false
			}
		default:
			if !shiftAnd(ends, ends, c.get(op.mask), op.count, c.words) {
				return false
			}
			if op.kind == oneRune && !c.ascii {
				extend(ends, c.get(op.class), c.words)
			}
		}
	}
	return true
}

func (c *streamCache) advanceAny(ends *stream, branches [][]operation) (left bool) {
	var union stream
	for _, ops := range branches {
		if branch := *ends; c.advance(&branch, ops) {
			left = true
			for i := range &union {
				union[i] |= branch[i]
			}
		}
	}
	*ends = union
	return left
}
