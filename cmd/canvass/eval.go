package main

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/urfave/cli/v2"

	"canvass/cmd/internal/launch"
	"canvass/runtime"
	"canvass/scan/eval"
	"canvass/scan/report"
)

func evalCommand() *cli.Command {
	return &cli.Command{
		Name:      "eval",
		Usage:     "measure scans and models against known bugs",
		ArgsUsage: "LABELS",
		Description: "LABELS is a table with the columns repo, commit, path, line and end_line. With --agent none or\n" +
			"--dry-run it gives the selectors' recall; with an agent, also recall, precision and cost.",
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "repos", Usage: "find each tree at `DIR`/REPO/COMMIT or DIR/REPO", DefaultText: "the folder of LABELS"},
			toggle("dry-run", "measure the selectors only"),
			jsonFlag(),
		}, scanFlags(), agentFlags()),
		Action: runEval,
	}
}

func runEval(c *cli.Context) error {
	if err := wantArgs(c, 1, 1); err != nil {
		return err
	}
	settings, err := settingsFrom(c)
	if err != nil {
		return err
	}
	file, err := os.Open(c.Args().First())
	if err != nil {
		return err
	}
	defer file.Close()
	trees, err := eval.ReadLabels(file.Name(), file)
	if err != nil {
		return err
	}
	requests := make([]launch.Request, len(trees))
	for i, tree := range trees {
		requests[i] = launch.Request{Settings: settings, Scan: &launch.ScanRequest{All: c.Bool("all"), NoNotes: true}}
		if requests[i].Path, requests[i].Scan.Rev, err = findTree(cmp.Or(c.String("repos"), filepath.Dir(file.Name())), tree); err != nil {
			return err
		}
	}
	var scores []eval.Score
	var spent runtime.Spent
	for i, tree := range trees {
		requests[i].Spent = spent // one cap holds for all the trees
		score, used, err := scoreTree(c, requests[i], tree, i == 0)
		if err != nil {
			return fmt.Errorf("%s: %w", requests[i].Path, err)
		}
		scores, spent = append(scores, score), used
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

// findTree returns the folder of a labelled tree, and its commit if the folder is
// a repository rather than an export of that commit.
func findTree(repos string, tree eval.Tree) (dir, rev string, err error) {
	if tree.Repo == "" {
		return ".", tree.Commit, nil
	}
	dir = filepath.Join(repos, tree.Repo)
	if _, err := os.Stat(filepath.Join(dir, tree.Commit)); err == nil {
		return filepath.Join(dir, tree.Commit), "", nil
	} else if _, err := os.Stat(dir); err != nil {
		return "", "", fmt.Errorf("%s is not at %s; clone it there, or give --repos", tree.Repo, dir)
	}
	for _, marker := range []string{".git", "HEAD"} {
		if _, err := os.Stat(filepath.Join(dir, marker)); err == nil {
			rev = tree.Commit
		}
	}
	return dir, rev, nil
}

func scoreTree(c *cli.Context, request launch.Request, tree eval.Tree, first bool) (eval.Score, runtime.Spent, error) {
	s, err := launch.OpenScan(c.Context, request)
	if err != nil {
		return eval.Score{}, request.Spent, err
	}
	defer s.Close()
	if first {
		introduce(c, s.Workspace)
	}
	for i, label := range tree.Labels {
		tree.Labels[i].Path = path.Join(s.Path(), label.Path)
		if _, ok := s.Head.Lookup(tree.Labels[i].Path); !ok {
			tell("%s has no file %s, so its label counts as missed", request.Path, label.Path)
		}
	}
	plan, err := s.Prepare(c.Context)
	if err != nil {
		return eval.Score{}, request.Spent, err
	}
	score := eval.Selection(tree.Labels, plan.DryRun())
	if score.Repo = cmp.Or(tree.Repo, "."); !s.Run.HasAgent() || c.Bool("dry-run") {
		return score, request.Spent, nil
	}
	r, err := executePlan(c.Context, s, plan)
	if err == nil {
		score.Review = eval.Findings(tree.Labels, r)
	}
	return score, s.Run.Spent(), err
}

func printScores(scores []eval.Score, total eval.Score) error {
	ratio := func(part, whole int) string {
		if whole == 0 {
			return "-"
		}
		return fmt.Sprintf("%d/%d (%.0f%%)", part, whole, 100*float64(part)/float64(whole))
	}
	rows := [][]string{{"TREE", "SELECTED", "SITES", "SITE BYTES"}}
	if total.Repo = "all"; total.Review != nil {
		rows[0] = append(rows[0], "RECALL", "PRECISION", "AGENTS", "COST")
	}
	for _, s := range append(scores, total) {
		row := []string{s.Repo, ratio(s.Selected, s.Labels), strconv.Itoa(s.Sites), strconv.FormatInt(s.SiteBytes, 10)}
		if r := s.Review; r != nil {
			cost := "unknown"
			if r.Usage.USD != nil {
				cost = report.Dollars(*r.Usage.USD)
			}
			row = append(row, ratio(r.Found, s.Labels), ratio(r.Labelled, r.Findings), strconv.Itoa(r.Usage.Agents), cost)
		}
		rows = append(rows, row)
	}
	err := table(rows)
	for _, s := range scores {
		list := func(what string, labels []eval.Label) {
			for _, label := range labels {
				say("%s: %s %s:%d", what, s.Repo, label.Path, label.Line)
			}
		}
		if list("in no site", s.Unselected); s.Review != nil {
			list("not found", s.Review.Missed)
			list("not labelled", s.Review.Unlabelled)
		}
	}
	return err
}
