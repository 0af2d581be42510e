package match

// useVectors selects the kernels in assembly. Only tests change it.
var useVectors = hasVectors

// Each function cuts text to what its kernel reads, so that a wrong size panics
// here and the assembly never reads outside the slice.

func markProbes(dst *stream, text []byte, size int, probes *[3]probe) summary {
	text = text[: size+maxLiteral : len(text)]
	if useVectors {
		return markProbesVector(dst, text, size, probes)
	}
	return markProbesGo(dst, text, size, probes)
}

func markTrigrams(dst *trigramPass, text []byte, size int, table *trigramTable) summary {
	text = text[: size+2 : len(text)]
	if useVectors {
		return markTrigramsVector(dst, text, size, table)
	}
	return markTrigramsGo(dst, text, size, table)
}

func markClass(dst *stream, text []byte, size int, test *classTest) {
	text = text[:size:len(text)]
	if useVectors {
		markClassVector(dst, text, test)
	} else {
		markClassGo(dst, text, test)
	}
}

func isASCII(text []byte, size int) bool {
	text = text[:size:len(text)]
	if useVectors {
		return isASCIIVector(text)
	}
	return isASCIIGo(text)
}

func shiftAnd(dst, src, mask *stream, shift, n int) bool {
	if useVectors {
		return shiftAndVector(dst, src, mask, shift, n)
	}
	return shiftAndGo(dst, src, mask, shift, n)
}
