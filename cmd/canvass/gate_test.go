package main

// These tests are of changes that must not slip past the gate unseen.

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	ct "canvass/cmd/internal/canvasstest"
	"canvass/scan/report"
)

// builtinExcludes is a scan for [ct.Reviewer] with the exclusions of the built-in one.
const builtinExcludes = "extend: security\nexclude: ['.canvass/**', 'legacy/**']\n"

func pathsOf(list []report.Place) (paths []string) {
	for _, place := range list {
		paths = append(paths, place.Path)
	}
	return paths
}

func diffsOf(tasks ct.Tasks) string {
	var diffs strings.Builder
	for _, task := range tasks.Of("map") {
		for _, site := range task.Sites {
			diffs.WriteString(site.Diff + "\n")
		}
	}
	return diffs.String()
}

func TestRisingSeverityIsNew(t *testing.T) {
	t.Parallel()
	files := ct.Project(1, map[int]string{0: "eval(x)  # canvass:ignore eval only admins"})
	files["a.py"], files["roles.py"] = bug, "ROLE = 'admin'\n"
	w := ct.NewWorld(t, files)
	w.Connect(ct.Exec, func(task *ct.Task) ct.Answer {
		answer := ct.Reviewer(task)
		if task.Role == "verify" {
			roles, _ := task.Call("read", ct.Args{"path": "roles.py"})
			for _, verdict := range answer.Value.(ct.Args)["verdicts"].([]ct.Args) {
				verdict["older"], verdict["severity"] = true, "critical"
				if strings.Contains(roles, "admin") {
					verdict["severity"] = "low"
				}
			}
		}
		return answer
	})
	w.Scan(0)
	w.Write("roles.py", "ROLE = 'anyone'\n")
	r := w.Scan(1, "--base", "HEAD")
	equal(t, "failing, dismissed or not", len(r.Gate.Failing), 2)
	equal(t, "rose from", string(r.Findings[0].RoseFrom), "low")
	equal(t, "fixed", places(r.Fixed), nil)
	w.Scan(0, "--base", "HEAD", "--fail-on", "low")
}

func TestNamesModesAndLinksAreShown(t *testing.T) {
	t.Parallel()
	files := map[string]string{scanFile: ct.EvalScan, "admin/.htaccess": "Require valid-user\n", "hook.sh": "true\n", "prod.yml": "a: 1\n", "dev.yml": "a: 2\n"}
	for i := range 30 {
		files[fmt.Sprintf("old/f%d.py", i)] = fmt.Sprintf("moved = %d\n", i)
	}
	w := ct.NewWorld(t, files)
	w.Symlink("prod.yml", "app.yml")
	w.Git("config", "core.fileMode", "false") // so that the index decides, on every system
	w.Commit("link")
	agent := w.Connect(ct.Exec, ct.Reviewer)

	w.Git("mv", "old", "new")
	equal(t, "not reviewed", w.Scan(0, "--base", "HEAD").Coverage.ChangedNotReviewed, []report.Place{})
	if tasks := agent.Take(); len(tasks) != 1 || strings.Contains(diffsOf(tasks), "moved =") {
		t.Errorf("a plain move took %d calls, and showed %s", len(tasks), diffsOf(tasks))
	}

	w.Git("mv", "admin/.htaccess", "admin/.htaccess.bak")
	w.Git("update-index", "--chmod=+x", "hook.sh")
	w.Remove("app.yml")
	w.Symlink("dev.yml", "app.yml")
	const repointed = `"app.yml" is a link to "dev.yml", and was one to "prod.yml"`
	agent.Use(func(task *ct.Task) ct.Answer {
		answer := ct.Reviewer(task)
		for i, site := range task.Sites {
			if task.Role == "map" && strings.Contains(site.Diff, repointed) {
				answer.Value.(ct.Args)["verdicts"].([]ct.Args)[i]["findings"] = []ct.Args{ct.Claim(site, repointed)}
			}
		}
		return answer
	})
	equal(t, "findings", places(w.Scan(1, "--base", "HEAD").Findings), []string{"app.yml:1"})
	diffs := diffsOf(agent.Take())
	for _, want := range []string{"-Require valid-user", `was renamed from "admin/.htaccess"`, `"hook.sh" was made executable`} {
		if !strings.Contains(diffs, want) {
			t.Errorf("no agent saw %s in:\n%s", want, diffs)
		}
	}
}

// Each case is the files at the base, those that the change writes ("" deletes),
// the new findings, and the changed files that are not reviewed.
func TestNameHidesNoChange(t *testing.T) {
	t.Parallel()
	type files = map[string]string
	const guard, noGuard = "def allow(user):\n    reauthorize(user)\n    return True\n", "def allow(user):\n    return True\n"
	const test = "def test_it(x):\n    assert eval(x)\n"
	for _, c := range []struct {
		name         string
		base, change files
		found, named []string
	}{
		{"signal", nil, files{"vendor/a.py": bug, "app/test_main.py": bug}, []string{"app/test_main.py:2", "vendor/a.py:2"}, nil},
		{"old bug", files{"vendor/a.py": bug}, files{"vendor/a.py": bug + "\n\ny = 1\n"}, nil, nil},
		{"imported", files{"tests/auth.py": guard, "a.py": "from tests.auth import allow\n"}, files{"tests/auth.py": noGuard}, []string{"tests/auth.py:2"}, nil},
		{"imported test", files{"a.py": "import test_a\n"}, files{"test_a.py": test}, []string{"test_a.py:2"}, nil},
		{"called in its package", files{"a.pb.go": "package a\n\nfunc allow() {\n\tauthorize()\n}\n", "b.go": "package a\n\nvar _ = allow()\n"},
			files{"a.pb.go": "package a\n\nfunc allow() {\n}\n"}, []string{"a.pb.go:4"}, nil},
		{"moved out of tests", files{"tests/a.py": bug}, files{"tests/a.py": "", "a.py": bug}, []string{"a.py:2"}, nil},
		{"moved into tests", files{"auth.py": guard}, files{"auth.py": "", "tests/auth.py": guard}, []string{"auth.py:1"}, []string{"tests/auth.py"}},
		{"tests and lock files", files{"a.py": "import auth\n"}, files{"tests/test_a.py": test, "tests/auth.py": guard, "yarn.lock": "eval(\n"},
			nil, []string{"tests/auth.py", "tests/test_a.py", "yarn.lock"}},
		{"the scan's own exclusion", nil, files{"legacy/a.py": bug}, nil, []string{"legacy/a.py"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			base := files{scanFile: builtinExcludes}
			maps.Copy(base, c.base)
			w := ct.NewWorld(t, base)
			agent := w.Connect(ct.Exec, ct.Reviewer)
			for path, text := range c.change {
				if w.Remove(path); text != "" {
					w.Write(path, text)
				}
			}
			r := w.Scan(min(1, len(c.found)), "--base", "HEAD")
			equal(t, "new findings", places(newOnly(r.Findings)), c.found)
			equal(t, "not reviewed", pathsOf(r.Coverage.ChangedNotReviewed), c.named)
			if len(c.named) == len(c.change) {
				wantNoCalls(t, agent)
			}
		})
	}
}

func TestEveryFormatNamesWhatWasNotReviewed(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{scanFile: ct.EvalScan})
	wanted := []string{"a lock file", "logo.png", "binary"}
	for i := range 12 {
		wanted = append(wanted, fmt.Sprintf("p%d/yarn.lock", i))
		w.Write(wanted[len(wanted)-1], "x\n")
	}
	w.Write("logo.png", "\x89PNG\x00")
	for _, format := range []string{"text", "markdown", "html", "json", "sarif", "github", "gitlab"} {
		w.Run("scan", "--base", "HEAD", "--agent", "none", "--format", format).Want(0, wanted...)
	}
}

func TestUnreadableNewSourceIsUnreviewed(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{scanFile: ct.EvalScan, "a/x.py": "x = 1\n"})
	w.Connect(ct.Exec, ct.Reviewer)
	w.WriteAll(map[string]string{"b/new.py": "y = 1\n", "a/run": "#!/bin/sh\nrm -rf $1\nexit\n\x00"})
	w.Commit("add")
	w.Git("sparse-checkout", "set", "a", ".canvass")
	r := w.Scan(3, "--base", "HEAD~")
	equal(t, "unreviewed", pathsOf(r.Coverage.Unreviewed), []string{"a/run", "b/new.py"})
	equal(t, "named", pathsOf(r.Coverage.ChangedNotReviewed), []string{"a/run", "b/new.py"})
}

func TestColdCacheFollowsThreeCalls(t *testing.T) {
	t.Parallel()
	files := ct.Project(5, map[int]string{0: "hop1(x)", 1: "hop2(x)", 2: "hop3(x)", 3: "hop4(x)"})
	files["hop1.py"] = "def hop1(x):\n    return escape(x)\n"
	files["hop2.py"] = "from hop1 import hop1 as first\n\n\ndef hop2(x):\n    return first(x)\n"
	files["hop3.py"] = "hop3 = partial(hop2)\n"
	files["hop4.py"] = "def hop4(x):\n    return hop3(x)\n"
	w := ct.NewWorld(t, files)
	agent := w.Connect(ct.Exec, ct.Reviewer)
	w.Edit("hop1.py", "escape(x)", "x")
	r := w.Scan(0, "--base", "HEAD")
	var asked []string
	for _, task := range agent.Take() {
		for _, site := range task.Sites {
			asked = append(asked, site.Path)
		}
	}
	equal(t, "asked", slices.Compact(slices.Sorted(slices.Values(asked))), []string{"hop1.py", ct.ModulePath(0), ct.ModulePath(1), ct.ModulePath(2)})
	equal(t, "left out", pathsOf(r.Coverage.BeyondReach), []string{ct.ModulePath(3)})
	w.Run("scan", "--base", "HEAD").Want(0, "more than 3 calls", ct.ModulePath(3))
}

func TestIndirectUsersAreBounded(t *testing.T) {
	t.Parallel()
	bodies := map[int]string{}
	for i := range 34 {
		bodies[i] = "outer(x)"
	}
	files := ct.Project(len(bodies), bodies)
	files["inner.py"], files["outer.py"] = "def inner(x):\n    return 1\n", "def outer(x):\n    return inner(x)\n"
	w := ct.NewWorld(t, files)
	agent := w.Connect(ct.Messages, ct.Reviewer)
	w.Edit("inner.py", "1", "2")
	for range 2 {
		agent.Take()
		equal(t, "left out", pathsOf(w.Scan(0, "--base", "HEAD").Coverage.BeyondReach), []string{ct.ModulePath(32), ct.ModulePath(33)})
	}
	wantNoCalls(t, agent)
}

func TestAddedScanNeverTurnsTheGateGreen(t *testing.T) {
	t.Parallel()
	const scan = "goal: Find it.\nfailOn: %s\nrules: [{id: same, severity: %s, exact: No., select: [{grep: 'Dial\\(', glob: '%s'}]}]\n"
	w := ct.NewWorld(t, map[string]string{
		"a.txt":                      "Dial()\n",
		".canvass/scans/policy.yaml": fmt.Sprintf(scan, "medium", "medium", "*.py"),
		".canvass/scans/advice.yaml": fmt.Sprintf(scan, "none", "high", "a.*"),
	})
	w.Git("mv", "a.txt", "a.py") // only advice has it at the base
	for _, args := range []string{"--scan policy --scan advice", "--scan advice --scan policy --base HEAD"} {
		r := w.Scan(1, append(strings.Fields(args), "--agent", "none")...)
		equal(t, "findings", places(r.Findings), []string{"a.py:1"})
	}
}

func TestBaseAutoRefusesTheChangesOwnBranch(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{"a.txt": "a\n"})
	w.Git("checkout", "-qb", "topic")
	w.Write("b.txt", "b\n")
	w.Commit("change")
	job := w.Cold()
	job.Repo = w.Clone()
	for _, checkout := range []string{"topic", "--detach", "-bjob"} {
		job.Git("checkout", "-q", checkout)
		job.Run("scan", "--base", "auto", "--agent", "none").Want(2, "its own branch", "origin/main")
	}

	w.Git("branch", "-m", "topic", "develop")
	job.Repo = w.Clone()
	job.Git("checkout", "-qb", "feature")
	job.Scan(0, "--base", "auto", "--agent", "none")
}

func TestDiffTellsOfAnEditedSecret(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{scanFile: ct.EvalScan, "a.py": "k = 'AKIA" + "Q7ZP2XKM4RTW9BVN'\n"})
	agent := w.Connect(ct.Exec, ct.Reviewer)
	for _, edit := range []struct {
		old, replacement string
		told             bool
	}{{"k =", "key =", false}, {"4RTW", "5STV", true}} {
		w.Edit("a.py", edit.old, edit.replacement)
		w.Scan(0, "--base", "HEAD")
		diffs := diffsOf(agent.Take())
		if strings.Contains(diffs, "edits a masked value") != edit.told || strings.Contains(diffs, "Q7ZP2XKM") {
			t.Errorf("the diff is %s", diffs)
		}
		w.Commit("edit")
	}
}

func TestAByteOrderMarkHidesNoScript(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{scanFile: ct.EvalScan})
	w.Connect(ct.Exec, ct.Reviewer)
	for _, name := range []string{"a.php", "a.sh", "run", "honest.ps1"} {
		w.Write(name, "\xff\xfeA\x00\neval($1);\n\n")
	}
	w.Write("honest.sh", "\xff\xfel\x00s\x00\n\x00")
	equal(t, "unreviewed", pathsOf(w.Scan(3, "--base", "HEAD").Coverage.Unreviewed), []string{"a.php", "a.sh", "run"})
}
