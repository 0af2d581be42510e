package main

import (
	"context"
	"fmt"
	"os"

	"github.com/urfave/cli/v3"

	"canvass/internal/app"
	"canvass/journal"
)

// executeCommand is the process of a detached run.
func executeCommand() *cli.Command {
	flags := []cli.Flag{&cli.StringFlag{Name: app.AllowanceFlag}}
	return &cli.Command{Name: app.ExecuteCommand, Hidden: true, Flags: flags, Action: func(ctx context.Context, c *cli.Command) error {
		return app.Execute(ctx, journal.Folder(c.Args().First()), app.Allowance(c.String(app.AllowanceFlag)), func() {
			fmt.Println(app.StartedLine)
			_ = os.Stdout.Close() // whoever started this process need not wait for it
		})
	}}
}

func detachFlag() cli.Flag {
	return toggle("detach", "start the run in the background, and print its id")
}

// detach starts a request in a process of its own.
func detach(request app.Request, run journal.Folder) error {
	run, err := request.Detach(run, app.WholeCaps)
	if err == nil {
		say("%s", run.ID())
		tell("started; follow it with `canvass runs wait %s`", run.ID())
	}
	return err
}
