package objects

import (
	"io/fs"
	"path/filepath"

	"github.com/go-git/go-billy/v5"
	"github.com/go-git/go-billy/v5/osfs"

	"canvass/selectq/internal/disk"
)

// files is a git folder as go-git sees it. It makes up for two habits of go-git's:
// to pass over a file that it cannot open, and to leave a loose object open after
// reading its size. It is for one goroutine at a time.
type files struct {
	billy.Filesystem
	unpacked []billy.File // that may still be open
}

func newFiles(gitDir string) *files { return &files{Filesystem: osfs.New(gitDir)} }

func (f *files) Open(path string) (billy.File, error) {
	file, err := f.Filesystem.Open(path)
	if err == nil && filepath.Base(filepath.Dir(path)) != "pack" {
		f.unpacked = append(f.unpacked, file)
	}
	return file, disk.Note(err)
}

func (f *files) ReadDir(path string) ([]fs.FileInfo, error) {
	infos, err := f.Filesystem.ReadDir(path)
	return infos, disk.Note(err)
}

func (f *files) closeUnpacked() {
	for _, file := range f.unpacked {
		_ = file.Close() // most are closed already
	}
	f.unpacked = nil
}
