package disk

import (
	"cmp"
	"io/fs"
	"strings"
)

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
}

// enter opens the folder that holds path, and returns it with path's last name.
func (c *Cursor) enter(path string) (folder, string, error) {
	if len(c.open) == 0 {
		root, err := openRoot(c.root)
		if err != nil {
			return root, "", Note(err)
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
			return inner, "", Note(err)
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
	return c.lister.finish(), Note(err)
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

// Neighbours reaches the entries of one folder, until its cursor is used again.
type Neighbours struct {
	from folder
	skip int // the bytes of a path that lead to from
	err  error
}

// In returns the way to about n entries of a folder that has been listed.
func (c *Cursor) In(path string, n int) Neighbours {
	const worthOpening = 32 // fewer files are reached sooner from the folder above theirs
	if n < worthOpening && !strings.HasPrefix(c.path, path) {
		path = strings.TrimSuffix(path, "/")
	}
	f, _, err := c.enter(path)
	return Neighbours{f, len(c.path), err}
}

// Lstat describes an entry, given its whole path. One that is gone has the Kind 0, and one that is
// out of reach is Special. If a link has just taken the folder's place, it may describe what that leads to.
func (n *Neighbours) Lstat(path string) Stat {
	if n.err != nil {
		return orFailure(Stat{}, n.err)
	}
	return orFailure(n.from.lstat(path[n.skip:]))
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
	file, err := f.open(name)
	return file, Note(err)
}
