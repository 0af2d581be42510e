package app

import (
	"context"
	"errors"
	"fmt"
	"os"

	"canvass/journal"
	"canvass/runtime"
	"canvass/runtime/agent"
	"canvass/runtime/control"
	"canvass/scan"
)

// announce tells a handler that the request is valid, and sends it all later
// events. The context that it returns also ends when someone stops the run.
func (w *workspace) announce(ctx context.Context, handle Handler) (context.Context, error) {
	ctx, stop := context.WithCancel(ctx)
	w.events = &events{handle: handle, stop: stop}
	w.Run.OnWarning(w.events.notice)
	return ctx, w.events.emit(Event{Kind: Opened, Terms: w.terms()})
}

// start makes an announced run live, and says so.
func (w *workspace) start(ctx context.Context, kind, title string) error {
	err := w.goLive(kind, title)
	if err == nil {
		w.events.follow(ctx, w.Run.Journal())
	}
	return err
}

// goLive gives the run its journal and its socket, once it is sure that results can be kept.
func (w *workspace) goLive(kind, title string) (err error) {
	folder := w.request.Folder
	if w.Run.HasAgent() {
		if err := w.Run.Cache().CheckWritable(); err != nil {
			return fmt.Errorf("results could not be kept: %w; give --cache a folder that can be written to", err)
		}
	}
	if err := refuseLeftovers(folder, w.Repo.Root()); err != nil {
		return err
	}
	if w.request.Loop != "" {
		release, err := takeTurn(w.Repo.Root(), w.request.Loop)
		if err != nil {
			return err
		}
		w.endTurn = release
	}
	if folder == "" {
		if folder, err = w.request.Save(""); err != nil {
			return err
		}
	}
	log, err := folder.Start(w.header(kind, title))
	if err != nil {
		return err
	}
	for _, outcome := range []string{ResultFile, scan.ReportFile} {
		_ = os.Remove(folder.Path(outcome)) // an earlier attempt's must not pass for this one's
	}
	w.Run.Start(log)
	if w.request.halted {
		w.Run.Queue.Halt(agent.Errorf(agent.Stopped, "the run was interrupted"))
	}
	recordLeftovers(w.Run)
	if w.Control, err = control.Listen(folder); err != nil {
		return w.Fail(err)
	}
	obey := func(op control.Op[control.Nothing, control.Nothing], act func()) {
		op.Handle(w.Control, func(context.Context, control.Nothing) (control.Nothing, error) {
			act()
			return control.Nothing{}, nil
		})
	}
	obey(control.Pause, func() { w.Run.SetPaused(true) })
	obey(control.Resume, func() { w.Run.SetPaused(false) })
	obey(control.Stop, w.events.stop)
	if attended, ok := w.Agent.Backend.(interface{ Serve(*control.Server) }); ok {
		attended.Serve(w.Control)
	}
	return nil
}

func (w *workspace) header(kind, title string) journal.Header {
	return journal.Header{
		Kind: kind, Title: title, Repo: w.Repo.Root(), Agent: w.Run.Agent().Kind, Model: w.Run.Models.For("").String(), Cap: w.Run.Costs.Cap(),
		Demo: w.request.Workflow != nil && w.request.Workflow.Demo, SameCaps: w.request.carried != runtime.Spent{},
	}
}

// End ends the run, if it is live. No agent or socket outlasts its journal.
func (w *workspace) End(status journal.Status, message string) error {
	if w.Run == nil || w.Run.Journal() == nil || w.ended {
		return nil
	}
	w.ended = true
	w.closeAgent()
	_ = w.history.Save() // It only improves the next estimate.
	if w.Control != nil {
		w.events.stop()
		w.Control.Close()
	}
	w.endTurn() // first, since the loop may start its next run once this one is seen to end
	defer trim(w.settings.given.Cache)
	defer w.events.tell(Ended, w.Run.Journal())
	return w.Run.Journal().End(status, message)
}

// Fail ends the run because of err, and returns err.
func (w *workspace) Fail(err error) error {
	status := journal.Failed
	if errors.Is(err, context.Canceled) {
		status = journal.Stopped
	}
	_ = w.End(status, err.Error()) // the first error is the one worth telling
	return err
}
