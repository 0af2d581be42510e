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
const matchesVersion = "3 unicode " + unicode.Version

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
	pending  []addition // merging copies every blob, so it waits for a View or a Save that needs it
	unsaved  int64      // about how many bytes would be searched again, were the store not saved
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

// KnowsAny reports whether one of some patterns has been searched for.
func (m *Matches) KnowsAny(keys []PatternKey) bool {
	m.Load()
	m.mu.Lock()
	defer m.mu.Unlock()
	m.mergePending()
	return slices.ContainsFunc(keys, func(key PatternKey) bool { return m.patterns[key].Known() })
}

// View returns what is known now. Later additions do not show in it.
func (m *Matches) View(keys []PatternKey) (*Blobs, []Results) {
	m.Load()
	m.mu.Lock()
	defer m.mu.Unlock()
	m.mergePending()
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

// Save writes the store, unless it is quicker to search again what was added.
func (m *Matches) Save() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.unsaved == 0 || m.unsaved < int64(len(m.blobs.records)) {
		return nil
	}
	m.unsaved = 0
	m.mergePending()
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
