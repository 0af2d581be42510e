package disk

import (
	"errors"
	"fmt"
	"io"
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
	for len(files) > 0 {
		f, _, err := c.enter(files[0].Path)
		if err != nil {
			files[0].Content, files = nil, files[1:]
			continue
		}
		n := 0
		for ; n < len(files) && isDirectlyIn(c.path, files[n].Path); n++ {
			room := files[n].Size + 1 // with the byte more, a file that has grown shows it
			files[n].Content, buffer = buffer[:room], buffer[room:]
		}
		f.readAll(files[:n], len(c.path), withStats)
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
	return c.readFile(path, limit, func(file File, size int) ([]byte, error) { return file.fill(make([]byte, size)) })
}

func (f File) fill(content []byte) ([]byte, error) {
	_, err := f.ReadAt(content, 0)
	return content, err
}

func (c *Cursor) readFile(path string, limit int64, read func(file File, size int) ([]byte, error)) ([]byte, Stat, error) {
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
	content, err := read(file, int(before.Size))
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
