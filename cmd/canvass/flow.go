package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/urfave/cli/v3"

	"canvass/internal/app"
	"canvass/internal/inert"
	"canvass/journal"
	"canvass/runtime/workflow"
	"canvass/runtime/workflow/flow"
)

func flowCommand() *cli.Command {
	return &cli.Command{
		Name:        "flow",
		Usage:       "explain, answer or approve a flow: steps that a model cannot talk its way past",
		Description: "`canvass run SKILL.md` starts one.",
		Commands: []*cli.Command{
			{Name: "explain", Usage: "print each step, every way through, and what must hold before each changing tool", ArgsUsage: "SKILL.md|FOLDER", Action: takes(1, 1, explainFlow)},
			{Name: "answer", Usage: "answer a waiting flow's questions, as its user", ArgsUsage: "[RUN]", Action: takes(0, 1, answerFlow)},
			{
				Name: "approve", Usage: "answer a flow's request to a role; with no RUN, list the open requests", ArgsUsage: "[RUN]", Action: takes(0, 1, approveFlow),
				Description: "It shows the request, and reads yes or no from standard input.",
				Flags:       []cli.Flag{&cli.StringFlag{Name: "request", Usage: "answer only if the open request is still `ID`"}, jsonFlag()},
			},
		},
	}
}

func explainFlow(_ context.Context, c *cli.Command) error {
	request, err := app.ResolveWorkflow(app.WorkflowRef{Path: c.Args().First()}, ".")
	if err != nil {
		return err
	}
	program, err := request.Flow()
	if err == nil {
		fmt.Print(inert.Text(program.Explain()))
	}
	return err
}

func answerFlow(ctx context.Context, c *cli.Command) error {
	run, err := app.LiveFlow(c.Args().First(), ".")
	if err != nil {
		return err
	}
	if unanswered, err := converse(ctx, run, true); err != nil {
		return err
	} else if unanswered != nil {
		return fmt.Errorf("run %s still waits for an answer to: %s%w", run.ID(), unanswered.Text, exitIncomplete)
	}
	summary, err := app.Wait(ctx, run)
	if err != nil {
		return err
	}
	value, _ := app.LoadResult(run) // one that ended short has none
	return conclude(summary, workflow.Outcome{Value: value, Status: summary.Status, Message: summary.Message})
}

func approveFlow(ctx context.Context, c *cli.Command) error {
	if !c.Args().Present() {
		return listApprovals(ctx, c)
	}
	run, err := app.LiveFlow(c.Args().First(), ".")
	if err != nil {
		return err
	}
	q, err := flow.NextQuestion(ctx, run, 0)
	switch {
	case err != nil:
		return err
	case q == nil || q.Kind != flow.Approval:
		return fmt.Errorf("run %s has no open request; it may have been answered or withdrawn", run.ID())
	case c.IsSet("request") && c.String("request") != q.ID:
		return fmt.Errorf("request %s is not open; the run now waits for request %s", c.String("request"), q.ID)
	}
	tell("request %s to %s", q.ID, q.Role)
	showActions(q)
	words, ok := readLine(ctx, q.Text+" [yes/no]", false)
	if !ok {
		return errors.Join(fmt.Errorf("nothing was answered%w", exitIncomplete), ctx.Err())
	}
	if err := flow.FromApprover.Send(ctx, run, flow.Reply{Question: q.ID, Words: words}); err != nil {
		return err
	}
	say("Request %s is answered: %s.", q.ID, words)
	return nil
}

func listApprovals(ctx context.Context, c *cli.Command) error {
	runs, err := app.Runs()
	if err != nil {
		return err
	}
	var summaries []journal.Summary
	for _, summary := range runs.List("") {
		summaries = append(summaries, summary)
	}
	waiting := app.Approvals(ctx, runs, summaries)
	if c.Bool("json") {
		return printJSON(waiting)
	} else if len(waiting) == 0 {
		say("No request is open.")
		return nil
	}
	rows := [][]string{{"RUN", "REQUEST", "ROLE", "FLOW", "QUESTION"}}
	for _, w := range slices.Backward(waiting) {
		rows = append(rows, []string{w.Run.ID, w.Question.ID, w.Question.Role, w.Run.Title, w.Question.Text})
	}
	return table(rows)
}
