package main

import (
	"context"
	"os"
	"strconv"
	"time"

	"github.com/urfave/cli/v3"

	"canvass/internal/app"
	"canvass/scan/history"
)

func findingsCommand() *cli.Command {
	return &cli.Command{
		Name:        "findings",
		Usage:       "list what scans have found over time, and what became of it",
		Description: "It asks no agent. The list is of the branch that is checked out or, with --all, of each repository's default branch.",
		Flags: append(filterFlags(), toggle("all", "of every repository in the cache"),
			&cli.StringFlag{Name: "branch", Usage: "of the branch `NAME`"}, cacheFlag(), jsonFlag()),
		Action: takes(0, 0, listFindings),
	}
}

func listFindings(ctx context.Context, c *cli.Command) error {
	filter, err := filterFrom(c)
	if err != nil {
		return err
	}
	query := app.FindingsQuery{Dir: ".", All: c.Bool("all"), Branch: c.String("branch"), Cache: settings.Cache, Filter: filter}
	found, err := app.ListFindings(ctx, query)
	if err != nil {
		return err
	}
	for _, warning := range found.Warnings {
		tell("%s", warning)
	}
	switch {
	case len(found.Origins) == 0 && query.Branch != "":
		tell("no scan of the branch %s is known", query.Branch)
	case len(found.Origins) == 0 && !query.All:
		tell("no scan of this branch is known yet; `canvass scan` starts its history")
	case len(found.Origins) == 0:
		tell("no scan is known yet; `canvass scan` starts the history")
	case len(found.Rows) == 0 && !filter.IsZero():
		tell("there is no finding %s", filter)
	case len(found.Rows) == 0:
		tell("no scan has had a finding")
	}
	if c.Bool("json") {
		return history.WriteJSON(os.Stdout, found.Rows)
	} else if len(found.Rows) == 0 {
		return nil
	}
	return table(findingRows(found.Rows, query.All))
}

func findingRows(findings []history.Row, withRepository bool) [][]string {
	first := 1
	if withRepository {
		first = 0
	}
	rows := make([][]string, 0, 1+len(findings))
	rows = append(rows, []string{"REPOSITORY", "STATE", "SEVERITY", "ID", "FIRST SEEN", "RULE", "PLACE", "TITLE"}[first:])
	for i := range findings {
		f := &findings[i]
		rows = append(rows, []string{
			f.Origin.Repository, string(f.State), string(f.Severity), f.ID, f.FirstSeen().Format(time.DateOnly), f.Rule, f.Path + ":" + strconv.Itoa(f.Line), f.Title,
		}[first:])
	}
	return rows
}
