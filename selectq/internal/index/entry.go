package index

import (
	"encoding/binary"
	"time"

	"canvass/selectq/internal/disk"
	"canvass/selectq/internal/objects"
)

// Entry is one path of the index. It is a view of the file's bytes, decoded
// on demand, since most fields of most entries are never asked for.
type Entry struct {
	Path string
	head string // all that precedes the path
}

// Offsets in an entry's head.
const (
	atCtime = 0
	atMtime = 8
	atInode = 20
	atMode  = 24
	atSize  = 36
	atID    = 40
)

// Bits of the flags, and of the extended flags.
const (
	assumeUnchanged = 0x8000
	extended        = 0x4000
	stageMask       = 0x3000
	lengthMask      = 0x0fff

	skipWorktree = 0x4000
	intentToAdd  = 0x2000
)

// NewEntry returns an entry for a path of a tree, which need not be on disk.
func NewEntry(path string, mode objects.Mode, id objects.ID) Entry {
	head := make([]byte, atID, atID+len(id)+4)
	binary.BigEndian.PutUint32(head[atMode:], uint32(mode))
	head = binary.BigEndian.AppendUint16(append(head, id...), extended)
	head = binary.BigEndian.AppendUint16(head, skipWorktree)
	return Entry{Path: path, head: string(head)}
}

func uint16At(s string, at int) uint16 { return uint16(s[at])<<8 | uint16(s[at+1]) }
func uint32At(s string, at int) uint32 {
	s = s[at : at+4]
	return uint32(s[0])<<24 | uint32(s[1])<<16 | uint32(s[2])<<8 | uint32(s[3])
}

// idEnd relies on both sizes of id being multiples of four.
func (e *Entry) idEnd() int    { return (len(e.head) - 1) &^ 3 }
func (e *Entry) flags() uint16 { return uint16At(e.head, e.idEnd()) }
func (e *Entry) stage() uint16 { return e.flags() & stageMask }

func (e *Entry) hasExtended(flag uint16) bool {
	return len(e.head)%4 == 0 && uint16At(e.head, len(e.head)-2)&flag != 0
}

func (e *Entry) time(at int) int64 {
	return int64(uint32At(e.head, at))*int64(time.Second) + int64(uint32At(e.head, at+4))
}

// ID names the staged blob, or a submodule's commit.
func (e *Entry) ID() objects.ID { return objects.ID(e.head[atID:e.idEnd()]) }

// Mode is the staged type and executable bit.
func (e *Entry) Mode() objects.Mode { return objects.Mode(uint32At(e.head, atMode)).Canonical() }

// Size is that of the file on disk when git last looked, modulo 4 GB.
func (e *Entry) Size() int64 { return int64(uint32At(e.head, atSize)) }

// StatData is the recorded stat fields, as opaque bytes.
func (e *Entry) StatData() string { return e.head[:atID] }

// AssumeUnchanged reports whether the user told git not to look at the file.
func (e *Entry) AssumeUnchanged() bool { return e.flags()&assumeUnchanged != 0 }

// SkipWorktree reports whether the file need not be on disk.
func (e *Entry) SkipWorktree() bool { return e.hasExtended(skipWorktree) }

// IsUpToDate reports whether a file with this Stat must hold the entry's content.
//
// That takes equal stat fields, and an entry that is older than the index: a
// file written in the same tick of the clock as the index may have been written
// again since, with no trace. This is stricter than git, which leaves out nanoseconds.
func (x *Index) IsUpToDate(e *Entry, st disk.Stat) bool {
	mtime, ctime := e.time(atMtime), e.time(atCtime)
	switch {
	case mtime != st.Mtime || e.Size() != int64(uint32(st.Size)),
		st.Ctime != 0 && (ctime != st.Ctime || uint32At(e.head, atInode) != uint32(st.Inode)),
		max(mtime, ctime) >= x.file.Mtime,
		e.stage() != 0 || e.hasExtended(intentToAdd):
		return false
	case st.Size == 0: // git zeroes the size of an entry that it found to be stale
		return e.ID() == objects.BlobID(len(e.ID()), nil)
	}
	return true
}
