// Package index reads git's index file. All numbers are big-endian.
//
//	header     "DIRC", version (2, 3 or 4), number of entries: 4 bytes each
//	entries    sorted by path, then stage
//	extensions each a 4-byte name, a 4-byte length and data
//	checksum   as long as an object id; all zeros with index.skipHash. Like git, we do not check it.
//
// An entry is ten 4-byte stat fields (ctime and mtime as seconds and
// nanoseconds, device, inode, mode, user, group, size), an object id, 2 bytes
// of flags, 2 more if those say "extended", and a path. Up to version 3, one to
// eight NULs end the path and pad the entry to a multiple of eight bytes. In
// version 4 the path is a count of bytes to drop from the end of the previous
// path, the bytes to add, and one NUL.
//
// An extension whose name starts with a capital may be skipped. Those read here are
//
//	TREE  the tree ids of folders (trees.go)
//	link  a split index (split.go)
//	sdir  entries may be whole folders, with a path that ends in a slash
package index

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"sort"
	"strings"
	"time"

	"canvass/selectq/internal/disk"
)

// Index is the list of tracked paths.
type Index struct {
	// Entries are sorted by path. A path in conflict has one entry: our side, if there is one.
	Entries []Entry
	Sparse  bool // some entries may be folders

	file       disk.Stat
	settled    bool // any later index will have another Stat
	idSize     int
	tree, link string // extensions
}

const maxFileSize = 1<<31 - 1

var errCorrupt = errors.New("it is cut short or corrupt; `rm` it and run `git reset` to rebuild it")

// Read reads the index of a git folder; a missing one is empty.
// idSize is the length of an object id in bytes.
func Read(gitDir string, idSize int) (*Index, error) {
	x, err := readFile(gitDir, "index", idSize)
	if errors.Is(err, fs.ErrNotExist) {
		return &Index{}, nil
	}
	if err == nil && x.link != "" {
		err = x.join(func(name string) (*Index, error) { return readFile(gitDir, name, idSize) })
	}
	if err == nil {
		err = x.collapseStages()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", filepath.Join(gitDir, "index"), err)
	}
	return x, nil
}

// IsCurrent reports whether the git folder is known to have this index still.
func (x *Index) IsCurrent(gitDir string) bool {
	if !x.settled {
		return false
	}
	cursor := disk.NewCursor(gitDir)
	defer cursor.Close()
	st, err := cursor.Lstat("index")
	return err == nil && st == x.file
}

func readFile(gitDir, name string, idSize int) (*Index, error) {
	path, err := filepath.EvalSymlinks(filepath.Join(gitDir, name))
	if err != nil {
		return nil, err
	}
	dir, name := filepath.Split(path)
	started := time.Now()
	data, st, err := disk.ReadTable(dir, name, maxFileSize)
	if errors.Is(err, disk.ErrChanged) { // git replaced it, which moved the old file's ctime
		data, st, err = disk.ReadTable(dir, name, maxFileSize)
	}
	if err != nil {
		return nil, err
	}
	x, err := parse(data, idSize)
	if err != nil {
		return nil, err
	}
	x.file, x.settled = st, st.Ctime != 0 && st.Settled(started)
	return x, nil
}

func parse(data string, idSize int) (*Index, error) {
	const headerSize = 12
	if len(data) < headerSize+idSize || data[:4] != "DIRC" {
		return nil, errCorrupt
	}
	version, count, rest := uint32At(data, 4), uint32At(data, 8), data[headerSize:len(data)-idSize]
	if version < 2 || version > 4 {
		return nil, fmt.Errorf("it has version %d, and canvass reads 2 to 4; run `git update-index --index-version 4`", version)
	}
	flagsAt := atID + idSize
	if uint64(count) > uint64(len(rest)/(flagsAt+4)) {
		return nil, errCorrupt
	}
	x := &Index{Entries: disk.Table[Entry](int(count)), idSize: idSize}
	paths := pathDecoder{budget: 64 * int64(len(data))}
	for i := range x.Entries {
		if len(rest) < flagsAt+4 {
			return nil, errCorrupt
		}
		flags, headSize := uint16At(rest, flagsAt), flagsAt+2
		if flags&extended != 0 {
			headSize += 2
		}
		e, size := &x.Entries[i], 0
		e.head = rest[:headSize]
		if version == 4 {
			e.Path, size = paths.next(rest[headSize:])
		} else {
			e.Path, size = paddedPath(rest[headSize:], headSize, int(flags&lengthMask))
		}
		if size == 0 {
			return nil, errCorrupt
		}
		rest = rest[headSize+size:]
	}
	return x, x.parseExtensions(rest)
}

// paddedPath returns a path and the bytes that it takes up, or 0 if it is cut short.
func paddedPath(data string, headSize, length int) (path string, size int) {
	if length == lengthMask {
		length = strings.IndexByte(data, 0)
	}
	size = (headSize+length+8)&^7 - headSize
	if length < 0 || size > len(data) || data[length] != 0 {
		return "", 0
	}
	return data[:length], size
}

// pathDecoder expands the paths of version 4.
type pathDecoder struct {
	previous string
	block    strings.Builder // many paths share one allocation
	budget   int64           // bytes of path left, since a small file could describe gigabytes
}

func (d *pathDecoder) next(data string) (path string, size int) {
	drop := -1
	for more := true; more; size++ {
		if size == len(data) || size == 4 {
			return "", 0
		}
		drop, more = (drop+1)<<7|int(data[size]&0x7f), data[size]&0x80 != 0
	}
	added, _, ended := strings.Cut(data[size:], "\x00")
	kept := len(d.previous) - drop
	length := kept + len(added)
	if d.budget -= int64(length); !ended || kept < 0 || d.budget < 0 {
		return "", 0
	}
	if d.block.Cap()-d.block.Len() < length {
		d.block = strings.Builder{}
		d.block.Grow(max(length, 64<<10))
	}
	d.block.WriteString(d.previous[:kept])
	d.block.WriteString(added)
	d.previous = d.block.String()[d.block.Len()-length:]
	return d.previous, size + len(added) + 1
}

func (x *Index) parseExtensions(rest string) error {
	for rest != "" {
		if len(rest) < 8 || uint64(uint32At(rest, 4)) > uint64(len(rest)-8) {
			return errCorrupt
		}
		name, data := rest[:4], rest[8:8+uint32At(rest, 4)]
		rest = rest[8+len(data):]
		switch {
		case name == "TREE":
			x.tree = data
		case name == "link":
			x.link = data
		case name == "sdir":
			x.Sparse = true
		case name[0] < 'A' || name[0] > 'Z':
			return fmt.Errorf("it needs the extension %q, which canvass does not know", name)
		}
	}
	return nil
}

func compareEntries(a, b Entry) int {
	return cmp.Or(strings.Compare(a.Path, b.Path), cmp.Compare(a.stage(), b.stage()))
}

// collapseStages leaves one entry a path, and checks the order that lookups rely on.
func (x *Index) collapseStages() error {
	const ours = 2 << 12
	kept, previous := 0, ""
	for i := range x.Entries {
		e := &x.Entries[i]
		switch order := strings.Compare(e.Path, previous); {
		case order > 0:
			if kept != i {
				x.Entries[kept] = *e
			}
			kept, previous = kept+1, e.Path
		case order < 0 || kept == 0 || e.stage() == 0:
			return errCorrupt
		case e.stage() == ours:
			x.Entries[kept-1] = *e
		}
	}
	x.Entries = x.Entries[:kept]
	return nil
}

// Find returns the entry for a path, or nil.
func (x *Index) Find(path string) *Entry {
	if i, ok := slices.BinarySearchFunc(x.Entries, path, comparePath); ok {
		return &x.Entries[i]
	}
	return nil
}

func comparePath(e Entry, path string) int { return strings.Compare(e.Path, path) }

// Under returns the entries under a folder, whose path is "" or ends in a slash.
func (x *Index) Under(folder string) []Entry {
	start, _ := slices.BinarySearchFunc(x.Entries, folder, comparePath)
	return x.Entries[start : start+CountUnder(x.Entries[start:], folder)]
}

// CountUnder returns how many of the first entries lie under a folder.
func CountUnder(entries []Entry, folder string) int {
	return sort.Search(len(entries), func(i int) bool { return !strings.HasPrefix(entries[i].Path, folder) })
}
