package objects

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"

	"canvass/selectq/internal/gitdir"
)

// library reads through go-git's storage layer. It does not use go-git's Open,
// which refuses settings that have no bearing on objects.
type library struct {
	repository *gitdir.Repository
	slots      chan struct{} // each reader holds its own copy of the packs' indexes, so they are few

	mu   sync.Mutex
	idle []reader
}

// A reader is the repository's own storage and its alternates, for one goroutine at a time.
type reader []storage

// A storage is one folder of objects, opened twice: to cache them, and to stream the large ones.
type storage struct {
	files              *files
	caching, streaming *filesystem.ObjectStorage
}

func newLibrary(r *gitdir.Repository) *library {
	return &library{repository: r, slots: make(chan struct{}, min(runtime.GOMAXPROCS(0), 4))}
}

func (l *library) take() (r reader) {
	l.slots <- struct{}{}
	l.mu.Lock()
	defer l.mu.Unlock()
	if last := len(l.idle) - 1; last >= 0 {
		r, l.idle = l.idle[last], l.idle[:last]
		return r
	}
	deltaBases := cache.NewObjectLRU(16 * cache.MiByte)
	for _, dir := range objectDirs(nil, filepath.Join(l.repository.CommonDir, "objects")) {
		files := newFiles(filepath.Dir(dir))
		r = append(r, storage{files, openStorage(files, deltaBases, 0), openStorage(files, cache.NewObjectLRU(0), 1)})
	}
	return r
}

// openStorage reads nothing yet. It will stream the objects over a size, unless that is 0.
func openStorage(files *files, kept cache.Object, streamAbove int64) *filesystem.ObjectStorage {
	const openPacks = 16
	return filesystem.NewObjectStorageWithOptions(dotgit.New(files), kept, filesystem.Options{MaxOpenDescriptors: openPacks, LargeObjectThreshold: streamAbove})
}

func (l *library) give(r reader) {
	for _, storage := range r {
		storage.files.closeUnpacked()
	}
	l.mu.Lock()
	l.idle = append(l.idle, r)
	l.mu.Unlock()
	<-l.slots
}

func (l *library) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, r := range l.idle {
		r.close()
	}
	l.idle = nil
}

func (r reader) close() {
	for _, storage := range r {
		_, _ = storage.caching.Close(), storage.streaming.Close() // nothing was written
	}
}

// objectDirs adds dir and its alternates, which info/alternates names one a line.
func objectDirs(found []string, dir string) []string {
	if slices.Contains(found, dir) || filepath.Base(dir) != "objects" {
		return found
	}
	found = append(found, dir)
	for line := range strings.Lines(gitdir.ReadText(filepath.Join(dir, "info", "alternates"))) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			found = objectDirs(found, gitdir.Resolve(dir, line))
		}
	}
	return found
}

func (l *library) read(id ID, limit int64) (object, error) {
	r := l.take()
	defer l.give(r)
	hash := plumbing.Hash([]byte(id))
	failure := ErrMissing
	for _, storage := range r {
		o, err := storage.read(hash, limit)
		switch {
		case err == nil || errors.Is(err, ErrTooLarge):
			return o, err
		case !errors.Is(err, plumbing.ErrObjectNotFound):
			failure = err
		}
	}
	return object{}, failure
}

func (s storage) read(hash plumbing.Hash, limit int64) (object, error) {
	switch size, err := s.caching.EncodedObjectSize(hash); {
	case err != nil:
		return object{}, err
	case size < 0 || size > limit:
		return object{}, ErrTooLarge
	case size > largeObject:
		return readLarge(s.streaming, hash)
	}
	encoded, err := s.caching.EncodedObject(plumbing.AnyObject, hash)
	if err != nil {
		return object{}, err
	}
	return contentOf(encoded)
}

func contentOf(encoded plumbing.EncodedObject) (object, error) {
	content, err := encoded.Reader()
	if err != nil {
		return object{}, err
	}
	defer content.Close()
	o := object{encoded.Type().String(), make([]byte, encoded.Size())}
	_, err = io.ReadFull(content, o.data)
	return o, err
}

// ref follows a full ref name, and any symbolic refs, to an id.
func (l *library) ref(name string) (ID, bool) {
	const maxHops = 5
	refs := dotgit.New(dotgit.NewRepositoryFilesystem(newFiles(l.repository.GitDir), newFiles(l.repository.CommonDir)))
	for target, hops := plumbing.ReferenceName(name), 0; hops < maxHops; hops++ {
		ref, err := refs.Ref(target)
		if err != nil {
			break
		}
		if hash := ref.Hash(); ref.Type() == plumbing.HashReference {
			return ID(hash[:]), !hash.IsZero()
		}
		target = ref.Target()
	}
	return "", false
}

// expand returns the one object whose id starts with the hexadecimal prefix.
func (l *library) expand(prefix string, wholeBytes []byte) (ID, error) {
	r := l.take()
	defer l.give(r)
	var found []ID
	for _, storage := range r {
		hashes, err := storage.caching.HashesWithPrefix(wholeBytes)
		if err != nil {
			return "", err
		}
		for _, hash := range hashes {
			if id := ID(hash[:]); strings.HasPrefix(id.Hex(), prefix) && !slices.Contains(found, id) {
				found = append(found, id)
			}
		}
	}
	if len(found) != 1 {
		return "", fmt.Errorf("%d objects start with %s", len(found), prefix)
	}
	return found[0], nil
}
