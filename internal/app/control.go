package app

import (
	"context"
	"errors"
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
	case summary.Kind == ScanKind && summary.Status == journal.Incomplete && summary.Agent == "none" && stillHasNoAgent(run):
		return errors.New("this scan has no agent, so a resume could review nothing more; scan again with a key or with --agent")
	}
	return Detach(run, WholeCaps)
}

// stillHasNoAgent is false if it cannot tell, since a resume then says what is wrong.
func stillHasNoAgent(run journal.Folder) bool {
	request, err := LoadRequest(run)
	if err != nil {
		return false
	}
	settings, _, unread := request.Settings.WithUserFile()
	choice, err := chooseAgentIn(request.Cwd, settings.Agent)
	return unread == nil && err == nil && choice.Backend == nil
}

// Salvage has a scan whose process died write the report of what it had finished. It asks no agent.
func Salvage(_ context.Context, run journal.Folder) error {
	summary, err := run.Summary()
	if err != nil {
		return err
	} else if summary.Kind != ScanKind || summary.Status != journal.Interrupted {
		return fmt.Errorf("run %s is no interrupted scan", run.ID())
	}
	return Detach(run, nothing)
}

// Retry is [RetryRequest], carried out in a process of its own.
func Retry(_ context.Context, run journal.Folder) error {
	if _, err := RetryRequest(run, Changes{}); err != nil {
		return err
	}
	return Detach(run, WholeCaps)
}
