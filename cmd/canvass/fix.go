package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"canvass/internal/app"
	"canvass/internal/words"
	"canvass/scan/fix"
)

func fixCommand() *cli.Command {
	return &cli.Command{
		Name:      "fix",
		Usage:     "have agents fix a scan's findings, on a branch of their own",
		ArgsUsage: "[ID]...",
		Description: "A fix counts only if the check passes and a rescan no longer has the finding, and has no new one.\n" +
			"Your work tree, index and branch are never touched. Run it again to continue the branch.\n\n" +
			"Exit status: 0 all fixed, 1 some not, 2 wrong usage or a check that already fails, 3 incomplete.",
		Flags: slices.Concat([]cli.Flag{
			runFlag(),
			repeated("rule", "fix only findings of `RULE`"),
			repeated("path", "fix only findings under `PATH`"),
			&cli.StringFlag{Name: "instructions", Usage: "tell each agent `TEXT`"},
			&cli.StringFlag{Name: "setup", Usage: "run `COMMAND` first in each new checkout"},
			&cli.StringFlag{Name: "check", Usage: "keep a fix only if `COMMAND` passes"},
			&cli.StringFlag{Name: "branch", Value: fix.DefaultBranch, Usage: "put the fixes on `NAME`"},
			parsedSetting("Agents", "permission", setPermission, "what agents may do in their checkouts: `LEVEL` edit or shell (default: edit)"),
			toggle("dry-run", "show what each agent would get; run none"),
			jsonFlag(),
		}, agentFlags()),
		Action: runFix,
	}
}

func runFix(ctx context.Context, c *cli.Command) error {
	var out console
	result, err := app.Fix(ctx, app.Request{Settings: settings, Fix: &app.FixRequest{
		Run: c.String("run"), IDs: c.Args().Slice(), Rules: c.StringSlice("rule"), Paths: c.StringSlice("path"), DryRun: c.Bool("dry-run"),
		Branch: c.String("branch"), Instructions: c.String("instructions"), Setup: c.String("setup"), Check: c.String("check"),
	}}, out.handler(ctx, c))
	if result != nil {
		err = errors.Join(err, printFix(c, result))
	}
	switch {
	case errors.Is(err, fix.ErrBaseFails):
		return fmt.Errorf("mend the check or the set-up first: %w", err)
	case err != nil || c.Bool("dry-run"):
		return out.failure(err)
	case !result.Complete:
		return exitIncomplete
	case len(result.Unfixed) > 0:
		return exitFindings
	}
	return nil
}

func printFix(c *cli.Command, result *fix.Result) error {
	if c.Bool("json") {
		return printJSON(result)
	}
	for _, o := range result.Fixed {
		say("fixed      %s  %s:%d  %s (%.10s)", o.ID, o.Path, o.Line, o.Title, o.Commit)
	}
	for _, o := range result.Unfixed {
		if o.Reason == "" {
			agent := slices.IndexFunc(result.Groups, func(ids []string) bool { return slices.Contains(ids, o.ID) })
			say("agent %-4d %s  %s:%d  %s", agent+1, o.ID, o.Path, o.Line, o.Title)
			continue
		}
		say("not fixed  %s  %s:%d  %s", o.ID, o.Path, o.Line, o.Title)
		for line := range strings.SplitSeq(o.Reason, "\n") {
			say("           %s", line)
		}
	}
	total := words.Count(len(result.Fixed)+len(result.Unfixed), "finding")
	switch {
	case c.Bool("dry-run"):
		say("Dry run: %s would work on %s.", words.Count(len(result.Groups), "agent"), words.Count(len(slices.Concat(result.Groups...)), "finding"))
	case len(result.Fixed) > 0:
		say("%d of %s fixed on %s. Review them with `git log -p HEAD..%s`.", len(result.Fixed), total, result.Branch, result.Branch)
	default:
		say("0 of %s fixed.", total)
	}
	return nil
}
