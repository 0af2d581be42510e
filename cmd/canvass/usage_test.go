package main

import (
	"strings"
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

func TestAnOperandMayStartWithASpaceAndADash(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{"a.txt": "rm -i\nrm --json\n"})
	w.Run("select", "grep", " -i").Want(0, "a.txt:1:")
	w.Run("select", "grep", "-iFg", "*.txt", " --JSON", "--json").Want(0, `"line":2`)
	w.Run("select", "grep", "-e", " -i").Want(0, "a.txt:1:")
	w.Run("select", "grep", " -i", "-g").Want(2, "needs an argument")
}

func TestTheLastValueOfAFlagCounts(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{"w.js": "export const meta = { description: 'd' }\nreturn 1"})
	w.Run("run", "w.js", "--demo", "--jobs", "0", "--jobs", "2", "--timeout", "soon", "--timeout", "").Want(0)
	w.Run("run", "w.js", "--demo", "--permission", "all").Want(2, `--permission: "all" is no permission`)

	w.Connect(ct.Exec, ct.Reviewer)
	w.Write("a.py", "eval(x)\n")
	w.Scan(0)
	w.Run("fix", "--dry-run", "--permission", "read").Want(2, "can only read")
	if said := w.Run("fix", "--dry-run", "--permission", "read", "--permission", "").Stderr; strings.Contains(said, "can only read") {
		t.Errorf("the first permission stood: %s", said)
	}
}

func TestSpaceAroundAListsValueIsDropped(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{"a.py": "eval(x)\n"})
	w.Env = append(w.Env, "CANVASS_SCAN=security\n")
	w.Run("scan", "--dry-run").Want(0, "a.py")
	w.Run("scan", "--dry-run", "--exclude", " a.py ").Want(2, "leaves no file")
}

func TestInitRefusesTheFlagsOfItsOtherCommands(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, ct.Project(1, nil))
	w.Run("init", "workflow", "audit", "--force").Want(2, "unknown flag")
	w.Run("init", "github", "--ref", "v1").Want(2, "unknown flag")
	w.Run("init", "gitlab", "--branch", "trunk").Want(2, "unknown flag")
	w.Run("init", "--model", "before", "github", "--branch", "trunk").Want(0, "to trunk")
	w.Run("init", "--force", "--model", "before", "github", "--model", "after").Want(0)
	if written := w.Read(".github/workflows/canvass.yml"); !strings.Contains(written, "after") {
		t.Errorf("the later model is missing from %s", written)
	}
}
