package main

import (
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// flagsFirst moves a command's flags ahead of its arguments, because
// urfave/cli stops reading flags at the first argument.
func flagsFirst(commands []*cli.Command, args []string) []string {
	var command *cli.Command
	depth := 1
	for ; depth < len(args); depth++ {
		at := slices.IndexFunc(commands, func(c *cli.Command) bool { return c.HasName(args[depth]) })
		if at < 0 {
			break
		}
		command, commands = commands[at], commands[at].Subcommands
	}
	if command == nil {
		return args
	}
	ordered := slices.Clone(args[:depth])
	var operands []string
	for rest := args[depth:]; len(rest) > 0; rest = rest[1:] {
		arg := rest[0]
		if arg == "--" {
			operands = append(operands, rest[1:]...)
			break
		}
		if arg == "--help" || arg == "-h" { // or an argument would be taken for a topic
			return append(args[:depth:depth], arg)
		}
		if len(arg) < 2 || arg[0] != '-' {
			operands = append(operands, arg)
			continue
		}
		for isCluster(command, arg) { // -iF is -i -F
			first, _ := spellOut(command, arg[:2])
			ordered, arg = append(ordered, first), "-"+arg[2:]
		}
		arg, needsValue := spellOut(command, arg)
		ordered = append(ordered, arg)
		if needsValue && len(rest) == 1 {
			return ordered // the parser says that the value is missing
		} else if needsValue {
			rest = rest[1:]
			ordered = append(ordered, rest[0])
		}
	}
	return slices.Concat(ordered, []string{"--"}, operands)
}

// spellOut gives a flag its first name, since the parser refuses a mix of -o and
// --output, and reports whether the next argument is its value.
func spellOut(command *cli.Command, arg string) (spelled string, needsValue bool) {
	name, _, joined := strings.Cut(strings.TrimLeft(arg, "-"), "=")
	for _, flag := range command.Flags {
		if documented, ok := flag.(cli.DocGenerationFlag); ok && slices.Contains(flag.Names(), name) {
			return strings.Replace(arg, name, flag.Names()[0], 1), documented.TakesValue() && !joined
		}
	}
	return arg, false
}

// isCluster reports whether arg starts with a one-letter switch and goes on with more flags.
func isCluster(command *cli.Command, arg string) bool {
	named := func(name string) bool {
		return slices.ContainsFunc(command.Flags, func(flag cli.Flag) bool { return slices.Contains(flag.Names(), name) })
	}
	_, needsValue := spellOut(command, arg[:2])
	return len(arg) > 2 && named(arg[1:2]) && !needsValue && named(arg[2:3]) && !named(strings.Split(arg[1:], "=")[0])
}

// withBareCommand gives a bare `canvass` its command: a client starts it on a pipe
// (a socket, if the client runs on Node), and a person at a terminal.
func withBareCommand(args []string) []string {
	input, err := os.Stdin.Stat()
	switch {
	case len(args) > 1 || err != nil:
		return args
	case input.Mode()&(os.ModeNamedPipe|os.ModeSocket) != 0:
		return append(args, "serve")
	case isTerminal(os.Stdin) && isTerminal(os.Stdout):
		return append(args, "tui")
	}
	return args
}
