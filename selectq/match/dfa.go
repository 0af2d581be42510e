package match

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode/utf8"

	"canvass/internal/chars"
)

// A dfaCache holds the DFAs of one Scanner, within a memory limit. A DFA that
// loses its states builds them again, at worst one for each rune: still linear.
type dfaCache struct {
	programs []func() *program
	dfas     []*dfa
	size     int
}

const (
	maxDFASize   = 512 << 10
	maxCacheSize = 4 << 20
)

// search is dfa.search for a pattern.
func (c *dfaCache) search(pattern int, line []byte, first, last int) (found bool, end int) {
	d := c.dfas[pattern]
	if d == nil {
		d = newDFA(c.programs[pattern]())
		c.dfas[pattern] = d
		c.size += d.size
	}
	before := d.size
	found, end = d.search(line, first, last)
	if c.size += d.size - before; c.size > maxCacheSize {
		clear(c.dfas)
		c.size = 0
	}
	return found, end
}

// A dfa tells whether a line holds a match, and builds its states as lines need them.
// It steps over runes as regexp decodes them, so an invalid byte is U+FFFD.
type dfa struct {
	*program
	next    []state // next[state+symbol]
	keys    []string
	stateOf map[string]state
	size    int

	// Scratch space for building a state.
	visited        []bool
	reached, stack []uint32
	waiting        []uint32
	key            []byte
}

// A state is the offset of its row in next, or one of the outcomes below.
//
// Its key is a context byte, then the sorted instructions at which threads wait,
// 4 bytes each. Empty steps are taken later, once the next rune is known. The
// first three states are idle: no thread waits in them.
type state int32

const (
	unbuilt state = -1
	matched state = -2
	failed  state = -3
)

// A context is what precedes a state, as far as ^ and \b care.
const (
	afterNothing = '\n'
	afterWord    = 'a'
	afterOther   = ' '
)

func newDFA(p *program) *dfa {
	d := &dfa{program: p, stateOf: map[string]state{}, visited: make([]bool, len(p.Inst))}
	d.reset()
	return d
}

func (d *dfa) reset() {
	clear(d.stateOf)
	clear(d.keys)
	d.next, d.keys, d.size = d.next[:0], d.keys[:0], 0
	for _, context := range []byte{afterNothing, afterWord, afterOther} {
		d.intern([]byte{context})
	}
}

// search reports whether a match starts in line from first to last, or perhaps
// one near there. If not, none starts before end either, which is past last. After
// a match, end is past the line.
func (d *dfa) search(line []byte, first, last int) (found bool, end int) {
	row := state(len(d.examples))
	i, s := chars.RuneStart(line, first), state(0)
	if i > 0 {
		s = 2 * row
		if wordBytes.has(line[i-1]) {
			s = row
		}
	}
	for {
		// Past last, there is no need to go on from an idle state.
		limit, lowest := min(last+1, len(line)), state(0)
		if i > last {
			limit, lowest = len(line), 3*row
		}
		if s < lowest {
			return false, i
		}
		if i, s = d.run(line[:limit], i, s, lowest); i == limit && i < len(line) {
			continue
		}

		symbol := int32(endOfText)
		if i < len(line) {
			r, width := utf8.DecodeRune(line[i:])
			if symbol = d.ofByte[line[i]]; symbol == decodeRune {
				symbol = d.symbolOf(r)
			}
			i += width
		}
		to := d.next[int32(s)+symbol]
		if to == unbuilt {
			to = d.build(s, symbol)
		}
		if to < 0 {
			return to == matched, len(line) + 1
		}
		s = to
	}
}

// run steps from s over the ASCII of text[i:], until a step would lead below lowest.
func (d *dfa) run(text []byte, i int, s, lowest state) (int, state) {
	next, ofByte := d.next, &d.ofByte
	for ; i < len(text); i++ {
		to := next[int(s)+int(ofByte[text[i]])]
		if to < lowest {
			break
		}
		s = to
	}
	return i, s
}

// build works out where symbol leads from a state. It may drop all other states.
func (d *dfa) build(from state, symbol int32) state {
	key := d.keys[int(from)/len(d.examples)]
	if d.size > maxDFASize {
		d.reset()
		from = d.intern([]byte(key))
	}
	to := d.step(key, d.examples[symbol])
	d.next[int32(from)+symbol] = to
	return to
}

// step moves the threads of a state, and a new one, over r, which is -1 at the end.
func (d *dfa) step(key string, r rune) state {
	// A line holds no '\n', but a symbol's example may be one.
	previous, next := rune(key[0]), r
	if previous == afterNothing {
		previous = -1
	}
	if next == '\n' {
		next = afterOther
	}
	holds := syntax.EmptyOpContext(previous, next)

	d.stack = append(d.stack[:0], uint32(d.Start))
	for i := 1; i < len(key); i += 4 {
		d.stack = append(d.stack, binary.LittleEndian.Uint32([]byte(key[i:i+4])))
	}
	if d.runThreads(holds, r) {
		return matched
	}
	if r < 0 || len(d.waiting) == 0 && d.StartCond()&syntax.EmptyBeginText != 0 {
		return failed
	}

	d.key = append(d.key[:0], afterOther)
	if syntax.IsWordChar(r) {
		d.key[0] = afterWord
	}
	slices.Sort(d.waiting)
	for _, pc := range slices.Compact(d.waiting) {
		d.key = binary.LittleEndian.AppendUint32(d.key, pc)
	}
	return d.intern(d.key)
}

// runThreads takes the threads on the stack through their empty steps, collects
// in waiting those that then consume r, and reports whether one reached a match.
func (d *dfa) runThreads(holds syntax.EmptyOp, r rune) (found bool) {
	d.waiting, d.reached = d.waiting[:0], d.reached[:0]
	for len(d.stack) > 0 && !found {
		pc := d.stack[len(d.stack)-1]
		d.stack = d.stack[:len(d.stack)-1]
		if d.visited[pc] {
			continue
		}
		d.visited[pc], d.reached = true, append(d.reached, pc)
		switch inst := &d.Inst[pc]; inst.Op {
		case syntax.InstMatch:
			found = true
		case syntax.InstAlt, syntax.InstAltMatch:
			d.stack = append(d.stack, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			d.stack = append(d.stack, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^holds == 0 {
				d.stack = append(d.stack, inst.Out)
			}
		case syntax.InstRune, syntax.InstRune1, syntax.InstRuneAny, syntax.InstRuneAnyNotNL:
			if r >= 0 && inst.MatchRune(r) {
				d.waiting = append(d.waiting, inst.Out)
			}
		}
	}
	for _, pc := range d.reached {
		d.visited[pc] = false
	}
	return found
}

func (d *dfa) intern(key []byte) state {
	if s, ok := d.stateOf[string(key)]; ok {
		return s
	}
	s, kept := state(len(d.next)), string(key)
	d.stateOf[kept], d.keys = s, append(d.keys, kept)
	for range d.examples {
		d.next = append(d.next, unbuilt)
	}
	const overhead = 64 // of a key, in keys and stateOf
	d.size += len(key) + 4*len(d.examples) + overhead
	return s
}
