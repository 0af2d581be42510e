//go:build unix

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	ct "canvass/cmd/internal/canvasstest"
	"canvass/internal/gittest"
	"canvass/scan/fix"
)

// fixer makes, for each finding, the edit that is listed for its file.
func fixer(edits map[string][2]string) ct.Brain {
	return func(task *ct.Task) ct.Answer {
		if task.Role != "workflow" {
			return ct.Reviewer(task)
		}
		if edit, ok := edits[task.Findings[0].Path]; ok {
			task.Call("edit", ct.Args{"path": task.Findings[0].Path, "old": edit[0], "new": edit[1]})
		}
		return ct.Answer{Prose: "I did what I could."}
	}
}

func withGit(w *ct.World) *ct.World {
	w.Env = append(w.Env, "PATH="+filepath.Dir(gittest.Binary), "CANVASS_AGENT=none")
	return w
}

func runFixes(w *ct.World, exit int, args ...string) (fixed []string, reasons map[string]string) {
	w.T.Helper()
	var result fix.Result
	w.Run(append([]string{"fix", "--json"}, args...)...).Want(exit).JSON(&result)
	reasons = map[string]string{}
	for _, o := range result.Unfixed {
		reasons[filepath.Base(o.Path)] = o.Reason
	}
	for _, o := range result.Fixed {
		fixed = append(fixed, filepath.Base(o.Path))
	}
	slices.Sort(fixed)
	return fixed, reasons
}

// killInCheck kills a fix when its check runs the command "here".
func killInCheck(w *ct.World, check string) {
	w.T.Helper()
	reached := filepath.Join(w.T.TempDir(), "reached")
	killed := w.Start("fix", "--check", fmt.Sprintf("here() { : > '%s'; while test -f '%[1]s'; do /bin/sleep 0.1; done; }; %s", reached, check))
	ct.Eventually(w.T, "the check", func() bool { _, err := os.Stat(reached); return err == nil })
	if err := errors.Join(killed.Process.Kill(), os.Remove(reached)); err != nil {
		w.T.Fatal(err)
	}
	killed.Wait()
}

func TestFixKeepsOnlyWhatHolds(t *testing.T) {
	t.Parallel()
	const serve, config, preview = "examples/shop/serve.py", "examples/shop/shop/config.py", "examples/shop/.github/workflows/preview.yml"
	w := withGit(example(t))
	edits := map[string][2]string{
		serve:   {`host="0.0.0.0", port=8000, debug=True`, `port=8000`},
		config:  {`"AKIA****************"`, `BROKEN(`},
		preview: {"Tell the team", "Tell everyone"},
	}
	agent := w.Connect(ct.Exec, fixer(edits))
	const uncommitted = "examples/shop/draft.py"
	w.Write(uncommitted, `app.run(host="0.0.0.0", debug=True)`)
	w.Scan(0, "--agent", "none")
	w.Run("fix", "--dry-run").Want(0, "not in the commit", "3 agents would work on 3 findings")
	w.Git("clean", "--force", uncommitted)
	w.Scan(0, "--agent", "none")
	w.Write("README.md", "work in progress\n")
	w.Git("add", "README.md")
	before := w.Git("status", "--porcelain", "--branch") + w.Git("rev-parse", "HEAD")

	w.Run("fix", "--dry-run").Want(0, "3 agents")
	w.Run("fix", "--check", "exit 7").Want(2, "fails before any fix")
	wantNoCalls(t, agent)
	args := []string{"--setup", "echo > built", "--check", "test -f built && ! git grep -q BROKEN"}
	fixed, reasons := runFixes(w, 1, args...)
	equal(t, "fixed", fixed, []string{"serve.py"})
	if !strings.Contains(reasons["config.py"], "fails") || !strings.Contains(reasons["preview.yml"], "still finds it") {
		t.Errorf("%q", reasons)
	}
	equal(t, "the branch", w.Git("log", "--format=%s", "--name-only", "HEAD..canvass/fix"), "Fix: Debugger open to the network\n\n"+serve)
	equal(t, "worktrees", strings.Count(w.Git("worktree", "list"), "\n"), 0)
	equal(t, "the user's side", w.Git("status", "--porcelain", "--branch")+w.Git("rev-parse", "HEAD"), before)

	agent.Take()
	edits[config] = [2]string{`"AKIA****************"`, `os.environ.get("SHOP_BACKUP_KEY_ID")`}
	fixed, _ = runFixes(w, 0, append(args, "--path", "examples/shop/shop", "--path", serve)...)
	equal(t, "fixed in all", fixed, []string{"config.py", "serve.py"})
	equal(t, "fixers", len(agent.Take().Of("workflow")), 1)
	equal(t, "commits", w.Git("rev-list", "--count", "HEAD..canvass/fix"), "2")
	w.Run("fix", "--branch", "main").Want(2, "checked out")
}

func TestFixIsNotFooled(t *testing.T) {
	t.Parallel()
	files := map[string]string{scanFile: ct.EvalScan}
	edits := map[string][2]string{
		"ignores.py": {"eval(x)", "eval(x)  # canvass:ignore eval fine"},
		"renames.py": {"def run", "def other"},
		"worsens.py": {"eval(x)", "eval(x + y)"},
		"one.py":     {"eval(x)", "int(x)  # one"},
		"two.py":     {"eval(x)", "int(x)  # two"},
	}
	for _, name := range []string{"ignores.py", "renames.py", "worsens.py", "idles.py", "one.py", "two.py"} {
		files[name] = bug
	}
	w := withGit(ct.NewWorld(t, files))
	w.Connect(ct.Exec, fixer(edits))
	w.Write("uncommitted.py", bug)
	w.Scan(0)
	w.Run("cache", "clear").Want(0)
	fixed, reasons := runFixes(w, 1, "--check", "! (git grep -q '# one' && git grep -q '# two')")
	loser := map[string]string{"one.py": "two.py", "two.py": "one.py"}[strings.Join(fixed, "")]
	for name, want := range map[string]string{
		"ignores.py": "still finds", "renames.py": "still finds", "worsens.py": "new finding", "idles.py": "changed nothing",
		"uncommitted.py": "commit it", loser: "together with the other fixes",
	} {
		if !strings.Contains(reasons[name], want) {
			t.Errorf("%s: %q, want %q", name, reasons[name], want)
		}
	}
	equal(t, "commits", w.Git("rev-list", "--count", "HEAD..canvass/fix"), "1")
}

func TestFixOwesItsLastCheckAfterAKill(t *testing.T) {
	t.Parallel()
	w := withGit(ct.NewWorld(t, map[string]string{scanFile: ct.EvalScan, "one.py": bug, "two.py": bug}))
	agent := w.Connect(ct.Exec, fixer(map[string][2]string{"one.py": {"eval(x)", "int(x)  # one"}, "two.py": {"eval(x)", "int(x)  # two"}}))
	w.Scan(0)
	const both = "git grep -q '# one' && git grep -q '# two'"
	killInCheck(w, "if "+both+"; then here; fi")
	agent.Take()

	w.Run("fix", "--check", "exit 7").Want(2, "fails before any fix")
	equal(t, "commits that a broken check leaves", w.Git("rev-list", "--count", "HEAD..canvass/fix"), "2")
	fixed, reasons := runFixes(w, 1, "--check", "! ("+both+")")
	if len(fixed) != 1 || !strings.Contains(reasons["one.py"]+reasons["two.py"], "together with the other fixes") {
		t.Errorf("fixed %q, and left %q", fixed, reasons)
	}
	wantNoCalls(t, agent)
	equal(t, "commits", w.Git("rev-list", "--count", "HEAD..canvass/fix"), "1")
	equal(t, "worktrees", strings.Count(w.Git("worktree", "list"), "\n"), 0)

	w.Write("later.py", bug)
	w.Commit("later")
	w.Scan(0)
	w.Run("fix", "--path", "later.py").Want(1, "merge or delete that branch")
}

func TestFixesThatAreLaidAgainSurviveAKill(t *testing.T) {
	t.Parallel()
	files, edits := map[string]string{scanFile: ct.EvalScan}, map[string][2]string{}
	for _, name := range []string{"one", "two", "three"} {
		files[name+".py"], edits[name+".py"] = bug, [2]string{"eval(x)", "int(x)  # " + name}
	}
	w := withGit(ct.NewWorld(t, files))
	agent := w.Connect(ct.Exec, fixer(edits))
	w.Scan(0)
	const clash = "git grep -q '# one' && git grep -q '# two'"
	failed := filepath.Join(t.TempDir(), "failed")
	killInCheck(w, fmt.Sprintf("if test -f '%s'; then here; elif %s; then : > '%[1]s'; exit 1; fi", failed, clash))
	agent.Take()

	if fixed, reasons := runFixes(w, 1, "--check", "! ("+clash+")"); len(fixed) != 2 || !slices.Contains(fixed, "three.py") {
		t.Errorf("fixed %q, and left %q", fixed, reasons)
	}
	wantNoCalls(t, agent)
}

func TestAnEditIsPaidForOnce(t *testing.T) {
	t.Parallel()
	w := withGit(ct.NewWorld(t, map[string]string{scanFile: ct.EvalScan, "a.py": bug}))
	agent := w.Connect(ct.Exec, fixer(map[string][2]string{"a.py": {"eval(x)", "int(x)  # mended"}}))
	w.Scan(0)
	fixers := func(when string, want int) {
		t.Helper()
		equal(t, "fixers "+when, len(agent.Take().Of("workflow")), want)
	}
	runFixes(w, 3, "--max-agents", "1")
	fixers("before the cap", 1)
	killInCheck(w, "if git grep -q mended; then here; fi")
	runFixes(w, 1, "--check", "! git grep -q mended")
	fixers("after a cap and a kill", 0)
	killInCheck(w, "if git grep -q mended; then here; fi")
	fixers("after a rejection", 1)

	w.Edit("a.py", "eval(x)", "eval(x)  # in the way")
	w.Commit("conflict")
	fixed, _ := runFixes(w, 0)
	fixers("after a conflict", 1)
	equal(t, "fixed", fixed, []string{"a.py"})
	equal(t, "the fix", w.Git("diff", "--numstat", "HEAD", "canvass/fix"), "1\t1\ta.py")
}

func TestFixIsNotFooledByAFileThatGoes(t *testing.T) {
	t.Parallel()
	const padding = "# So much stays the same that git takes the new file for the old one, renamed.\n"
	commands := map[string]string{
		"hides.py": "git mv hides.py vendor && echo '" + padding + "def run(x): return eval( x )' > vendor/hides.py",
		"moves.py": "git mv moves.py vendor", "deletes.py": "git rm -q deletes.py", "empties.py": "echo > empties.py", "stray.bak": "git rm -q stray.bak",
	}
	w := withGit(ct.NewWorld(t, map[string]string{
		scanFile:   strings.Replace(ct.EvalScan, "exclude: [", `exclude: ["vendor/**", `, 1) + "  - {id: backup, exact: Delete it., select: [{files: '*.bak'}]}\n",
		"hides.py": padding + bug, "moves.py": bug, "deletes.py": bug, "empties.py": bug, "stray.bak": "old\n", "vendor/keep": "",
	}))
	w.Connect(ct.Exec, func(task *ct.Task) ct.Answer {
		if task.Role != "workflow" {
			return ct.Reviewer(task)
		}
		task.Call("shell", ct.Args{"command": commands[task.Findings[0].Path]})
		return ct.Answer{Prose: "It is out of the way."}
	})
	w.Scan(0)
	fixed, reasons := runFixes(w, 1, "--permission", "shell")
	equal(t, "fixed", fixed, []string{"stray.bak"})
	for name, want := range map[string]string{"hides.py": "was moved", "moves.py": "was moved", "deletes.py": "deleted or emptied", "empties.py": "deleted or emptied"} {
		if !strings.Contains(reasons[name], want) {
			t.Errorf("%s: %q, want %q", name, reasons[name], want)
		}
	}
}

func TestADryRunOfFixSendsTheSharedCacheNothing(t *testing.T) {
	t.Parallel()
	w := withGit(ct.NewWorld(t, ct.Project(2, map[int]string{0: "eval(x)"})))
	w.Connect(ct.Exec, planner(t))
	w.Scan(0, "--goal", "evals") // whose plan a fix reads from the cache
	writes := emptyBucket(w)
	w.Run("fix", "--dry-run", "--cache", "s3://bucket/a").Want(0)
	equal(t, "writes", writes.Load(), 0)
}
