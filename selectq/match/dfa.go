package match

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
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

func (c *dfaCache) matches(pattern int, line []byte) bool {
	d := c.dfas[pattern]
	if d == nil {
		d = newDFA(c.programs[pattern]())
		c.dfas[pattern] = d
		c.size += d.size
	}
	before := d.size
	found := d.matches(line)
	if c.size += d.size - before; c.size > maxCacheSize {
		clear(c.dfas)
		c.size = 0
	}
	return found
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
// 4 bytes each. Empty steps are taken later, once the next rune is known. A line
// starts in state 0.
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
	d.intern([]byte{afterNothing})
}

func (d *dfa) matches(line []byte) bool {
	var s state
	for s >= 0 {
		line, s = d.run(line, s)
		symbol := int32(endOfText)
		if len(line) > 0 {
			r, width := utf8.DecodeRune(line)
			symbol, line = d.symbolOf(r), line[width:]
		}
		to := d.next[int32(s)+symbol]
		if to == unbuilt {
			to = d.build(s, symbol)
		}
		s = to
	}
	return s == matched
}

// run steps from s over ASCII for as long as that leads to states that are built, and returns the rest of text.
func (d *dfa) run(text []byte, s state) ([]byte, state) {
	next, ofByte := d.next, &d.ofByte
	for i, c := range text {
		to := next[int(s)+int(ofByte[c])]
		if to < 0 {
			return text[i:], s
		}
		s = to
	}
	return nil, s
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
