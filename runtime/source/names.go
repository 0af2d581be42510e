package source

import (
	"context"
	"errors"
	"slices"

	"github.com/cespare/xxhash/v2"

	"canvass/internal/memo"
	"canvass/internal/parallel"
	"canvass/selectq"
	"canvass/shard/outline"
)

// nameIndex finds the files that may define a name. A collision of hashes only
// adds a file to look at, so a short hash decides nothing.
type nameIndex struct {
	// buckets holds, by the low bits of a name's hash, the hash and the file.
	buckets [1 << 12][]nameEntry

	// unstable is set if a file changed under the run before it could be read.
	unstable error
}

type nameEntry struct{ hash, file uint32 }

func nameHash(name string) uint32 { return uint32(xxhash.Sum64String(name)) }

// Defining returns the files that may define name, in path order.
func (t *Tree) Defining(name string) ([]string, error) {
	index, err := t.names()
	if err != nil {
		return nil, err
	}
	hash := nameHash(name)
	var paths []string
	for _, entry := range index.buckets[hash%uint32(len(index.buckets))] {
		if entry.hash == hash {
			paths = append(paths, t.Files()[entry.file].Path)
		}
	}
	return paths, index.unstable
}

func (t *Tree) indexNames(memoDir, store string) (*nameIndex, error) {
	files := t.Files()
	known := memo.Open[[]uint32](memoDir, "names of "+store, "")
	hashes := make([][]uint32, len(files))
	failures := make([]error, len(files))
	// The index serves every agent, so no one agent's deadline may end it.
	err := parallel.Each(context.Background(), parallel.Cores(), len(files), func(i int) error {
		if files[i].Skip == "" {
			hashes[i], failures[i] = t.namesIn(&files[i], known)
		}
		return nil
	})
	_ = known.Save(2 * len(files)) // it only saves time
	index := &nameIndex{}
	for file, list := range hashes {
		if Unstable(failures[file]) {
			index.unstable = failures[file]
		}
		for _, hash := range list {
			bucket := &index.buckets[hash%uint32(len(index.buckets))]
			*bucket = append(*bucket, nameEntry{hash, uint32(file)})
		}
	}
	return index, err
}

func (t *Tree) namesIn(file *selectq.File, known *memo.Table[[]uint32]) ([]uint32, error) {
	path := file.Path
	contentKey, err := t.ContentKey(file)
	if err != nil {
		return nil, err
	}
	key := memo.KeyOf(outline.Detect(path, "").Name, contentKey)
	if hashes, ok := known.Get(key); ok {
		return hashes, nil
	}
	text, err := t.Unmasked(path)
	if skip, ok := errors.AsType[*selectq.SkipError](err); err != nil && (!ok || skip.Reason != selectq.Binary) {
		return nil, err
	}
	var hashes []uint32
	for _, name := range outline.Names(path, text) {
		hashes = append(hashes, nameHash(name))
	}
	slices.Sort(hashes)
	hashes = slices.Clone(slices.Compact(hashes))
	known.Put(key, hashes)
	return hashes, nil
}

// Unstable reports whether err says that a file changed under the run. Nothing
// that depends on such a file may be stored.
func Unstable(err error) bool {
	skip, ok := errors.AsType[*selectq.SkipError](err)
	return ok && skip.Reason == selectq.Changed
}
