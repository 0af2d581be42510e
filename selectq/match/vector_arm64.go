//go:build !purego

package match

// Every arm64 processor has NEON.
const hasVectors = true

//go:noescape
func markProbesVector(dst *stream, text []byte, size int, probes *[3]probe) summary

//go:noescape
func markClassVector(dst *stream, text []byte, test *classTest)
