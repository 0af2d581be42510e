package main

import (
	"context"
	"slices"

	"github.com/urfave/cli/v3"

	"canvass/internal/app"
)

func doctorCommand() *cli.Command {
	return &cli.Command{
		Name:      "doctor",
		Usage:     "check the repository, the agent and the cache",
		ArgsUsage: "[PATH]",
		Flags:     append(agentFlags(), jsonFlag(), toggle("call", "also give the agent one task as long as a shard, which is paid for")),
		Action:    takes(0, 1, doctor),
	}
}

func doctor(ctx context.Context, c *cli.Command) error {
	checks, err := app.Diagnose(ctx, app.Request{Path: c.Args().First(), Settings: settings}, c.Bool("call"))
	if err != nil {
		return err
	}
	ok := !slices.ContainsFunc(checks, func(check app.Check) bool { return !check.OK })
	if c.Bool("json") {
		err = printJSON(struct {
			OK      bool        `json:"ok"`
			Canvass string      `json:"canvass"`
			Checks  []app.Check `json:"checks"`
		}{ok, app.Version(), checks})
	} else {
		rows := [][]string{{"ok", "canvass", app.Version()}}
		for _, check := range checks {
			rows = append(rows, []string{map[bool]string{true: "ok", false: "FAIL"}[check.OK], check.Name, check.Detail})
		}
		err = table(rows)
	}
	if err == nil && !ok {
		return exitFindings
	}
	return err
}
