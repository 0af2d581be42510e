package match

import (
	"math"
	"regexp/syntax"
)

// A prefilter gives each pattern of a Set to the filter that suits it.
type prefilter struct {
	literalFilters []literalFilter
	bitstream      bitstreamFilter
}

// A literalFilter proposes the places in w at which one of its triggers starts.
type literalFilter interface {
	search(sc *Scanner, w *window)
}

// A trigger is a literal, with the patterns to confirm where it occurs.
type trigger struct {
	literal
	uses []use
}

// A use is a pattern that requires a literal.
type use struct {
	pattern int
	lead
}

// A lead is what a match can have before a literal's inside byte.
type lead struct {
	most  int // bytes
	bytes byteSet
}

func (l lead) and(steps []step) lead {
	return lead{min(unbounded, l.most+maxBytes(steps)), l.bytes.or(bytesOf(steps))}
}

const (
	// unbounded is a lead that reaches the start of any line.
	unbounded = math.MaxInt / 4

	// anywhere is the lead of a match that need not even start before the literal.
	anywhere = -1
)

const (
	// stepCost is about what one step of a bitstream costs, in a literal's terms.
	stepCost = 1e-3

	// maxProbes is how many probe filters take as long as one trigram filter.
	maxProbes = 4
)

func newPrefilter(patterns []*syntax.Regexp) *prefilter {
	p, classes, bitstreams := &prefilter{}, classTable{}, newBitstreamBuilder()
	var triggers []*trigger
	var oddFolders []use
	triggerOf := map[literal]*trigger{}
	for i, re := range patterns {
		o := newOutline(re, classes)
		if o.oddFolds {
			oddFolders = append(oddFolders, use{i, lead{most: anywhere}})
		}
		var literals []required
		for _, steps := range alternatives(o.steps) {
			found, cost := requiredLiterals(steps, classes)
			if cost < stepCost*float64(2+countSteps(steps)) {
				literals = append(literals, found...)
			} else {
				bitstreams.add(i, steps)
			}
		}
		// One length for all keeps the places where a pattern's DFA starts in order.
		most := 0
		for _, l := range literals {
			most = max(most, l.lead.most)
		}
		for _, l := range literals {
			t := triggerOf[l.literal]
			if t == nil {
				t = &trigger{literal: l.literal}
				triggerOf[l.literal], triggers = t, append(triggers, t)
			}
			t.uses = append(t.uses, use{i, lead{most, l.lead.bytes}})
		}
	}

	p.bitstream = bitstreams.bitstreamFilter
	p.addLiteralFilters(triggers)
	if len(oddFolders) > 0 {
		p.literalFilters = append(p.literalFilters, newProbeFilter(&trigger{oddFoldLiteral(classes), oddFolders}))
	}
	return p
}

func (p *prefilter) addLiteralFilters(triggers []*trigger) {
	if len(triggers) <= maxProbes {
		for _, t := range triggers {
			p.literalFilters = append(p.literalFilters, newProbeFilter(t))
		}
		return
	}
	p.literalFilters = newTrigramFilters(triggers)
}

// alternatives splits a|b, so that each part can go to the filter that suits it.
func alternatives(steps []step) (parts [][]step) {
	if len(steps) != 1 || steps[0].kind != anyOf {
		return [][]step{steps}
	}
	for _, branch := range steps[0].branches {
		parts = append(parts, alternatives(branch)...)
	}
	return parts
}

// countSteps counts a run of one class once, as a bitstream does.
func countSteps(steps []step) (n int) {
	for i, s := range steps {
		if s.kind == anyOf {
			for _, branch := range s.branches {
				n += 1 + countSteps(branch)
			}
		} else if i == 0 || !s.sameClass(steps[i-1]) {
			n++
		}
	}
	return n
}

// oddFoldLiteral matches the last two bytes of U+017F (C5 BF) and U+212A (E2 84 AA).
func oddFoldLiteral(classes classTable) literal {
	return literal{
		classes: [maxLiteral]*class{classes.intern(setOf(0xc5, 0x84)), classes.intern(setOf(0xbf, 0xaa))},
		length:  2,
	}
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
