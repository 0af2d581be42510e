package match

import "regexp/syntax"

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
	patterns []int
}

const (
	// stepCost is about what one step of a bitstream costs, in a literal's terms.
	stepCost = 1e-3

	// maxProbes is how many probe filters take as long as one trigram filter.
	maxProbes = 4
)

func newPrefilter(patterns []*syntax.Regexp) *prefilter {
	p, classes, bitstreams := &prefilter{}, classTable{}, newBitstreamBuilder()
	var triggers []*trigger
	var oddFolders []int
	triggerOf := map[literal]*trigger{}
	for i, re := range patterns {
		o := newOutline(re, classes)
		if o.oddFolds {
			oddFolders = append(oddFolders, i)
		}
		for _, steps := range alternatives(o.steps) {
			literals, cost := requiredLiterals(steps, classes)
			if cost >= stepCost*float64(2+countSteps(steps)) {
				bitstreams.add(i, steps)
				continue
			}
			for _, l := range literals {
				t := triggerOf[l]
				if t == nil {
					t = &trigger{literal: l}
					triggerOf[l], triggers = t, append(triggers, t)
				}
				t.patterns = append(t.patterns, i)
			}
		}
	}

	p.bitstream = bitstreams.bitstreamFilter
	p.literalFilters = newLiteralFilters(triggers)
	if len(oddFolders) > 0 {
		p.literalFilters = append(p.literalFilters, newProbeFilter(&trigger{oddFoldLiteral(classes), oddFolders}))
	}
	return p
}

func newLiteralFilters(triggers []*trigger) (filters []literalFilter) {
	if len(triggers) > maxProbes {
		return newTrigramFilters(triggers)
	}
	for _, t := range triggers {
		filters = append(filters, newProbeFilter(t))
	}
	return filters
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
