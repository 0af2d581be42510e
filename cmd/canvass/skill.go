package main

import (
	"context"
	"strings"

	"github.com/urfave/cli/v3"

	"canvass/cmd/internal/skill"
	"canvass/internal/app"
)

func skillCommand() *cli.Command {
	return &cli.Command{
		Name:  "skill",
		Usage: "teach a coding agent to use canvass",
		Commands: []*cli.Command{{
			Name:        "install",
			Usage:       "write the skill, and print how to connect the MCP server",
			Description: "Run it again after an upgrade. A file that you have changed is kept; delete it to get the new one.",
			Flags: []cli.Flag{
				&cli.StringSliceFlag{Name: "agent", Config: trimmed, Aliases: []string{"a"}, Usage: "for `AGENT`: claude, cursor, codex, gemini or opencode; may be repeated", DefaultText: "those that you have"},
				toggle("project", "for this repository, not for all of yours"),
			},
			Action: takes(0, 0, installSkill),
		}},
	}
}

func installSkill(_ context.Context, c *cli.Command) error {
	clients, err := skill.Choose(c.StringSlice("agent"))
	if err != nil {
		return err
	}
	install := skill.Client.InstallForUser
	if c.Bool("project") {
		root, err := app.RepoRoot(".")
		if err != nil {
			return err
		}
		install = func(client skill.Client) ([]skill.File, error) { return client.InstallIn(root) }
	}
	for _, client := range clients {
		say("%s", client.Title)
		files, err := install(client)
		for _, file := range files {
			say("  %s: %s", file.Fate, file.Path)
		}
		if err != nil {
			return err
		}
		say("  To connect the server:")
		for line := range strings.SplitSeq(client.Setup(c.Bool("project")), "\n") {
			say("    %s", line)
		}
		say("")
	}
	say("Restart your agent, and ask it to scan the repository with canvass.")
	return nil
}
