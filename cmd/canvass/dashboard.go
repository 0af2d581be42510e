package main

import (
	"context"

	"github.com/urfave/cli/v3"

	"canvass/cmd/internal/web"
	"canvass/internal/app"
)

func dashboardCommand() *cli.Command {
	return &cli.Command{
		Name:      "dashboard",
		Usage:     "watch, review and repair runs in a browser",
		ArgsUsage: "[RUN]",
		Description: "It prints an address, and serves it until it is interrupted. Whoever has that address can start\n" +
			"drafts with your agent and your rights, so keep it to yourself.",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "addr", Usage: "listen on `HOST:PORT`, which must be loopback", DefaultText: "a free port of 127.0.0.1"},
		},
		Action: takes(0, 1, serveDashboard),
	}
}

// serveDashboard opens no browser, since the token would then stand in the list of processes.
func serveDashboard(ctx context.Context, c *cli.Command) error {
	id := c.Args().First()
	if id != "" {
		run, err := app.FindRun(id, ".")
		if err != nil {
			return err
		}
		id = run.ID()
	}
	root, _ := app.RepoRoot(".") // if it cannot be opened, all runs are listed
	server, err := web.Start(ctx, web.Options{Addr: c.String("addr"), Repo: root})
	if err != nil {
		return err
	}
	say("%s", server.URL(id))
	tell("open that address in a browser, and keep it to yourself; Ctrl-C ends the dashboard, and runs go on")
	<-ctx.Done()
	return nil
}
