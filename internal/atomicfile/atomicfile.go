// Package atomicfile writes files that a reader sees whole or not at all.
package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/robustio"
)

// TempPattern matches the files that a killed writer can leave behind.
const TempPattern = ".tmp-*"

// Write replaces the file at path, making its folder if need be. A folder is
// as private as the file that it is made for.
func Write(path string, data []byte, perm fs.FileMode) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, perm|perm&0o444>>2); err != nil {
		return err
	}
	temp, err := os.CreateTemp(dir, TempPattern)
	if err != nil {
		return err
	}
	_, err = temp.Write(data)
	if err = errors.Join(err, temp.Chmod(perm), temp.Close()); err == nil {
		err = robustio.Rename(temp.Name(), path) // On Windows this waits for a reader to close the file.
	}
	if err != nil {
		_ = os.Remove(temp.Name()) // the first error is the one worth telling
	}
	return err
}
