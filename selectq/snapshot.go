package selectq

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"canvass/selectq/internal/convert"
	"canvass/selectq/internal/disk"
	"canvass/selectq/internal/index"
	"canvass/selectq/internal/objects"
)

// File is one path of a snapshot.
type File struct {
	Path    string // with slashes, from the root
	Size    int64  // 0 in a commit, where it would cost a read
	Skip    Reason // only a reason that is known without reading the file
	Tracked bool

	checkedOut bool // in a commit: the work tree probably has the same bytes
	upToDate   bool // in a listing: it was looked at, and is as its entry says
	mode       objects.Mode
	entry      *index.Entry // nil if untracked
	pin        *pin         // nil if the entry says what the content is
}

// Snapshot is a set of files with fixed content. It is safe for concurrent use.
type Snapshot struct {
	repo        *Repo
	source      source
	files       []File
	index       *index.Index
	omit        []string
	conversions func() *convert.Rules // nil in a commit
	sizes       sync.Map              // by path, of the files that Size had to read
}

type source uint8

const (
	fromCommit   source = iota
	fromWorkTree        // pinned
	fromListing         // not pinned: each file is taken as it is when it is read
)

// Files returns the files, sorted by the bytes of their paths. The slice is shared: do not change it.
func (s *Snapshot) Files() []File { return s.files }

// Lookup returns the file at path.
func (s *Snapshot) Lookup(path string) (File, bool) {
	f, err := s.find(path)
	if err != nil {
		return File{}, false
	}
	return *f, true
}

func (s *Snapshot) find(path string) (*File, error) {
	i, ok := slices.BinarySearchFunc(s.files, path, func(f File, path string) int { return strings.Compare(f.Path, path) })
	if !ok {
		return nil, &fs.PathError{Op: "read", Path: path, Err: fs.ErrNotExist}
	}
	return &s.files[i], nil
}

// BlobID returns the id that git gives, or would give, to a file's content; for
// a submodule, that of its commit. It is a *SkipError where that cannot be known.
func (s *Snapshot) BlobID(path string) (ObjectID, error) {
	f, err := s.find(path)
	if err != nil {
		return "", err
	}
	return f.BlobID()
}

// BlobID is [Snapshot.BlobID] for a file that is at hand.
func (f *File) BlobID() (ObjectID, error) {
	id := f.id()
	if id == "" {
		return "", &SkipError{f.Path, cmp.Or(f.Skip, Changed)}
	}
	return ObjectID(id.Hex()), nil
}

// ContentKey is the same for two files only if their text is, line endings aside.
// A blob id is not enough: a filter, such as LFS, may make other text of a blob.
func (s *Snapshot) ContentKey(f *File) (string, error) {
	id, err := f.BlobID()
	switch {
	case err != nil || f.Skip != "":
		return string(id), err
	case s.isOpaque(f):
		return fmt.Sprintf("%s %x", id, privateKey(f).Variant), nil
	case f.pin != nil:
		return f.pin.raw.Hex(), nil
	}
	return string(id), nil
}

// id is "" if it cannot be known.
func (f *File) id() objects.ID {
	switch {
	case f.pin != nil && f.pin.lateID != nil:
		return f.pin.lateID()
	case f.pin != nil:
		return f.pin.id
	case f.entry != nil && f.Skip != Unreadable:
		return f.entry.ID()
	}
	return ""
}

// Digest returns a SHA-256 over every path and its blob id. A clean work tree has the digest of its commit.
func (s *Snapshot) Digest() [32]byte {
	h := sha256.New()
	var record []byte
	for i := range s.files {
		f := &s.files[i]
		id := f.id()
		record = append(append(append(record[:0], f.Path...), 0, byte(f.kind()>>12), byte(len(id))), id...)
		h.Write(record)
	}
	return [32]byte(h.Sum(nil))
}

// kind is the mode without the executable bit.
func (f *File) kind() objects.Mode {
	if f.mode == objects.Executable {
		return objects.Regular
	}
	return f.mode
}

// Read returns a file's pinned bytes, text or not. A file that has changed since
// the snapshot was taken is read from its blob if git has that, and is otherwise
// a *SkipError, as is one with a Skip. A path outside the snapshot is fs.ErrNotExist.
func (s *Snapshot) Read(path string) ([]byte, error) {
	f, err := s.find(path)
	if err != nil {
		return nil, err
	}
	r := s.newReader()
	defer r.close()
	shortage := disk.Watch()
	content, why := r.read(f)
	if why != "" {
		return nil, cmp.Or(shortage(), error(&SkipError{path, why}))
	}
	return content, nil
}

// rawID is the id of the bytes as they were hashed at pinning, or else of the staged blob.
func (f *File) rawID() objects.ID {
	if f.pin != nil {
		return f.pin.raw
	}
	return f.entry.ID()
}

// Size is a file's size, which in a commit may take a read. It is 0 if the file cannot be read.
func (s *Snapshot) Size(f File) int64 {
	if s.source != fromCommit || f.Skip != "" {
		return f.Size
	}
	if size := f.likelySize(); f.checkedOut && size > 0 {
		return size
	}
	size, known := s.sizes.Load(f.Path)
	if !known {
		content, _ := s.Read(f.Path)
		size, _ = s.sizes.LoadOrStore(f.Path, int64(len(content)))
	}
	return size.(int64)
}

// likelySize is 0 if nothing tells.
func (f *File) likelySize() int64 {
	if f.Size == 0 && f.entry != nil {
		return f.entry.Size()
	}
	return f.Size
}

// isOpaque reports whether a filter may stand between a file and the blob that rawID names.
func (s *Snapshot) isOpaque(f *File) bool {
	return s.source != fromCommit && f.pin == nil && s.conversions().Opaque(f.Path)
}

// statTells reports whether unchanged can be true of a file.
func (s *Snapshot) statTells(f *File) bool {
	if f.pin != nil {
		return f.pin.settled
	}
	return s.source != fromCommit && f.entry != nil
}

// unchanged reports whether a file with this Stat must hold the content that rawID stands for.
func (s *Snapshot) unchanged(f *File, st disk.Stat) bool {
	switch {
	case !s.statTells(f):
		return false
	case f.pin != nil:
		return st == f.pin.stat
	}
	return s.index.IsUpToDate(f.entry, st)
}
