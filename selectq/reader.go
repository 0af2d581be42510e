package selectq

import (
	"errors"
	"io/fs"

	"canvass/selectq/internal/disk"
	"canvass/selectq/internal/index"
	"canvass/selectq/internal/objects"
)

// A reader reads a snapshot's files, from the disk or from git. It is for one goroutine, and must be closed.
type reader struct {
	*Snapshot
	cursor *disk.Cursor
}

func (s *Snapshot) newReader() reader { return reader{s, disk.NewCursor(s.repo.Root())} }

func (r reader) close() { r.cursor.Close() }

func (r reader) read(f *File) ([]byte, Reason) {
	return r.readUpTo(f, r.repo.maxFileSize)
}

// readReserved is read under [reserve], for goroutines that read many files at once.
func (r reader) readReserved(f *File) (content []byte, why Reason, release func()) {
	size := f.likelySize()
	if size < largeBuffer && r.source == fromCommit { // where a blob may be any size
		release = reserve(size)
		if content, why = r.readUpTo(f, min(largeBuffer, r.repo.maxFileSize)); why != TooLarge {
			return content, why, release
		}
		release()
		size = r.repo.maxFileSize
	}
	release = reserve(size)
	content, why = r.read(f)
	return content, why, release
}

func (r reader) readUpTo(f *File, limit int64) ([]byte, Reason) {
	if f.Skip != "" {
		return nil, f.Skip
	}
	want, why := f.rawID(), Changed
	if r.source != fromCommit || f.checkedOut {
		content, st, err := r.cursor.ReadFile(f.Path, limit)
		if err == nil && (r.unchanged(f, st) || objects.BlobID(len(want), content) == want) {
			return content, ""
		}
		if errors.Is(err, fs.ErrPermission) {
			why = Unreadable
		}
		makeRoom(int64(len(content))) // for the blob
	}
	if r.isOpaque(f) {
		return nil, why
	}
	content, err := r.repo.objects.Blob(want, limit)
	switch {
	case err == nil:
		return content, ""
	case r.source != fromCommit:
		return nil, why
	case errors.Is(err, objects.ErrTooLarge):
		return nil, TooLarge
	case errors.Is(err, objects.ErrMissing):
		return nil, Missing
	}
	return nil, Unreadable
}

// staged returns an entry's blob, or nil if there is none to be had.
func (r reader) staged(e *index.Entry) []byte {
	if e == nil {
		return nil
	}
	content, _ := r.repo.objects.Blob(e.ID(), r.repo.maxFileSize)
	return content
}
