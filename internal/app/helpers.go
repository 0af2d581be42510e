package app

import (
	"context"
	"os"
	"os/exec"
	"runtime/debug"

	"canvass/internal/proc"
	"canvass/runtime/backend/toolserver"
	"canvass/runtime/workflow/script/sandbox"
)

// ServeHelpers takes over a process that a run started as its helper: a script's
// sandbox, or an ACP agent's way to its tools. In any other process it returns at once.
func ServeHelpers() {
	proc.ServeHelper(sandbox.Command, sandbox.Serve)
	proc.ServeHelper(toolserver.RelayCommand, func() error { return toolserver.Relay(context.Background(), os.Stdin, os.Stdout) })
}

// commandLine returns the canvass command: this program, or the one on PATH if this program only imports canvass.
func commandLine() (string, error) {
	if build, ok := debug.ReadBuildInfo(); ok && build.Path == "canvass/cmd/canvass" {
		return os.Executable()
	}
	return exec.LookPath("canvass")
}
