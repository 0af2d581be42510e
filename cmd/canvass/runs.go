package main

import (
	"context"
	"fmt"
	"io"
	"strconv"

	"github.com/urfave/cli/v3"

	"canvass/cmd/internal/runreport"
	"canvass/internal/app"
	"canvass/internal/words"
	"canvass/journal"
	"canvass/scan/report"
)

func runsCommand() *cli.Command {
	all := func() cli.Flag { // local, or `runs stop --all` would pass for what it is not
		return &cli.BoolFlag{Name: "all", Usage: "of every repository", HideDefault: true, Local: true}
	}
	one := func(name, usage string, action func(context.Context, *cli.Command, journal.Folder) error, flags ...cli.Flag) *cli.Command {
		return &cli.Command{Name: name, Usage: usage, ArgsUsage: "[RUN]", Flags: flags, Action: takes(0, 1, func(ctx context.Context, c *cli.Command) error {
			folder, err := app.FindRun(c.Args().First(), ".")
			if err != nil {
				return err
			}
			return action(ctx, c, folder)
		})}
	}
	return &cli.Command{
		Name:        "runs",
		Usage:       "list, inspect and steer runs",
		Description: "RUN is an id, or the start or the end of one. The default is this repository's last run.",
		Flags:       []cli.Flag{jsonFlag(), all()},
		Action:      listRuns,
		Commands: []*cli.Command{
			{Name: "list", Usage: "list this repository's runs, newest first", Flags: []cli.Flag{all()}, Action: listRuns},
			one("show", "show a run and its agents", showRun, &cli.IntFlag{Name: "call", Usage: "show the prompt and the answer of agent `N`", DefaultText: "none"},
				toggle("ledger", "list its events, artifacts and receipts")),
			one("wait", "wait for a run to end, and exit as it did", waitRun, &cli.DurationFlag{Name: "timeout", Usage: "give up after `TIME`, with exit 3", DefaultText: "never"}),
			one("start", "start a draft", startDraft),
			one("pause", "start no more of a run's agents for now", steer(app.Pause)),
			one("resume", "let a paused run go on, or finish one that ended short", steer(app.Resume)),
			one("stop", "end a run; what it finished is kept", steer(app.Stop)),
			one("delete", "remove a run; its cached results stay", deleteRun),
			one("report", "write a scan's report in any format, or a workflow's as its value, markdown or html", reportRun, append(append(outputFlags(), filterFlags()...),
				toggle("full", "in text and markdown, show every finding in full"))...),
			one("verify", "check that a run's journal is as it was written", verifyRun, append(agentFlags(),
				toggle("contract", "judge a plan's contract again instead, on the work tree as it stands"))...),
			one("retry", "carry a workflow out again from where it failed or was blocked", retryRun, append(agentFlags(), permissionFlag(), detachFlag())...),
			one("accept", "complete a blocked run, though its contract does not pass", acceptRun, &cli.StringFlag{Name: "reason", Usage: "say in `TEXT` why the work may stand"}),
		},
	}
}

func listRuns(_ context.Context, c *cli.Command) error {
	if c.Args().Present() {
		return unknownCommand(c)
	}
	dir := "."
	if levelOf(c, "all").Bool("all") {
		dir = ""
	}
	runs, err := app.ListRuns(dir)
	if err != nil {
		return err
	}
	summaries := []journal.Summary{}
	for _, summary := range runs {
		summaries = append(summaries, summary)
	}
	if c.Bool("json") {
		return printJSON(summaries)
	}
	if len(summaries) == 0 {
		tell("no runs yet; `canvass scan` starts one")
		return nil
	}
	rows := [][]string{{"RUN", "STATUS", "WHAT", "AGENTS", "REUSED", "COST", "TIME", "OUTCOME"}}
	for _, s := range summaries {
		what := whatOf(s)
		if dir == "" {
			what += " (" + s.Repo + ")"
		}
		rows = append(rows, []string{s.ID, string(s.Status), what, fmt.Sprintf("%d/%d", s.Calls.Answered(), s.Calls.Total()), strconv.Itoa(s.Calls.Reused), costOf(s), words.Duration(s.Took()), s.Message})
	}
	return table(rows)
}

func whatOf(s journal.Summary) string {
	if s.Demo {
		return "DEMO " + s.Kind + " " + s.Title
	}
	return s.Kind + " " + s.Title
}

func reportRun(_ context.Context, c *cli.Command, folder journal.Folder) error {
	outputs, err := outputsFrom(c)
	if err != nil {
		return err
	}
	filter, err := filterFrom(c)
	if err != nil {
		return err
	}
	var filtered *report.Report
	if !filter.IsZero() {
		if filtered, err = filteredReport(folder, filter); err != nil {
			return err
		}
	}
	for i := range outputs {
		if c.Bool("json") && outputs[i].file == "" {
			outputs[i].format = report.JSON
		}
	}
	if summary, err := folder.Summary(); err == nil && summary.Demo { // a bare value has no room to say so
		tell("run %s was a DEMO: its answers are made up, and say nothing about the code", folder.ID())
	}
	return outputs.write(func(w io.Writer, format report.Format, style report.Style) error {
		style.Full = style.Full || c.Bool("full")
		if filtered != nil {
			return report.Write(w, format, filtered, style)
		}
		return runreport.Write(w, format, folder, style)
	})
}

func filterFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "severity", Usage: "keep only findings at or above `LEVEL`: low, medium, high or critical"},
		repeated("rule", "keep only findings of `RULE`; may be repeated"),
		repeated("path", "keep only findings that stand, or have a way in, under `PATH`; may be repeated"),
		repeated("state", "keep only findings in `STATE`: new, reopened, persisting, dismissed or fixed, or open for the first three; may be repeated"),
		&cli.StringFlag{Name: "since", Usage: "keep only findings first seen, reopened or fixed on `DATE` or later"},
	}
}

// filterFrom gives the paths as they were typed.
func filterFrom(c *cli.Command) (report.Filter, error) {
	filter, err := report.ParseFilter(c.StringSlice("state"), c.String("severity"), c.String("since"))
	if err != nil {
		return filter, fmt.Errorf("--%w", err)
	}
	filter.Rules, filter.Paths = c.StringSlice("rule"), c.StringSlice("path")
	return filter, nil
}

// filteredReport is a scan's report with only the findings that pass.
func filteredReport(folder journal.Folder, filter report.Filter) (*report.Report, error) {
	stored, err := app.FindScan(folder.ID(), ".", nil)
	if err != nil {
		return nil, fmt.Errorf("only a scan's findings can be filtered: %w", err)
	}
	filter, err = app.ResolveFilter(filter, stored, ".")
	return filter.Apply(&stored.Report), err
}

func verifyRun(ctx context.Context, c *cli.Command, folder journal.Folder) error {
	if c.Bool("contract") {
		return carryOutAgain(ctx, c, folder, app.VerifyRequest)
	}
	integrity, err := folder.Verify()
	switch {
	case err != nil:
		return err
	case c.Bool("json"):
		err = printJSON(integrity)
	case integrity.Verified:
		say("Run %s: all %d events are as they were written.", folder.ID(), integrity.Events)
	default:
		say("Run %s: line %d of its journal is wrong: %s.", folder.ID(), integrity.Line, integrity.Problem)
	}
	if err == nil && !integrity.Verified {
		return exitFindings
	}
	return err
}
