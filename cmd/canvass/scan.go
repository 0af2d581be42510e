package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/urfave/cli/v3"

	"canvass/internal/app"
	"canvass/internal/words"
	"canvass/scan"
	"canvass/scan/report"
)

func scanCommand() *cli.Command {
	return &cli.Command{
		Name:      "scan",
		Usage:     "review a repository, or a change to it",
		ArgsUsage: "[PATH]...",
		Description: "The paths pick the repository and limit the sites; agents can still read all of it.\n\n" +
			"Exit status: 0 done, 1 findings at or above --fail-on, 2 wrong usage, 3 incomplete.",
		Flags: slices.Concat([]cli.Flag{
			setting("", "goal", nil, "have an agent plan a scan for `TEXT`, and run it"),
			likeFlag(),
			setting("", "base", nil, "review the change since `REV`; auto finds it in CI"),
			toggle("dry-run", "show the sites and the likely cost; run no agent"),
			setting("", "fail-on", &settings.FailOn, "exit 1 on findings of `SEVERITY` or above (default: none; with --base, high)"),
			settingToggle("", "accept-dismissals", nil, "let the change's own dismissals pass the gate"),
			setting("", "part", nil, "review only the share `I/N` of the shards, into the cache"),
			&cli.StringFlag{Name: "rev", Usage: "scan the commit `REV`, not the work tree"},
			repeated("rule", "run only the rule `ID`; may be repeated"),
			repeated("exclude", "leave out the files that match `GLOB`; may be repeated"),
			repeated("import", "verify another scanner's alerts in the SARIF `FILE`; may be repeated"),
			&cli.StringFlag{Name: "pulls", Hidden: true}, // from the programs in action/
			detachFlag(),
		}, scanFlags(), outputFlags(), agentFlags()),
		Action: runScan,
	}
}

func scanNameFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "scan", Config: trimmed, Usage: "run the scan `NAME` or file; may be repeated", DefaultText: app.DefaultScan, Sources: variable("scan"), Destination: &settings.Scans}
}

func skimFlag() cli.Flag {
	return parsedSetting("", "skim", settings.Skim.UnmarshalText, "`on|off`: have a small model rate all the source, and review what it flags (default: on if the agent has one)")
}

// scanFlags are the flags of every command that runs scans.
func scanFlags() []cli.Flag {
	return []cli.Flag{
		scanNameFlag(),
		parsedSetting("", "profile", settings.Profile.UnmarshalText, "make a profile where none is committed: `on|off` (default: on for security, with a provider's own models)"),
		toggle("all", "make every block of source a site"),
		skimFlag(),
		countSetting("", "passes", &settings.Passes, 1, "review the sites that the skim rates 3 `N` times, and unite the findings"),
		setting("Agents", "skim-model", &settings.SkimModel, "the `MODEL` that skims (default: the agent's small one)"),
		setting("Agents", "map-model", &settings.MapModel, "the `MODEL` that reviews sites"),
		setting("Agents", "verify-model", &settings.VerifyModel, "the `MODEL` that checks findings"),
		setting("Agents", "reduce-model", &settings.ReduceModel, "the `MODEL` that orders findings"),
	}
}

func runScan(ctx context.Context, c *cli.Command) error {
	holdsLargeTables.Store(true)
	if _, byVariable := os.LookupEnv("CANVASS_BASE"); c.IsSet("base") && c.String("base") == "" && !byVariable {
		return errors.New("--base is empty, which would switch the gate off; name a revision, or auto")
	}
	if c.IsSet("rev") && c.String("rev") == "" {
		return errors.New("--rev is empty; name a commit, or leave it out to scan the work tree")
	}
	outputs, err := outputsFrom(c)
	if err != nil {
		return err
	}
	for _, out := range outputs {
		if c.Bool("dry-run") && out.format != report.Text && out.format != report.JSON {
			return fmt.Errorf("a dry run has no findings, so it cannot be written as %s; choose text or json", out.format)
		}
	}
	request := app.Request{Settings: settings, Path: c.Args().First(), Scan: &app.ScanRequest{
		Goal: c.String("goal"), Like: c.String("like"), Base: c.String("base"), Rev: c.String("rev"), Part: c.String("part"), All: c.Bool("all"), AcceptDismissals: c.Bool("accept-dismissals"), Outputs: outputs.files(),
		Rules: c.StringSlice("rule"), Exclude: c.StringSlice("exclude"), Imports: c.StringSlice("import"),
	}}
	if request.Scan.Pulls, err = scan.ReadPulls(c.String("pulls")); err != nil {
		return err
	}
	if c.NArg() > 1 {
		here, err := os.Getwd()
		if err != nil {
			return err
		}
		for _, path := range c.Args().Slice() {
			request.Scan.Paths = append(request.Scan.Paths, app.Absolute(here, path))
		}
	}
	if c.Bool("detach") {
		if c.Bool("dry-run") || len(outputs.files()) > 0 {
			return errors.New("--detach prints only the run's id; get its report afterwards with `canvass runs report`")
		}
		return detach(request, "")
	}
	var out console
	if c.Bool("dry-run") {
		dry, err := app.DryRun(ctx, request, out.handler(ctx, c))
		if errors.Is(err, app.ErrNoPlan) {
			subject := "GOAL"
			if c.IsSet("like") {
				subject = "--like COMMIT"
			}
			return fmt.Errorf("%w; `canvass plan %s` makes one and shows its cost", err, subject)
		} else if err != nil {
			return err
		}
		return outputs.write(func(w io.Writer, format report.Format, style report.Style) error {
			return report.WriteDryRun(w, format, dry, style)
		})
	}
	r, err := app.Scan(ctx, request, out.handler(ctx, c))
	if err != nil {
		return out.failure(err)
	}
	if !outputs.showsText() {
		for _, notice := range r.Notices {
			tell("%s", notice)
		}
	}
	err = outputs.write(func(w io.Writer, format report.Format, style report.Style) error {
		return report.Write(w, format, r, style)
	})
	if err != nil {
		return fmt.Errorf("%w; `canvass runs report %s` writes it again%w", err, r.Run.ID, afterSpending)
	}
	return exitCode(app.ScanExit(r))
}

// likelyCost is in tokens where no price is known.
func likelyCost(estimate report.Estimate) string {
	if estimate.USD != nil {
		return words.Dollars(*estimate.USD)
	}
	return words.Tokens(estimate.InputTokens + estimate.OutputTokens)
}
