package mcp

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"canvass/internal/app"
	"canvass/journal"
)

// setup is what the server was started with, and where.
type setup struct {
	settings app.Settings
	cwd      string
}

// dir is the folder that a call works in. Some clients start a server in a folder
// that is nobody's project, which must not be sent to a model by default.
func (s setup) dir(cwd string) (string, error) {
	if !filepath.IsAbs(cwd) && s.standsNowhere() {
		return "", fmt.Errorf("the server was started in %s, which is no project; give cwd, the project's absolute path", s.cwd)
	}
	dir := app.Absolute(s.cwd, cwd)
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return "", fmt.Errorf("cwd: there is no folder %s; give the project's absolute path", dir)
	}
	return dir, nil
}

func (s setup) standsNowhere() bool {
	home, _ := os.UserHomeDir() // there may be none
	_, noGit := os.Stat(filepath.Join(s.cwd, ".git"))
	return sameFolder(s.cwd, os.Getenv("PLUGIN_ROOT")) || noGit != nil && (sameFolder(s.cwd, home) || s.cwd == filepath.Dir(s.cwd))
}

func sameFolder(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// runInput is the input of a tool that acts on one run.
type runInput struct {
	RunID string `json:"runId"`
}

func (s setup) find(id string) (journal.Folder, journal.Summary, error) {
	if id == "" {
		return "", journal.Summary{}, errors.New("runId is empty; workflow_status lists the runs")
	}
	run, err := app.FindRun(id, s.cwd)
	if err != nil {
		return "", journal.Summary{}, fmt.Errorf("%w (workflow_status without runId lists the runs)", err)
	}
	summary, err := run.Summary()
	return run, summary, err
}
