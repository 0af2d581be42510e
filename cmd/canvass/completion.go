package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"
)

// Help, the man page and completions all come from the one table of commands.

func completionCommand() *cli.Command {
	return &cli.Command{
		Name: "completion", Usage: "print the completions for a shell", ArgsUsage: "bash|zsh|fish",
		Action: func(ctx context.Context, c *cli.Command) (err error) {
			var script string
			switch c.Args().First() {
			case "bash":
				script = completionScript(bashCompletion, c.Root())
			case "zsh":
				script = completionScript(zshCompletion, c.Root())
			case "fish":
				script, err = c.Root().ToFishCompletion()
			default:
				err = usageError(c, fmt.Errorf("name the shell: %s", c.ArgsUsage))
			}
			fmt.Print(script)
			return err
		},
	}
}

// In both, CASES sets offered to the words that may follow the words so far.
const (
	bashCompletion = `_canvass() {
  local offered
  case "${COMP_WORDS[*]:1:COMP_CWORD-1} " in
CASES  esac
  COMPREPLY=($(compgen -W "$offered" -- "${COMP_WORDS[COMP_CWORD]}"))
  [[ ${COMP_WORDS[COMP_CWORD]} == -* || ${COMPREPLY[0]} != -* ]] || COMPREPLY=()
}
complete -o default -F _canvass canvass
`
	zshCompletion = `#compdef canvass
local offered
case "${words[2,CURRENT-1]} " in
CASESesac
if [[ $PREFIX == -* || $offered != -* ]]; then compadd -- ${=offered}; else _files; fi
`
)

func completionScript(frame string, program *cli.Command) string {
	var cases strings.Builder
	var add func(path string, commands []*cli.Command, flags []cli.Flag)
	add = func(path string, commands []*cli.Command, flags []cli.Flag) {
		var words []string
		for _, command := range commands {
			words = append(words, command.Name)
			add(path+command.Name+" ", command.VisibleCommands(), slices.Concat(command.VisibleFlags(), command.VisiblePersistentFlags())) // the longest path must come first
		}
		for _, flag := range flags {
			name := flag.Names()[0]
			words = append(words, strings.Repeat("-", min(2, len(name)))+name)
		}
		fmt.Fprintf(&cases, "    %q*) offered=%q ;;\n", path, strings.Join(words, " "))
	}
	add("", program.VisibleCommands(), program.VisibleFlags())
	return strings.Replace(frame, "CASES", cases.String(), 1)
}
