// Package launch builds a run from the user's settings and starts it. Every
// face of canvass goes through it, so they all choose agents and caps alike.
package launch

import (
	"fmt"
	"os"
	"path/filepath"
	goruntime "runtime"
	"runtime/debug"
	"strings"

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

// CacheDir is the default cache.
func CacheDir() (string, error) {
	return userDir("cache", os.UserCacheDir, "")
}

// localDir holds what is only ever true of this machine, even when results are cached somewhere else.
func localDir() (string, error) {
	dir, err := CacheDir()
	return filepath.Join(dir, "local"), err
}

// Runs holds one folder for each run.
func Runs() (journal.Runs, error) {
	dir, err := stateDir("runs")
	return journal.Runs(dir), err
}

// LoopsDir holds each loop's definition and its spending.
func LoopsDir() (string, error) { return stateDir("loops") }

func stateDir(name string) (string, error) { return userDir(name, userStateDir, name) }

func userConfigFile() (string, error) {
	return userDir("config.yaml", os.UserConfigDir, "config.yaml")
}

func userDir(underHome string, system func() (string, error), underSystem string) (string, error) {
	if home := os.Getenv("CANVASS_HOME"); home != "" {
		return filepath.Abs(filepath.Join(home, underHome))
	}
	dir, err := system()
	if err != nil {
		return "", fmt.Errorf("%w; set CANVASS_HOME to a folder for runs and the cache", err)
	}
	return filepath.Join(dir, "canvass", underSystem), nil
}

func userStateDir() (string, error) {
	if dir := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(dir) {
		return dir, nil
	}
	if goruntime.GOOS == "windows" || goruntime.GOOS == "darwin" {
		return os.UserConfigDir()
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "state"), err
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
