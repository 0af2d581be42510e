package report

import (
	"cmp"
	"slices"
)

// Tally adds up shares by name.
type Tally map[string]*Share

// AddFile counts a file towards the share of that name.
func (t Tally) AddFile(name string, size int64) {
	share := t[name]
	if share == nil {
		share = &Share{Name: name}
		t[name] = share
	}
	share.Files++
	share.Bytes += size
}

// LargestFirst lists the shares.
func (t Tally) LargestFirst() []Share {
	list := make([]Share, 0, len(t))
	for _, share := range t {
		list = append(list, *share)
	}
	slices.SortFunc(list, func(a, b Share) int { return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.Name, b.Name)) })
	return list
}
