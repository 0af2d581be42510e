package store

import (
	"encoding/binary"
	"sync"
	"time"

	"canvass/selectq/internal/disk"
)

// Memo remembers a value for each file or folder for as long as its Stat stays
// the same. Its body is a count, then each entry: inode, mtime, ctime, size
// and value. A nil Memo remembers nothing. It is safe for concurrent use.
type Memo struct {
	file    file
	device  uint64
	started time.Time
	old     func() map[stamp]string

	mu    sync.Mutex
	used  []memoEntry
	added int
}

type stamp [4]uint64

type memoEntry struct {
	stamp stamp
	value string
}

// OpenMemo returns the memo of a kind for the tree at root, for one pass over
// it. It is nil if dir is "", or if timestamps there cannot be relied on.
func OpenMemo(dir, root, kind string) *Memo {
	if dir == "" {
		return nil
	}
	device, ok := disk.LocalDevice(root)
	if !ok {
		return nil
	}
	m := &Memo{file: newFile(dir, root, kind, "2"), device: device, started: time.Now()}
	m.old = sync.OnceValue(func() map[stamp]string {
		d := m.file.read()
		values := make(map[stamp]string, min(d.number(), uint64(len(d.rest))))
		for d.more() {
			key := stamp{d.number(), d.number(), d.number(), d.number()}
			values[key] = d.string()
		}
		if d.failed {
			return nil
		}
		return values
	})
	go m.old() // while the caller gets ready
	return m
}

func stampOf(st disk.Stat) stamp {
	return stamp{st.Inode, uint64(st.Mtime), uint64(st.Ctime), uint64(st.Size)}
}

// Get returns the value that was put for this Stat.
func (m *Memo) Get(st disk.Stat) (string, bool) {
	if m == nil || st.Device != m.device {
		return "", false
	}
	value, ok := m.old()[stampOf(st)]
	if ok {
		m.keep(st, value, 0)
	}
	return value, ok
}

// Put remembers a value that was worked out after st was taken. It passes over
// a file so fresh that it could change again with no new timestamp.
func (m *Memo) Put(st disk.Stat, value string) {
	if m != nil && st.Device == m.device && st.Settled(m.started) {
		m.keep(st, value, 1)
	}
}

func (m *Memo) keep(st disk.Stat, value string, added int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.used == nil {
		m.used = make([]memoEntry, 0, len(m.old()))
	}
	m.used, m.added = append(m.used, memoEntry{stampOf(st), value}), m.added+added
}

// Save writes the entries that this pass used, if enough are new to repay the write.
func (m *Memo) Save() error {
	const worthWriting = 64
	if m == nil || m.added < worthWriting {
		return nil
	}
	size := 0
	for _, entry := range m.used {
		size += len(entry.value) + 32
	}
	return m.file.write(size, func(data []byte) []byte {
		data = binary.AppendUvarint(data, uint64(len(m.used)))
		for _, entry := range m.used {
			for _, n := range entry.stamp {
				data = binary.AppendUvarint(data, n)
			}
			data = appendString(data, entry.value)
		}
		return data
	})
}
