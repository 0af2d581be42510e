package store

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"slices"
	"unsafe"
)

// Key names the exact bytes that were searched.
type Key struct {
	ID      string // of a blob; the first 20 bytes count
	Variant uint64 // 0 unless a checkout may have made other bytes of it
}

// Blob is what is known of some content, whatever the pattern.
type Blob struct {
	Key   Key
	Size  uint32
	Class byte // the caller's, such as text or binary
}

// A record is a Blob's fields in order.
type record [recordSize]byte

const (
	atVariant  = 20
	atSize     = atVariant + 8
	atClass    = atSize + 4
	recordSize = atClass + 1
)

func (r *record) has(key Key) bool {
	return string(r[:atVariant]) == key.ID[:atVariant] && binary.LittleEndian.Uint64(r[atVariant:]) == key.Variant
}

func (r *record) key() Key {
	return Key{unsafe.String(&r[0], atVariant), binary.LittleEndian.Uint64(r[atVariant:])}
}

// Blobs numbers the blobs that the store knows. A value never changes.
type Blobs struct {
	records []byte
	slots   []uint32 // an open-addressed table of numbers plus one; a map takes ten times as long to fill
	seed    maphash.Seed
}

// Len returns the number of blobs.
func (b *Blobs) Len() int { return len(b.records) / recordSize }

func (b *Blobs) record(number int) *record { return (*record)(b.records[number*recordSize:]) }

// home returns where in slots the search for a key starts.
func (b *Blobs) home(key Key) int {
	return int((maphash.String(b.seed, key.ID[:atVariant]) + key.Variant) & uint64(len(b.slots)-1))
}

// slot returns the place that holds key, or the empty one that would.
func (b *Blobs) slot(key Key) *uint32 {
	for i := b.home(key); ; i++ {
		if slot := &b.slots[i&(len(b.slots)-1)]; *slot == 0 || b.record(int(*slot-1)).has(key) {
			return slot
		}
	}
}

// Find returns a blob's number. It tries guess first: files come in much the
// same order as they were added, and the table is seldom in the processor's cache.
func (b *Blobs) Find(key Key, guess int) (number int, ok bool) {
	switch {
	case len(b.records) == 0:
		return 0, false
	case guess < b.Len() && b.record(guess).has(key):
		return guess, true
	}
	number = int(*b.slot(key)) - 1
	return number, number >= 0
}

// Size returns the Size of the blob with that number.
func (b *Blobs) Size(number int) int64 {
	return int64(binary.LittleEndian.Uint32(b.record(number)[atSize:]))
}

// Class returns the Class of the blob with that number.
func (b *Blobs) Class(number int) byte { return b.record(number)[atClass] }

// withRoom returns a copy to which that many blobs can be added.
func (b *Blobs) withRoom(room int) *Blobs {
	grown := &Blobs{records: slices.Grow(slices.Clip(b.records), room*recordSize), seed: b.seed}
	if size := 1 << bits.Len(uint(b.Len()+room)*3/2); size <= len(b.slots) {
		grown.slots = slices.Clone(b.slots)
	} else {
		grown.slots, grown.seed = make([]uint32, size), maphash.MakeSeed()
		for number := range b.Len() {
			i := grown.home(b.record(number).key())
			for grown.slots[i] != 0 { // no two are the same, so none need be compared
				i = (i + 1) & (size - 1)
			}
			grown.slots[i] = uint32(number + 1)
		}
	}
	return grown
}

// add returns a blob's number, and is only for a copy that nobody reads yet.
func (b *Blobs) add(blob *Blob) int {
	slot := b.slot(blob.Key)
	if *slot == 0 {
		b.records = binary.LittleEndian.AppendUint64(append(b.records, blob.Key.ID[:atVariant]...), blob.Key.Variant)
		b.records = append(binary.LittleEndian.AppendUint32(b.records, blob.Size), blob.Class)
		*slot = uint32(b.Len())
	}
	return int(*slot - 1)
}
