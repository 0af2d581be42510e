package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/urfave/cli/v3"

	"canvass/internal/app"
	"canvass/journal"
)

// askAboutCommands shows a workflow's commands at a terminal, and approves them on
// a yes. Elsewhere it does nothing, and the run is refused.
func askAboutCommands(ctx context.Context, c *cli.Command, request app.Request) error {
	if !canAsk() {
		return nil
	}
	shown, err := confirmCommands(ctx, c, request)
	if err == nil && len(shown) > 0 {
		request.Workflow.Approve(shown)
	}
	return err
}

// confirmCommands shows the commands that the user has not seen, and at a terminal asks for a yes.
func confirmCommands(ctx context.Context, c *cli.Command, request app.Request) (shown []string, err error) {
	shown, err = showUnseenCommands(ctx, c, request)
	if err == nil && len(shown) > 0 && canAsk() && !confirm(ctx, "Let it?") {
		err = errors.New("nothing was started")
	}
	return shown, err
}

func showUnseenCommands(ctx context.Context, c *cli.Command, request app.Request) ([]string, error) {
	unseen, err := request.UnseenCommands(ctx)
	if len(unseen) > 0 {
		tell("it runs these commands, as you:")
		fmt.Fprint(os.Stderr, app.ListCommands(unseen))
	}
	return unseen, err
}

func startDraft(ctx context.Context, c *cli.Command, run journal.Folder) error {
	if !c.Args().Present() {
		return errors.New("name the draft to start")
	}
	request, err := app.LoadWorkflow(run)
	if err != nil {
		return err
	}
	terms, err := app.TermsOf(ctx, request)
	if err != nil {
		return err
	}
	tell("%s, permission %s", terms, terms.Permission)
	commands, err := confirmCommands(ctx, c, request)
	if err != nil {
		return err
	}
	if err := app.StartDraft(run, app.Review{Digest: request.Digest(), Terms: terms, Commands: commands}); err != nil {
		return err
	}
	return sayStatusOf(c, run)
}
