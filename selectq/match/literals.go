package match

import (
	"math"
	"unicode/utf8"
)

// A literal is a short run of byte classes, such as \W [gG] [eE] [tT] \(.
// Its ends may be context that \b, ^ or $ demands: a line counts as having a
// '\n' on both sides.
type literal struct {
	classes [maxLiteral]*class
	length  int
	inside  int // index of a byte of the match itself, not of its context
}

const (
	minLiteral = 3 // a trigram
	maxLiteral = 16
)

// matches reports whether text starts with l.
func (l *literal) matches(text []byte) bool {
	for i, c := range l.classes[:l.length] {
		if !c.set.has(text[i]) {
			return false
		}
	}
	return true
}

// A required is a literal at its place in a pattern.
type required struct {
	literal
	lead lead
}

// Costs are in expected candidates for each byte of text.
const (
	// literalCost is what one more literal costs by crowding the filter.
	literalCost = 1e-7

	// maxLiteralCost keeps out the literals with one telling byte or none, which
	// would let every trigram through.
	maxLiteralCost = 0.02
)

const (
	// maxTurns is how often a literal goes around loops before it ends.
	maxTurns = 2

	// maxForks bounds the search in a pattern with very many paths.
	maxForks = 20_000
)

// requiredLiterals returns the cheapest literals that it can find of which every
// match of steps holds one, and their cost. If there are none that cost less than
// maxLiteralCost, the cost is infinite.
func requiredLiterals(steps []step, classes classTable) ([]required, float64) {
	x := extractor{classes: classes}
	cost := x.cheapest(steps, nil, lead{}, maxLiteralCost)
	return x.found, cost
}

// An extractor's methods append literals to found and return their cost. Given a
// budget, they may give up with an infinite cost once they cannot stay below it.
type extractor struct {
	classes classTable
	found   []required
	forks   int
}

// A continuation is what remains to be matched once a branch has ended.
type continuation struct {
	steps []step
	next  *continuation
}

// A partialLiteral is a literal that is still growing.
type partialLiteral struct {
	required
	rate       float64
	turns      int
	atBoundary bool // a \b follows the last class
}

// cheapest tries each of steps as the start of the literals. A match has
// the given lead before steps.
func (x *extractor) cheapest(steps []step, after *continuation, lead lead, budget float64) float64 {
	base, best := len(x.found), math.Inf(1)
	keepIfCheaper := func(mark int, cost float64) {
		if cost < budget {
			x.found, best, budget = append(x.found[:base], x.found[mark:]...), cost, cost
		} else {
			x.found = x.found[:mark]
		}
	}
	for i, s := range steps {
		if s.kind != loop {
			mark := len(x.found)
			keepIfCheaper(mark, x.grow(partialLiteral{required: required{lead: lead}, rate: 1}, steps[i:], after, budget))
		}
		if s.kind == anyOf {
			mark, cost, rest := len(x.found), 0.0, &continuation{steps[i+1:], after}
			for _, branch := range s.branches {
				if cost += x.cheapest(branch, rest, lead, budget-cost); cost >= budget {
					break
				}
			}
			keepIfCheaper(mark, cost)
		}
		lead = lead.and(steps[i : i+1])
	}
	return best
}

// grow extends d along every path through steps and after.
func (x *extractor) grow(d partialLiteral, steps []step, after *continuation, budget float64) float64 {
	for d.length < maxLiteral {
		if len(steps) == 0 {
			if after == nil {
				break
			}
			steps, after = after.steps, after.next
			continue
		}
		switch s := &steps[0]; s.kind {
		case oneByte, oneRune:
			if !x.consume(&d, s.class) {
				return 0
			}
			// A rune's length is unknown, so it can only give the literal its
			// first byte (the rune's last) or its last (the rune's first).
			if s.kind == oneRune {
				if d.length > 1 {
					return x.finish(&d)
				}
				d.lead.most, d.lead.bytes = d.lead.most+utf8.UTFMax-1, d.lead.bytes.or(nonASCIIBytes)
			}
		case lineStart:
			if d.length == 0 {
				d.pushContext(x.classes.intern(newlineBytes))
			}
		case lineEnd:
			d.push(x.classes.intern(newlineBytes))
			d.atBoundary = false
			return x.finish(&d)
		case wordBoundary:
			d.atBoundary = true
		case anyOf, loop:
			return x.fork(d, steps, after, budget)
		}
		steps = steps[1:]
	}
	return x.finish(&d)
}

// fork follows each way through steps[0], unless ending d here is cheaper.
func (x *extractor) fork(d partialLiteral, steps []step, after *continuation, budget float64) float64 {
	s := &steps[0]
	if budget <= literalCost {
		return math.Inf(1)
	}
	if x.forks++; x.forks > maxForks || d.rate < literalCost || s.kind == loop && d.turns == maxTurns {
		return x.finish(&d)
	}
	if body := s.branches[0]; s.kind == loop && len(body) == 1 && len(steps) > 1 && steps[1].sameClass(body[0]) {
		// x*x is xx*, whose first x needs no fork.
		return x.grow(d, body, &continuation{steps[:1], &continuation{steps[2:], after}}, budget)
	}
	mark, cost, limit := len(x.found), 0.0, min(budget, d.rate+literalCost)
	if s.kind == loop {
		again := d
		again.turns++
		if cost = x.grow(d, steps[1:], after, limit); cost < limit {
			cost += x.grow(again, s.branches[0], &continuation{steps, after}, limit-cost)
		}
	} else {
		rest := &continuation{steps[1:], after}
		for _, branch := range s.branches {
			if cost += x.grow(d, branch, rest, limit-cost); cost >= limit {
				break
			}
		}
	}
	if cost < limit {
		return cost
	}
	x.found = x.found[:mark]
	return x.finish(&d)
}

// consume adds a byte of the match to d, and reports whether there can be one.
func (x *extractor) consume(d *partialLiteral, c *class) bool {
	if d.atBoundary {
		d.atBoundary = false
		if d.length > 0 {
			if next, ok := acrossBoundary(d.classes[d.length-1]); ok {
				c = x.classes.intern(c.set.and(next))
			}
		} else if previous, ok := acrossBoundary(c); ok {
			d.pushContext(x.classes.intern(previous))
		}
	}
	d.push(c)
	return !c.set.empty()
}

func (x *extractor) finish(d *partialLiteral) float64 {
	if d.atBoundary && d.length > 0 && d.length < maxLiteral {
		if next, ok := acrossBoundary(d.classes[d.length-1]); ok {
			d.push(x.classes.intern(next))
		}
	}
	if d.length < minLiteral {
		return math.Inf(1)
	}
	x.found = append(x.found, d.required)
	return d.rate + literalCost
}

func (d *partialLiteral) push(c *class) {
	d.classes[d.length] = c
	d.length++
	d.rate *= c.rate
}

// pushContext starts d with the byte before the match.
func (d *partialLiteral) pushContext(c *class) {
	d.push(c)
	d.inside = 1
}

// acrossBoundary returns the bytes that a \b allows beside c, if c decides that.
func acrossBoundary(c *class) (byteSet, bool) {
	if c.set.within(wordBytes) {
		return wordBytes.not(), true
	}
	return wordBytes, c.set.and(wordBytes).empty()
}
