package cache

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"canvass/internal/atomicfile"
	"canvass/internal/parallel"
)

const (
	remoteTimeout = 15 * time.Second

	// After this many failures in a row, the remote is left alone.
	remoteFailures = 3
)

// Remote is a store of files that machines share, laid out as a cache folder is.
type Remote interface {
	// List returns the files whose names start with prefix.
	List(ctx context.Context, prefix string) ([]RemoteFile, error)
	Get(ctx context.Context, name string) ([]byte, error)
	Put(ctx context.Context, name string, data []byte) error
}

// RemoteFile is a file in a listing.
type RemoteFile struct {
	Name string
	Size int64
}

// mirror keeps a store and a remote in step, one subject at a time. Entries are
// only ever read from the local folder, and are checked on their way there, so a
// remote that is down or damaged makes misses and nothing worse.
//
// Whoever finds a remote entry damaged empties it, which takes no right to delete.
// An empty file is passed over, until a machine that has the entry sends it again.
type mirror struct {
	remote   Remote
	readOnly bool

	listings sync.Map // a subject's first two digits to func() (files, ok)
	fetched  sync.Map // a subject to *sync.Once
	failures atomic.Int64
	trouble  atomic.Pointer[error]
}

// Behind puts a remote behind the store. Call it before the store is used.
func (s *Store) Behind(remote Remote, readOnly bool) {
	s.mirror = &mirror{remote: remote, readOnly: readOnly}
}

// Readers is how many look-ups are worth making at once: more if they may wait on the network.
func (s *Store) Readers() int {
	if s.mirror != nil {
		return 32
	}
	return parallel.Cores()
}

// RemoteTrouble is the first thing that went wrong with the remote, if anything did.
func (s *Store) RemoteTrouble() error {
	if s.mirror == nil || s.mirror.trouble.Load() == nil {
		return nil
	}
	return *s.mirror.trouble.Load()
}

// try reports whether a request succeeded. It has a deadline of its own, since a
// result that has been paid for is worth sharing even while the run stops.
func (m *mirror) try(request func(context.Context) error) bool {
	if m.failures.Load() >= remoteFailures {
		return false
	}
	ctx, cancel := context.WithTimeout(context.Background(), remoteTimeout)
	defer cancel()
	if err := request(ctx); err != nil {
		m.trouble.CompareAndSwap(nil, &err)
		m.failures.Add(1)
		return false
	}
	m.failures.Store(0)
	return true
}

// Probe says why a remote cannot be read, if it cannot.
func Probe(ctx context.Context, remote Remote) error {
	ctx, cancel := context.WithTimeout(ctx, remoteTimeout)
	defer cancel()
	_, err := remote.List(ctx, remoteFolder(Digest{}))
	return err
}

func remoteFolder(subject Digest) string {
	name := subject.String()
	return fmt.Sprintf("v%d/%s/%s/", Version, name[:2], name)
}

// list asks once for all the subjects that share two digits, so that a scan of any
// size makes 256 requests to learn what there is.
func (m *mirror) list(subject Digest) (sizes map[string]int64, ok bool) {
	folder := remoteFolder(subject)
	prefix := path.Dir(path.Dir(folder)) + "/"
	listing, _ := m.listings.LoadOrStore(prefix, sync.OnceValues(func() (files []RemoteFile, ok bool) {
		ok = m.try(func(ctx context.Context) (err error) {
			files, err = m.remote.List(ctx, prefix)
			return err
		})
		slices.SortFunc(files, func(a, b RemoteFile) int { return strings.Compare(a.Name, b.Name) })
		return files, ok
	}))
	files, ok := listing.(func() ([]RemoteFile, bool))()
	at, _ := slices.BinarySearchFunc(files, folder, func(file RemoteFile, name string) int { return strings.Compare(file.Name, name) })
	sizes = map[string]int64{}
	for ; at < len(files) && strings.HasPrefix(files[at].Name, folder); at++ {
		if name := files[at].Name[len(folder):]; files[at].Size > 0 && isFileName(name) {
			sizes[name] = files[at].Size
		}
	}
	return sizes, ok
}

// sync fetches the subject's entries that the folder lacks, and sends those that
// the remote lacks or has at another size, once in a process.
func (m *mirror) sync(subject Digest, folder string) {
	once, _ := m.fetched.LoadOrStore(subject, new(sync.Once))
	once.(*sync.Once).Do(func() {
		shared, ok := m.list(subject)
		if !ok {
			return
		}
		var transfers errgroup.Group
		transfers.SetLimit(8)
		local, _ := os.ReadDir(folder) // most often there is no such folder
		for _, file := range local {
			data, err := os.ReadFile(filepath.Join(folder, file.Name()))
			if _, intact := decode(file.Name(), data); err != nil || !intact {
				continue
			}
			if shared[file.Name()] != int64(len(data)) {
				transfers.Go(func() error { m.send(subject, file.Name(), data); return nil })
			}
			delete(shared, file.Name())
		}
		for name, size := range shared {
			transfers.Go(func() error { return m.fetch(subject, RemoteFile{name, size}, folder) })
		}
		if err := transfers.Wait(); err != nil {
			m.trouble.CompareAndSwap(nil, &err)
		}
	})
}

func (m *mirror) fetch(subject Digest, file RemoteFile, folder string) error {
	var data []byte
	if !m.try(func(ctx context.Context) (err error) {
		data, err = m.remote.Get(ctx, remoteFolder(subject)+file.Name)
		return err
	}) {
		return nil
	}
	if _, intact := decode(file.Name, data); !intact {
		if int64(len(data)) == file.Size { // or else the harm may have been done on the way
			m.send(subject, file.Name, nil)
		}
		return fmt.Errorf("its entry %s is damaged", remoteFolder(subject)+file.Name)
	}
	return atomicfile.Write(filepath.Join(folder, file.Name), data, 0o600)
}

func (m *mirror) send(subject Digest, name string, data []byte) {
	m.put(remoteFolder(subject)+name, data)
}

func (m *mirror) put(name string, data []byte) {
	if !m.readOnly {
		m.try(func(ctx context.Context) error { return m.remote.Put(ctx, name, data) })
	}
}
