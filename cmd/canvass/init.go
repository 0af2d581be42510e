package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"canvass/cmd/internal/scaffold"
	"canvass/internal/app"
	"canvass/internal/words"
	"canvass/runtime/agent"
	"canvass/runtime/backend/anthropic"
	"canvass/runtime/backend/openai"
	"canvass/scan/report"
	"canvass/scan/rules"
)

func initCommand() *cli.Command {
	// The flags are local, or each command would take, and ignore, those of the others.
	text := func(category, name, usage string) cli.Flag {
		return &cli.StringFlag{Category: category, Name: name, Usage: usage, Local: true}
	}
	flags := func(platforms ...scaffold.Platform) []cli.Flag {
		all := []cli.Flag{
			text("", "agent", "`NAME`: anthropic or openai (default: yours if it is one of them, else anthropic)"),
			text("", "model", "pin `MODEL` (default: the one that a scan here would use)"),
			&cli.BoolFlag{Name: "force", Usage: "replace the CI file that an earlier init wrote", HideDefault: true, Local: true},
		}
		if slices.Contains(platforms, scaffold.GitHub) {
			all = append(all,
				text("GitHub", "action", "use the action at `OWNER/REPO@REF` (default: a placeholder)"),
				text("GitHub", "branch", "the default branch's `NAME` (default: the remote's)"))
		}
		if slices.Contains(platforms, scaffold.GitLab) {
			all = append(all,
				text("GitLab", "clone-url", "build canvass from the repository at `URL` (default: a placeholder)"),
				text("GitLab", "ref", "build the tag or commit `REF` (default: HEAD)"))
		}
		return all
	}
	platform := func(p scaffold.Platform) *cli.Command {
		return &cli.Command{Name: string(p), Usage: "write " + p.Path(), Flags: flags(p), Action: takes(0, 0, func(ctx context.Context, c *cli.Command) error { return initCI(ctx, c, p) })}
	}
	return &cli.Command{
		Name:  "init",
		Usage: "add CI jobs that gate pull requests and keep the cache warm",
		Description: "With no command, it picks the platform by the repository's remote and files.\n" +
			"The model is pinned, and the caps come from a dry run. Nothing is spent.",
		Flags:    flags(scaffold.GitHub, scaffold.GitLab),
		Commands: []*cli.Command{platform(scaffold.GitHub), platform(scaffold.GitLab), initWorkflowCommand()},
		Action: func(ctx context.Context, c *cli.Command) error {
			if c.Args().Present() {
				return unknownCommand(c)
			}
			return initCI(ctx, c, "")
		},
	}
}

func initCI(ctx context.Context, c *cli.Command, platform scaffold.Platform) error {
	repo, err := app.OpenRepo(".")
	if err != nil {
		return err
	}
	defer repo.Close()
	if repo.GitDir() == "" || repo.Bare() {
		return errors.New("init needs a git repository's work tree; run it inside one")
	}
	project := scaffold.Project{Root: repo.Root(), GitDir: repo.GitDir()}
	platform = cmp.Or(platform, project.Platform())
	flag := func(name string) string { return levelOf(c, name).String(name) }
	force := levelOf(c, "force").Bool("force")
	jobs := scaffold.Jobs{
		Action: flag("action"), CloneURL: flag("clone-url"), Ref: cmp.Or(flag("ref"), "HEAD"),
		Branch: cmp.Or(flag("branch"), app.DefaultBranch(repo), strings.TrimPrefix(repo.SymbolicRef("HEAD"), "refs/heads/"), "main"),
	}
	backend, err := ciBackend(flag("agent"))
	if err != nil {
		return err
	}
	dry, model, err := app.FirstScan(ctx, project.Root, backend.Info().Models, cmp.Or(flag("model"), os.Getenv("CANVASS_MODEL")))
	if err != nil {
		return err
	}
	jobs.Agent, jobs.Model = backend.Info().Kind, model
	jobs.Change, jobs.Full = scaffold.CapsFor(dry.Estimate)
	content, err := jobs.Render(platform)
	if err != nil {
		return err
	}
	if err := project.Write(platform.Path(), content, force); err != nil {
		return err
	}
	say("Wrote %s.", platform.Path())
	if platform == scaffold.GitHub {
		if err := project.Write(scaffold.ReplyPath, scaffold.ReplyWorkflow, force); err != nil {
			return err
		}
		say("Wrote %s, which runs the gate again when a reply dismisses a finding.", scaffold.ReplyPath)
	}
	if platform == scaffold.GitLab && !project.Has(scaffold.GitLabRoot) {
		if err := project.Write(scaffold.GitLabRoot, []byte(scaffold.GitLabInclude), false); err != nil {
			return err
		}
		say("Wrote %s, which includes it.", scaffold.GitLabRoot)
	}
	sayFirstCost(dry, jobs)
	fmt.Println("\nNext:")
	for i, step := range stepsLeft(project, platform, jobs) {
		say("%d. %s", i+1, step)
	}
	return nil
}

// ciBackend is the provider that the jobs will use. It serves only for the names
// of its models, so it needs no real key.
func ciBackend(named string) (agent.Backend, error) {
	const noKey = "unused"
	if named == "" {
		settings, _, err := app.Settings{Agent: os.Getenv("CANVASS_AGENT")}.WithUserFile()
		if err != nil {
			return nil, err
		}
		// An agent that cannot be reached from here may well be reached from CI.
		if choice, _ := app.ChooseAgent(settings.Agent); choice.Name == "openai" {
			named = choice.Name
		}
	}
	switch named {
	case "", "anthropic":
		return anthropic.New(anthropic.Config{APIKey: noKey})
	case "openai":
		return openai.New(openai.Config{APIKey: noKey})
	}
	return nil, fmt.Errorf("init writes jobs for --agent anthropic or openai, not %q; for another agent, edit what it writes", named)
}

func sayFirstCost(dry *report.DryRun, jobs scaffold.Jobs) {
	cost := likelyCost(dry.Estimate)
	if dry.Estimate.USD == nil {
		cost += ", at a price that is not known"
	}
	if dry.Estimate.Agents == 0 {
		say("No code here needs an agent yet, so the first scan is free. The model is %s.", jobs.Model)
	} else {
		say("The first scan reviews %s with %s, for about %s. Later scans pay only for what changed.",
			words.Count(len(dry.Sites), "site"), jobs.Model, cost)
	}
	say("A job stops at %s on the default branch, and at %s on a change.", jobs.Full, jobs.Change)
}

func stepsLeft(project scaffold.Project, platform scaffold.Platform, jobs scaffold.Jobs) (steps []string) {
	if !project.Has(rules.ProfilePath) {
		steps = append(steps, "Run `canvass profile`, read "+rules.ProfilePath+", and commit it, so that every job uses the same one.")
	}
	if platform == scaffold.GitHub {
		if jobs.Action == "" {
			steps = append(steps, "Replace the placeholder OWNER/REPO@REF, or run init again with --force --action OWNER/REPO@REF.")
		}
		return append(steps,
			"Add the secret "+jobs.KeyVariable()+" to the repository.",
			"Commit the files to "+jobs.Branch+", and make the check \"change\" a required one.")
	}
	if jobs.CloneURL == "" {
		steps = append(steps, "Replace the placeholder CLONE_URL, or run init again with --force --clone-url URL --ref REF.")
	}
	if !project.Mentions(scaffold.GitLabRoot, platform.Path()) {
		steps = append(steps, "Add `- local: "+platform.Path()+"` under `include:` in "+scaffold.GitLabRoot+".")
	}
	return append(steps,
		"Add the masked CI/CD variable "+jobs.KeyVariable()+". Merge requests do not get a protected one.",
		"For comments, add CANVASS_GITLAB_TOKEN likewise: an access token with the scope api and the role Reporter.",
		"Commit the files, and turn on \"Pipelines must succeed\".")
}
