package match

import (
	"math/bits"
	"slices"
)

// A trigramFilter finds many literals at once, by shift-or over hashed trigrams.
//
// Each literal is laid over a frame of 10 bytes, which has 8 trigrams, and joins
// one of 8 buckets. Byte 7-k of a table entry has a 0 bit for each bucket in
// which some literal allows that hash as trigram k. Shifting the entries of
// successive trigrams onto each other leaves a 0 where a bucket allows them all.
// The trigrams at the text's even offsets already cover every byte, so those at
// odd offsets are looked up only in a window where that left many candidates.
type trigramFilter struct {
	table    trigramTable
	literals []*framed // by bucket

	// A frame that the table lets through is checked against groups of 64
	// literals. Row 256*i+b of allows has a word for each group, with a bit for
	// each literal that allows b as the frame's byte i+1.
	allows   []uint64
	groups   int
	groupsOf [bucketsPerFilter]groupRange
}

type groupRange struct{ first, end int }

const (
	bucketsPerFilter = 8
	frameTrigrams    = 8
	frameSize        = frameTrigrams + 2
	checkedBytes     = 8

	// bytesPerCandidate is how many bytes can be looked up in the time of one check.
	bytesPerCandidate = 200

	// foldMask drops a byte's case and top bit, which keeps wildcards small.
	foldMask = 0x5f

	hashBits    = 13
	tableSize   = 1 << hashBits
	pairFactor  = 0x9e3b
	thirdFactor = 0x6a4d
)

type trigramTable [tableSize]uint64

// hashTrigram hashes three folded bytes. It works in 16 bits, so that a vector
// register holds many hashes.
func hashTrigram(a, b, c byte) uint16 {
	return ((uint16(a)|uint16(b)<<8)*pairFactor + uint16(c)*thirdFactor) >> (16 - hashBits)
}

func newTrigramFilters(triggers []*trigger) (filters []literalFilter) {
	for buckets := range slices.Chunk(fillBuckets(triggers), bucketsPerFilter) {
		f := &trigramFilter{}
		for b, bucket := range buckets {
			first := len(f.literals)
			f.literals = append(f.literals, bucket.literals...)
			f.groupsOf[b] = groupRange{first / 64, ceilDiv(len(f.literals), 64)}
			f.fillTable(b, bucket.literals)
		}
		for i, allowed := range &f.table {
			f.table[i] = ^allowed
		}
		f.fillGroups()
		filters = append(filters, f)
	}
	return filters
}

// fillTable sets a bucket's bit wherever one of its literals allows a hash.
func (f *trigramFilter) fillTable(bucket int, literals []*framed) {
	var everywhere uint64
	for k := range frameTrigrams {
		bit := uint64(1) << ((frameTrigrams-1-k)*8 + bucket)
		filled := map[[3]*class]bool{}
		for _, l := range literals {
			if l.entries(k) >= tableSize/2 {
				everywhere |= bit
				break
			}
			if classes := [3]*class{l.at(k), l.at(k + 1), l.at(k + 2)}; !filled[classes] {
				filled[classes] = true
				f.table.allow(classes, bit)
			}
		}
	}
	for i := range &f.table {
		f.table[i] |= everywhere
	}
}

func (t *trigramTable) allow(classes [3]*class, bit uint64) {
	first, second, third := foldedValues(classes[0]), foldedValues(classes[1]), foldedValues(classes[2])
	for _, a := range []byte(first) {
		for _, b := range []byte(second) {
			for _, c := range []byte(third) {
				t[hashTrigram(a, b, c)] |= bit
			}
		}
	}
}

func (f *trigramFilter) fillGroups() {
	f.groups = ceilDiv(len(f.literals), 64)
	f.allows = make([]uint64, checkedBytes*256*f.groups)
	for i := range checkedBytes {
		rows, wild := f.allows[i*256*f.groups:], make([]uint64, f.groups)
		for n, l := range f.literals {
			c := l.at(i + 1)
			if c == nil {
				wild[n/64] |= 1 << (n % 64)
				continue
			}
			for b := range c.set.all() {
				rows[int(b)*f.groups+n/64] |= 1 << (n % 64)
			}
		}
		for b := range 256 {
			for g, literals := range wild {
				rows[b*f.groups+g] |= literals
			}
		}
	}
}

func (f *trigramFilter) search(sc *Scanner, w *window) {
	even, odd := &sc.even, &sc.odd
	words := markTrigrams(even, w.from(0), w.size, &f.table)
	if bits.OnesCount64(uint64(words))*bytesPerCandidate < w.size {
		for last := range even.passed.offsets(words) {
			f.check(sc, w, last, even.misses[last])
		}
		return
	}

	markTrigrams(odd, w.from(1), w.size, &f.table)
	shiftAnd(&even.passed, &odd.passed, &even.passed, 1, w.words())
	for last := range even.passed.offsets(words) {
		f.check(sc, w, last, even.misses[last]|odd.misses[last-1])
	}
}

// check tries the literals that fit the frame whose last trigram starts at an
// offset in w, in the buckets that did not miss.
func (f *trigramFilter) check(sc *Scanner, w *window, last int, misses byte) {
	start := last - (frameTrigrams - 1)
	text := (*[checkedBytes]byte)(w.from(start + 1))
	g := 0
	for passed := ^misses; passed != 0; passed &= passed - 1 {
		groups := f.groupsOf[bits.TrailingZeros8(passed)%bucketsPerFilter]
		for g = max(g, groups.first); g < groups.end; g++ {
			allows := func(i int) uint64 { return f.allows[(i*256+int(text[i]))*f.groups+g] }
			fits := allows(0) & allows(1) & allows(2) & allows(3) & allows(4) & allows(5) & allows(6) & allows(7)
			for ; fits != 0; fits &= fits - 1 {
				l := f.literals[g*64+bits.TrailingZeros64(fits)]
				sc.try(l.trigger, w, start+l.start)
			}
		}
	}
}
