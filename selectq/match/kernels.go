package match

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"unicode/utf8"
)

// This file has the filters' inner loops in portable Go. It defines what their
// twins in assembly compute. A size is a multiple of 64, from 64 to windowSize.

// A stream has a bit for each byte of a window, from word 1 on. Word 0 stays
// zero, for shifts to draw on.
type stream [1 + windowSize/64 + 1]uint64

// A summary has bit i set if word 1+i of a stream is not zero.
type summary uint64

// offsets yields the set bits of the words of s that are in words.
func (s *stream) offsets(words summary) iter.Seq[int] {
	return func(yield func(int) bool) {
		for ; words != 0; words &= words - 1 {
			w := bits.TrailingZeros64(uint64(words))
			for word := s[1+w]; word != 0; word &= word - 1 {
				if !yield(w*64 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

// markProbesGo marks the offsets below size at which all probes pass. It leaves
// alone the words of dst that would be zero. The text has maxLiteral more bytes than size.
func markProbesGo(dst *stream, text []byte, size int, probes *[3]probe) (words summary) {
	const everyByte = 0x0101010101010101
	a, b, c := text[probes[0].offset:], text[probes[1].offset:], text[probes[2].offset:]
	maskA, valueA := everyByte*uint64(probes[0].mask), everyByte*uint64(probes[0].value)
	maskB, valueB := everyByte*uint64(probes[1].mask), everyByte*uint64(probes[1].value)
	maskC, valueC := everyByte*uint64(probes[2].mask), everyByte*uint64(probes[2].value)
	for w := range size / 64 {
		a, b, c := (*[64]byte)(a[w*64:]), (*[64]byte)(b[w*64:]), (*[64]byte)(c[w*64:])
		var word uint64
		for i := 0; i <= 56; i += 8 {
			word |= zeroBytes((load64(a[i:])&maskA^valueA)|(load64(b[i:])&maskB^valueB)|(load64(c[i:])&maskC^valueC)) << i
		}
		if word != 0 {
			dst[1+w] = word
			words |= 1 << w
		}
	}
	return words
}

// A trigramPass is what the trigrams at the even offsets of a text say about the
// frame whose last trigram starts at each offset. It rules out the first 8.
type trigramPass struct {
	misses [windowSize]byte // a 1 bit for each bucket that rules the frame out
	passed stream           // set where some bucket does not
}

// markTrigramsGo fills dst up to size. The text has 2 more bytes than size.
func markTrigramsGo(dst *trigramPass, text []byte, size int, table *trigramTable) (words summary) {
	carry := ^uint64(0)
	for w := range size / 64 {
		text, misses := (*[66]byte)(text[w*64:]), (*[64]byte)(dst.misses[w*64:])
		var word uint64
		for i := 0; i <= 56; i += 8 {
			head, tail := hashTrigrams(load64(text[i:]), load64(text[i+2:]))
			a, b := table[head%tableSize], table[tail%tableSize]
			c, d := table[head>>32%tableSize], table[tail>>32%tableSize]
			missed := carry | a | b<<16 | c<<32 | d<<48
			carry = b>>48 | c>>32 | d>>16
			binary.LittleEndian.PutUint64(misses[i:], missed)
			if missed != ^uint64(0) {
				word |= (zeroBytes(^missed) ^ 0xff) << i
			}
		}
		dst.passed[1+w] = word
		if word != 0 {
			words |= 1 << w
		}
	}
	return words
}

// hashTrigrams is hashTrigram on four trigrams at once, given 8 bytes from offsets
// 0 and 2. The hashes for offsets 0 and 4 are in the halves of head, and those for
// 2 and 6 in the halves of tail, with other bits above them.
func hashTrigrams(from0, from2 uint64) (head, tail uint64) {
	const halves = 1<<32 | 1
	const pair, third = (foldMask<<8 | foldMask) * halves, foldMask * halves
	head = from0&pair*pairFactor + from2&third*thirdFactor
	tail = from2&pair*pairFactor + from2>>16&third*thirdFactor
	return head >> (16 - hashBits), tail >> (16 - hashBits)
}

// isASCIIGo reports whether text, whose length is a size, is all ASCII.
func isASCIIGo(text []byte) bool {
	var all uint64
	for ; len(text) >= 32; text = text[32:] {
		all |= load64(text) | load64(text[8:]) | load64(text[16:]) | load64(text[24:])
	}
	return all&0x8080808080808080 == 0
}

func load64(b []byte) uint64 { return binary.LittleEndian.Uint64(b) }

// zeroBytes returns a bit for each byte of x that is zero.
func zeroBytes(x uint64) uint64 {
	const low7, gather = 0x7f7f7f7f7f7f7f7f, 0x0102040810204080
	return ^(x&low7 + low7 | x | low7) >> 7 * gather >> 56
}

// A classTest is a byte class in the forms that the kernels want. It takes either
// all non-ASCII bytes or none.
type classTest struct {
	// rows has bit b>>4 of byte b&15 set for each ASCII b that is not treated as
	// the non-ASCII bytes are.
	rows    [16]byte
	flip    uint64 // all ones if the non-ASCII bytes are out
	members [256]byte
}

func newClassTest(set byteSet) *classTest {
	t := &classTest{}
	nonASCII := !set.and(nonASCIIBytes).empty()
	if nonASCII {
		set = set.or(nonASCIIBytes)
	} else {
		t.flip = ^uint64(0)
	}
	for b := range set.all() {
		t.members[b] = 1
	}
	for b := range byte(utf8.RuneSelf) {
		if set.has(b) != nonASCII {
			t.rows[b&15] |= 1 << (b >> 4)
		}
	}
	return t
}

// markClassGo marks the bytes of text that pass test. Its length is a size.
func markClassGo(dst *stream, text []byte, test *classTest) {
	in := &test.members
	for w := range len(text) / 64 {
		text := (*[64]byte)(text[w*64:])
		var word uint64
		for i := 0; i <= 56; i += 8 {
			b := text[i : i+8]
			word |= uint64(in[b[0]]|in[b[1]]<<1|in[b[2]]<<2|in[b[3]]<<3|in[b[4]]<<4|in[b[5]]<<5|in[b[6]]<<6|in[b[7]]<<7) << i
		}
		dst[1+w] = word
	}
}

// shiftAndGo sets n words of dst to src<<shift & mask, and reports whether a bit
// is left. The shift is below 64, n is a multiple of 4, and dst may be src.
func shiftAndGo(dst, src, mask *stream, shift, n int) bool {
	var all uint64
	for i := n; i > 0; i-- {
		dst[i] = (src[i]<<(shift&63) | src[i-1]>>1>>(^shift&63)) & mask[i]
		all |= dst[i]
	}
	return all != 0
}

// extend lets each of ends also run on over the bytes of class that follow it, in
// n words, a multiple of 4. Adding an end to its run clears the run.
func extend(ends, class *stream, n int) {
	var carry uint64
	for i := 1; i < n; i += 4 {
		e, c := (*[4]uint64)(ends[i:]), (*[4]uint64)(class[i:])
		run0, run1, run2, run3 := e[0]|c[0], e[1]|c[1], e[2]|c[2], e[3]|c[3]
		var sum0, sum1, sum2, sum3 uint64
		sum0, carry = bits.Add64(e[0], run0, carry)
		sum1, carry = bits.Add64(e[1], run1, carry)
		sum2, carry = bits.Add64(e[2], run2, carry)
		sum3, carry = bits.Add64(e[3], run3, carry)
		e[0] |= run0 &^ sum0
		e[1] |= run1 &^ sum1
		e[2] |= run2 &^ sum2
		e[3] |= run3 &^ sum3
	}
}
