package main

import (
	"testing"

	ct "canvass/cmd/internal/canvasstest"
)

func TestFlagsThatCannotBeHonouredAreRefused(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{"earlier.sarif": "{}"})
	w.Run("scan", "--dry-run", "--format", "sarif").Want(2, "cannot be written as sarif")
	w.Run("scan", "--dry-run", "--output", "earlier.sarif").Want(2, "choose text or json")
	equal(t, "the earlier report", w.Read("earlier.sarif"), "{}")
	w.Run("scan", "--max-turns", "0").Want(2, "--max-turns must be 1 or more")
	w.Run("scan", "--max-usd", "inf").Want(2, "every run has a cap")
	w.Run("run", "any.js", "--token-budget", "-1").Want(2, "cannot be negative")
}

func TestAFlagMayPrecedeItsSubcommand(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, ct.Project(1, nil))
	id := w.Scan(0, "--agent", "none").Run.ID
	w.Repo = w.Clone()
	w.Run("runs", "--all", "--json", "list").Want(0, `"id": "`+id)
}

func TestFlagsMayFollowArgumentsAndShareADash(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{"a.txt": "-X, y\n"})
	w.Run("select", "grep", "X", "--json").Want(0, `"file":"a.txt"`)
	w.Run("select", "grep", "-iFe", "-x, y", "-g", "*.{txt,md}", "--glob=b").Want(0, "a.txt:1:")
	w.Run("select", "grep", "--", "-X").Want(0, "a.txt:1:")
	w.Run("select", "grep", "help").Want(1)
	w.Run("scan", ".", "--help").Want(0, "--dry-run")
	w.Run("scan", ".", "--format").Want(2, "needs an argument")
	w.Run("scan", "--dryrun").Want(2, `did you mean "--dry-run"`)
	w.Run("runs", "stop", "--all").Want(2, "unknown flag")
}
