// Package userdir says where canvass keeps a user's files: under CANVASS_HOME
// if that is set, and otherwise where the system expects them.
package userdir

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

// Cache is the default cache.
func Cache() (string, error) { return locate("cache", os.UserCacheDir, "") }

// Local holds what is only ever true of this machine, even when results are cached somewhere else.
func Local() (string, error) {
	dir, err := Cache()
	return filepath.Join(dir, "local"), err
}

// Matches is this machine's store of matches. It is "" with an error.
func Matches() (string, error) {
	dir, err := Local()
	if err != nil {
		return "", err
	}
	return filepath.Join(dir, "matches"), nil
}

// State is the place of something that canvass writes and that no cache could replace.
func State(name string) (string, error) { return locate(name, systemState, name) }

// Config is the place of something that the user writes.
func Config(name string) (string, error) { return locate(name, os.UserConfigDir, name) }

func locate(underHome string, system func() (string, error), underSystem string) (string, error) {
	if home := os.Getenv("CANVASS_HOME"); home != "" {
		return filepath.Abs(filepath.Join(home, underHome))
	}
	dir, err := system()
	if err != nil {
		return "", fmt.Errorf("%w; set CANVASS_HOME to a folder for runs and the cache", err)
	}
	return filepath.Join(dir, "canvass", underSystem), nil
}

func systemState() (string, error) {
	if dir := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(dir) {
		return dir, nil
	}
	if runtime.GOOS == "windows" || runtime.GOOS == "darwin" {
		return os.UserConfigDir()
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "state"), err
}
