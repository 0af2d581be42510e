package main

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"canvass/internal/yamlfile"
)

// prepare gives every command the same manners.
func prepare(commands []*cli.Command) {
	for _, command := range commands {
		command.OnUsageError = usageError
		command.HideHelpCommand = true // "help" may be a pattern or a path
		if command.Action == nil {
			command.Action = helpOrUnknown
		}
		prepare(command.Subcommands)
	}
}

func usageError(c *cli.Context, err error, _ bool) error {
	if name, unknown := strings.CutPrefix(err.Error(), "flag provided but not defined: -"); unknown {
		var names []string
		for _, flag := range c.Command.Flags {
			names = append(names, "--"+flag.Names()[0])
		}
		err = unknownWord("flag", "--"[:min(2, len(name))]+name, names)
	}
	return fmt.Errorf("%w\nSee `%s --help`.", err, c.Command.HelpName) //nolint:staticcheck // a sentence for the user
}

// helpOrUnknown is the action of a command that only groups others.
func helpOrUnknown(c *cli.Context) error {
	if c.Args().Present() {
		return unknownCommand(c)
	}
	if c.Command.Name == c.App.Name {
		return cli.ShowAppHelp(c)
	}
	return cli.ShowSubcommandHelp(c)
}

func unknownCommand(c *cli.Context) error {
	var names []string
	for _, command := range c.Command.VisibleCommands() {
		names = append(names, command.Name)
	}
	return usageError(c, unknownWord("command", c.Args().First(), names), true)
}

func unknownWord(kind, word string, valid []string) error {
	if nearest := yamlfile.Nearest(word, valid); nearest != "" {
		return fmt.Errorf("unknown %s %q; did you mean %q?", kind, word, nearest)
	}
	return fmt.Errorf("unknown %s %q", kind, word)
}

// takes is an action that runs only with from least to most arguments.
func takes(least, most int, action cli.ActionFunc) cli.ActionFunc {
	return func(c *cli.Context) error {
		if err := wantArgs(c, least, most); err != nil {
			return err
		}
		return action(c)
	}
}

// wantArgs refuses too few or too many arguments.
func wantArgs(c *cli.Context, least, most int) error {
	switch {
	case c.NArg() < least:
		return usageError(c, fmt.Errorf("an argument is missing: %s %s", c.Command.HelpName, c.Command.ArgsUsage), true)
	case c.NArg() > most:
		return usageError(c, fmt.Errorf("unexpected argument %q", c.Args().Get(most)), true)
	}
	return nil
}
