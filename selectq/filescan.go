package selectq

import (
	"bytes"
	"unsafe"
)

// A fileScan is what has been found in one file so far.
type fileScan struct {
	*compiledQuery
	scanner
	class       Reason
	size        int64
	hasCR       bool // or may have, if only the start was read
	linesBefore int
	hits        []Hit
	spans       []Span // of each hit's text
	keepText    bool
	inParts     bool // earlier hits have been emitted
}

func (s *fileScan) reset(sc scanner) {
	*s = fileScan{compiledQuery: s.compiledQuery, scanner: sc, spans: s.spans[:0]}
}

// scanLines scans whole lines that begin at offset in their file. If the caller
// will never write to text again, a very long hit is not copied out of it.
func (s *fileScan) scanLines(text []byte, offset int64, final bool) {
	hasCR := (s.query.CleanLines || s.blobs != nil) && bytes.IndexByte(text, '\r') >= 0
	s.hasCR = s.hasCR || hasCR
	if bom := "\ufeff"; s.query.CleanLines && offset == 0 && bytes.HasPrefix(text, []byte(bom)) {
		text, offset = text[len(bom):], int64(len(bom))
	}
	seen, cleaned := text, hasCR && s.query.CleanLines
	if cleaned {
		seen = withoutCRs(text)
	}
	rawLine, rawStart := 1, 0
	s.Scan(seen, func(line, start, end int, matched []int) {
		for ; cleaned && rawLine < line; rawLine++ {
			rawStart += bytes.IndexByte(text[rawStart:], '\n') + 1
		}
		if cleaned {
			start, end = rawStart, rawStart+end-start
		}
		hit := Hit{Line: s.linesBefore + line, Patterns: make([]int, len(matched))}
		if final && end-start > max(len(text)/2, chunkSize) {
			hit.Text = unsafe.String(&text[start], end-start)
		} else {
			hit.Text = string(text[start:end])
		}
		for i, place := range matched {
			hit.Patterns[i] = s.set.patterns[place]
		}
		s.hits, s.spans = append(s.hits, hit), append(s.spans, Span{int(offset) + start, int(offset) + end})
	})
}

// withoutCRs returns a copy of text in which no line ends in a CR.
func withoutCRs(text []byte) []byte {
	clean := make([]byte, 0, len(text)+1)
	for line := range bytes.Lines(text) {
		line = bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r"))
		clean = append(append(clean, line...), '\n')
	}
	return clean
}
