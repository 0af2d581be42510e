package tasks

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"canvass/runtime/agent"
	"canvass/runtime/source"
	"canvass/runtime/workflow"
)

const (
	listedFiles = 10
	lockPoll    = 50 * time.Millisecond
)

// workTree is the folder that the tasks share, with each other and with other runs.
type workTree struct{ env workflow.Env }

// snapshot is the work tree at one moment.
type snapshot struct {
	tree   *source.Tree
	digest string
}

// current is as new as this run's own last write.
func (w workTree) current(ctx context.Context) (snapshot, error) {
	toolset, err := w.env.Workdir.Set(ctx)
	if err != nil {
		return snapshot{}, err
	}
	return snapshot{toolset.Tree(), toolset.Tree().Digest().String()}, nil
}

// fresh also sees what others have written. A digest costs about one `git status`,
// and a task takes up to three.
func (w workTree) fresh(ctx context.Context) (snapshot, error) {
	w.env.Workdir.Touch()
	return w.current(ctx)
}

// changes names the files that differ in a later snapshot.
func (s snapshot) changes(later snapshot) string {
	var paths []string
	for _, file := range slices.Concat(s.tree.Files(), later.tree.Files()) {
		was, _ := s.tree.BlobID(file.Path) // a file that is not there has no id
		if is, _ := later.tree.BlobID(file.Path); was != is {
			paths = append(paths, file.Path)
		}
	}
	slices.Sort(paths)
	return list(slices.Compact(paths), listedFiles, ", ")
}

// lockMode is how the work tree is held: by one work task, or by any number of checks and audits.
type lockMode bool

const alone, shared lockMode = true, false

// lock waits for other runs to let go of the work tree. The system lets
// go for a process that dies. Release may be called whatever the error.
func (w workTree) lock(ctx context.Context, how lockMode) (release func(), err error) {
	if w.env.MadeUp {
		return func() {}, nil
	}
	lock := flock.New(filepath.Join(w.env.LockDir, sum(w.env.Workdir.Dir())))
	release = func() { _ = lock.Close() } // nothing was written to it
	try, wait := lock.TryRLock, lock.TryRLockContext
	if how == alone {
		try, wait = lock.TryLock, lock.TryLockContext
	}
	if err := os.MkdirAll(w.env.LockDir, 0o700); err != nil {
		return release, err
	}
	if held, err := try(); held || err != nil {
		return release, err
	}
	w.env.Logf("waiting for another run that is at work in %s", w.env.Workdir.Dir())
	_, err = wait(ctx, lockPoll)
	if ctx.Err() != nil {
		release()
		err = agent.Errorf(agent.Stopped, "the run was interrupted")
	}
	return release, err
}
