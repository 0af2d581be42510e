package main

// The library's own man page leaves out parents, arguments, descriptions and
// variables, so this one is written here, in roff.

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"
)

func manualCommand() *cli.Command {
	return &cli.Command{Name: "manual", Hidden: true, Action: func(ctx context.Context, c *cli.Command) error {
		_, err := fmt.Print(manPage(c.Root()))
		return err
	}}
}

func manPage(program *cli.Command) string {
	var page roff
	page.macro(`TH CANVASS 1 "" "canvass ` + program.Version + `"`)
	page.macro("nh")
	page.macro("ad l")
	page.macro("SH NAME", program.Name+" - "+program.Usage)
	page.macro("SH SYNOPSIS", program.Name+" COMMAND [OPTION]... [ARGUMENT]...")
	page.macro("SH OPTIONS")
	page.flags(program.VisibleFlags())
	page.macro("SH COMMANDS")
	page.commands(program.Name, program.VisibleCommands())

	page.macro("SH EXIT STATUS")
	page.item("0", "All that was asked for was done, and nothing is at or above --fail-on.")
	page.item("1", "Findings at or above --fail-on, a workflow that failed, or select grep with no match.")
	page.item("2", "Wrong usage or a bad file. Nothing was spent.")
	page.item("3", "Incomplete, because a site is unreviewed or an agent failed. This wins over 1.")

	page.macro("SH ENVIRONMENT", "A variable in brackets after an option gives that option, unless the command line does. The others are:")
	page.item("CANVASS_HOME", "One folder for runs, the cache and your config file, in place of the system's.")
	page.item("ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL, ANTHROPIC_WORKSPACE_ID, ANTHROPIC_CUSTOM_HEADERS", "The key, the endpoint, the workspace and further headers of the agent anthropic.")
	page.item("OPENAI_API_KEY, OPENAI_BASE_URL, CANVASS_OPENAI_API", "The key and the endpoint of the agent openai, and its API: chat or responses. docs/agents.md has the variables of the other agents.")
	page.item("AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_SESSION_TOKEN, AWS_ENDPOINT_URL, AWS_REGION", "The keys and the server of a shared cache.")
	page.item(tokenVariable, "The token that clients of the MCP server must send over HTTP.")
	page.item("NO_COLOR", "Turns colours off.")
	return page.String()
}

type roff struct{ strings.Builder }

// macro writes a request, and lines of text under it.
func (r *roff) macro(request string, lines ...string) {
	escape := strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, "\n", "\n\\&")
	r.WriteString("." + request + "\n")
	for _, line := range lines {
		r.WriteString(`\&` + escape.Replace(line) + "\n") // \& keeps a leading dot from starting a request
	}
}

func (r *roff) item(term, text string) {
	r.macro("TP")
	r.macro("B", term, text)
}

func (r *roff) flags(flags []cli.Flag) {
	for _, flag := range flags {
		names, usage, _ := strings.Cut(flag.String(), "\t") // as --help has it
		r.item(names, usage)
	}
}

func (r *roff) commands(parent string, commands []*cli.Command) {
	for _, command := range commands {
		path := parent + " " + command.Name
		r.macro("SS", strings.TrimSpace(path+" "+command.ArgsUsage), command.Usage)
		for paragraph := range strings.SplitSeq(command.Description, "\n\n") {
			if paragraph != "" {
				r.macro("PP", paragraph)
			}
		}
		flags := slices.Concat(command.VisibleFlags(), command.VisiblePersistentFlags())
		r.flags(slices.DeleteFunc(flags, func(flag cli.Flag) bool { return flag.Names()[0] == "help" })) // it is under OPTIONS
		r.commands(path, command.VisibleCommands())
	}
}
