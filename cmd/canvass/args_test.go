package main

import (
	"slices"
	"strings"
	"testing"
)

func TestFlagsFirst(t *testing.T) {
	commands := newApp().Commands
	for typed, want := range map[string]string{
		"scan . --format json":         "scan --format json -- .",
		"scan -o a --output=b --all .": "scan -output a --output=b --all -- .",
		"scan . --format":              "scan --format",
		"select grep -- -x --json":     "select grep -- -x --json",
		"select grep -iFe -x --json":   "select grep -ignore-case -fixed-strings -regexp -x --json --",
		"--version":                    "--version",
	} {
		got := strings.Join(flagsFirst(commands, strings.Fields("canvass "+typed))[1:], " ")
		if got != want {
			t.Errorf("%s became %s, want %s", typed, got, want)
		}
	}
}

// FuzzFlagsFirst holds that what follows -- is never taken for a flag, or lost.
func FuzzFlagsFirst(f *testing.F) {
	commands := newApp().Commands
	f.Add("select grep -iFe x - -ii --glob=a", "--json")
	f.Fuzz(func(t *testing.T, typed, operand string) {
		flagsFirst(commands, strings.Split("canvass "+typed, " ")) // it must not panic
		got := flagsFirst(commands, []string{"canvass", "scan", "--all", "--", operand})
		if !slices.Equal(got[2:], []string{"--all", "--", operand}) {
			t.Errorf("%q became %q", operand, got)
		}
	})
}
