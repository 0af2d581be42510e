package selectq

import (
	"slices"

	"github.com/cespare/xxhash/v2"

	"canvass/selectq/internal/store"
)

// The store holds positions in exact bytes, and a clean file's bytes are not always
// its blob's: a checkout may have added CRs or run a filter, even one that the
// attributes no longer name. So there are three keys for a blob:
//
//	exact     bytes that came from git or were hashed; the only one that serves a commit
//	checkout  a clean file of that size, with no CR and no filter, in any work tree
//	private   any other clean file, for as long as its stat fields stay the same

func exactKey(f *File) store.Key    { return keyOf(f, 0) }
func checkoutKey(f *File) store.Key { return keyOf(f, uint64(f.entry.Size()+1)<<1) }
func privateKey(f *File) store.Key  { return keyOf(f, xxhash.Sum64String(f.entry.StatData())|1) }

func keyOf(f *File, variant uint64) store.Key {
	return store.Key{ID: string(f.rawID()), Variant: variant}
}

// isClean reports whether all that identifies a file on disk is its index entry.
func (s *Snapshot) isClean(f *File) bool {
	return s.source != fromCommit && f.pin == nil && f.entry != nil
}

// classes numbers the results of Sniff for the store.
var classes = [...]Reason{"", Binary, UTF16, LFS}

const unknownBlob = -1

// lookUp returns the number that a file's content has in the store, or unknownBlob.
func (w *searcher) lookUp(f *File) int {
	if w.blobs == nil || w.blobs.Len() == 0 || f.Skip != "" || w.source == fromListing && !f.upToDate {
		return unknownBlob
	}
	number := unknownBlob
	find := func(key store.Key) (ok bool) {
		number, ok = w.blobs.Find(key, w.nextBlob)
		return ok && int(w.blobs.Class(number)) < len(classes)
	}
	switch {
	case !w.isClean(f) && find(exactKey(f)):
	case w.isClean(f) && !w.isOpaque(f) && (find(checkoutKey(f)) || find(exactKey(f)) && w.blobs.Size(number) == f.entry.Size()):
	case w.isClean(f) && find(privateKey(f)):
	default:
		return unknownBlob
	}
	w.nextBlob = number + 1
	return number
}

// candidateFor returns a file that some groups want, with what the store knows of it.
func (w *searcher) candidateFor(f *File, wanted groupSet) candidate {
	c := candidate{File: f, wanted: wanted, missing: wanted, blob: w.lookUp(f), skip: f.Skip}
	if c.blob == unknownBlob {
		return c
	}
	if w.blobs.Size(c.blob) > w.repo.maxFileSize { // it was searched under a higher limit
		c.skip = TooLarge
	} else if class := classes[w.blobs.Class(c.blob)]; w.query.skips(class) {
		c.skip = class
	}
	c.missing = w.newGroupSet()
	for i := range w.groups {
		if wanted.has(i) && !w.groups[i].covered.Has(c.blob) {
			c.missing.add(i)
		}
	}
	return c
}

// isKnownToHaveNoHits reports whether the store says that a file has no hits, as is true of most.
func (p *compiledQuery) isKnownToHaveNoHits(c *candidate) bool {
	return c.missing.empty() && p.lastHit[c.blob] == 0 && c.skip == ""
}

// answerFromStore answers for a file from the store if it can. If it cannot, it returns the groups to search for.
func (w *searcher) answerFromStore(c *candidate) (result FileHits, todo groupSet) {
	if c.blob == unknownBlob {
		return result, c.wanted
	}
	w.storedHits = w.appendStored(w.storedHits[:0], c.blob, c.wanted)
	switch complete := c.missing.empty(); {
	case len(w.storedHits) == 0 && complete:
		return result, nil
	case len(w.storedHits) == 0:
		return result, c.missing
	case complete:
		if hits, ok := w.fetch(c.File, w.blobs.Size(c.blob)); ok {
			return FileHits{Path: c.Path, Hits: hits}, nil
		}
	}
	return result, c.wanted
}

// fetch returns the stored hits, with their text from the store or else from the file.
func (w *searcher) fetch(f *File, size int64) ([]Hit, bool) {
	if !slices.ContainsFunc(w.storedHits, func(hit storedHit) bool { return len(hit.Text) != int(hit.Length) }) {
		return appendWithText(make([]Hit, 0, len(w.storedHits)), w.storedHits, nil, 0), true
	}
	if slices.ContainsFunc(w.storedHits, func(hit storedHit) bool { return int64(hit.Start)+int64(hit.Length) > size || hit.Length > chunkSize }) {
		return nil, false // a search knows how to hold so long a line only once
	}
	if !w.statTells(f) {
		content, _, release := w.readReserved(f)
		defer release()
		if int64(len(content)) != size {
			return nil, false
		}
		return appendWithText(nil, w.storedHits, content, 0), true
	}
	file, err := w.cursor.Open(f.Path)
	if err != nil {
		return nil, false
	}
	defer file.Close()
	hits := make([]Hit, 0, len(w.storedHits))
	for rest := w.storedHits; len(rest) > 0; {
		// Copying this much between two lines costs as much as another read.
		const maxGap = 8 << 10
		start, end, near := rest[0].Start, rest[0].Start, 0
		for ; near < len(rest) && rest[near].Start <= end+maxGap && rest[near].Start+rest[near].Length-start <= chunkSize; near++ {
			end = rest[near].Start + rest[near].Length
		}
		span := w.chunk[:end-start]
		if _, err := file.ReadAt(span, int64(start)); err != nil {
			return nil, false
		}
		hits, rest = appendWithText(hits, rest[:near], span, start), rest[near:]
	}
	st, err := file.Stat()
	return hits, err == nil && w.unchanged(f, st)
}

// appendWithText appends stored hits. Text that they lack is in the span that begins at offset.
func appendWithText(hits []Hit, stored []storedHit, span []byte, offset uint32) []Hit {
	for len(stored) > 0 {
		line := stored[0].Line
		if len(line.Text) != int(line.Length) {
			line.Text = string(span[line.Start-offset:][:line.Length])
		}
		hit := Hit{Line: int(line.Number), Text: line.Text}
		for ; len(stored) > 0 && stored[0].Number == line.Number; stored = stored[1:] {
			hit.Patterns = append(hit.Patterns, int(stored[0].pattern))
		}
		hits = append(hits, hit)
	}
	return hits
}
