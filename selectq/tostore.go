package selectq

import (
	"slices"

	"canvass/selectq/internal/store"
)

// These bounds are for all searchers together.
const maxQueuedMatches, maxQueuedText = 1 << 18, 8 << 20

// A storeQueue is what one searcher has found for the store.
type storeQueue struct {
	store.Batch
	matchRoom int // how many matches it may hold
	textRoom  int // bytes of text that it may yet take
}

// mayKeepText reports whether the hits just found in a whole file may go to the store with their text.
func (w *searcher) mayKeepText(content []byte) bool {
	if w.blobs == nil || w.query.HoldsNoSecret == nil || len(w.scan.spans) == 0 || len(content) > chunkSize {
		return false
	}
	for _, span := range w.scan.spans {
		w.toStore.textRoom -= span.End - span.Start
	}
	return w.toStore.textRoom >= 0 && w.query.HoldsNoSecret(content, w.scan.spans)
}

// queueForStore notes a finished scan of a file's pinned content for the store.
func (w *searcher) queueForStore(f *File) {
	scan := &w.scan
	if w.blobs == nil || scan.inParts || len(w.toStore.Matches)+len(scan.hits) > w.toStore.matchRoom {
		return
	}
	search := store.Search{Blob: store.Blob{Key: exactKey(f), Size: uint32(scan.size), Class: byte(slices.Index(classes[:], scan.class))}, Set: store.NoSet}
	if w.isClean(f) && (scan.hasCR || w.isOpaque(f)) {
		search.Key = privateKey(f)
	} else if w.isClean(f) {
		search.Key = checkoutKey(f)
	}
	if !w.query.skips(scan.class) {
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
