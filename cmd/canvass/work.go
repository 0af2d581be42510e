package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/urfave/cli/v3"

	"canvass/internal/app"
	"canvass/internal/inert"
	"canvass/internal/textfile"
	"canvass/runtime"
	"canvass/runtime/backend/host"
)

func workCommand() *cli.Command {
	return &cli.Command{
		Name:  "work",
		Usage: "be the agent of a run that was started with --agent host",
		Description: "Take a task with next, look things up with call, and answer with submit. Repeat until next says\n" +
			"that the run has ended. Several hosts may work on one run.",
		Commands: []*cli.Command{
			{
				Name: "next", Usage: "take a task; exit 1 if there is none", ArgsUsage: "[RUN]", Action: takes(0, 1, nextTask),
				Flags: []cli.Flag{
					jsonFlag(),
					&cli.DurationFlag{Name: "wait", Value: 20 * time.Second, Usage: "wait this `TIME` for a task"},
					&cli.DurationFlag{Name: "lease", Value: host.DefaultLease, Usage: "return the task to the queue after this `TIME` with no call"},
				},
			},
			{Name: "call", Usage: "call one of a task's tools", ArgsUsage: "TASK TOOL JSON", Action: takes(3, 3, callTool)},
			{Name: "submit", Usage: "answer a task; exit 1 if the answer is sent back", ArgsUsage: "TASK [ANSWER]  (default: standard input)", Flags: []cli.Flag{jsonFlag()}, Action: takes(1, 2, submitAnswer)},
		},
	}
}

func nextTask(ctx context.Context, c *cli.Command) error {
	work, err := app.NextTask(ctx, c.Args().First(), ".", host.NextInput{Wait: c.Duration("wait"), Lease: c.Duration("lease")})
	switch {
	case err != nil:
		return err
	case c.Bool("json"):
		err = printJSON(work)
	case work.Task != nil:
		say("Task %s (%s) of run %s. %d more wait now, and answers may add others.", work.ID, work.Role, work.Run, work.Waiting)
		fmt.Print("\n", inert.Text(work.Text("Call one with: canvass work call "+work.ID+" TOOL 'JSON'", "Send it on standard input to: canvass work submit "+work.ID)))
	case work.Status.Live():
		say("Run %s has no task free just now; ask again.", work.Run)
	default:
		say("Run %s has ended: %s. See `canvass runs report %s`.", work.Run, work.Status, work.Run)
	}
	if err == nil && work.Task == nil {
		return exitFindings
	}
	return err
}

func callTool(ctx context.Context, c *cli.Command) error {
	args := json.RawMessage(c.Args().Get(2))
	if !json.Valid(args) {
		return errors.New(`the tool's arguments must be JSON, such as '{"name": "escape"}'`)
	}
	text, err := app.CallTool(ctx, c.Args().First(), host.CallInput{Tool: c.Args().Get(1), Args: args})
	if err == nil {
		fmt.Println(inert.Text(strings.TrimRight(text, "\n")))
	}
	return err
}

func submitAnswer(ctx context.Context, c *cli.Command) error {
	answer := c.Args().Get(1)
	if answer == "" || answer == "-" {
		data, err := io.ReadAll(io.LimitReader(os.Stdin, runtime.MaxAnswerBytes+1))
		if err != nil {
			return err
		}
		answer = string(data)
		if len(data) <= runtime.MaxAnswerBytes { // the run refuses one that has been cut
			if answer, err = textfile.Decode("standard input", data); err != nil {
				return err
			}
		}
	}
	result, err := app.SubmitAnswer(ctx, c.Args().First(), answer)
	switch {
	case err != nil:
		return err
	case c.Bool("json"):
		err = printJSON(result)
	case result.Accepted:
		run, _, _ := strings.Cut(c.Args().First(), ".")
		say("Accepted. Take the next task with `canvass work next %s`.", run)
	case result.GivenUp:
		say("Not accepted, and there are no tries left: %s. Take the next task.", result.Problems[0])
	default:
		say("Not accepted. Mend this, and submit again:")
		for _, problem := range result.Problems {
			say("- %s", problem)
		}
	}
	if err == nil && !result.Accepted {
		return exitFindings
	}
	return err
}
