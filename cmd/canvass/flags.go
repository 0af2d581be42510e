package main

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v3"
)

func toggle(name, usage string) *cli.BoolFlag {
	return &cli.BoolFlag{Name: name, Usage: usage, HideDefault: true}
}

func repeated(name, usage string) *cli.StringSliceFlag {
	return &cli.StringSliceFlag{Name: name, Usage: usage}
}

func jsonFlag() cli.Flag { return toggle("json", "print JSON") }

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

// parsedSetting is a [setting] that is parsed, unless it has no text.
func parsedSetting(category, name string, parse func([]byte) error, usage string) cli.Flag {
	flag := setting(category, name, nil, usage)
	flag.Validator = func(text string) error {
		if text == "" {
			return nil
		}
		return parse([]byte(text))
	}
	return flag
}

// countSetting refuses zero, which in the settings stands for the default.
func countSetting(category, name string, into *int, usual int, usage string, aliases ...string) cli.Flag {
	flag := &cli.IntFlag{Category: category, Name: name, Aliases: aliases, Usage: usage, DefaultText: fmt.Sprint(usual), Sources: variable(name), Destination: into}
	flag.Validator = func(count int) error {
		if count < 1 {
			return fmt.Errorf("--%s must be 1 or more", name)
		}
		return nil
	}
	return flag
}
