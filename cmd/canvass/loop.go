package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/urfave/cli/v3"

	"canvass/internal/app"
	"canvass/internal/app/loop"
)

func loopCommand() *cli.Command {
	// --now stands in for the clock, so that a schedule can be tried out.
	now := func() cli.Flag {
		return &cli.TimestampFlag{Name: "now", Config: cli.TimestampConfig{Layouts: []string{time.RFC3339}}, Hidden: true}
	}
	text := func(category, name, usage string) cli.Flag {
		return &cli.StringFlag{Category: category, Name: name, Usage: usage}
	}
	one := func(name, usage string, action func(context.Context, *cli.Command, *loop.Loop) error, flags ...cli.Flag) *cli.Command {
		return &cli.Command{Name: name, Usage: usage, ArgsUsage: "NAME", Flags: flags, Action: takes(1, 1, func(ctx context.Context, c *cli.Command) error {
			loops, err := chosenLoops(c)
			if err != nil {
				return err
			}
			return action(ctx, c, loops[0])
		})}
	}
	const work, when = "Work", "Trigger"
	return &cli.Command{
		Name:  "loop",
		Usage: "repeat a scan, a workflow or an objective, within one budget",
		Commands: []*cli.Command{
			{
				Name: "add", Usage: "define a loop, or change one and keep its spending", ArgsUsage: "NAME|FILE", Action: takes(1, 1, addLoop),
				Description: "The limits --max-usd, --max-tokens and --max-agents hold for all of the loop's runs together.",
				Flags: slices.Concat([]cli.Flag{
					&cli.StringSliceFlag{Category: work, Name: "scan", Config: trimmed, Usage: "run the scan `NAME` or file; may be repeated"},
					text(work, "goal", "run a scan that an agent plans for `TEXT`"),
					text(work, "workflow", "run the workflow `FILE` or name, as it reads now"),
					text(work, "args", "give the workflow `JSON` as its input; @FILE reads it from a file"),
					text(work, "objective", "have one agent pursue `TEXT`"),
					text(work, "path", "limit a scan to `DIR`, from the repository's root"),
					text(when, "trigger", "`KIND`: manual or external; the other flags imply theirs (default: manual)"),
					text(when, "every", "run every `TIME`, such as 6h"),
					text(when, "daily", "run every day at `HH:MM`"),
					text(when, "cron", "run at the times of a cron `LINE`"),
					text(when, "zone", "the time `ZONE` of --daily or --cron, such as Europe/Berlin (default: the machine's)"),
					text(when, "min", "adapt the interval, down to `TIME` while runs act"),
					text(when, "max", "adapt the interval, up to `TIME` while runs find nothing"),
					text("Limits", "per", "renew the budget each `PERIOD`: day, week or month (default: never)"),
					permissionFlag(), now(),
				}, agentFlags()),
			},
			{Name: "list", Usage: "list this repository's loops", Flags: []cli.Flag{toggle("all", "of every repository"), jsonFlag()}, Action: listLoops},
			one("show", "show a loop and its latest runs", showLoop, jsonFlag()),
			{
				Name: "run", Usage: "serve loops in the foreground, each when it is due", ArgsUsage: "[NAME]...", Action: serveLoops,
				Flags: []cli.Flag{toggle("all", "of every repository"), now(), toggle("once", "run what is due now, and exit")},
			},
			one("fire", "run a loop now, and exit as its run did", fireLoop, jsonFlag()),
			one("remove", "forget a loop and its spending; its runs stay", removeLoop),
		},
	}
}

// chosenLoops are those that the arguments name, or else the repository's.
func chosenLoops(c *cli.Command) (loops []*loop.Loop, err error) {
	root := ""
	if c.Bool("all") && c.Args().Present() {
		return nil, errors.New("give --all or names, not both")
	} else if !c.Bool("all") {
		if root, err = app.RepoRoot("."); err != nil {
			return nil, err
		}
	}
	if !c.Args().Present() {
		return loop.List(root)
	}
	for _, name := range c.Args().Slice() {
		l, err := loop.Find(root, name)
		if err != nil {
			return nil, err
		}
		loops = append(loops, l)
	}
	return loops, nil
}

func loopRunner(c *cli.Command) loop.Runner {
	runner := loop.NewRunner(func(name, news string) { tell("loop %s: %s", name, strings.TrimSuffix(news, ": ")) })
	if c.IsSet("now") {
		runner.Now = func() time.Time { return c.Timestamp("now") }
	}
	return runner
}

// definitionFrom reads a loop's file, if one is named, and lays the flags over it.
func definitionFrom(c *cli.Command) (d loop.Definition, err error) {
	d.Name = c.Args().First()
	if filepath.Ext(d.Name) != "" {
		if d, err = loop.Read(d.Name); err != nil {
			return d, err
		}
	}
	if slices.ContainsFunc([]string{"trigger", "every", "daily", "cron", "min", "max"}, c.IsSet) {
		zone := d.Zone
		d.Trigger = loop.Trigger{}
		if c.IsSet("daily") || c.IsSet("cron") {
			d.Zone = zone
		}
	}
	for name, into := range map[string]*string{
		"goal": &d.Goal, "workflow": &d.Workflow, "objective": &d.Objective, "path": &d.Path, "trigger": &d.Kind, "daily": &d.Daily, "cron": &d.Cron, "zone": &d.Zone,
	} {
		*into = cmp.Or(c.String(name), *into)
	}
	for name, into := range map[string]*app.Duration{"every": &d.Every, "min": &d.Min, "max": &d.Max} {
		if !c.IsSet(name) {
			continue
		} else if err := into.UnmarshalText([]byte(c.String(name))); err != nil {
			return d, fmt.Errorf("--%s: %w", name, err)
		}
	}
	if c.IsSet("scan") {
		d.Scans = c.StringSlice("scan")
	}
	args, err := argsFrom(c)
	if args != nil {
		d.Args = args
	}
	return d, err
}

func addLoop(ctx context.Context, c *cli.Command) error {
	definition, err := definitionFrom(c)
	if err != nil {
		return err
	}
	per := loop.Period(strings.ToLower(c.String("per")))
	l, warnings, err := loop.New(ctx, definition, settings, per, func(request app.Request) error { return askAboutCommands(ctx, c, request) })
	if err != nil {
		return err
	}
	for _, warning := range warnings {
		tell("%s", warning)
	}
	if err := l.Add(loopRunner(c).Now()); err != nil {
		return err
	}
	if err := showLoop(ctx, c, l); err != nil {
		return err
	}
	tell("`canvass loop run` serves the loops that a clock starts, and `canvass loop fire %s` runs this one now", l.Name)
	return nil
}

func serveLoops(ctx context.Context, c *cli.Command) error {
	loops, err := chosenLoops(c)
	if err != nil {
		return err
	}
	loops = slices.DeleteFunc(loops, func(l *loop.Loop) bool { return l.Trigger.Kind == loop.Manual || l.Trigger.Kind == loop.External })
	if len(loops) == 0 {
		return errors.New("no clock starts any of these loops; `canvass loop fire NAME` runs one, and `canvass loop add` makes one")
	}
	runner, exits := loopRunner(c), make([]exitCode, len(loops))
	var serving sync.WaitGroup
	for i, l := range loops {
		serving.Go(func() {
			var run *loop.Run
			var err error
			if c.Bool("once") || c.IsSet("now") {
				run, err = runner.RunIfDue(ctx, l)
			} else {
				err = runner.Serve(ctx, l)
			}
			if err != nil && ctx.Err() == nil { // now, while the others go on
				tell("%v", err)
				exits[i] = exitIncomplete
			} else if run != nil {
				exits[i] = exitOfLoopRun(run)
			}
		})
	}
	serving.Wait()
	return slices.Max(exits)
}

func fireLoop(ctx context.Context, c *cli.Command, l *loop.Loop) error {
	run, err := loopRunner(c).Fire(ctx, l)
	if err != nil {
		return fmt.Errorf("%w%w", err, exitIncomplete)
	}
	if c.Bool("json") {
		return cmp.Or(printJSON(run), error(exitOfLoopRun(run)))
	}
	say("%s", run.ID)
	return exitOfLoopRun(run)
}

func exitOfLoopRun(run *loop.Run) exitCode {
	folder, err := app.FindRun(run.ID, "")
	if err != nil { // it could not start
		return exitUsage
	}
	return exitOfRun(folder, run.Status)
}

func removeLoop(_ context.Context, _ *cli.Command, l *loop.Loop) error {
	err := l.Remove()
	if err == nil {
		say("Loop %s is removed.", l.Name)
	}
	return err
}
