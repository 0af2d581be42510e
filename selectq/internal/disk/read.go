package disk

import (
	"errors"
	"fmt"
	"io"
	"unsafe"
)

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
	for i := range files {
		small := &files[i]
		room := small.Size + 1 // with the byte more, a file that has grown shows it
		small.Content = c.readSmall(small, buffer[:room], withStats)
		buffer = buffer[room:]
	}
}

func (c *Cursor) readSmall(small *Small, room []byte, withStat bool) []byte {
	file, err := c.Open(small.Path)
	if err != nil {
		return nil
	}
	defer file.Close()
	n, err := file.ReadSome(room, 0)
	if withStat && err == nil {
		small.Stat, err = file.Stat()
	}
	if err != nil || n != small.Size {
		return nil
	}
	return room[:n]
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

// ReadTable is ReadFile for a large file that will stay in memory. The table is a
// copy, so nothing that happens to the file later can change it.
func ReadTable(dir, name string, limit int64) (table string, st Stat, err error) {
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
