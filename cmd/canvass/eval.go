package main

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v3"

	"canvass/internal/app"
	"canvass/internal/words"
	"canvass/scan/eval"
)

func evalCommand() *cli.Command {
	return &cli.Command{
		Name:      "eval",
		Usage:     "measure scans and models against known bugs",
		ArgsUsage: "LABELS",
		Description: "LABELS is a table with the columns repo, commit, path, line and end_line. Rows of one tree that\n" +
			"share a column advisory are one bug, which counts if any of them does. With --agent none or\n" +
			"--dry-run it gives the selectors' recall; with an agent, also recall, precision and cost.",
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "repos", Usage: "find each tree in a clone at `DIR`/REPO, or in the folder DIR/REPO/COMMIT", DefaultText: "the folder of LABELS"},
			toggle("dry-run", "measure the selectors only"),
			jsonFlag(),
		}, scanFlags(), agentFlags()),
		Action: takes(1, 1, runEval),
	}
}

func runEval(ctx context.Context, c *cli.Command) error {
	var out console
	request := app.Request{Settings: settings, Scan: &app.ScanRequest{All: c.Bool("all")}}
	scores, err := app.Eval(ctx, request, app.EvalRequest{Labels: c.Args().First(), Repos: c.String("repos"), DryRun: c.Bool("dry-run")}, out.handler(ctx, c))
	if err != nil {
		return out.failure(err)
	}
	total := eval.Total(scores)
	if c.Bool("json") {
		err = printJSON(struct {
			Total eval.Score   `json:"total"`
			Trees []eval.Score `json:"trees"`
		}{total, scores})
	} else {
		err = printScores(scores, total)
	}
	if err == nil && total.Review != nil && !total.Review.Complete {
		tell("some sites were not reviewed, so these figures are too low; run it again to finish")
		return exitIncomplete
	}
	return err
}

func printScores(scores []eval.Score, total eval.Score) error {
	ratio := func(part, whole int) string {
		if whole == 0 {
			return "-"
		}
		return fmt.Sprintf("%d/%d (%.0f%%)", part, whole, 100*float64(part)/float64(whole))
	}
	trees := map[string]int{}
	for _, s := range scores {
		trees[s.Repo]++
	}
	name := func(s eval.Score) string {
		if trees[s.Repo] > 1 {
			return fmt.Sprintf("%s@%.10s", s.Repo, s.Commit)
		}
		return s.Repo
	}
	rows := [][]string{{"TREE", "SELECTED", "SITES", "SITE BYTES"}}
	total.Repo = "all"
	if total.Review != nil {
		rows[0] = append(rows[0], "RECALL", "PRECISION", "AGENTS", "COST")
	}
	for _, s := range append(scores, total) {
		row := []string{name(s), ratio(s.Selected, s.Labels), strconv.Itoa(s.Sites), strconv.FormatInt(s.SiteBytes, 10)}
		if r := s.Review; r != nil {
			cost := "unknown"
			if r.Usage.USD != nil {
				cost = words.Dollars(*r.Usage.USD)
			}
			row = append(row, ratio(r.Found, s.Labels), ratio(r.Labelled, r.Findings), strconv.Itoa(r.Usage.Agents), cost)
		}
		rows = append(rows, row)
	}
	err := table(rows)
	for _, s := range scores {
		list := func(what string, labels []eval.Label) {
			for _, label := range labels {
				say("%s", strings.TrimSpace(fmt.Sprintf("%s: %s %s:%d %s", what, name(s), label.Path, label.Line, label.Advisory)))
			}
		}
		list("in no site", s.Unselected)
		if s.Review != nil {
			list("not found", s.Review.Missed)
			list("not labelled", s.Review.Unlabelled)
		}
	}
	return err
}
