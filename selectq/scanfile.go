package selectq

import (
	"bytes"
	"unsafe"

	"canvass/selectq/internal/disk"
)

// stream scans the file on disk, and then reports whether that was its pinned content.
func (w *searcher) stream(f *File) (pinned bool, err error) {
	file, err := w.cursor.Open(f.Path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	if err := w.scanFile(file, f); err != nil || !w.statTells(f) || !w.needsStats() {
		return false, err
	}
	st, err := file.Stat()
	w.scan.size = st.Size
	return err == nil && w.unchanged(f, st), err
}

// needsStats reports whether a file's Stat is of use once it has been read: to
// hold it to its pin, or to keep its matches.
func (w *searcher) needsStats() bool {
	return w.source == fromWorkTree || w.source == fromListing && w.blobs != nil
}

// scanFile scans a file in chunks of whole lines. Knowing the size that it
// likely has spares the read that would find its end.
func (w *searcher) scanFile(file disk.File, f *File) error {
	likelySize := f.likelySize()
	buffer, held, offset := borrow(&w.chunk), 0, int64(0) // buffer[:held] is the file from offset on
	release := func() {}
	defer func() { release() }()
	for first := true; ; {
		n, err := file.ReadSome(buffer[held:], offset+int64(held))
		if err != nil {
			return err
		}
		held += n
		size := offset + int64(held)
		atEnd := n == 0 || held < len(buffer) && size == likelySize
		if !atEnd && held < len(buffer) {
			continue
		}
		if first && !atEnd {
			st, err := file.Stat()
			if err != nil {
				return err
			}
			likelySize = st.Size
		}
		if size > w.repo.maxFileSize || !atEnd && likelySize > w.repo.maxFileSize {
			return disk.ErrTooLarge
		}
		switch final := len(buffer) > chunkSize; {
		case atEnd && offset == 0:
			w.scanWhole(buffer[:held], final)
			return nil
		case atEnd:
			w.scanLines(buffer[:held], offset, final)
			return nil
		case first:
			first, w.scan.class = false, Sniff(buffer)
			if w.skips(w.scan.class) {
				w.scan.hasCR = true
				return nil
			}
		}
		if whole := bytes.LastIndexByte(buffer, '\n') + 1; whole > 0 {
			w.scanLines(buffer[:whole], offset, false)
			w.scan.linesBefore += bytes.Count(buffer[:whole], []byte("\n"))
			if len(w.scan.hits) > w.maxHits && w.source == fromListing { // a snapshot's may yet prove to be of other text
				release() // or emit could wait for an earlier file that waits for this room
				release = func() {}
				w.emit(FileHits{Path: f.Path, Hits: w.scan.hits})
				w.scan.hits, w.scan.spans, w.scan.inParts = nil, w.scan.spans[:0], true
			}
			held, offset = copy(buffer, buffer[whole:]), offset+int64(whole)
			continue
		}
		// One line fills the buffer. Grow it to the rest of the file, unless that is far more.
		grown := max(likelySize-offset+1, 2*int64(held))
		if held < largeBuffer/4 {
			grown = min(grown, 8*int64(held))
		}
		release()
		release = reserve(grown)
		buffer = append(make([]byte, 0, grown), buffer...)[:grown]
	}
}

// maxHitsHeld is for all searchers together.
const maxHitsHeld = 50_000

// A fileScan is what has been found in one file so far.
type fileScan struct {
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

func (s *fileScan) reset(sc scanner) { *s = fileScan{scanner: sc, spans: s.spans[:0]} }

// scanWhole is scanLines for all of a file's content, which may prove to be no text.
func (w *searcher) scanWhole(content []byte, final bool) {
	w.scan.size, w.scan.class = int64(len(content)), Sniff(content)
	if w.skips(w.scan.class) {
		w.scan.hasCR = bytes.IndexByte(content, '\r') >= 0
		return
	}
	w.scanLines(content, 0, final)
	w.scan.keepText = w.mayKeepText(content)
}

// scanLines scans whole lines that begin at offset in their file. If the caller
// will never write to text again, a very long hit is not copied out of it.
func (w *searcher) scanLines(text []byte, offset int64, final bool) {
	scan := &w.scan
	hasCR := (w.query.CleanLines || w.blobs != nil) && bytes.IndexByte(text, '\r') >= 0
	scan.hasCR = scan.hasCR || hasCR
	if bom := "\ufeff"; w.query.CleanLines && offset == 0 && bytes.HasPrefix(text, []byte(bom)) {
		text, offset = text[len(bom):], int64(len(bom))
	}
	seen, cleaned := text, hasCR && w.query.CleanLines
	if cleaned {
		seen = withoutCRs(text)
	}
	rawLine, rawStart := 1, 0
	scan.Scan(seen, func(line, start, end int, matched []int) {
		for ; cleaned && rawLine < line; rawLine++ {
			rawStart += bytes.IndexByte(text[rawStart:], '\n') + 1
		}
		if cleaned {
			start, end = rawStart, rawStart+end-start
		}
		hit := Hit{Line: scan.linesBefore + line, Patterns: w.newPatterns(len(matched))}
		if final && end-start > max(len(text)/2, chunkSize) {
			hit.Text = unsafe.String(&text[start], end-start)
		} else {
			hit.Text = string(text[start:end])
		}
		for i, place := range matched {
			hit.Patterns[i] = scan.set.patterns[place]
		}
		scan.hits, scan.spans = append(scan.hits, hit), append(scan.spans, Span{int(offset) + start, int(offset) + end})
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
