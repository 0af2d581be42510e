package main

import (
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

// setting is a flag that a CANVASS_ variable can also give.
func setting(category, name, usage string) *cli.StringFlag {
	return &cli.StringFlag{Category: category, Name: name, Usage: usage, Sources: variable(name)}
}

// settingToggle is a [setting] that takes no value.
func settingToggle(category, name, usage string) cli.Flag {
	flag := toggle(name, usage)
	flag.Category, flag.Sources = category, variable(name)
	return flag
}
