package app

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"canvass/cache"
	"canvass/internal/userdir"
)

// takeTurn keeps every other run of the same loop from starting until endTurn,
// whether the loop would start it or somebody resumes it.
func (w *Workspace) takeTurn() error {
	if w.request.Loop == "" {
		return nil
	}
	dir, err := userdir.State("locks")
	if err != nil {
		return err
	} else if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	w.turn = flock.New(filepath.Join(dir, cache.Sum(w.Repo.Root(), w.request.Loop).String()))
	if held, err := w.turn.TryLock(); held || err != nil {
		return err
	}
	return fmt.Errorf("a run of the loop %s is under way, and its runs never overlap; `canvass runs list` shows it", w.request.Loop)
}

func (w *Workspace) endTurn() {
	if w.turn != nil {
		_ = w.turn.Close() // nothing was written to it
	}
}
