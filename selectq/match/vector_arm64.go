//go:build !purego

package match

// Every arm64 processor has NEON.
const hasVectors = true

//go:noescape
func markProbesVector(dst *stream, text []byte, size int, probes *[3]probe) summary

//go:noescape
func markClassVector(dst *stream, text []byte, test *classTest)

// The other kernels work on whole words in Go, and would gain little from 128 bits.

func markTrigramsVector(dst *trigramPass, text []byte, size int, table *trigramTable) summary {
	return markTrigramsGo(dst, text, size, table)
}

func isASCIIVector(text []byte) bool {
	return isASCIIGo(text)
}

func shiftAndVector(dst, src, mask *stream, shift, n int) bool {
	return shiftAndGo(dst, src, mask, shift, n)
}
