// Package disk reads the files under one folder without following a symbolic
// link. On Linux it works on open folders, which saves the kernel most of each
// path lookup; elsewhere, or with the build tag portable, it uses package os.
package disk

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"slices"
	"strings"
	"syscall"
	"time"
	"unsafe"
)

// Kind is the type of a folder's entry.
type Kind byte

// The kinds of entry. Special covers pipes, sockets and devices.
const (
	Regular Kind = iota + 1
	Folder
	Link
	Special
)

// Stat is what the file system says about a file. Times are in nanoseconds
// since 1970. Ctime, Inode and Device are 0 where the system has none.
type Stat struct {
	Size, Mtime, Ctime int64
	Inode, Device      uint64
	Kind               Kind
	Executable         bool
}

// Settled reports whether the file was so old at the given moment that any
// later write must give it another timestamp.
func (s Stat) Settled(at time.Time) bool {
	tick := 50 * time.Millisecond
	if s.Mtime%int64(time.Second) == 0 && s.Ctime%int64(time.Second) == 0 {
		tick = 3 * time.Second // FAT counts in twos
	}
	return max(s.Mtime, s.Ctime) < at.Add(-tick).UnixNano()
}

// Listing is a folder's entries in the order of git's index. Each is a name,
// which for a folder ends in a slash, then a NUL and a Kind.
type Listing string

// All yields each entry's name and kind.
func (l Listing) All() iter.Seq2[string, Kind] {
	return func(yield func(string, Kind) bool) {
		for rest := string(l); rest != ""; {
			end := strings.IndexByte(rest, 0)
			if end < 1 || end+1 == len(rest) || !yield(rest[:end], Kind(rest[end+1])) {
				return
			}
			rest = rest[end+2:]
		}
	}
}

// A lister makes listings, and reuses its memory.
type lister struct {
	records  []byte // as the system gives them
	unsorted []byte
	entries  []string
}

func (l *lister) add(name []byte, kind Kind) {
	start := len(l.unsorted)
	if l.unsorted = append(l.unsorted, name...); kind == Folder {
		l.unsorted = append(l.unsorted, '/')
	}
	l.unsorted = append(l.unsorted, 0, byte(kind))
	l.entries = append(l.entries, unsafe.String(&l.unsorted[start], len(l.unsorted)-start)) // until finish copies them
}

func (l *lister) finish() Listing {
	slices.Sort(l.entries)
	listing := strings.Join(l.entries, "")
	if len(l.entries) == 1 { // Join then makes no copy
		listing = strings.Clone(listing)
	}
	l.entries, l.unsorted = l.entries[:0], l.unsorted[:0]
	return Listing(listing)
}

// IsGone reports whether an error means that the path is no longer there,
// which includes a symbolic link in the place of one of its parts.
func IsGone(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ELOOP)
}

// Cursor reaches files by their slash path from a root. It keeps the folders
// of the last path open, so it is fastest on paths in order. It is for one
// goroutine, and must be closed.
type Cursor struct {
	root   string
	path   string   // of the innermost open folder: "", or ends in a slash
	open   []folder // the root first
	lister lister
}

// NewCursor returns a cursor on the folder at the OS path root.
func NewCursor(root string) *Cursor { return &Cursor{root: root} }

// Close closes the open folders.
func (c *Cursor) Close() {
	for _, f := range c.open {
		f.close()
	}
	c.open, c.path = nil, ""
	closeSpent()
}

// enter opens the folder that holds path, and returns it with path's last name.
func (c *Cursor) enter(path string) (folder, string, error) {
	if len(c.open) == 0 {
		root, err := openRoot(c.root)
		if err != nil {
			return root, "", err
		}
		c.open = append(c.open, root)
	}
	for !strings.HasPrefix(path, c.path) {
		last := len(c.open) - 1
		c.open[last].close()
		c.open, c.path = c.open[:last], c.path[:strings.LastIndexByte(c.path[:len(c.path)-1], '/')+1]
	}
	for {
		inner := c.open[len(c.open)-1]
		name, _, deeper := strings.Cut(path[len(c.path):], "/")
		if name == ".." {
			return inner, "", fs.ErrNotExist
		}
		if !deeper {
			return inner, name, nil
		}
		next, err := inner.openFolder(name)
		if err != nil {
			return inner, "", err
		}
		c.open, c.path = append(c.open, next), path[:len(c.path)+len(name)+1]
	}
}

// List lists a folder, whose path is "" for the root or else ends in a slash.
func (c *Cursor) List(path string) (Listing, error) {
	parent, name, err := c.enter(strings.TrimSuffix(path, "/"))
	if err != nil {
		return "", err
	}
	err = parent.list(cmp.Or(name, "."), &c.lister)
	return c.lister.finish(), err
}

// ListOnly lists those of some entries that a folder has, without reading the folder.
// One that is out of reach is Special, unless its name says that it is a folder.
func (c *Cursor) ListOnly(path string, names []string) Listing {
	for _, name := range names {
		name, isFolder := strings.CutSuffix(name, "/")
		switch kind := orFailure(c.Lstat(path + name)).Kind; {
		case kind == Special && isFolder:
			c.lister.add([]byte(name), Folder)
		case kind != 0:
			c.lister.add([]byte(name), kind)
		}
	}
	return c.lister.finish()
}

// Lstat describes the file, folder or link at path.
func (c *Cursor) Lstat(path string) (Stat, error) {
	f, name, err := c.enter(path)
	if err != nil {
		return Stat{}, err
	}
	return f.lstat(name)
}

// LstatAll is Lstat for the paths of listed folders, into stats, and is much faster for
// neighbours. A path that is gone gets the Kind 0, and one with another error Special.
// If a link has just taken a folder's place, it may describe what the link leads to.
func (c *Cursor) LstatAll(paths []string, stats []Stat) {
	const worthOpening = 32 // fewer files are reached sooner from the folder above theirs
	for len(paths) > 0 {
		way, n := paths[0], 1
		folder := way[:strings.LastIndexByte(way, '/')+1]
		for n < len(paths) && isDirectlyIn(folder, paths[n]) {
			n++
		}
		if n < worthOpening && !strings.HasPrefix(c.path, folder) {
			way = strings.TrimSuffix(folder, "/")
		}
		if f, _, err := c.enter(way); err == nil {
			f.lstatAll(paths[:n], len(c.path), stats)
		} else {
			stats[0], n = orFailure(Stat{}, err), 1
		}
		paths, stats = paths[n:], stats[n:]
	}
}

func isDirectlyIn(folder, path string) bool {
	name, ok := strings.CutPrefix(path, folder)
	return ok && strings.IndexByte(name, '/') < 0
}

func orFailure(st Stat, err error) Stat {
	switch {
	case err == nil:
		return st
	case IsGone(err):
		return Stat{}
	}
	return Stat{Kind: Special}
}

// Readlink returns the target of the link at path.
func (c *Cursor) Readlink(path string) (string, error) {
	f, name, err := c.enter(path)
	if err != nil {
		return "", err
	}
	return f.readlink(name)
}

// Open opens a file for reading. It does not wait for a pipe's writer.
func (c *Cursor) Open(path string) (File, error) {
	f, name, err := c.enter(path)
	if err != nil {
		return File{}, err
	}
	return f.open(name)
}

// Small is a file for [Cursor.ReadAll].
type Small struct {
	Path    string
	Size    int    // that it likely has
	Content []byte // nil unless it could be read, and has that size
	Stat    Stat   // after it was read, if that was asked for
}

// ReadAll reads files into buffer, which has room for one byte more than each one's Size.
// It is fastest for neighbours. To learn why a file has no Content, open it.
func (c *Cursor) ReadAll(files []Small, buffer []byte, withStats bool) {
	for len(files) > 0 {
		f, _, err := c.enter(files[0].Path)
		n := 1
		for n < len(files) && isDirectlyIn(c.path, files[n].Path) {
			n++
		}
		for i := range files[:n] { // with the byte more, a file that has grown shows it
			files[i].Content, buffer = buffer[:files[i].Size+1], buffer[files[i].Size+1:]
			if err != nil {
				files[i].Content = nil
			}
		}
		if err == nil {
			f.readAll(files[:n], len(c.path), withStats)
		}
		files = files[n:]
	}
}

// settle notes the outcome of reading n bytes into Content.
func (s *Small) settle(n int, ok bool) {
	if s.Content = s.Content[:s.Size]; !ok || n != s.Size {
		s.Content = nil
	}
}

// read is how a folder reads one of its Small files, for lack of a quicker way.
func (f folder) read(small *Small, name string, withStat bool) {
	file, err := f.open(name)
	if err != nil {
		small.Content = nil
		return
	}
	defer file.Close()
	n, err := file.ReadSome(small.Content, 0)
	if withStat && err == nil {
		small.Stat, err = file.Stat()
	}
	small.settle(n, err == nil)
}

// ErrTooLarge and ErrChanged are ReadFile's own errors.
var (
	ErrTooLarge = errors.New("the file is too large")
	ErrChanged  = errors.New("the file changed while it was read")
)

// ReadFile returns a regular file's content, and the Stat that it had from
// before the first byte was read until after the last.
func (c *Cursor) ReadFile(path string, limit int64) ([]byte, Stat, error) {
	return c.readFile(path, limit, func(size int) []byte { return make([]byte, size) })
}

// ReadTable is ReadFile into a [Table], for a file that will stay in memory.
func ReadTable(dir, name string, limit int64) (string, Stat, error) {
	c := NewCursor(dir)
	defer c.Close()
	data, st, err := c.readFile(name, limit, Table[byte])
	return unsafe.String(unsafe.SliceData(data), len(data)), st, err // nothing else refers to data
}

func (c *Cursor) readFile(path string, limit int64, allocate func(size int) []byte) ([]byte, Stat, error) {
	file, err := c.Open(path)
	if err != nil {
		return nil, Stat{}, err
	}
	defer file.Close()
	before, err := file.Stat()
	switch {
	case err != nil:
		return nil, before, err
	case before.Kind != Regular:
		return nil, before, fmt.Errorf("%s is not a regular file", path)
	case before.Size > limit:
		return nil, before, ErrTooLarge
	}
	content := allocate(int(before.Size))
	_, err = file.ReadAt(content, 0)
	if after, statErr := file.Stat(); statErr != nil || after != before {
		err = ErrChanged
	}
	return content, before, err
}

// ReadAt implements io.ReaderAt.
func (f File) ReadAt(p []byte, offset int64) (done int, err error) {
	for done < len(p) {
		n, err := f.ReadSome(p[done:], offset+int64(done))
		if err != nil {
			return done, err
		}
		if n == 0 {
			return done, io.EOF
		}
		done += n
	}
	return done, nil
}
