package selectq

import "canvass/selectq/internal/store"

// storedResults are what the store knew of a query's patterns when it was asked.
type storedResults struct {
	keys    []store.PatternKey
	known   []store.Results // for each pattern
	blobs   *store.Blobs    // nil without a store
	stored  []storedHit
	lastHit []int32 // for each blob, one more than the place of its last stored hit
}

type storedHit struct {
	store.Line
	pattern  int32
	previous int32 // as in lastHit
}

func (q Query) uses(matches *store.Matches) bool { return matches != nil && !q.NoStore }

func (q Query) loadStored(matches *store.Matches) (c storedResults) {
	if !q.uses(matches) {
		return storedResults{known: make([]store.Results, len(q.Patterns))}
	}
	c.keys = q.keys()
	c.blobs, c.known = matches.View(c.keys)
	c.chainByBlob()
	return c
}

// chainByBlob turns each pattern's stored hits into each blob's.
func (c *storedResults) chainByBlob() {
	count := 0
	for _, results := range c.known {
		for range results.Lines() {
			count++
		}
	}
	c.stored, c.lastHit = make([]storedHit, 0, count), make([]int32, c.blobs.Len())
	for pattern, results := range c.known {
		for blob, line := range results.Lines() {
			if uint(blob) < uint(len(c.lastHit)) {
				c.stored = append(c.stored, storedHit{line, int32(pattern), c.lastHit[blob]})
				c.lastHit[blob] = int32(len(c.stored))
			}
		}
	}
}
