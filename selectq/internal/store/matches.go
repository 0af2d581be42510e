package store

import (
	"cmp"
	"encoding/binary"
	"iter"
	"maps"
	"slices"
	"sync"
	"unicode"
	"unique"
	"unsafe"
)

// The body of a matches file is
//
//	blobs     one string of records (blobs.go); a blob's number is its place
//	coverages a count, then strings with one bit for each blob number
//	patterns  to the end: the key, when it was last used, the place of its
//	          coverage, and one string of matches
//
// A match is a blob's number, a line's number, that line's start and length, and
// a string that is its text or is empty. A pattern has no other match in any blob
// of its coverage. Raise the version whenever the meaning of a pattern changes.
const matchesVersion = "2 unicode " + unicode.Version

// The bounds of one repository's matches.
const (
	maxPatternSize = 3 << 20  // a pattern with more is searched anew each time
	maxTextSize    = 1 << 20  // a pattern with more keeps no further text
	maxTotalSize   = 32 << 20 // beyond which the least recently used patterns go
	spareBlobs     = 100_000  // beyond four for each file, after which the store starts over
)

// PatternKey is the SHA-256 of all that decides what a pattern matches.
type PatternKey [32]byte

// Coverage is a set of blob numbers. Equal sets compare equal, and share memory.
type Coverage struct{ handle unique.Handle[string] }

func (c Coverage) bits() string {
	if c == (Coverage{}) {
		return ""
	}
	return c.handle.Value()
}

// Has reports whether a blob is in the set.
func (c Coverage) Has(number int) bool {
	bits := c.bits()
	return number/8 < len(bits) && bits[number/8]&(1<<(number%8)) != 0
}

// Line is a matched line's number, and its place in the content.
type Line struct {
	Number, Start, Length uint32
	Text                  string // "" if it is not kept
}

// Results is what the store knows of one pattern.
type Results struct {
	Covered Coverage // the blobs that were searched for it
	matches string
	used    uint64
}

// Known reports whether the pattern has been searched for.
func (r Results) Known() bool { return r.Covered != Coverage{} }

// Lines yields each match with the number of its blob.
func (r Results) Lines() iter.Seq2[int, Line] {
	return func(yield func(int, Line) bool) {
		for d := (decoder{rest: r.matches}); d.more(); {
			if !yield(int(d.number()), Line{uint32(d.number()), uint32(d.number()), uint32(d.number()), d.string()}) {
				return
			}
		}
	}
}

// Matches keeps one repository's matches by pattern and blob. It is safe for concurrent use.
type Matches struct {
	file file

	mu       sync.Mutex
	blobs    *Blobs // nil until loaded
	patterns map[PatternKey]Results
	clock    uint64
	unsaved  int64 // about how many bytes would be searched again, were the store not saved
}

// OpenMatches returns the matches of the repository that owner names. It reads nothing yet.
func OpenMatches(dir, owner string) *Matches {
	return &Matches{file: newFile(dir, owner, "matches", matchesVersion)}
}

func (m *Matches) clear() { m.blobs, m.patterns = &Blobs{}, map[PatternKey]Results{} }

// Load reads the store now, if it has not been read, so that a View need not.
func (m *Matches) Load() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.blobs == nil {
		m.decode(m.file.read())
	}
}

func (m *Matches) decode(d decoder) {
	m.clear()
	records := d.string()
	coverages := make([]Coverage, min(d.number(), uint64(len(d.rest))))
	for i := range coverages {
		coverages[i] = Coverage{unique.Make(d.string())}
	}
	for d.more() {
		key, used, place, matches := d.string(), d.number(), d.number(), d.string()
		if len(key) != len(PatternKey{}) || place >= uint64(len(coverages)) {
			d = decoder{failed: true}
			break
		}
		m.patterns[PatternKey([]byte(key))], m.clock = Results{coverages[place], matches, used}, max(m.clock, used)
	}
	if d.failed || len(records)%recordSize != 0 {
		m.clear()
		return
	}
	// withRoom copies the records before it adds to them.
	m.blobs = (&Blobs{records: unsafe.Slice(unsafe.StringData(records), len(records))}).withRoom(0)
}

// View returns what is known now, for a search of that many files. Later additions do not show in it.
func (m *Matches) View(keys []PatternKey, files int) (*Blobs, []Results) {
	m.Load()
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.blobs.Len() > 4*files+spareBlobs {
		m.clear()
	}
	m.clock++
	results := make([]Results, len(keys))
	for i, key := range keys {
		if r, ok := m.patterns[key]; ok {
			r.used = m.clock
			m.patterns[key], results[i] = r, r
		}
	}
	return m.blobs, results
}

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

// Add records the work of a search that began with a View of keys.
// Each of sets lists places in keys.
func (m *Matches) Add(keys []PatternKey, sets [][]int, batches []Batch) {
	m.mu.Lock()
	defer m.mu.Unlock()
	room := 0
	for _, batch := range batches {
		room += len(batch.Searches)
		for i := range batch.Searches {
			m.unsaved += int64(batch.Searches[i].Size) + openCost
		}
	}
	if room == 0 {
		return
	}
	m.blobs = m.blobs.withRoom(room)
	size := (m.blobs.Len() + room + 7) / 8

	searched := make([][]byte, len(sets)) // for each set, the blobs
	found := make([]*foundMatches, len(keys))
	byKey := map[PatternKey]*foundMatches{} // a search may have one pattern twice, for different files
	for i, key := range keys {
		if byKey[key] == nil {
			byKey[key] = &foundMatches{before: m.patterns[key]}
		}
		found[i] = byKey[key]
	}
	serial := 0
	for _, batch := range batches {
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

	for set, patterns := range sets {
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

// trim drops the least recently used patterns that do not fit, and returns the size of the rest.
func (m *Matches) trim() (size int) {
	counted := map[Coverage]bool{}
	newestFirst := func(a, b PatternKey) int { return cmp.Compare(m.patterns[b].used, m.patterns[a].used) }
	for _, key := range slices.SortedFunc(maps.Keys(m.patterns), newestFirst) {
		r := m.patterns[key]
		cost := len(r.matches) + 2*len(key)
		if !counted[r.Covered] {
			cost += len(r.Covered.bits())
		}
		if size+cost > maxTotalSize {
			delete(m.patterns, key)
			continue
		}
		size, counted[r.Covered] = size+cost, true
	}
	return size
}

// openCost is what opening a file costs, in bytes searched.
const openCost = 4 << 10

// Save writes the store, unless it is quicker to search again what was added.
func (m *Matches) Save() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.unsaved == 0 || m.unsaved < int64(len(m.blobs.records)) {
		return nil
	}
	m.unsaved = 0
	return m.file.write(len(m.blobs.records)+m.trim(), func(data []byte) []byte {
		var coverages []Coverage
		places := map[Coverage]int{}
		for _, r := range m.patterns {
			if _, ok := places[r.Covered]; !ok {
				places[r.Covered], coverages = len(coverages), append(coverages, r.Covered)
			}
		}
		data = binary.AppendUvarint(appendString(data, m.blobs.records), uint64(len(coverages)))
		for _, coverage := range coverages {
			data = appendString(data, coverage.bits())
		}
		for key, r := range m.patterns {
			data = binary.AppendUvarint(appendString(data, key[:]), r.used)
			data = appendString(binary.AppendUvarint(data, uint64(places[r.Covered])), r.matches)
		}
		return data
	})
}
