package selectq

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"hash"
	"io"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"canvass/internal/parallel"
	"canvass/selectq/internal/convert"
	"canvass/selectq/internal/disk"
	"canvass/selectq/internal/gitdir"
	"canvass/selectq/internal/objects"
	"canvass/selectq/internal/store"
)

// A pin identifies the content of a file with no up-to-date index entry.
type pin struct {
	stat    disk.Stat
	settled bool              // an equal Stat proves equal content
	raw     objects.ID        // of the bytes on disk
	id      objects.ID        // of what git would store for them
	lateID  func() objects.ID // for a file too large to hash unasked
}

const maxHashedUnasked = DefaultMaxFileSize

// pinAll fills in the pins that the walk left open, for the files that want chooses.
func (s *Snapshot) pinAll(ctx context.Context, want func(*File) bool) error {
	var open []*File
	for i := range s.files {
		if f := &s.files[i]; f.pin != nil && want(f) {
			open = append(open, f)
		}
	}
	if len(open) == 0 {
		return ctx.Err()
	}
	memo, shortage := store.OpenMemo(s.repo.storeDir, s.repo.Root(), "ids"), disk.Watch()
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(parallel.Cores(), len(open)) {
		workers.Go(func() {
			p := newPinner(s, memo)
			defer p.close()
			for i := next.Add(1); i <= int64(len(open)) && ctx.Err() == nil; i = next.Add(1) {
				p.pin(open[i-1])
			}
		})
	}
	workers.Wait()
	s.repo.save(memo)
	s.files = slices.DeleteFunc(s.files, func(f File) bool { return f.Path == "" })
	return cmp.Or(ctx.Err(), shortage())
}

type pinner struct {
	reader
	memo   *store.Memo
	buffer []byte
}

func newPinner(s *Snapshot, memo *store.Memo) *pinner {
	return &pinner{s.newReader(), memo, make([]byte, 64<<10)}
}

// pin empties the path of a file that has gone since the walk.
func (p *pinner) pin(f *File) {
	var err error
	switch f.Skip {
	case Submodule:
		f.pin.id = p.submoduleHead(f)
	case Symlink:
		var target string
		if target, err = p.cursor.Readlink(f.Path); err == nil {
			f.pin.id = objects.BlobID(p.repo.objects.IDSize, []byte(target))
		}
	case "", TooLarge:
		if f.Size > maxHashedUnasked {
			s, file := p.Snapshot, *f
			f.pin.lateID = sync.OnceValue(func() objects.ID { return newPinner(s, nil).idIfStill(file) })
			break
		}
		const attempts = 3
		err = disk.ErrChanged
		for i := 0; i < attempts && errors.Is(err, disk.ErrChanged); i++ {
			err = p.pinContent(f, maxHashedUnasked)
		}
	}
	switch {
	case disk.IsGone(err):
		f.Path = ""
	case errors.Is(err, disk.ErrChanged):
		f.Skip, f.pin.id = Changed, ""
	case err != nil:
		f.Skip, f.pin.id = Unreadable, ""
	}
}

func (p *pinner) pinContent(f *File, limit int64) error {
	idSize, started := p.repo.objects.IDSize, time.Now()
	digest, known := p.memo.Get(f.pin.stat)
	if !known || len(digest) != idSize+1 {
		var err error
		if digest, f.pin.stat, err = p.hash(f.Path, limit); err != nil {
			return err
		}
		p.memo.Put(f.pin.stat, digest)
	}
	raw, hasCR := objects.ID(digest[:idSize]), digest[idSize] != 0
	f.Size, f.pin.settled, f.pin.raw, f.pin.id = f.pin.stat.Size, f.pin.stat.Settled(started), raw, raw
	if f.entry != nil && f.entry.ID() == raw || !hasCR && !p.conversions().Opaque(f.Path) {
		return nil
	}
	conversion := p.conversions().For(f.Path)
	if conversion == (convert.Conversion{}) {
		return nil
	}
	file, err := p.cursor.Open(f.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	staged := func() []byte { return p.staged(f.entry) }
	id, err := conversion.Hash(io.NewSectionReader(file, 0, f.Size), staged, func(size int64) hash.Hash { return objects.NewBlobHash(idSize, size) })
	if after, statErr := file.Stat(); statErr != nil || after != f.pin.stat {
		return disk.ErrChanged
	}
	f.pin.id = objects.ID(id)
	return err
}

// hash returns a file's blob id, followed by a byte that is 1 if it holds a CR.
func (p *pinner) hash(path string, limit int64) (digest string, st disk.Stat, err error) {
	file, err := p.cursor.Open(path)
	if err != nil {
		return "", st, err
	}
	defer file.Close()
	if st, err = file.Stat(); err != nil {
		return "", st, err
	}
	if st.Kind != disk.Regular || st.Size > limit {
		return "", st, disk.ErrChanged
	}
	h, hasCR := objects.NewBlobHash(p.repo.objects.IDSize, st.Size), byte(0)
	for done := int64(0); done < st.Size && err == nil; {
		chunk := p.buffer[:min(int64(len(p.buffer)), st.Size-done)]
		_, err = file.ReadAt(chunk, done)
		h.Write(chunk)
		done += int64(len(chunk))
		if bytes.IndexByte(chunk, '\r') >= 0 {
			hasCR = 1
		}
	}
	if after, statErr := file.Stat(); statErr != nil || after != st {
		err = disk.ErrChanged
	}
	return string(append(h.Sum(nil), hasCR)), st, err
}

// idIfStill returns the id of a file that still has its pin's Stat, or "". It closes p.
func (p *pinner) idIfStill(f File) objects.ID {
	defer p.close()
	pinned := f.pin.stat
	f.pin = &pin{stat: pinned}
	if p.pinContent(&f, pinned.Size) != nil || f.pin.stat != pinned {
		return ""
	}
	return f.pin.id
}

func (r *Repo) osPath(path string) string { return filepath.Join(r.Root(), filepath.FromSlash(path)) }

// openNested opens the repository whose root is at path, or returns nil.
func (r *Repo) openNested(path string) *Repo {
	if !gitdir.IsRoot(r.osPath(path)) {
		return nil
	}
	nested, _ := Open(r.osPath(path), Options{}) // git, too, takes a broken one as not checked out
	return nested
}

// submoduleHead returns the commit that is checked out, or else the staged one.
func (p *pinner) submoduleHead(f *File) objects.ID {
	if nested := p.repo.openNested(f.Path); nested != nil {
		defer nested.Close()
		if id, err := nested.objects.Head(); err == nil {
			return id
		}
	}
	if f.entry != nil && f.entry.Mode() == objects.Gitlink {
		return f.entry.ID()
	}
	return ""
}
