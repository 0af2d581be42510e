package main

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"canvass/cmd/internal/launch"
	"canvass/cmd/internal/runreport"
	"canvass/internal/inert"
	"canvass/journal"
	"canvass/scan/report"
)

func jsonFlag() cli.Flag {
	return &cli.BoolFlag{Name: "json", Usage: "print JSON", DisableDefaultText: true}
}

// wantsJSON looks up the chain of commands, so that `runs --json list` works too.
func wantsJSON(c *cli.Context) bool {
	for _, level := range c.Lineage() {
		if level.Command != nil && level.Bool("json") {
			return true
		}
	}
	return false
}

func runsCommand() *cli.Command {
	listFlags := func() []cli.Flag {
		return []cli.Flag{jsonFlag(), &cli.BoolFlag{Name: "all", Usage: "of every repository", DisableDefaultText: true}}
	}
	one := func(name, usage string, action func(*cli.Context, journal.Folder) error, flags ...cli.Flag) *cli.Command {
		return &cli.Command{Name: name, Usage: usage, ArgsUsage: "[RUN]", Flags: append(flags, jsonFlag()), Action: func(c *cli.Context) error {
			if err := wantArgs(c, 0, 1); err != nil {
				return err
			}
			folder, err := launch.FindRun(c.Args().First(), ".")
			if err != nil {
				return err
			}
			return action(c, folder)
		}}
	}
	return &cli.Command{
		Name:        "runs",
		Usage:       "list, inspect and steer runs",
		Description: "RUN is an id, or the start or the end of one. The default is this repository's last run.",
		Flags:       listFlags(),
		Action:      listRuns,
		Subcommands: []*cli.Command{
			{Name: "list", Usage: "list this repository's runs, newest first", Flags: listFlags(), Action: listRuns},
			one("show", "show a run and its agents", showRun, &cli.IntFlag{Name: "call", Usage: "show the prompt and the answer of agent `N`", DefaultText: "none"},
				&cli.BoolFlag{Name: "ledger", Usage: "list its events, artifacts and receipts", DisableDefaultText: true}),
			one("wait", "wait for a run to end, and exit as it did", waitRun, &cli.DurationFlag{Name: "timeout", Usage: "give up after `TIME`, with exit 3", DefaultText: "never"}),
			one("start", "start a draft", startDraft),
			one("pause", "start no more of a run's agents for now", steer(launch.Pause)),
			one("resume", "let a paused run go on, or finish one that ended short", steer(launch.Resume)),
			one("stop", "end a run; what it finished is kept", steer(launch.Stop)),
			one("delete", "remove a run; its cached results stay", deleteRun),
			one("report", "write a scan's report in any format, or a workflow's as its value, markdown or html", reportRun, outputFlags()...),
			one("verify", "check that a run's journal is as it was written", verifyRun, append(agentFlags(),
				&cli.BoolFlag{Name: "contract", Usage: "judge a plan's contract again instead, on the work tree as it stands", DisableDefaultText: true})...),
			one("retry", "carry a workflow out again from where it failed or was blocked", retryRun, append(agentFlags(), permissionFlag(), detachFlag())...),
			one("accept", "complete a blocked run, though its contract does not pass", acceptRun, &cli.StringFlag{Name: "reason", Usage: "say in `TEXT` why the work may stand"}),
		},
	}
}

func listRuns(c *cli.Context) error {
	if c.Args().Present() {
		return unknownCommand(c)
	}
	runs, err := launch.Runs()
	if err != nil {
		return err
	}
	root := ""
	if !c.Bool("all") {
		if root, err = launch.RepoRoot("."); err != nil {
			return err
		}
	}
	summaries := []journal.Summary{}
	for _, summary := range runs.List(root) {
		summaries = append(summaries, summary)
	}
	if wantsJSON(c) {
		return printJSON(summaries)
	}
	if len(summaries) == 0 {
		tell("no runs yet; `canvass scan` starts one")
		return nil
	}
	rows := [][]string{{"RUN", "STATUS", "WHAT", "AGENTS", "REUSED", "COST", "TIME", "OUTCOME"}}
	for _, s := range summaries {
		what := whatOf(s)
		if root == "" {
			what += " (" + s.Repo + ")"
		}
		rows = append(rows, []string{s.ID, string(s.Status), what, strconv.Itoa(s.Calls.Started), strconv.Itoa(s.Calls.Reused), costOf(s), runreport.Took(s.Started, s.Updated), s.Message})
	}
	return table(rows)
}

func whatOf(s journal.Summary) string {
	if s.Demo {
		return "DEMO " + s.Kind + " " + s.Title
	}
	return s.Kind + " " + s.Title
}

func showRun(c *cli.Context, folder journal.Folder) error {
	view, err := folder.View()
	switch {
	case err != nil:
		return err
	case c.Bool("ledger"):
		return showLedger(c, folder)
	case c.IsSet("call"):
		return showCall(folder, view, c.Int("call"))
	case wantsJSON(c):
		return printJSON(view)
	}
	err = table([][]string{
		{"Run", view.ID + ": " + whatOf(view.Summary)},
		{"Status", strings.TrimSuffix(string(view.Status)+": "+view.Message, ": ")},
		{"Repository", view.Repo},
		{"Agent", strings.TrimSpace(view.Agent + " " + view.Model)},
		{"Started", view.Started.Local().Format(time.DateTime) + ", for " + runreport.Took(view.Started, view.Updated)},
		{"Agents", fmt.Sprintf("%d done, %d failed, %d reused", view.Calls.Done, view.Calls.Failed, view.Calls.Reused)},
		{"Cost", costOf(view.Summary) + ", with a cap of " + view.Cap},
		{"Folder", string(folder)},
	})
	for _, line := range view.Logs {
		say("log: %s", line)
	}
	rows := [][]string{{}, {"N", "PHASE", "STATUS", "TOOLS", "TOKENS", "TIME", "LABEL"}}
	for _, call := range view.List {
		if call.Status == journal.Reused {
			continue
		}
		tokens := "-"
		if call.Usage != nil {
			tokens = strconv.FormatInt(call.Usage.Tokens(), 10)
		}
		label := strings.TrimSuffix(call.Label+": "+call.Error, ": ")
		rows = append(rows, []string{strconv.Itoa(call.Number), call.Phase, string(call.Status), strconv.Itoa(len(call.Tools)), tokens, cmp.Or(runreport.Took(call.Started, call.Ended), "-"), label})
	}
	if len(rows) == 2 {
		return err
	}
	return cmp.Or(err, table(rows))
}

func showCall(folder journal.Folder, view *journal.View, number int) error {
	if number < 1 || number > len(view.List) {
		return fmt.Errorf("run %s has agents 1 to %d", view.ID, len(view.List))
	}
	call := view.List[number-1]
	for _, part := range []struct {
		title string
		text  journal.Text
	}{{"System", call.System}, {"Prompt", call.Prompt}, {"Answer", call.Answer}} {
		text, err := folder.Read(part.text)
		if err != nil {
			return err
		}
		if part.title == "Answer" {
			for _, tool := range call.Tools {
				say("──── Tool: %s", tool)
			}
		}
		fmt.Printf("──── %s\n%s\n", part.title, inert.Text(text))
	}
	if call.Error != "" {
		say("──── Failed (%s): %s", call.Failure, call.Error)
	}
	return nil
}

func reportRun(c *cli.Context, folder journal.Folder) error {
	outputs, err := outputsFrom(c)
	if err != nil {
		return err
	}
	writers := map[report.Format]runreport.Writer{}
	for i := range outputs { // all are opened first, so that a refusal empties no file
		if wantsJSON(c) && outputs[i].file == "" {
			outputs[i].format = report.JSON
		}
		if writers[outputs[i].format], err = runreport.Open(folder, outputs[i].format); err != nil {
			return err
		}
	}
	return outputs.write(func(w io.Writer, format report.Format, style report.Style) error { return writers[format](w, style) })
}

func verifyRun(c *cli.Context, folder journal.Folder) error {
	if c.Bool("contract") {
		return verifyContract(c, folder)
	}
	integrity, err := folder.Verify()
	switch {
	case err != nil:
		return err
	case wantsJSON(c):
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
