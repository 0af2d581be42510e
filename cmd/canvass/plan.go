package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v3"

	"canvass/internal/app"
	"canvass/internal/atomicfile"
	"canvass/scan/report"
	"canvass/scan/rules"
)

func planCommand() *cli.Command {
	return &cli.Command{
		Name:        "plan",
		Usage:       "have an agent write a scan for a goal, or from a past fix",
		ArgsUsage:   "GOAL | --like COMMIT [GOAL]",
		Description: "The scan goes to standard output, and its sites and likely cost to standard error.\nRead it, edit it, and commit it under " + rules.Folder + ".",
		Flags: append([]cli.Flag{
			likeFlag(),
			skimFlag(),
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "write the scan to `FILE`"},
			toggle("force", "replace FILE if it exists"),
		}, agentFlags()...),
		Action: runPlan,
	}
}

func likeFlag() cli.Flag {
	return &cli.StringFlag{Name: "like", Usage: "look for the mistake that `COMMIT`, or a range A..B, fixed", Action: func(_ context.Context, c *cli.Command, rev string) error {
		if c.Count("like") > 1 {
			return errors.New("--like takes one fix; run canvass once for each fix, or name the commits of one as a range A..B")
		} else if rev == "" {
			return errors.New("--like is empty; name the commit that made the fix")
		}
		return nil
	}}
}

func runPlan(ctx context.Context, c *cli.Command) error {
	goal, file := strings.Join(c.Args().Slice(), " "), c.String("output")
	if strings.TrimSpace(goal) == "" && !c.IsSet("like") {
		return wantArgs(c, c.NArg()+1, c.NArg()+1)
	}
	if file != "" {
		if info, err := os.Stat(file); err == nil && info.Size() > 0 && !c.Bool("force") {
			return fmt.Errorf("%s exists; give --force to replace it", file)
		} else if err := checkWritable(file); err != nil {
			return err
		}
	}
	var out console
	planned, dry, err := app.Plan(ctx, app.Request{Settings: settings, Scan: &app.ScanRequest{Goal: goal, Like: c.String("like"), PlanOnly: true}}, out.handler(ctx, c))
	if err != nil {
		return out.failure(err)
	}
	written, err := planned.YAML()
	if err != nil {
		return err
	}
	next := fmt.Sprintf("save it as %s/%s.yaml, and run `canvass scan --scan %s`", rules.Folder, planned.Name, planned.Name)
	if file == "" {
		_, err = os.Stdout.Write(written)
	} else {
		next, err = "run it with `canvass scan --scan "+file+"`", atomicfile.Write(file, written, 0o644)
	}
	err = errors.Join(err, report.WriteDryRun(os.Stderr, report.Text, dry, styleOf(os.Stderr)))
	if err != nil {
		return fmt.Errorf("%w%w", err, afterSpending)
	}
	tell("%s", next)
	return nil
}
