package main

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

func toggle(name, usage string) *cli.BoolFlag {
	return &cli.BoolFlag{Name: name, Usage: usage, DisableDefaultText: true}
}

func jsonFlag() cli.Flag { return toggle("json", "print JSON") }

func variable(flag string) []string {
	return []string{"CANVASS_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))}
}

// setting is a flag that a CANVASS_ variable can also give.
func setting(category, name, usage string) *cli.StringFlag {
	return &cli.StringFlag{Category: category, Name: name, Usage: usage, EnvVars: variable(name)}
}

// settingToggle is a [setting] that takes no value.
func settingToggle(category, name, usage string) cli.Flag {
	flag := toggle(name, usage)
	flag.Category, flag.EnvVars = category, variable(name)
	return flag
}

// levelOf is the command that a flag was given to. It may come before a
// subcommand's name, as in `runs --json list`.
func levelOf(c *cli.Context, flag string) *cli.Context {
	for _, level := range c.Lineage() {
		if level.Command != nil && slices.Contains(level.LocalFlagNames(), flag) {
			return level
		}
	}
	return c
}

func wantsJSON(c *cli.Context) bool { return levelOf(c, "json").Bool("json") }
