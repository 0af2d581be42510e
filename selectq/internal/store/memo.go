package store

import (
	"encoding/binary"
	"sync"
	"sync/atomic"
	"time"

	"canvass/internal/memo"
	"canvass/selectq/internal/disk"
)

// Memo remembers a value for each file or folder for as long as its Stat stays
// the same. A nil Memo remembers nothing. It is safe for concurrent use.
type Memo struct {
	dir     string
	device  uint64
	started time.Time
	table   func() *memo.Table[string]
	added   atomic.Int64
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
	m := &Memo{dir: dir, device: device, started: time.Now()}
	m.table = sync.OnceValue(func() *memo.Table[string] { return memo.Open[string](dir, kind+" of "+root, "") })
	go m.table() // while the caller gets ready
	return m
}

func keyOf(st disk.Stat) memo.Key {
	fields := make([]byte, 0, 32)
	for _, n := range [...]uint64{st.Inode, uint64(st.Mtime), uint64(st.Ctime), uint64(st.Size)} {
		fields = binary.LittleEndian.AppendUint64(fields, n)
	}
	return memo.KeyOf(string(fields))
}

// Get returns the value that was put for this Stat.
func (m *Memo) Get(st disk.Stat) (string, bool) {
	if m == nil || st.Device != m.device {
		return "", false
	}
	return m.table().Get(keyOf(st))
}

// Put remembers a value that was worked out after st was taken. It passes over
// a file so fresh that it could change again with no new timestamp.
func (m *Memo) Put(st disk.Stat, value string) {
	if m != nil && st.Device == m.device && st.Settled(m.started) {
		m.table().Put(keyOf(st), value)
		m.added.Add(1)
	}
}

// Save writes the entries that this pass used, if enough are new to repay the write.
func (m *Memo) Save() error {
	const worthWriting = 64
	if m == nil || m.added.Load() < worthWriting {
		return nil
	}
	defer prune(m.dir, maxFolderSize)
	return m.table().Save(0)
}
