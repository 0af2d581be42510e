package mcp

import (
	"context"
	"errors"
	"fmt"

	"canvass/internal/app"
	"canvass/runtime/control"
)

func (t runTools) pause(ctx context.Context, in runInput) (runState, error) {
	run, summary, err := t.find(in.RunID)
	if err != nil {
		return runState{}, err
	}
	if !summary.Status.Live() {
		return runState{}, fmt.Errorf("run %s is %s; only one that is running can be paused", run.ID(), summary.Status)
	}
	if err := app.Pause(ctx, run); err != nil {
		return runState{}, err
	}
	return stateOf(run)
}

// stop leaves a run that has no process as it is.
func (t runTools) stop(ctx context.Context, in runInput) (runState, error) {
	run, _, err := t.find(in.RunID)
	if err != nil {
		return runState{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, maxWait)
	defer cancel()
	if err := app.Stop(ctx, run); err != nil && !errors.Is(err, control.ErrNotRunning) {
		return runState{}, err
	}
	return stateOf(run)
}
