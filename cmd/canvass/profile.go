package main

import (
	"context"

	"github.com/urfave/cli/v3"

	"canvass/internal/app"
	"canvass/scan/rules"
)

func profileCommand() *cli.Command {
	return &cli.Command{
		Name:  "profile",
		Usage: "have an agent describe the repository for its reviewers",
		Description: "The profile says what the program is, who its outsiders are, and where its routes and guards stand.\n" +
			"Read it, correct it, and commit it. After a new profile, every site is reviewed again.",
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "write the profile to `FILE`", DefaultText: rules.ProfilePath},
			toggle("force", "replace FILE even if it has edits that are not committed"),
			scanNameFlag(),
		}, agentFlags()...),
		Action: takes(0, 0, runProfile),
	}
}

func runProfile(ctx context.Context, c *cli.Command) error {
	asked := &app.ProfileRequest{Output: c.String("output"), Force: c.Bool("force")}
	if asked.Output != "" {
		if err := checkWritable(asked.Output); err != nil {
			return err
		}
	}
	var out console
	file, err := app.Profile(ctx, app.Request{Settings: settings, Scan: &app.ScanRequest{Profile: asked}}, out.handler(ctx, c))
	if err != nil {
		return out.failure(err)
	}
	tell("wrote %s; read it, correct it, and commit it as %s", file, rules.ProfilePath)
	return nil
}
