package main

import (
	"cmp"
	"context"
	"math"
	"strings"

	"github.com/urfave/cli/v3"

	"canvass/internal/app"
	"canvass/scan/dismissal"
)

func dismissCommand() *cli.Command {
	return &cli.Command{
		Name:        "dismiss",
		Usage:       "let a finding stand, or waive a site that a model always refuses",
		ArgsUsage:   "ID... | --site PATH:LINE...",
		Description: "It writes " + dismissal.Path + ", which is meant to be committed.\nA dismissal follows renames, and lapses when its site's code changes.",
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "reason", Usage: "say why, in `TEXT`; required"},
			&cli.StringFlag{Name: "kind", Usage: "record the `KIND`: false-positive, accepted-risk or test-code"},
			&cli.StringFlag{Name: "until", Usage: "let it lapse after the day `DATE`, such as 2027-03-31"},
			&cli.StringFlag{Name: "lesson", Usage: "tell the verifier in `TEXT` what makes such findings of this rule harmless"},
			&cli.StringFlag{Name: "glob", Usage: "limit the lesson to the files that match `GLOB`", DefaultText: "all files"},
			toggle("site", "waive the review of the sites at PATH:LINE"),
		}, lookupFlags()...),
		Action: takes(1, math.MaxInt, runDismiss),
	}
}

func runDismiss(ctx context.Context, c *cli.Command) error {
	dismiss, verb, args := app.DismissFindings, "Dismissed", c.Args().Slice()
	if c.Bool("site") {
		dismiss, verb = app.WaiveSites, "Waived"
	}
	decision := app.Decision{Reason: c.String("reason"), Kind: c.String("kind"), Until: c.String("until"), Lesson: c.String("lesson"), Glob: c.String("glob")}
	done, err := dismiss(ctx, lookupOf(c), decision, args)
	if err != nil {
		return err
	}
	for i, entry := range done.Entries {
		say("%s %s in %s.", verb, args[i], entry.Path)
	}
	for _, entry := range done.Folded {
		say("Dismissed %s in %s, which has the same cause.", entry.ID, entry.Path)
	}
	for _, l := range done.Lessons {
		say("The verifier will be told this lesson for %s in %s.", l.Rule, cmp.Or(decision.Glob, "all files"))
	}
	say("Commit %s to share this.", strings.Join(done.Files, " and "))
	if done.Barred {
		tell("the scan ran under a policy that allows no dismissals, so there the finding stays open")
	}
	return nil
}
