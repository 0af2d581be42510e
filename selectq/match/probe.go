package match

import (
	"cmp"
	"slices"
)

// A probeFilter finds one literal by comparing its three rarest bytes at every
// offset.
type probeFilter struct {
	trigger  *trigger
	probes   [3]probe
	nonASCII bool // the literal starts with such a byte, which is quicker to rule out
}

// A probe passes at i if text[i+offset]&mask == value. The mask drops the bits
// in which the members of a class differ, such as the one for case.
type probe struct {
	offset, mask, value byte
}

func newProbeFilter(t *trigger) *probeFilter {
	type choice struct {
		probe
		share float64
	}
	choices := make([]choice, t.length)
	for i, c := range t.classes[:t.length] {
		inAll, inAny := byte(0xff), byte(0)
		for b := range c.set.all() {
			inAll, inAny = inAll&b, inAny|b
		}
		p := probe{offset: byte(i), mask: ^(inAll ^ inAny), value: inAll}
		var passing byteSet
		for b := range 256 {
			if byte(b)&p.mask == p.value {
				passing.add(byte(b))
			}
		}
		choices[i] = choice{p, passing.share()}
	}
	slices.SortStableFunc(choices, func(a, b choice) int { return cmp.Compare(a.share, b.share) })

	f := &probeFilter{trigger: t, nonASCII: t.classes[0].set.within(nonASCIIBytes)}
	for i := range f.probes {
		f.probes[i] = choices[i%len(choices)].probe
	}
	return f
}

func (f *probeFilter) search(sc *Scanner, w *window) {
	if f.nonASCII && isASCII(w.from(0), w.size) {
		return
	}
	found := &sc.even.passed
	for offset := range found.offsets(markProbes(found, w.from(0), w.size, &f.probes)) {
		sc.try(f.trigger, w, offset)
	}
}
