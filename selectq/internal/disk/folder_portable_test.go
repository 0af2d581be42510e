//go:build !linux || !(amd64 || arm64) || portable

package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

// The modes are those that Go gives a junction, and a file and a folder that OneDrive keeps.
func TestAReparsePointIsALinkOnlyIfItHasATarget(t *testing.T) {
	dir := t.TempDir()
	file, link := filepath.Join(dir, "file"), filepath.Join(dir, "link")
	if err := errors.Join(os.WriteFile(file, nil, 0o600), os.Symlink(dir, link)); err != nil {
		t.Skip(err)
	}
	got := [3]Kind{kindOf(fs.ModeIrregular, link), kindOf(fs.ModeIrregular, file), kindOf(fs.ModeIrregular|fs.ModeDir, dir)}
	if got != [3]Kind{Link, Regular, Folder} {
		t.Errorf("the kinds are %v", got)
	}
}
