// Package app builds a run from the user's settings and starts it. Every
// face of canvass goes through it, so they all choose agents and caps alike.
package app

import (
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"canvass/internal/userdir"
	"canvass/journal"
)

// version is set by the release build.
var version string

// Version names this binary.
func Version() string {
	if version != "" {
		return version
	}
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" && build.Main.Version != "(devel)" {
		return build.Main.Version
	}
	return "dev"
}

// Runs holds one folder for each run.
func Runs() (journal.Runs, error) {
	dir, err := userdir.State("runs")
	return journal.Runs(dir), err
}

// Absolute takes a relative path from dir.
func Absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// expandHome reads a leading ~, which no shell expands in a file or after --flag=.
func expandHome(path string) string {
	rest, underHome := strings.CutPrefix(filepath.ToSlash(path)+"/", "~/")
	if home, err := os.UserHomeDir(); underHome && err == nil {
		return filepath.Join(home, rest)
	}
	return path
}
