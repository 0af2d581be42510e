//go:build !(amd64 || arm64) || purego

package match

const hasVectors = false

func markProbesVector(dst *stream, text []byte, size int, probes *[3]probe) summary {
	return markProbesGo(dst, text, size, probes)
}

func markTrigramsVector(dst *trigramPass, text []byte, size int, table *trigramTable) summary {
	return markTrigramsGo(dst, text, size, table)
}

func markClassVector(dst *stream, text []byte, test *classTest) {
	markClassGo(dst, text, test)
}

func isASCIIVector(text []byte) bool {
	return isASCIIGo(text)
}

func shiftAndVector(dst, src, mask *stream, shift, n int) bool {
	return shiftAndGo(dst, src, mask, shift, n)
}
