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
	File // kept open, since its name may come to be another's
	path string
	stat Stat
}

// ErrOverwritten is wrapped by [Mapper.Check].
var ErrOverwritten = errors.New("was overwritten while it was in use, so the answer may be wrong; run the command again")

// ReadTable is ReadFile for a file that will stay in memory, and that its owner only ever replaces whole.
func (m *Mapper) ReadTable(dir, name string, limit int64) (table string, st Stat, err error) {
	var held *File
	read := func(file File, size int) (data []byte, err error) {
		if m == nil || size == 0 || !file.canBeMapped() {
			return file.fill(Table[byte](size))
		}
		data, held, err = file.mapped(size)
		return data, err
	}
	var reading sync.WaitGroup
	reading.Go(func() { // the caller may be working apart, and could leave nothing open
		c := NewCursor(dir)
		defer c.Close()
		var data []byte
		data, st, err = c.readFile(name, limit, read)
		table = unsafe.String(unsafe.SliceData(data), len(data)) // nothing else refers to data
		if held != nil && err != nil {
			held.Close()
		} else if held != nil {
			m.mu.Lock()
			defer m.mu.Unlock()
			m.mapped = append(m.mapped, mappedFile{*held, filepath.Join(dir, name), st})
		}
	})
	reading.Wait()
	return table, st, err
}

// Check fails if some other program has written into a mapped file, which
// changes what was read from it. It is not for work that is apart.
func (m *Mapper) Check() error {
	if m == nil {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, f := range m.mapped {
		if now, err := f.Stat(); err != nil || now.Size != f.stat.Size || now.Mtime != f.stat.Mtime {
			return fmt.Errorf("%s %w", f.path, ErrOverwritten)
		}
	}
	return nil
}

// Close is the last Check.
func (m *Mapper) Close() error {
	if m == nil {
		return nil
	}
	err := m.Check()
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, f := range m.mapped {
		f.Close()
	}
	m.mapped = nil
	return err
}
