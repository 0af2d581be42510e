package match

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// checkKernels compares each kernel in assembly with its version in Go, on texts that
// allocate returns and that are exactly as long as the kernel may read.
func checkKernels(t *testing.T, allocate func(n int) []byte) {
	if !hasVectors {
		t.Skip("no assembly on this machine")
	}
	g := generator{rand.New(rand.NewPCG(5, 5))}
	var table trigramTable
	for i := range table {
		table[i] = g.Uint64() | g.Uint64()
	}
	for size := 64; size <= windowSize; size += 64 {
		random := func(n, values int) []byte {
			text := allocate(n)
			for i := range text {
				text[i] = byte(g.IntN(values))
			}
			return text
		}
		check := func(kernel string, equal bool) {
			if !equal {
				t.Errorf("%s differs at size %d", kernel, size)
			}
		}
		var got, want trigramPass

		text := random(size+maxLiteral, 256)
		probes := [3]probe{{0, 0x83, 0x81}, {byte(g.IntN(maxLiteral)), 0x04, 0x04}, {maxLiteral - 1, 0x70, 0x20}}
		check("markProbes", markProbesVector(&got.passed, text, size, &probes) == markProbesGo(&want.passed, text, size, &probes) && got == want)

		text = random(size+2, 256)
		check("markTrigrams", markTrigramsVector(&got, text, size, &table) == markTrigramsGo(&want, text, size, &table) && got == want)

		text = random(size, 256)
		test := newClassTest(byteSet{g.Uint64(), g.Uint64(), g.Uint64N(2)})
		markClassVector(&got.passed, text, test)
		markClassGo(&want.passed, text, test)
		check("markClass", got == want)

		mask, shift, words := got.passed, size/64-1, (&window{size: size}).words()
		check("shiftAnd", shiftAndVector(&got.passed, &got.passed, &mask, shift, words) == shiftAndGo(&want.passed, &want.passed, &mask, shift, words) && got == want)

		text = random(size, 128)
		check("isASCII", isASCIIVector(text) && isASCIIGo(text))
		text[g.IntN(size)] = 0x80
		check("isASCII", !isASCIIVector(text) && !isASCIIGo(text))
	}
}

func TestKernelsEqualTheirTwins(t *testing.T) {
	checkKernels(t, func(n int) []byte { return make([]byte, n) })
}

// A filter that proposed every line would be right, so the tests of Scan cannot
// tell whether filters filter. A DFA is built only for a pattern that is proposed.
func TestFiltersKeepNearMissesFromTheDFA(t *testing.T) {
	text := []byte("strcpy_s(a, b); my_eval(x) // a short line of prose\nABC123d = getsockopt(password_hint)\n")
	for _, patterns := range [][]Pattern{
		exprs(`\bstrcpy\(`),
		exprs(`\bstrcpy\s*\(`, `\beval\(`, `\b(gets|system|popen)\s*\(`, `(?i)(token|secret)\s*=`),
		exprs(`[A-Z]{3}[0-9]{4}[a-z]`, `\w{5}\s+\w{5}`, `^\s*$`, `\s$`, `\b\d+\b`),
	} {
		withEachKernel(func() {
			sc := mustCompile(t, patterns).NewScanner()
			scanAll(sc, text)
			if i := slices.IndexFunc(sc.dfas.dfas, func(d *dfa) bool { return d != nil }); i >= 0 {
				t.Errorf("%s was proposed", patterns[i].Expr)
			}
		})
	}
}
