package disk

import (
	"iter"
	"slices"
	"strings"
	"unsafe"
)

// Listing is a folder's entries in the order of git's index. Each is a name,
// which for a folder ends in a slash, then a NUL and a Kind.
type Listing string

// All yields each entry's name and kind.
func (l Listing) All() iter.Seq2[string, Kind] {
	return func(yield func(string, Kind) bool) {
		for rest := string(l); rest != ""; {
			end := strings.IndexByte(rest, 0)
			if end < 1 || end+1 == len(rest) || !yield(rest[:end], Kind(rest[end+1])) {
				return
			}
			rest = rest[end+2:]
		}
	}
}

// A lister makes listings, and reuses its memory.
type lister struct {
	records  []byte // as the system gives them
	unsorted []byte
	entries  []string
}

func (l *lister) add(name []byte, kind Kind) {
	start := len(l.unsorted)
	l.unsorted = append(l.unsorted, name...)
	if kind == Folder {
		l.unsorted = append(l.unsorted, '/')
	}
	l.unsorted = append(l.unsorted, 0, byte(kind))
	l.entries = append(l.entries, unsafe.String(&l.unsorted[start], len(l.unsorted)-start)) // until finish copies them
}

func (l *lister) finish() Listing {
	slices.Sort(l.entries)
	listing := strings.Join(l.entries, "")
	if len(l.entries) == 1 { // Join then makes no copy
		listing = strings.Clone(listing)
	}
	l.entries, l.unsorted = l.entries[:0], l.unsorted[:0]
	return Listing(listing)
}
