// Package memo keeps, between processes, what was computed from files' content.
//
// A table is one file: a CRC-32 of the rest, then gobs: a header, and batches of
// keys and values, oldest first. It only saves time, so any doubt about it means
// starting afresh. The stamp names the running executable, so no other build's
// logic is ever trusted.
package memo

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/gob"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"canvass/internal/atomicfile"
)

// Key names a value. It is as many bytes of a SHA-256 as a git object id has.
type Key [20]byte

// KeyOf digests strings, of which only the last may hold a NUL.
func KeyOf(parts ...string) Key {
	joined := make([]byte, 0, 256)
	for _, part := range parts {
		joined = append(append(joined, part...), 0)
	}
	sum := sha256.Sum256(joined)
	return Key(sum[:])
}

// Table maps keys to values of type V. It is safe for concurrent use.
type Table[V any] struct {
	path, stamp string

	mu     sync.Mutex
	index  map[Key]int32
	values []V
	used   []bool
	dirty  bool
}

type header struct {
	Stamp   string
	Entries int
}

// batchSize is small because gob holds several copies of what it is coding.
const batchSize = 512

type batch[V any] struct {
	Keys   []byte
	Values []V
}

// Open reads the table of that name in dir, unless its values were computed with
// other settings. With no dir it lives in memory only.
func Open[V any](dir, name, settings string) *Table[V] {
	t := &Table[V]{stamp: executable() + " " + settings}
	if dir != "" {
		t.path = filepath.Join(dir, fmt.Sprintf("%.16x", sha256.Sum256([]byte(name))))
	}
	if !t.read() {
		t.index, t.values = map[Key]int32{}, nil
	}
	t.used = make([]bool, len(t.values))
	return t
}

func (t *Table[V]) read() (ok bool) {
	data, err := os.ReadFile(t.path)
	if err != nil || len(data) <= crc32.Size || binary.BigEndian.Uint32(data) != crc32.ChecksumIEEE(data[crc32.Size:]) {
		return false
	}
	gobs := gob.NewDecoder(bytes.NewReader(data[crc32.Size:]))
	var head header
	if gobs.Decode(&head) != nil || head.Stamp != t.stamp || uint(head.Entries) > uint(len(data)) {
		return false
	}
	t.index, t.values = make(map[Key]int32, head.Entries), make([]V, 0, head.Entries)
	var next batch[V]
	for len(t.values) < head.Entries {
		next.Values = t.values[len(t.values):] // gob fills it in place
		if gobs.Decode(&next) != nil || len(next.Keys) != len(next.Values)*len(Key{}) {
			return false
		}
		for i, value := range next.Values {
			t.index[Key(next.Keys[i*len(Key{}):])] = int32(len(t.values))
			t.values = append(t.values, value)
		}
	}
	return true
}

var executable = sync.OnceValue(func() string {
	path, _ := os.Executable()
	info, err := os.Stat(path)
	if err != nil {
		return fmt.Sprint("process ", os.Getpid())
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
})

// Get returns the value of a key.
func (t *Table[V]) Get(key Key) (value V, ok bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	at, ok := t.index[key]
	if !ok {
		return value, false
	}
	t.used[at] = true
	return t.values[at], true
}

// Put adds a value. A key's value never changes.
func (t *Table[V]) Put(key Key, value V) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if _, ok := t.index[key]; !ok {
		t.index[key] = int32(len(t.values))
		t.values, t.used, t.dirty = append(t.values, value), append(t.used, true), true
	}
}

// Save writes the table if it has grown. It keeps what was used, and enough of
// the newest of the rest to serve another branch or a wider scan, up to limit.
// An error means only that the next process will be slower.
func (t *Table[V]) Save(limit int) (err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.dirty && t.path != "" {
		err = t.write(limit)
		t.dirty = err != nil
	}
	return err
}

func (t *Table[V]) write(limit int) error {
	keys := make([]Key, len(t.values))
	for key, at := range t.index {
		keys[at] = key
	}
	kept, surplus := keys[:0], len(keys)-limit
	for at, key := range keys {
		if t.used[at] || surplus <= 0 {
			kept = append(kept, key)
		} else {
			surplus--
		}
	}
	file := bytes.NewBuffer(make([]byte, crc32.Size))
	gobs := gob.NewEncoder(file)
	if err := gobs.Encode(header{t.stamp, len(kept)}); err != nil {
		return err
	}
	var next batch[V]
	for keys := range slices.Chunk(kept, batchSize) {
		next.Keys, next.Values = next.Keys[:0], next.Values[:0]
		for _, key := range keys {
			next.Keys, next.Values = append(next.Keys, key[:]...), append(next.Values, t.values[t.index[key]])
		}
		if err := gobs.Encode(next); err != nil {
			return err
		}
	}
	data := file.Bytes()
	binary.BigEndian.PutUint32(data, crc32.ChecksumIEEE(data[crc32.Size:]))
	return atomicfile.Write(t.path, data, 0o600)
}
