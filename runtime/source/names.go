package source

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"canvass/internal/memo"
	"canvass/internal/parallel"
	"canvass/selectq"
	"canvass/shard/outline"
)

// nameIndex finds the files that may define or import a name. A collision of hashes only
// adds a file to look at, so a short hash decides nothing.
type nameIndex struct {
	files []selectq.File

	// buckets holds, by the low bits of a name's hash, the hash and the file.
	buckets [1 << 12][]nameEntry

	// unstable is set if a file changed under the run before it could be read.
	unstable error
}

type nameEntry struct{ hash, file uint32 }

// nameHash is the same for names that [Fold] alike.
func nameHash(name string) uint32 { return uint32(xxhash.Sum64String(Fold(name))) }

// importHash cannot be a definition's, but for a collision.
func importHash(local string) uint32 { return uint32(xxhash.Sum64String("import " + local)) }

// Fold drops what differs between shardName, ShardName and shard_name.
func Fold(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// Slips lists the folded names that a name may be a slip for: its own and, unless
// it is short, those with one letter more, less, changed or swapped.
func Slips(name string) []string {
	const shortest, longest = 5, 60
	name = Fold(name)
	slips := []string{name}
	for i := 0; i <= len(name) && len(name) >= shortest && len(name) <= longest; i++ {
		head, tail := name[:i], name[min(i+1, len(name)):]
		slips = append(slips, head+tail)
		if tail != "" {
			slips = append(slips, head+tail[:1]+name[i:i+1]+tail[1:])
		}
		for letter := 'a'; letter <= 'z'; letter++ {
			slips = append(slips, head+string(letter)+tail, head+string(letter)+name[i:])
		}
	}
	return slips
}

// Defining returns the files that may define any of the names, or one that folds alike, in path order.
func (t *Tree) Defining(names ...string) ([]string, error) {
	hashes := make([]uint32, len(names))
	for i, name := range names {
		hashes[i] = nameHash(name)
	}
	return t.filesWith(hashes...)
}

// Importing returns the files that may bind a name by an import, in path order.
func (t *Tree) Importing(local string) ([]string, error) { return t.filesWith(importHash(local)) }

func (t *Tree) filesWith(hashes ...uint32) ([]string, error) {
	index, err := t.names()
	if err != nil {
		return nil, err
	}
	return index.filesWith(hashes...), index.unstable
}

func (index *nameIndex) filesWith(hashes ...uint32) (paths []string) {
	for _, hash := range hashes {
		for _, entry := range index.buckets[hash%uint32(len(index.buckets))] {
			if entry.hash == hash {
				paths = append(paths, index.files[entry.file].Path)
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Imports is [Doc.Imports], kept for longer than the file's text.
func (t *Tree) Imports(path string) ([]Import, error) {
	if known, ok := t.imports.Load(path); ok {
		return known.([]Import), nil
	}
	doc, err := t.Doc(path)
	if Unstable(err) {
		return nil, err
	} else if err != nil { // a file that is skipped imports nothing
		return nil, nil
	}
	imports := doc.Imports()
	for i, found := range imports {
		imports[i].Local, imports[i].Module, imports[i].Name = strings.Clone(found.Local), strings.Clone(found.Module), strings.Clone(found.Name)
	}
	t.imports.Store(path, imports)
	return imports, nil
}

// DefiningAmong returns [Tree.Defining] for some of the files, and reads no others.
// A file that has changed under the run defines nothing.
func (t *Tree) DefiningAmong(ctx context.Context, files []selectq.File) (func(name string) []string, error) {
	index, err := t.indexNames(ctx, files)
	return func(name string) []string { return index.filesWith(nameHash(name)) }, err
}

func (t *Tree) indexNames(ctx context.Context, files []selectq.File) (*nameIndex, error) {
	known := t.nameMemo()
	hashes := make([][]uint32, len(files))
	failures := make([]error, len(files))
	err := parallel.Each(ctx, parallel.Cores(), len(files), func(i int) error {
		if files[i].Skip == "" {
			hashes[i], failures[i] = t.namesIn(&files[i], known)
		}
		return nil
	})
	_ = known.Save(2 * len(t.Files())) // it only saves time
	index := &nameIndex{files: files}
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
	for _, imported := range readImports(Family(outline.Detect(path, text).Name), text) {
		hashes = append(hashes, importHash(imported.Local))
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
