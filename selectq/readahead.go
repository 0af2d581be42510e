package selectq

import (
	"canvass/selectq/internal/disk"
	"canvass/selectq/internal/objects"
)

// readAhead reads the small files among the first candidates in one go, and returns
// how many candidates it has dealt with. A system call leaves the processor's caches
// and predictions to the kernel, so reading and matching are faster each in a run of their own.
func (w *searcher) readAhead(candidates []candidate) (n int) {
	w.ahead = w.ahead[:0]
	for room := int64(chunkSize); n < len(candidates); n++ {
		c := &candidates[n]
		size := c.likelySize()
		if size == 0 || size >= min(chunkSize/2, w.repo.maxFileSize) || !w.mustRead(c) {
			continue
		}
		if room -= size + 1; room < 0 || len(w.ahead) == cap(w.ahead) {
			break
		}
		w.ahead = append(w.ahead, disk.Small{Path: c.Path, Size: int(size)})
		c.ahead = &w.ahead[len(w.ahead)-1]
	}
	w.cursor.ReadAll(w.ahead, w.aheadChunk, w.needsStats())
	return n
}

// mustRead reports whether a candidate will be searched, and likely on disk.
func (w *searcher) mustRead(c *candidate) bool {
	return c.skip == "" && !c.missing.empty() && (w.source != fromCommit || c.checkedOut)
}

// scanAhead scans what was read ahead, and reports whether that could stand for the file.
func (w *searcher) scanAhead(c *candidate) bool {
	if c.ahead == nil || c.ahead.Content == nil {
		return false
	}
	content := c.ahead.Content
	pinned := c.ahead.Stat.Kind == disk.Regular && w.unchanged(c.File, c.ahead.Stat)
	if !pinned && w.source != fromListing {
		if pinned = !w.isClean(c.File) && objects.BlobID(len(c.rawID()), content) == c.rawID(); !pinned {
			return false
		}
	}
	w.scanWhole(content, false)
	if pinned {
		w.queueForStore(c.File)
	}
	return true
}
