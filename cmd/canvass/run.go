package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"canvass/internal/app"
	"canvass/internal/textfile"
	"canvass/journal"
	"canvass/runtime/workflow"
)

func runCommand() *cli.Command {
	return &cli.Command{
		Name:      "run",
		Usage:     "run a workflow, and print its value as JSON",
		ArgsUsage: "FILE|NAME [MESSAGE]",
		Description: "FILE is a script (.js), a task plan (.json, .yaml) or a flow (SKILL.md, or a folder of skills), which takes a MESSAGE.\n" +
			"NAME is a workflow in .canvass/workflows or .claude/workflows, the repository's or your own.\n\n" +
			"Exit status: 0 done, 1 the workflow failed, 2 wrong usage or a bad file, 3 incomplete or blocked.",
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "args", Usage: "give the workflow `JSON` as its input; @FILE reads it from a file"},
			permissionFlag(),
			&cli.StringFlag{Name: "resume", Usage: "go on with `RUN`, paying only for what it has not done; FILE may be edited or left out"},
			&cli.IntSliceFlag{Name: "redo", Usage: "with --resume, run agent `N` again, even if it wrote; may be repeated"},
			&cli.Int64Flag{Category: "Limits", Name: "token-budget", Usage: "start no agent after `N` output tokens", DefaultText: "none"},
			toggle("check", "validate the workflow and say what it is; run nothing"),
			toggle("review", "make a draft to review before it starts, and print its id"),
			toggle("demo", "run on made-up answers, which cost nothing"),
			detachFlag(),
		}, agentFlags()),
		Action: runWorkflow,
	}
}

func runWorkflow(ctx context.Context, c *cli.Command) error {
	request, run, err := workflowRequest(c)
	switch {
	case err != nil:
		return err
	case c.Bool("check"):
		meta, err := request.Workflow.Check(ctx)
		if err != nil {
			return err
		}
		return printJSON(meta)
	case c.Bool("review"):
		if run, err = app.NewDraft(ctx, request); err == nil {
			say("%s", run.ID())
			_, err = showUnseenCommands(ctx, c, request)
			tell("this draft has spent nothing; review it in `canvass dashboard`, or start it with `canvass runs start %s`", run.ID())
		}
		return err
	case c.Bool("detach"):
		if err := askAboutCommands(ctx, c, request); err != nil {
			return err
		}
		return detach(request, run)
	}
	return carryOut(ctx, c, request, run)
}

// carryOut runs a workflow in this process, in the given run or else a new one.
func carryOut(ctx context.Context, c *cli.Command, request app.Request, run journal.Folder) error {
	if err := askAboutCommands(ctx, c, request); err != nil {
		return err
	}
	if run != "" {
		if err := os.Chdir(request.Cwd); err != nil {
			return err
		}
	}
	var out console
	request.Folder = run
	outcome, err := app.Run(ctx, request, out.handler(ctx, c))
	if err != nil {
		return err
	}
	summary := out.atEnd
	summary.Calls.Started -= out.atStart.Calls.Started // what a resume did is what matters now
	return conclude(summary, outcome)
}

// workflowRequest reads the command line. The run is "" unless one is resumed.
func workflowRequest(c *cli.Command) (request app.Request, run journal.Folder, err error) {
	changes := app.Changes{Settings: settings, OutputTokens: c.Int64("token-budget"), Redo: c.IntSlice("redo")}
	least := 1
	switch resuming := c.IsSet("resume"); {
	case changes.OutputTokens < 0:
		return request, "", errors.New("--token-budget cannot be negative; leave it out for none")
	case resuming && (c.Bool("review") || c.Bool("demo")):
		return request, "", errors.New("--review and --demo make a new run, so neither goes with --resume")
	case resuming && c.String("resume") == "":
		return request, "", errors.New("--resume needs a run's id; `canvass runs list` shows them")
	case resuming:
		least = 0
	case c.IsSet("redo"):
		return request, "", errors.New("--redo names an agent of the run that --resume goes on with")
	}
	if err := wantArgs(c, least, 1+least); err != nil {
		return request, "", err
	}
	if changes.Args, err = argsFrom(c); err != nil {
		return request, "", err
	}
	if c.Args().Present() {
		if changes.Source, err = app.ResolveWorkflow(app.WorkflowRef{Path: c.Args().First()}, "."); err != nil {
			return request, "", err
		}
	}
	if !c.IsSet("resume") {
		named := changes.Source
		named.Args, named.OutputTokens, named.Demo = changes.Args, changes.OutputTokens, c.Bool("demo")
		if c.NArg() > 1 && named.Kind == app.FlowKind {
			err = named.Tell(c.Args().Get(1))
		} else {
			err = wantArgs(c, 1, 1)
		}
		return app.Request{Settings: changes.Settings, Workflow: named}, "", err
	}
	if run, err = app.FindRun(c.String("resume"), "."); err != nil {
		return request, "", err
	}
	request, err = app.ResumeRequest(run, changes)
	return request, run, err
}

func argsFrom(c *cli.Command) (json.RawMessage, error) {
	text := c.String("args")
	if path, ok := strings.CutPrefix(text, "@"); ok {
		var err error
		if text, err = textfile.Read(path); err != nil {
			return nil, fmt.Errorf("--args: %w", err)
		}
	}
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	var args json.RawMessage
	if err := json.Unmarshal([]byte(text), &args); err != nil {
		return nil, fmt.Errorf(`--args must be JSON, such as '{"dir": "src"}' or '"some text"': %w`, err)
	}
	return args, nil
}

// conclude prints a workflow's value, and says how its run ended.
func conclude(summary journal.Summary, outcome workflow.Outcome) error {
	if outcome.Value != nil {
		if err := printJSON(outcome.Value); err != nil {
			return fmt.Errorf("%w%w", err, afterSpending)
		}
	}
	tell("run %s %s: %d run, %d reused, %s in all", summary.ID, outcome.Status, summary.Calls.Started, summary.Calls.Reused, costOf(summary))
	switch outcome.Status {
	case journal.Completed:
		return nil
	case journal.Blocked:
		return fmt.Errorf("%s\nmend the work and `canvass runs verify --contract %s`, have it repaired again with `canvass runs retry %[2]s`, or `canvass runs accept %[2]s --reason TEXT`%w",
			outcome.Message, summary.ID, exitIncomplete)
	}
	goOn := "run --resume"
	if summary.Kind == app.TasksKind { // a resume gives up on a task that has been interrupted too often
		goOn = "runs retry"
	}
	return fmt.Errorf("%s\n`canvass runs show %s` has the details, and `canvass %s %s` does what is left%w",
		outcome.Message, summary.ID, goOn, summary.ID, exitCode(app.WorkflowExit(outcome.Status)))
}
