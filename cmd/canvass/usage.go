package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"canvass/internal/yamlfile"
)

// prepare gives every command the same manners.
func prepare(commands []*cli.Command) {
	for _, command := range commands {
		command.DisableSliceFlagSeparator = true // a comma is part of a pattern or a glob
		command.HideHelpCommand = true           // "help" may be a pattern or a path
		if command.Action == nil {
			command.Action = helpOrUnknown
		}
		prepare(command.Commands)
	}
}

// shieldOperands moves the operands behind a -- if one is like " -x", which the
// library would trim and take for a flag.
func shieldOperands(command *cli.Command, args []string) []string {
	isPadded := func(arg string) bool { return strings.HasPrefix(strings.TrimSpace(arg), "-") && arg[0] != '-' }
	var rest, operands []string
	for i := 1; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--":
			operands, i = append(operands, args[i+1:]...), len(args)
		case operands == nil && command.Command(arg) != nil:
			command, rest = command.Command(arg), append(rest, arg)
		case len(arg) < 2 || arg[0] != '-':
			operands = append(operands, arg)
		case !needsValue(command, arg):
			rest = append(rest, arg)
		case i+1 == len(args):
			return args // the library says that the value is missing
		default:
			rest, i = append(rest, arg, args[i+1]), i+1
		}
	}
	if !slices.ContainsFunc(operands, isPadded) {
		return args
	}
	return slices.Concat(args[:1], rest, []string{"--"}, operands)
}

// needsValue reports whether the argument after a flag, or after a cluster such as -iFe, is its value.
func needsValue(command *cli.Command, arg string) bool {
	for _, name := range []string{strings.TrimLeft(arg, "-"), arg[len(arg)-1:]} {
		for _, flag := range command.Flags {
			if slices.Contains(flag.Names(), name) {
				return flag.(cli.DocGenerationFlag).TakesValue() && !strings.Contains(arg, "=")
			}
		}
	}
	return false
}

func usageError(c *cli.Command, err error) error {
	if name, unknown := strings.CutPrefix(err.Error(), "flag provided but not defined: -"); unknown {
		var names []string
		for _, flag := range slices.Concat(c.Flags, c.VisiblePersistentFlags()) {
			names = append(names, "--"+flag.Names()[0])
		}
		err = unknownWord("flag", "--"[:min(2, len(name))]+name, names)
	}
	return fmt.Errorf("%w\nSee `%s --help`.", err, c.FullName()) //nolint:staticcheck // a sentence for the user
}

// helpOrUnknown is the action of a command that only groups others.
func helpOrUnknown(_ context.Context, c *cli.Command) error {
	if c.Args().Present() {
		return unknownCommand(c)
	}
	if c == c.Root() {
		return cli.ShowRootCommandHelp(c)
	}
	return cli.ShowSubcommandHelp(c)
}

func unknownCommand(c *cli.Command) error {
	var names []string
	for _, command := range c.VisibleCommands() {
		names = append(names, command.Name)
	}
	return usageError(c, unknownWord("command", c.Args().First(), names))
}

func unknownWord(kind, word string, valid []string) error {
	if nearest := yamlfile.Nearest(word, valid); nearest != "" {
		return fmt.Errorf("unknown %s %q; did you mean %q?", kind, word, nearest)
	}
	return fmt.Errorf("unknown %s %q", kind, word)
}

// takes is an action that runs only with from least to most arguments.
func takes(least, most int, action cli.ActionFunc) cli.ActionFunc {
	return func(ctx context.Context, c *cli.Command) error {
		if err := wantArgs(c, least, most); err != nil {
			return err
		}
		return action(ctx, c)
	}
}

// wantArgs refuses too few or too many arguments.
func wantArgs(c *cli.Command, least, most int) error {
	switch {
	case c.NArg() < least:
		return usageError(c, fmt.Errorf("an argument is missing: %s %s", c.FullName(), c.ArgsUsage))
	case c.NArg() > most:
		return usageError(c, fmt.Errorf("unexpected argument %q", c.Args().Get(most)))
	}
	return nil
}
