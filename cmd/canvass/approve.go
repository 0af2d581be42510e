package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"canvass/internal/app"
	"canvass/journal"
)

var errNotAllowed = errors.New("nothing was started")

// askAboutCommands shows a workflow's commands at a terminal, and approves them on
// a yes. Elsewhere it does nothing, and the run is refused.
func askAboutCommands(c *cli.Context, request app.Request) error {
	if !canAsk() {
		return nil
	}
	shown, err := showUnseenCommands(c, request)
	if err != nil || len(shown) == 0 {
		return err
	} else if !confirm(c.Context, "Let it?") {
		return errNotAllowed
	}
	request.Workflow.Approve(shown)
	return nil
}

func showUnseenCommands(c *cli.Context, request app.Request) ([]string, error) {
	unseen, err := request.UnseenCommands(c.Context)
	if len(unseen) > 0 {
		tell("it runs these commands, as you:")
		fmt.Fprint(os.Stderr, app.ListCommands(unseen))
	}
	return unseen, err
}

func startDraft(c *cli.Context, run journal.Folder) error {
	if !c.Args().Present() {
		return errors.New("name the draft to start")
	}
	request, err := app.LoadRequest(run)
	if err != nil {
		return err
	}
	shown, err := showUnseenCommands(c, request)
	if err != nil {
		return err
	} else if len(shown) > 0 && canAsk() && !confirm(c.Context, "Let it?") {
		return errNotAllowed
	}
	if err := app.StartDraft(run, request.Digest(), shown...); err != nil {
		return err
	}
	return sayStatusOf(c, run)
}
