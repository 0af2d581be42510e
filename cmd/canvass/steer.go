package main

import (
	"context"
	"errors"
	"strings"

	"github.com/urfave/cli/v3"

	"canvass/internal/app"
	"canvass/journal"
	"canvass/scan"
)

// steer does something to a run, and says where that leaves it.
func steer(act func(context.Context, journal.Folder) error) func(context.Context, *cli.Command, journal.Folder) error {
	return func(ctx context.Context, c *cli.Command, folder journal.Folder) error {
		if err := act(ctx, folder); err != nil {
			return err
		}
		return sayStatusOf(c, folder)
	}
}

func sayStatusOf(c *cli.Command, run journal.Folder) error {
	summary, err := run.Summary()
	if err != nil {
		return err
	}
	return sayStatus(c, summary)
}

func sayStatus(c *cli.Command, summary journal.Summary) error {
	if c.Bool("json") {
		return printJSON(summary)
	}
	name := "Run"
	if summary.Demo {
		name = "DEMO run"
	}
	say("%s %s: %s.", name, summary.ID, strings.TrimSuffix(string(summary.Status)+": "+summary.Message, ": "))
	return nil
}

func waitRun(ctx context.Context, c *cli.Command, folder journal.Folder) error {
	if timeout := c.Duration("timeout"); timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	summary, err := app.Wait(ctx, folder)
	if err == nil {
		err = sayStatus(c, summary)
	}
	if err != nil {
		return err
	}
	return exitOfRun(folder, summary.Status)
}

// exitOfRun is the status that a run would have ended its own command with.
func exitOfRun(folder journal.Folder, status journal.Status) exitCode {
	if r, err := scan.LoadReport(folder); err == nil && !status.Live() && status != journal.Interrupted {
		return exitCode(app.ScanExit(r))
	}
	return exitCode(app.WorkflowExit(status))
}

func deleteRun(_ context.Context, c *cli.Command, folder journal.Folder) error {
	if !c.Args().Present() {
		return errors.New("name the run to delete")
	}
	err := folder.Delete()
	if err == nil && !c.Bool("json") {
		say("Run %s is deleted.", folder.ID())
	}
	return err
}

// carryOutAgain carries a run out again, with the request that prepare makes of it.
func carryOutAgain(ctx context.Context, c *cli.Command, run journal.Folder, prepare func(journal.Folder, app.Changes) (app.Request, error)) error {
	request, err := prepare(run, app.Changes{Settings: settings})
	if err != nil {
		return err
	}
	if c.Bool("detach") {
		return detach(request, run)
	}
	return carryOut(ctx, c, request, run)
}

func retryRun(ctx context.Context, c *cli.Command, run journal.Folder) error {
	return carryOutAgain(ctx, c, run, app.RetryRequest)
}

func acceptRun(ctx context.Context, c *cli.Command, run journal.Folder) error {
	if err := app.Accept(ctx, run, c.String("reason")); err != nil {
		return err
	}
	return sayStatusOf(c, run)
}
