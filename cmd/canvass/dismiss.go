package main

import (
	"math"

	"github.com/urfave/cli/v2"

	"canvass/internal/app"
	"canvass/scan/dismissal"
)

func dismissCommand() *cli.Command {
	return &cli.Command{
		Name:        "dismiss",
		Usage:       "let a finding stand, or waive a site that a model always refuses",
		ArgsUsage:   "ID... | --site PATH:LINE...",
		Description: "It writes " + dismissal.Path + ", which is meant to be committed.\nA dismissal follows renames, and lapses when its site's code changes.",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "reason", Usage: "say why, in `TEXT`; required"},
			toggle("site", "waive the review of the sites at PATH:LINE"),
			runFlag(),
		},
		Action: takes(1, math.MaxInt, runDismiss),
	}
}

func runDismiss(c *cli.Context) error {
	dismiss, verb, args := app.DismissFindings, "Dismissed", c.Args().Slice()
	if c.Bool("site") {
		dismiss, verb = app.WaiveSites, "Waived"
	}
	entries, err := dismiss(c.String("run"), ".", c.String("reason"), args)
	if err != nil {
		return err
	}
	for i, entry := range entries {
		say("%s %s in %s.", verb, args[i], entry.Path)
	}
	say("Commit %s to share this.", dismissal.Path)
	return nil
}
