// Package store keeps, on this machine, what searches and walks of a repository
// found, so that the next one need not repeat them. It holds ids, names and
// positions, never a pattern, and only the lines of text that it is handed.
//
// A [Memo] is a table of package memo.
//
// A file of matches is a magic line that names its kind and version, a body, and
// the xxhash of both (8 bytes). Numbers are little-endian or unsigned varints, and
// a string is its length and its bytes. A file is replaced whole, and the last
// writer wins. One that is missing, corrupt or of another version is empty.
package store

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unsafe"

	"github.com/cespare/xxhash/v2"

	"canvass/internal/atomicfile"
	"canvass/selectq/internal/disk"
)

// maxFolderSize bounds the files of all repositories together; the oldest go first.
const maxFolderSize = 256 << 20

type file struct {
	dir, name, magic string
}

func newFile(dir, owner, kind, version string) file {
	sum := sha256.Sum256([]byte(owner))
	return file{dir, hex.EncodeToString(sum[:12]) + "." + kind, "canvass " + kind + " " + version + "\n"}
}

func (f file) read() decoder {
	data, _, err := disk.ReadTable(f.dir, f.name, maxFolderSize)
	end := len(data) - 8
	if err != nil || end < 0 || xxhash.Sum64String(data[:end]) != binary.LittleEndian.Uint64([]byte(data[end:])) {
		return decoder{}
	}
	body, ok := strings.CutPrefix(data[:end], f.magic)
	if !ok {
		return decoder{}
	}
	return decoder{rest: body}
}

// write replaces the file with what body appends, which is about size bytes.
func (f file) write(size int, body func([]byte) []byte) error {
	data := body(append(disk.Table[byte](size + 1024)[:0], f.magic...))
	data = binary.LittleEndian.AppendUint64(data, xxhash.Sum64(data))
	prune(f.dir, maxFolderSize-int64(len(data)))
	return atomicfile.Write(filepath.Join(f.dir, f.name), data, 0o600)
}

// prune removes the oldest files until the rest fit in room. It does its best:
// another process may be at the same work.
func prune(dir string, room int64) {
	entries, _ := os.ReadDir(dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return cmp.Compare(b.ModTime().UnixNano(), a.ModTime().UnixNano()) })
	for _, info := range files {
		if room -= info.Size(); room < 0 {
			_ = os.Remove(filepath.Join(dir, info.Name()))
		}
	}
}

// A decoder reads a body. Past the end it yields zeros, and sets failed.
type decoder struct {
	rest   string
	failed bool
}

func (d *decoder) more() bool { return d.rest != "" }

func (d *decoder) number() uint64 {
	n, size := binary.Uvarint(unsafe.Slice(unsafe.StringData(d.rest), len(d.rest)))
	if size <= 0 {
		*d = decoder{failed: true}
		return 0
	}
	d.rest = d.rest[size:]
	return n
}

func (d *decoder) string() (s string) {
	size := d.number()
	if size > uint64(len(d.rest)) {
		*d = decoder{failed: true}
		return ""
	}
	s, d.rest = d.rest[:size], d.rest[size:]
	return s
}

func appendString[S string | []byte](data []byte, s S) []byte {
	return append(binary.AppendUvarint(data, uint64(len(s))), s...)
}
