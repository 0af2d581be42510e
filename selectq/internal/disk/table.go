package disk

import (
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"unsafe"
)

// A Mapper maps files into memory, which is quicker than reading them, but lasts until
// the process ends. A nil Mapper reads them. It is safe for concurrent use.
type Mapper struct {
	mu     sync.Mutex
	mapped []mappedFile
}

type mappedFile struct {
	dir, name string
	stat      Stat
}

// ErrOverwritten is wrapped by [Mapper.Check].
var ErrOverwritten = errors.New("was overwritten while it was in use, so the answer may be wrong; run the command again")

// ReadTable is ReadFile for a file that will stay in memory, and that its owner only ever replaces whole.
func (m *Mapper) ReadTable(dir, name string, limit int64) (string, Stat, error) {
	c := NewCursor(dir)
	defer c.Close()
	data, st, err := c.readFile(name, limit, func(file File, size int) ([]byte, error) {
		if m != nil {
			return file.mapped(size)
		}
		return file.fill(Table[byte](size))
	})
	if m != nil && err == nil {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.mapped = append(m.mapped, mappedFile{dir, name, st})
	}
	return unsafe.String(unsafe.SliceData(data), len(data)), st, err // nothing else refers to data
}

// Check fails if some other program has written into a mapped file, which changes what was read from it.
func (m *Mapper) Check() error {
	if m == nil {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, f := range m.mapped {
		c := NewCursor(f.dir)
		now, err := c.Lstat(f.name)
		c.Close()
		if err == nil && now.Inode != 0 && now.Inode == f.stat.Inode && (now.Size != f.stat.Size || now.Mtime != f.stat.Mtime) {
			return fmt.Errorf("%s %w", filepath.Join(f.dir, f.name), ErrOverwritten)
		}
	}
	return nil
}
