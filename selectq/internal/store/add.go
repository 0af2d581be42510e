package store

import (
	"encoding/binary"
	"unique"
)

// Search is one blob that was searched, or found not to be text.
type Search struct {
	Blob
	Set int32 // which of the sets of patterns it was searched for, or NoSet
}

// NoSet marks a blob that was not searched for any pattern.
const NoSet = -1

// Match is one pattern that matched one line.
type Match struct {
	Search, Pattern int32 // places in the Batch's Searches, and in the keys
	Line
}

// Batch is the work of one goroutine.
type Batch struct {
	Searches []Search
	Matches  []Match // in the order of Searches
}

// openCost is what opening a file costs, in bytes searched.
const openCost = 4 << 10

// Add records the work of a search of that many files, which began with a
// View of keys. Each of sets lists places in keys.
func (m *Matches) Add(keys []PatternKey, sets [][]int, batches []Batch, files int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.blobs.Len() > 4*files+spareBlobs {
		m.clear()
	}
	room := 0
	for _, batch := range batches {
		room += len(batch.Searches)
		for i := range batch.Searches {
			m.unsaved += int64(batch.Searches[i].Size) + openCost
		}
	}
	if room > 0 {
		m.pending = append(m.pending, addition{keys, sets, batches, room})
	}
}

type addition struct {
	keys     []PatternKey
	sets     [][]int
	batches  []Batch
	searches int
}

func (m *Matches) mergePending() {
	for _, a := range m.pending {
		m.merge(a)
	}
	m.pending = nil
}

func (m *Matches) merge(a addition) {
	m.blobs = m.blobs.withRoom(a.searches)
	size := (m.blobs.Len() + a.searches + 7) / 8

	searched := make([][]byte, len(a.sets)) // for each set, the blobs
	found := make([]*foundMatches, len(a.keys))
	byKey := map[PatternKey]*foundMatches{} // a search may have one pattern twice, for different files
	for i, key := range a.keys {
		if byKey[key] == nil {
			byKey[key] = &foundMatches{before: m.patterns[key]}
		}
		found[i] = byKey[key]
	}
	serial := 0
	for _, batch := range a.batches {
		matches := batch.Matches
		for i := range batch.Searches {
			search := &batch.Searches[i]
			number := m.blobs.add(&search.Blob)
			if search.Set == NoSet {
				continue
			}
			if searched[search.Set] == nil {
				searched[search.Set] = make([]byte, size)
			}
			searched[search.Set][number/8] |= 1 << (number % 8)
			for serial++; len(matches) > 0 && matches[0].Search == int32(i); matches = matches[1:] {
				found[matches[0].Pattern].add(serial, number, matches[0].Line)
			}
		}
	}

	for set, patterns := range a.sets {
		for _, pattern := range patterns {
			found[pattern].sets = append(found[pattern].sets, set)
		}
	}
	bits := make([]byte, size)
	for key, f := range byKey {
		before := f.before
		if f.sets == nil || len(before.matches)+len(f.encoded) > maxPatternSize {
			continue
		}
		clear(bits[copy(bits, before.Covered.bits()):])
		for _, set := range f.sets {
			for at, b := range searched[set] {
				bits[at] |= b
			}
		}
		covered := Coverage{unique.Make(string(bits[:(m.blobs.Len()+7)/8]))}
		m.patterns[key] = Results{covered, before.matches + string(f.encoded), m.clock}
	}
	m.trim()
}

// foundMatches gathers a pattern's new matches. Those of a blob count once,
// though two files may share it, or another search may have added it meanwhile.
type foundMatches struct {
	before  Results
	encoded []byte
	sets    []int       // that it is in
	owner   map[int]int // for each blob, the search whose matches are taken
	last    [2]int      // the search and line of the last match taken
}

func (f *foundMatches) add(search, blob int, line Line) {
	place := [2]int{search, int(line.Number)}
	if owner, taken := f.owner[blob]; taken && owner != search || place == f.last || f.before.Covered.Has(blob) {
		return
	}
	if f.owner == nil {
		f.owner = map[int]int{}
	}
	f.owner[blob], f.last = search, place
	for _, n := range [...]uint32{uint32(blob), line.Number, line.Start, line.Length} {
		f.encoded = binary.AppendUvarint(f.encoded, uint64(n))
	}
	if len(f.before.matches)+len(f.encoded)+len(line.Text) > maxTextSize {
		line.Text = ""
	}
	f.encoded = appendString(f.encoded, line.Text)
}
