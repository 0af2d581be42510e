package selectq

import (
	"errors"

	"canvass/selectq/internal/disk"
	"canvass/selectq/match"
)

// chunkSize is how much of a file is searched at a time, so that it is still in the processor's cache.
const chunkSize = 128 << 10

// A searcher is one goroutine of a Grep.
type searcher struct {
	*compiledQuery
	reader
	scanners map[string]scanner // by groupSet
	emit     func(FileHits) bool
	maxHits  int // of one file, before they are emitted in parts
	nextBlob int // the number that the next file's blob likely has
	toStore  storeQueue

	// These are reused from batch to batch, or from file to file.
	chosen            []candidate
	scan              fileScan
	chunk, aheadChunk []byte
	ahead             []disk.Small // candidates point into it, so it never grows
	storedHits        []storedHit
}

type scanner struct {
	*match.Scanner
	set *patternSet
}

func newSearcher(s *Snapshot, p *compiledQuery, workers int) *searcher {
	const maxAhead = 64
	return &searcher{
		compiledQuery: p, reader: s.newReader(), scanners: map[string]scanner{}, maxHits: maxHitsHeld / workers,
		toStore: storeQueue{matchRoom: maxQueuedMatches / workers, textRoom: maxQueuedText / workers},
		scan:    fileScan{compiledQuery: p},
		chunk:   make([]byte, chunkSize), aheadChunk: make([]byte, chunkSize), ahead: make([]disk.Small, 0, maxAhead),
	}
}

func (w *searcher) scannerFor(groups groupSet) scanner {
	sc, ok := w.scanners[string(groups)]
	if !ok {
		const maxScanners = 64 // each holds the states that it has built
		if len(w.scanners) == maxScanners {
			clear(w.scanners)
		}
		sc.set = w.setFor(groups)
		sc.Scanner = sc.set.compiled().NewScanner()
		w.scanners[string(groups)] = sc
	}
	return sc
}

// A candidate is a file that some pattern wants.
type candidate struct {
	*File
	wanted  groupSet
	missing groupSet    // the wanted groups that the store cannot answer for
	blob    int         // its content's number in the store, or unknownBlob
	skip    Reason      // why it is not searched, if that is known
	ahead   *disk.Small // nil unless it was read ahead
}

// answerAll emits a result for each of some files that a pattern wants. An empty result has no path.
func (w *searcher) answerAll(first, end int, emit func(FileHits) bool) {
	w.chosen, w.emit = w.chosen[:0], emit
	for i := first; i < end; i++ {
		f := &w.files[i]
		if w.query.Only != nil && !w.query.Only(f.Path) {
			continue
		}
		if wanted := w.groupsFor(f.Path); !wanted.empty() {
			if c := w.candidateFor(f, wanted); !w.isKnownToHaveNoHits(&c) {
				w.chosen = append(w.chosen, c)
			}
		}
	}
	for i, ready := 0, 0; i < len(w.chosen); i++ {
		if i == ready {
			ready += w.readAhead(w.chosen[i:])
		}
		result := w.answer(&w.chosen[i])
		if result.Skip == UTF16 && w.query.CleanLines {
			result = w.answerDecoded(&w.chosen[i])
		}
		if !emit(result) {
			return
		}
	}
}

func (w *searcher) answer(c *candidate) FileHits {
	f := c.File
	if c.skip != "" {
		return FileHits{Path: f.Path, Skip: c.skip}
	}
	result, todo := w.answerFromStore(c)
	if todo == nil {
		return result
	}
	why := w.search(c, w.scannerFor(todo))
	hits := w.scan.hits
	w.scan.hits = nil
	switch {
	case why != "":
		return FileHits{Path: f.Path, Skip: why}
	case w.query.skips(w.scan.class):
		return FileHits{Path: f.Path, Skip: w.scan.class}
	case len(hits) > 0:
		return FileHits{Path: f.Path, Hits: hits}
	}
	return FileHits{}
}

// answerDecoded searches a UTF-16 file. The store holds places in a file's own
// bytes, so it has no part in this.
func (w *searcher) answerDecoded(c *candidate) FileHits {
	content, why, release := w.readReserved(c.File)
	defer release()
	if why == "" {
		content, why = Decode(content)
	}
	if why != "" {
		return FileHits{Path: c.Path, Skip: why}
	}
	w.scan.reset(w.scannerFor(c.wanted))
	w.scan.scanLines(content, 0, true)
	if len(w.scan.hits) == 0 {
		return FileHits{}
	}
	return FileHits{Path: c.Path, Hits: w.scan.hits}
}

// search leaves a scan of the file's content in w.scan, or says why there is none.
func (w *searcher) search(c *candidate, sc scanner) Reason {
	w.scan.reset(sc)
	if w.scanAhead(c) {
		return ""
	}
	f := c.File
	if w.source == fromListing || w.statTells(f) {
		pinned, err := w.stream(f)
		switch {
		case pinned:
			w.queueForStore(f)
			return ""
		case w.source != fromListing:
		case err == nil:
			return ""
		case errors.Is(err, disk.ErrTooLarge):
			return TooLarge
		case disk.IsGone(err):
			w.scan.reset(sc)
			return ""
		default:
			return Unreadable
		}
	}
	w.scan.reset(sc)
	content, why, release := w.readReserved(f)
	defer release()
	if why != "" {
		return why
	}
	w.scanWhole(content, true)
	if !w.isClean(f) { // or else these may be the blob's bytes, and not the file's
		w.queueForStore(f)
	}
	return ""
}
