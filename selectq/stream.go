package selectq

import (
	"bytes"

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
	buffer, held, offset := w.chunk, 0, int64(0) // buffer[:held] is the file from offset on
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
			w.scan.scanLines(buffer[:held], offset, final)
			return nil
		case first:
			first, w.scan.class = false, Sniff(buffer)
			if w.query.skips(w.scan.class) {
				w.scan.hasCR = true
				return nil
			}
		}
		if whole := bytes.LastIndexByte(buffer, '\n') + 1; whole > 0 {
			w.scan.scanLines(buffer[:whole], offset, false)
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

// scanWhole is scanLines for all of a file's content, which may prove to be no text.
func (w *searcher) scanWhole(content []byte, final bool) {
	w.scan.size, w.scan.class = int64(len(content)), Sniff(content)
	if w.query.skips(w.scan.class) {
		w.scan.hasCR = bytes.IndexByte(content, '\r') >= 0
		return
	}
	w.scan.scanLines(content, 0, final)
	w.scan.keepText = w.mayKeepText(content)
}
