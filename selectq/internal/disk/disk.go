// Package disk reads the files under one folder without following a symbolic
// link. On Linux it works on open folders, which saves the kernel most of each
// path lookup; elsewhere, or with the build tag portable, it uses package os.
package disk

import (
	"errors"
	"io/fs"
	"syscall"
	"time"
)

// Kind is the type of a folder's entry.
type Kind byte

// The kinds of entry. Special covers pipes, sockets and devices.
const (
	Regular Kind = iota + 1
	Folder
	Link
	Special
)

// Stat is what the file system says about a file. Times are in nanoseconds
// since 1970. Ctime, Inode and Device are 0 where the system has none.
type Stat struct {
	Size, Mtime, Ctime int64
	Inode, Device      uint64
	Kind               Kind
	Executable         bool
}

// Settled reports whether the file was so old at the given moment that any
// later write must give it another timestamp.
func (s Stat) Settled(at time.Time) bool {
	tick := 50 * time.Millisecond
	if s.Mtime%int64(time.Second) == 0 && s.Ctime%int64(time.Second) == 0 {
		tick = 3 * time.Second // FAT counts in twos
	}
	return max(s.Mtime, s.Ctime) < at.Add(-tick).UnixNano()
}

// IsGone reports whether an error means that the path is no longer there,
// which includes a symbolic link in the place of one of its parts.
func IsGone(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ELOOP)
}
