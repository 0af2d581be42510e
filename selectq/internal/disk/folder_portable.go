//go:build !linux || !(amd64 || arm64) || portable

package disk

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

type folder struct{ path string }

// File is an open file.
type File struct{ file *os.File }

func openRoot(path string) (folder, error) { return folder{path}, nil }

func (f folder) close() {}

func (f folder) openFolder(name string) (folder, error) {
	st, err := f.lstat(name)
	if err == nil && st.Kind != Folder {
		err = syscall.ENOTDIR
	}
	return folder{filepath.Join(f.path, name)}, err
}

func (f folder) open(name string) (File, error) {
	path := filepath.Join(f.path, name)
	named, err := os.Lstat(path)
	if err != nil {
		return File{}, err
	}
	if kindOf(named.Mode(), path) != Regular {
		return File{}, syscall.ELOOP
	}
	file, err := os.Open(path)
	if err != nil {
		return File{}, err
	}
	if opened, err := file.Stat(); err != nil || !os.SameFile(named, opened) {
		return File{}, errors.Join(ErrChanged, file.Close())
	}
	return File{file}, nil
}

func (f folder) lstat(name string) (Stat, error) {
	path := filepath.Join(f.path, name)
	info, err := os.Lstat(path)
	return statOf(path, info, err)
}

func statOf(path string, info fs.FileInfo, err error) (Stat, error) {
	if err != nil {
		return Stat{}, err
	}
	st := Stat{Size: info.Size(), Mtime: info.ModTime().UnixNano(), Kind: kindOf(info.Mode(), path), Executable: info.Mode()&0o100 != 0}
	st.Ctime, st.Inode = identity(info)
	return st, nil
}

func kindOf(mode fs.FileMode, path string) Kind {
	// On Windows a junction is irregular, and so is a file or folder that OneDrive
	// keeps. Only the junction has a target.
	if mode.Type() == fs.ModeIrregular {
		if _, err := os.Readlink(path); err == nil {
			return Link
		}
	}
	switch mode.Type() &^ fs.ModeIrregular {
	case 0:
		return Regular
	case fs.ModeDir:
		return Folder
	case fs.ModeSymlink:
		return Link
	}
	return Special
}

func (f folder) readlink(name string) (string, error) {
	target, err := os.Readlink(filepath.Join(f.path, name))
	return filepath.ToSlash(target), err
}

func (f folder) list(name string, into *lister) error {
	inner, err := f.openFolder(name)
	if err != nil && name != "." { // the root may be a junction
		return err
	}
	entries, err := os.ReadDir(inner.path)
	for _, entry := range entries {
		into.add([]byte(entry.Name()), kindOf(entry.Type(), filepath.Join(inner.path, entry.Name())))
	}
	return err
}

// ReadSome reads from offset. It returns 0 at the end.
func (f File) ReadSome(p []byte, offset int64) (int, error) {
	n, err := f.file.ReadAt(p, offset)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return n, err
}

// Stat describes the file as it is now.
func (f File) Stat() (Stat, error) {
	info, err := f.file.Stat()
	return statOf(f.file.Name(), info, err)
}

// Close closes the file. Nothing was written, so nothing can be lost.
func (f File) Close() { _ = f.file.Close() }

// LocalDevice trusts no file system here.
func LocalDevice(string) (device uint64, ok bool) { return 0, false }

// Table makes a slice that is about to be filled.
func Table[T any](length int) []T { return make([]T, length) }
