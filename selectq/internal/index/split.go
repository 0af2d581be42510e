package index

import (
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
)

// A split index holds only the changes to a shared one. Its "link" extension is
// the shared index's id, then two bitmaps over the shared entries: those that are
// deleted, and those that are replaced. This file's first entries are the
// replacements, in order and without paths; the others are added.
//
// A bitmap is in EWAH form: its length in bits and in words (4 bytes each), the
// 8-byte words, and 4 bytes that only a writer needs. A marker word holds, from
// its lowest bit: a value (1 bit), how many words consist of that value alone (32),
// and how many plain words follow before the next marker (31).

func (x *Index) join(readShared func(name string) (*Index, error)) error {
	if len(x.link) < x.idSize {
		return errCorrupt
	}
	id, bitmaps := x.link[:x.idSize], x.link[x.idSize:]
	if strings.Trim(id, "\x00") == "" {
		return nil
	}
	shared, err := readShared("sharedindex." + hex.EncodeToString([]byte(id)))
	if err != nil {
		return fmt.Errorf("its shared part: %w", err)
	}
	deleted, replaced := make([]bool, len(shared.Entries)), make([]bool, len(shared.Entries))
	if bitmaps != "" {
		if bitmaps, err = readBitmap(bitmaps, deleted); err != nil {
			return err
		}
		if _, err = readBitmap(bitmaps, replaced); err != nil {
			return err
		}
	}
	own, kept := x.Entries, shared.Entries[:0]
	for i, e := range shared.Entries {
		if replaced[i] {
			if len(own) == 0 {
				return errCorrupt
			}
			e.head, own = own[0].head, own[1:]
		}
		if !deleted[i] {
			kept = append(kept, e)
		}
	}
	x.Entries = make([]Entry, 0, len(kept)+len(own))
	for _, added := range own {
		before, same := slices.BinarySearchFunc(kept, added, compareEntries)
		x.Entries = append(append(x.Entries, kept[:before]...), added)
		kept = kept[before:]
		if same {
			kept = kept[1:]
		}
	}
	x.Entries = append(x.Entries, kept...)
	return nil
}

func readBitmap(data string, bits []bool) (rest string, err error) {
	if len(data) < 12 || uint64(uint32At(data, 4)) > uint64(len(data)-12)/8 {
		return "", errCorrupt
	}
	words := data[8 : 8+8*uint32At(data, 4)]
	rest = data[12+len(words):]
	var at, plain uint64
	for ; words != ""; words = words[8:] {
		word := uint64(uint32At(words, 0))<<32 | uint64(uint32At(words, 4))
		repeats := uint64(1)
		if plain > 0 {
			plain--
		} else {
			word, repeats, plain = -(word & 1), word>>1&0xffffffff, word>>33
		}
		for bit := uint64(0); word != 0 && bit < 64*repeats; bit++ {
			if word>>(bit%64)&1 == 0 {
				continue
			}
			if at+bit >= uint64(len(bits)) {
				return "", errCorrupt
			}
			bits[at+bit] = true
		}
		at += 64 * repeats
	}
	return rest, nil
}
