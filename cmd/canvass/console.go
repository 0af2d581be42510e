package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/urfave/cli/v3"

	"canvass/internal/app"
	"canvass/internal/words"
	"canvass/journal"
	"canvass/scan/report"
)

var errDeclined = errors.New("not started; narrow the scan with a PATH, or raise the cap")

// console shows a command's events on standard error, and asks the user what needs asking.
type console struct {
	atStart, atEnd journal.Summary

	progress           progress
	introduced, warned bool
	stopAttending      func() // set while a flow's questions have the terminal
}

func (o *console) handler(ctx context.Context, c *cli.Command) app.Handler {
	return func(event app.Event) error {
		if event.Kind != app.Progress {
			o.progress.clear()
		}
		switch event.Kind {
		case app.Opened:
			o.warned = false
			o.introduce(event.Terms, c.Bool("dry-run"))
		case app.Notice:
			tell("%s", event.Text)
		case app.Estimated:
			return o.confirmOverCap(ctx, c, event.Estimate)
		case app.Started:
			o.atStart = event.Run
			if event.Run.Kind == app.FlowKind {
				o.stopAttending = attend(ctx, event.Folder)
			}
		case app.Progress:
			if o.stopAttending == nil {
				o.progress.show(event.Run)
			}
		case app.Ended:
			o.atEnd = event.Run
			if o.stopAttending != nil {
				o.stopAttending()
			}
		}
		return nil
	}
}

// introduce speaks once, though a command may open several runs.
func (o *console) introduce(terms app.Terms, dryRun bool) {
	if o.introduced {
		return
	}
	o.introduced = true
	tell("%s", terms)
	if terms.Backend.Attended && !dryRun {
		tell("tasks wait for you: take them with `canvass work next`")
	}
	for _, warning := range terms.Warnings {
		tell("%s", warning)
	}
}

// confirmOverCap asks only at a terminal. Elsewhere the cap itself is the answer.
func (o *console) confirmOverCap(ctx context.Context, c *cli.Command, estimate report.Estimate) error {
	if !estimate.OverCap || estimate.Agent == "none" || o.warned {
		return nil
	}
	o.warned = true
	tell("this scan needs about %s and %s, which is past the cap of %s; if it stops there, the next run goes on",
		words.Count(estimate.Agents, "agent"), likelyCost(estimate), estimate.Cap)
	if canAsk() && !confirm(ctx, "Start it?") {
		return errDeclined
	}
	return nil
}

// failure marks an error that came after a run had started as no matter of usage.
func (o *console) failure(err error) error {
	if err == nil || o.atStart.ID == "" || errors.Is(err, errDeclined) {
		return err
	}
	return fmt.Errorf("%w%w", err, afterSpending)
}
