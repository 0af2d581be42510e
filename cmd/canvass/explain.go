package main

import (
	"context"

	"github.com/urfave/cli/v3"

	"canvass/cmd/internal/explain"
	"canvass/internal/app"
)

func explainCommand() *cli.Command {
	return &cli.Command{
		Name:      "explain",
		Usage:     "say why a place was selected, who reviewed it, what they read, and why that was or was not reused",
		ArgsUsage: "ID | PATH[:LINE]",
		Flags:     lookupFlags(),
		Action:    takes(1, 1, runExplain),
	}
}

func runFlag() cli.Flag {
	return &cli.StringFlag{Name: "run", Usage: "look in the run `ID`", DefaultText: "this repository's last scan that has it"}
}

func lookupFlags() []cli.Flag {
	return []cli.Flag{runFlag(), &cli.StringFlag{Name: "report", Usage: "look in the JSON report `FILE`, such as one from CI", TakesFile: true}, cacheFlag()}
}

func lookupOf(c *cli.Command) app.Lookup {
	return app.Lookup{Dir: ".", Run: c.String("run"), Report: c.String("report"), Cache: settings.Cache}
}

func runExplain(ctx context.Context, c *cli.Command) error {
	stored, err := app.Explain(ctx, lookupOf(c), c.Args().First())
	if err != nil {
		return err
	}
	for _, line := range explain.Lines(stored) {
		say("%s", line)
	}
	return nil
}
