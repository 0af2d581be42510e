package app

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"canvass/cache"
	"canvass/internal/userdir"
)

// takeTurn keeps every other run of a repository's loop from starting until release is
// called, whether the loop would start it or somebody resumes it.
func takeTurn(root, loop string) (release func(), err error) {
	dir, err := userdir.State("locks")
	if err != nil {
		return nil, err
	} else if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, cache.Sum(root, loop).String()))
	if held, err := lock.TryLock(); !held {
		return nil, cmp.Or(err, fmt.Errorf("a run of the loop %s is under way, and its runs never overlap; `canvass runs list` shows it", loop))
	}
	return func() { _ = lock.Close() }, nil // nothing was written to it
}
