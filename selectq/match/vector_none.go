//go:build !(amd64 || arm64) || purego

package match

const hasVectors = false

func markProbesVector(dst *stream, text []byte, size int, probes *[3]probe) summary {
	return markProbesGo(dst, text, size, probes)
}

func markClassVector(dst *stream, text []byte, test *classTest) {
	markClassGo(dst, text, test)
}
