package mcp

import (
	"context"
	"errors"
	"fmt"

	"canvass/internal/app"
	"canvass/journal"
	"canvass/runtime/control"
)

func (s *Server) pause(ctx context.Context, in runInput) (runState, error) {
	run, summary, err := s.find(in.RunID)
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
func (s *Server) stop(ctx context.Context, in runInput) (runState, error) {
	run, _, err := s.find(in.RunID)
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

func (s *Server) resume(ctx context.Context, in runInput) (runState, error) {
	s.resuming.Lock()
	defer s.resuming.Unlock()
	run, summary, err := s.find(in.RunID)
	switch {
	case err != nil:
		return runState{}, err
	case summary.Status == journal.Draft:
		return runState{}, errDraft(run.ID())
	case summary.Status == journal.Completed:
		return runState{}, fmt.Errorf("run %s has completed; read it with workflow_results", run.ID())
	case summary.Status == journal.Running:
		return describe(summary), nil
	}
	return s.carryOn(ctx, run, summary)
}

// carryOn goes on with a run that is no draft, as it was asked for.
func (s *Server) carryOn(ctx context.Context, run journal.Folder, summary journal.Summary) (runState, error) {
	g, err := s.grant()
	if err != nil {
		return runState{}, err
	}
	stored, err := app.LoadRequest(run)
	if err != nil {
		return runState{}, err
	}
	request, err := g.carryOn(stored, summary)
	if err != nil {
		return runState{}, err
	}
	if !summary.Status.Live() {
		return start(request, run)
	}
	// Not app.Resume, which would start the run afresh if it has ended meanwhile.
	if _, err := control.Resume.Call(ctx, run, control.Nothing{}); err != nil {
		return runState{}, err
	}
	return stateOf(run)
}

// start starts a request, in the given run or else a new one.
func start(request app.Request, run journal.Folder) (runState, error) {
	run, err := request.DetachWithinCaps(run)
	if err != nil {
		return runState{}, err
	}
	return stateOf(run)
}
