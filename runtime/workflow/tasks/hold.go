package tasks

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"canvass/runtime/agent"
)

const lockPoll = 50 * time.Millisecond

// hold is how the work tree is held: by one work task, or by any number of checks and audits.
type hold bool

const alone, shared hold = true, false

// holdWorkTree waits for other runs to let go of the work tree. The system lets
// go for a process that dies. Release may be called whatever the error.
func (a *attempt) holdWorkTree(ctx context.Context, how hold) (release func(), err error) {
	if a.MadeUp {
		return func() {}, nil
	}
	lock := flock.New(filepath.Join(a.LockDir, sum(a.Desk.Dir())))
	release = func() { _ = lock.Close() } // nothing was written to it
	try, wait := lock.TryRLock, lock.TryRLockContext
	if how == alone {
		try, wait = lock.TryLock, lock.TryLockContext
	}
	if err := os.MkdirAll(a.LockDir, 0o700); err != nil {
		return release, err
	}
	if held, err := try(); held || err != nil {
		return release, err
	}
	a.Logf("waiting for another run that is at work in %s", a.Desk.Dir())
	if _, err = wait(ctx, lockPoll); ctx.Err() != nil {
		release()
		err = agent.Errorf(agent.Stopped, "the run was interrupted")
	}
	return release, err
}
