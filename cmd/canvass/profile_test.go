package main

import (
	"os"
	"strings"
	"testing"

	ct "canvass/cmd/internal/canvasstest"
	"canvass/scan/rules"
)

func TestACommittedProfile(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{"a.py": "def show(x):\n    return eval(x)\n", "b.py": "def add(x):\n    return compute(x)\n"})
	agent := w.Connect(ct.Exec, ct.Reviewer)
	w.Scan(0)
	equal(t, "profiles asked of a program unbidden", len(agent.Take().Of("profile")), 0)

	w.Run("profile").Want(0, "commit it")
	w.Run("profile").Want(0)
	w.Write(rules.ProfilePath, w.Read(rules.ProfilePath)+"rules: [{id: code-injection, select: [{grep: 'compute\\('}]}]\n")
	w.Run("profile").Want(2, "--force")
	w.Commit("a profile")
	agent.Take()
	equal(t, "sites", w.Scan(0).Coverage.Sites, 2)
	equal(t, "profiles asked for", len(agent.Take().Of("profile")), 0)

	w.Write(rules.ProfilePath, "exclude: ['**']\n")
	w.Run("scan").Want(2, rules.ProfilePath+":1")
	w.Edit("b.py", "compute(x)", "compute(x + 1)")
	w.Run("scan", "--base", "HEAD", "--dry-run", "--rule", "code-injection").Want(0, "b.py:1")
}

func TestANarrowedScan(t *testing.T) {
	t.Parallel()
	const bug = "def show(x):\n    return eval(x)\n"
	w := ct.NewWorld(t, map[string]string{"a/x.py": bug, "b/x.py": bug, "b/old.py": bug, "c/x.py": bug, "a/run.py": "import os\n\n\ndef run(x):\n    os.system(x)\n"})
	w.Connect(ct.Exec, ct.Reviewer)
	narrow := []string{"scan", "--format", "json", "b", "a", "a/x.py", "--exclude", "old.py", "--rule", "code-injection"}
	r := w.Run(narrow...).Want(0).Report()
	if r.Whole || !r.Complete || r.Coverage.Sites != 2 || len(r.Findings) != 2 || strings.Join(r.Scope.Paths, " ") != "a b" {
		t.Fatalf("the report is %+v", r)
	}
	w.Run("runs", "report", "last", "--format", "sarif").Want(0, "canvass/security/only=")
	w.Run("explain", "c/x.py").Want(0, "not looked at")
	w.Run("explain", "b/old.py").Want(0, "--exclude")
	w.Run("explain", "a/run.py").Want(0, "no other rule")
	withGit(new(*w)).Run("fix", "--dry-run").Want(0, "was narrowed")

	w.Scan(0, "--exclude", "a") // which lacks the finding, and does not show it fixed
	w.Run("dismiss", r.Findings[0].ID, r.Findings[1].ID, "--reason", "A calculator.").Want(0)

	w.Run("scan", "--rule", "sql-injecton").Want(2, `"sql-injection"`)
	w.Run("scan", "a", "absent").Want(2, "nothing at")
	w.Run("scan", "--exclude", "*.py", "a").Want(2, "leaves no file")
	w.Run("scan", "--dry-run", "--exclude", "absent").Want(0, "matches no file")

	w.Remove("c/x.py")
	w.Commit("less")
	if r = w.Run("scan", "--format", "json", "--rev", "HEAD~1", "c/x.py").Want(0).Report(); len(r.Findings) != 1 || r.Scope.Rev == "" || r.Run.Commit != r.Scope.Rev {
		t.Errorf("the report of an earlier commit is %+v", r)
	}

	if err := os.RemoveAll(w.Path(".git")); err != nil {
		t.Fatal(err)
	}
	w.Run("scan", "--dry-run", "a", "b").Want(0, "a/x.py:1", "b/x.py:1")
}
