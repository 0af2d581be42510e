package main

import (
	"context"
	"errors"
	"os"

	"github.com/urfave/cli/v3"

	"canvass/cmd/internal/tui"
	"canvass/internal/app"
)

func tuiCommand() *cli.Command {
	return &cli.Command{
		Name:        "tui",
		Usage:       "watch, review and repair runs in the terminal",
		ArgsUsage:   "[RUN]",
		Description: "RUN is an id, the start or the end of one, or `last`. In the viewer, ? lists the keys.",
		Flags:       []cli.Flag{toggle("all", "list the runs of every repository")},
		Action:      takes(0, 1, runViewer),
	}
}

func runViewer(ctx context.Context, c *cli.Command) (err error) {
	if !isTerminal(os.Stdin) || !isTerminal(os.Stdout) || os.Getenv("TERM") == "dumb" {
		return errors.New("the viewer needs a terminal; `canvass runs` lists runs without one")
	}
	options := tui.Options{All: c.Bool("all")}
	if options.Runs, err = app.Runs(); err != nil {
		return err
	}
	if c.Args().Present() {
		if options.Open, err = app.FindRun(c.Args().First(), "."); err != nil {
			return err
		}
	}
	options.Repo, _ = app.RepoRoot(".") // outside a repository, every run is listed
	return tui.Run(ctx, options)
}
