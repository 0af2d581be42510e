package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/urfave/cli/v3"
)

func toggle(name, usage string) *cli.BoolFlag {
	return &cli.BoolFlag{Name: name, Usage: usage, HideDefault: true}
}

// trimmed is for every list but those of select, where a space may be part of a pattern.
var trimmed = cli.StringConfig{TrimSpace: true}

func repeated(name, usage string) *cli.StringSliceFlag {
	return &cli.StringSliceFlag{Name: name, Usage: usage, Config: trimmed}
}

func jsonFlag() cli.Flag { return toggle("json", "print JSON") }

// levelOf is the command that a local flag was given to. It may come before a
// subcommand's name, as in `runs --all list`.
func levelOf(c *cli.Command, flag string) *cli.Command {
	if group := c.Lineage()[1]; !c.IsSet(flag) && group.IsSet(flag) {
		return group
	}
	return c
}

func variable(flag string) cli.ValueSourceChain {
	return cli.EnvVars("CANVASS_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_")))
}

// setting is a flag that a CANVASS_ variable can also give. Into may be nil.
func setting(category, name string, into *string, usage string) *cli.StringFlag {
	return &cli.StringFlag{Category: category, Name: name, Usage: usage, Sources: variable(name), Destination: into}
}

// settingToggle is a [setting] that takes no value.
func settingToggle(category, name string, into *bool, usage string) cli.Flag {
	flag := toggle(name, usage)
	flag.Category, flag.Sources, flag.Destination = category, variable(name), into
	return flag
}

// parsedSetting is a [setting] that is parsed, unless it has no text. An action sees only the
// last value of a flag that is given twice, where a validator would see each.
func parsedSetting(category, name string, parse func([]byte) error, usage string) cli.Flag {
	flag := setting(category, name, nil, usage)
	flag.Action = func(_ context.Context, _ *cli.Command, text string) error {
		if text == "" {
			return nil
		} else if err := parse([]byte(text)); err != nil {
			return fmt.Errorf("--%s: %w", name, err)
		}
		return nil
	}
	return flag
}

// countSetting refuses zero, which in the settings stands for the default.
func countSetting(category, name string, into *int, usual int, usage string, aliases ...string) cli.Flag {
	flag := &cli.IntFlag{Category: category, Name: name, Aliases: aliases, Usage: usage, DefaultText: fmt.Sprint(usual), Sources: variable(name), Destination: into}
	flag.Action = func(_ context.Context, _ *cli.Command, count int) error {
		if count < 1 {
			return fmt.Errorf("--%s must be 1 or more", name)
		}
		return nil
	}
	return flag
}
