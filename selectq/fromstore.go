package selectq

import (
	"math/bits"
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

// isKnownToHaveNoHits reports whether the store says that a file has no hits, as is true of most.
func (w *searcher) isKnownToHaveNoHits(c *candidate) bool {
	return c.blob != unknownBlob && w.lastHit[c.blob] == 0 && w.storedSkip(c.blob) == "" && w.missingFor(c).empty()
}

// answerFromStore answers for a file from the store if it can. If it cannot, it returns the groups to search for.
func (w *searcher) answerFromStore(c *candidate) (result FileHits, todo groupSet) {
	if c.blob == unknownBlob {
		return result, c.wanted
	}
	if why := w.storedSkip(c.blob); why != "" {
		return FileHits{Path: c.Path, Skip: why}, nil
	}
	w.storedHits = w.appendStored(w.storedHits[:0], c.blob, c.wanted)
	missing := w.missingFor(c)
	switch complete := missing.empty(); {
	case len(w.storedHits) == 0 && complete:
		return result, nil
	case len(w.storedHits) == 0:
		return result, missing
	case complete:
		if hits, ok := w.fetch(c.File, w.blobs.Size(c.blob)); ok {
			return FileHits{Path: c.Path, Hits: hits}, nil
		}
	}
	return result, c.wanted
}

// storedSkip returns why a blob of the store is not searched, if it is not.
func (w *searcher) storedSkip(blob int) Reason {
	if w.blobs.Size(blob) > w.repo.maxFileSize { // it was searched under a higher limit
		return TooLarge
	}
	if why := classes[w.blobs.Class(blob)]; w.skips(why) {
		return why
	}
	return ""
}

// missingFor returns the wanted groups that the store cannot answer for a blob that it knows. The set is reused.
func (w *searcher) missingFor(c *candidate) groupSet {
	for at, eight := range c.wanted {
		for w.missing[at] = 0; eight != 0; eight &= eight - 1 {
			if group := 8*at + bits.TrailingZeros8(eight); !w.groups[group].covered.Has(c.blob) {
				w.missing.add(group)
			}
		}
	}
	return w.missing
}

// fetch returns the stored hits, with their text from the store or else from the file.
func (w *searcher) fetch(f *File, size int64) ([]Hit, bool) {
	if !slices.ContainsFunc(w.storedHits, func(hit storedHit) bool { return len(hit.Text) != int(hit.Length) }) {
		return w.appendWithText(make([]Hit, 0, len(w.storedHits)), w.storedHits, nil, 0), true
	}
	if slices.ContainsFunc(w.storedHits, func(hit storedHit) bool { return int64(hit.Start)+int64(hit.Length) > size || hit.Length > chunkSize }) {
		return nil, false // a search knows how to hold so long a line only once
	}
	if !w.statTells(f) {
		content, _, release := w.readReserved(w.cursor, f)
		defer release()
		if int64(len(content)) != size {
			return nil, false
		}
		return w.appendWithText(nil, w.storedHits, content, 0), true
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
		span := borrow(&w.chunk)[:end-start]
		if _, err := file.ReadAt(span, int64(start)); err != nil {
			return nil, false
		}
		hits, rest = w.appendWithText(hits, rest[:near], span, start), rest[near:]
	}
	st, err := file.Stat()
	return hits, err == nil && w.unchanged(f, st)
}

// appendWithText appends stored hits. Text that they lack is in the span that begins at offset.
func (w *searcher) appendWithText(hits []Hit, stored []storedHit, span []byte, offset uint32) []Hit {
	for len(stored) > 0 {
		line := stored[0].Line
		same := 1
		for same < len(stored) && stored[same].Number == line.Number {
			same++
		}
		patterns := w.newPatterns(same)
		for i := range patterns {
			patterns[i] = int(stored[i].pattern)
		}
		if len(line.Text) != int(line.Length) {
			line.Text = string(span[line.Start-offset:][:line.Length])
		}
		hits, stored = append(hits, Hit{int(line.Number), line.Text, patterns}), stored[same:]
	}
	return hits
}

// mayKeepText reports whether the hits just found in a whole file may go to the store with their text.
func (w *searcher) mayKeepText(content []byte) bool {
	if w.blobs == nil || w.query.HoldsNoSecret == nil || len(w.scan.spans) == 0 || len(content) > chunkSize {
		return false
	}
	for _, span := range w.scan.spans {
		w.textRoom -= span.End - span.Start
	}
	return w.textRoom >= 0 && w.query.HoldsNoSecret(content, w.scan.spans)
}

// queueForStore notes a finished scan of a file's pinned content for the store.
func (w *searcher) queueForStore(f *File, scan *fileScan) {
	if w.blobs == nil || scan.inParts || len(w.toStore.Matches)+len(scan.hits) > w.maxMatches {
		return
	}
	search := store.Search{Blob: store.Blob{Key: exactKey(f), Size: uint32(scan.size), Class: byte(slices.Index(classes[:], scan.class))}, Set: store.NoSet}
	if w.isClean(f) && (scan.hasCR || w.isOpaque(f)) {
		search.Key = privateKey(f)
	} else if w.isClean(f) {
		search.Key = checkoutKey(f)
	}
	if !w.skips(scan.class) {
		search.Set = scan.set.number
	}
	for i, hit := range scan.hits {
		line := store.Line{Number: uint32(hit.Line), Start: uint32(scan.spans[i].Start), Length: uint32(len(hit.Text))}
		if scan.keepText {
			line.Text = hit.Text
		}
		for _, pattern := range hit.Patterns {
			w.toStore.Matches = append(doubledIfFull(w.toStore.Matches), store.Match{Search: int32(len(w.toStore.Searches)), Pattern: int32(pattern), Line: line})
		}
	}
	w.toStore.Searches = append(doubledIfFull(w.toStore.Searches), search)
}

// doubledIfFull leaves a quarter of the garbage that append does on the way to a long list.
func doubledIfFull[T any](list []T) []T {
	if len(list) < cap(list) {
		return list
	}
	return slices.Grow(list, len(list))
}
