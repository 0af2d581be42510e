package app

import (
	"context"
	"fmt"

	"canvass/journal"
	"canvass/runtime/control"
)

// Pause lets a run's agents at work finish, and starts no more until it is resumed.
func Pause(ctx context.Context, run journal.Folder) error {
	_, err := control.Pause.Call(ctx, run, control.Nothing{})
	return err
}

// Stop ends a run and its agents, and waits until they are gone. The run can be resumed.
func Stop(ctx context.Context, run journal.Folder) error {
	if _, err := control.Stop.Call(ctx, run, control.Nothing{}); err != nil {
		return err
	}
	_, err := Wait(ctx, run)
	return err
}

// Resume lets a paused run go on, or starts a detached process for one that has
// ended short, which does only what is left.
func Resume(ctx context.Context, run journal.Folder) error {
	summary, err := run.Summary()
	switch {
	case err != nil:
		return err
	case summary.Status.Live():
		_, err := control.Resume.Call(ctx, run, control.Nothing{})
		return err
	case summary.Status == journal.Draft:
		return errDraft(run)
	case summary.Status == journal.Completed:
		return fmt.Errorf("run %s has completed; there is nothing to resume", run.ID())
	}
	return Detach(run)
}
