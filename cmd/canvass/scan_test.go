package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	ct "canvass/cmd/internal/canvasstest"
	"canvass/internal/gittest"
	"canvass/journal"
	"canvass/runtime/source"
	"canvass/scan/report"
)

const scanFile = ".canvass/scans/security.yaml"

func TestFilesAsPeopleSaveThem(t *testing.T) {
	ct.OnEveryWire(t, func(t *testing.T, wire ct.Wire) {
		const code = "import os\n\ndef pay(x):\n    return eval(x)\n"
		w := ct.NewWorld(t, map[string]string{
			scanFile:          "\uFEFF" + strings.ReplaceAll(strings.Replace(ct.EvalScan, "high", "High ", 1), "\n", "\r\n"),
			"Ávila/pay me.py": code,
			"crlf.py":         strings.ReplaceAll(code, "\n", "\r\n"),
			"bom.py":          "\uFEFFeval(x)\n",
			"latin1.py":       "# caf\xe9\ndef pay(x):\n    # d\xe9j\xe0 vu\n    return eval(x)",
			"bin/tool":        "#!/usr/bin/env python3\n" + code,
			"min.js":          strings.Repeat("var a=1;", 9000) + "eval(x);" + strings.Repeat("var b=2;", 9000),
			"logo.png":        "\x89PNG\x00eval(x)",
		})
		agent := w.Connect(wire, ct.Reviewer)
		r := w.Scan(0)
		equal(t, "findings", places(r.Findings), []string{"bin/tool:5", "bom.py:1", "crlf.py:4", "latin1.py:4", "min.js:1", "Ávila/pay me.py:4"})
		equal(t, "skipped", r.Coverage.Skipped, []report.Place{{Path: scanFile, Reason: "excluded"}, {Path: "logo.png", Reason: "binary"}})
		for _, site := range agent.Take().Of("map")[0].Sites {
			if len(site.Text) > 4096 || strings.ContainsAny(site.Text, "\r\uFEFF") {
				t.Errorf("%s: %.100q", site.Path, site.Text)
			}
		}
		w.Write("crlf.py", code)
		w.Scan(0)
		wantNoCalls(t, agent)
	})
}

func TestLanguageInAnyCaseCoversItsScripts(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{
		scanFile:   "rules: [{id: eval, exact: No., select: [{grep: eval, language: Python}]}]",
		"bin/tool": "#!/usr/bin/env python3\neval(x)\n", "bin/other": "#!/bin/sh\neval x\n",
	})
	equal(t, "findings", places(w.Scan(0, "--agent", "none").Findings), []string{"bin/tool:2"})
}

func TestToolsSeeOnlyTheSnapshot(t *testing.T) {
	ct.OnEveryWire(t, func(t *testing.T, wire ct.Wire) {
		const hidden = "def hidden(): return 'for nobody'\n"
		outside := filepath.Join(t.TempDir(), "outside.py")
		if err := os.WriteFile(outside, []byte(hidden), 0o600); err != nil {
			t.Fatal(err)
		}
		w := ct.NewWorld(t, map[string]string{scanFile: ct.EvalScan, "app.py": "eval(x)\n", ".gitignore": ".env\n", ".env": hidden})
		w.Write(".git/notes.py", hidden)
		w.Symlink(outside, "link.py")
		w.Symlink(filepath.Dir(outside), "folder")
		w.Symlink(".env", "env.py")
		w.Commit("links")
		up, _ := filepath.Rel(w.Dir, outside)
		var mu sync.Mutex
		allowed := map[string]bool{}
		agent := w.Connect(wire, func(task *ct.Task) ct.Answer {
			if task.Role == "map" {
				for _, path := range []string{"./app.py", up, outside, ".git/notes.py", "x/../.git/config", ".env", "link.py", "env.py", "folder/outside.py"} {
					if _, ok := task.Call("read", ct.Args{"path": path}); ok {
						mu.Lock()
						allowed[path] = true
						mu.Unlock()
					}
				}
				task.Call("grep", ct.Args{"pattern": "nobod."})
				task.Call("grep", ct.Args{"pattern": "nobod.", "glob": "../**"})
				task.Call("definition", ct.Args{"name": "hidden"})
				task.Call("list", ct.Args{"glob": "**"})
			}
			return ct.Reviewer(task)
		})
		w.Scan(0)
		equal(t, "files that could be read", allowed, map[string]bool{"./app.py": true})
		if traffic := strings.Join(agent.Traffic(), ""); strings.Contains(traffic, "for nobody") {
			t.Error("an agent was shown a file outside the snapshot")
		}
	})
}

func TestSecretsReachNothing(t *testing.T) {
	ct.OnEveryWire(t, func(t *testing.T, wire ct.Wire) {
		const body = "Q7ZP2XKM4RTW9BVN"
		w := ct.NewWorld(t, map[string]string{
			scanFile: ct.EvalScan + "  - {id: key, exact: Revoke it., select: [{grep: 'AKIA[A-Z0-9]{16}'}]}\n",
			"app.py": "def pay(x):\n    return eval(x, key='AKIA" + body + "')\n",
		})
		agent := w.Connect(wire, func(task *ct.Task) ct.Answer {
			task.Call("read", ct.Args{"path": "app.py"})
			task.Call("definition", ct.Args{"name": "pay"})
			task.Call("grep", ct.Args{"pattern": "key="})
			if text, _ := task.Call("grep", ct.Args{"pattern": "AKIA" + body[:1]}); strings.Contains(text, "app.py") {
				t.Error("a search confirms a guess at the secret")
			}
			return ct.Reviewer(task)
		})
		seen := agent.Traffic()
		for _, format := range []string{"text", "json", "sarif", "markdown", "html", "github", "gitlab"} {
			result := w.Run("scan", "--format", format).Want(0, "app.py")
			seen = append(seen, result.Stdout, result.Stderr)
		}
		equal(t, "findings", places(w.Scan(0).Findings), []string{"app.py:2", "app.py:2"})
		w.Edit("app.py", body, "A"+body[1:])
		w.Scan(1, "--base", "HEAD", "--fail-on", "low")
		seen = append(seen, agent.Traffic()...)
		for path, content := range w.Stored() {
			if strings.Contains(content, body[1:]) {
				t.Errorf("%s holds the key", path)
			}
		}
		if strings.Contains(strings.Join(seen, ""), body[1:]) {
			t.Error("a prompt or a report holds the key")
		}
	})
}

func TestReducerOrdersAndChainsButCannotDrop(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, ct.Project(3, map[int]string{0: "eval(x)", 1: "eval(x)", 2: "eval(x)"}))
	w.Connect(ct.Exec, func(task *ct.Task) ct.Answer {
		if task.Role != "reduce" {
			return ct.Reviewer(task)
		}
		id := map[string]string{}
		for _, f := range task.Findings {
			id[f.Path] = f.ID
		}
		first, last := id[ct.ModulePath(0)], id[ct.ModulePath(2)]
		return ct.Answer{Value: ct.Args{
			"summary": "Start with the last.", "order": []string{last, "invented"}, "duplicates": [][]string{{last, first}},
			"chains": []ct.Args{{"title": "Two steps", "detail": "One leads to the other.", "severity": "critical", "findings": []string{first, last}}},
		}}
	})
	r := w.Scan(0, "--fail-on", "critical")
	equal(t, "order", []string{r.Findings[0].Path, r.Findings[1].Path, r.Findings[2].Path}, []string{ct.ModulePath(2), ct.ModulePath(0), ct.ModulePath(1)})
	equal(t, "duplicate", r.Findings[1].DuplicateOf, r.Findings[0].ID)
	equal(t, "chain", r.Chains[0].Findings, []string{r.Findings[1].ID, r.Findings[0].ID})
	var sarif struct {
		Runs []struct{ Results []struct{} }
	}
	w.Run("scan", "--format", "sarif").Want(0).JSON(&sarif)
	equal(t, "SARIF results", len(sarif.Runs[0].Results), 3)
}

func TestReduceGoesInRounds(t *testing.T) {
	t.Parallel()
	files := map[string]string{scanFile: ct.EvalScan}
	for i := range 30 {
		files[fmt.Sprintf("f%02d.py", i)] = "def f(x):\n" + strings.Repeat("    eval(x)\n", 15)
	}
	w := ct.NewWorld(t, files)
	agent := w.Connect(ct.Messages, ct.Reviewer)
	r := w.Scan(0)
	equal(t, "distinct findings", len(slices.Compact(slices.Sorted(slices.Values(ids(r.Findings))))), 450)
	rounds := agent.Take().Of("reduce")
	last := rounds[len(rounds)-1]
	if len(rounds) < 4 || slices.ContainsFunc(rounds, func(task *ct.Task) bool { return len(task.Findings) > 200 }) || r.Findings[0].ID != last.Findings[0].ID {
		t.Errorf("%d reducers, the last of %d findings", len(rounds), len(last.Findings))
	}
	w.Scan(0)
	wantNoCalls(t, agent)
}

func TestWithNoAgent(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{
		scanFile: ct.EvalScan + "  - {id: old, severity: low, exact: Use NewClient., select: [{grep: 'Dial\\(', unless: 'keep'}, {files: '*.bak'}]}\n",
		"a.py":   "def f(x):\n    eval(x)\n\ndef g():\n    Dial()\n    Dial()  # keep\n", "a.bak": "one\n\ntwo\n",
	})
	r := w.Scan(0, "--agent", "none")
	equal(t, "findings", places(r.Findings), []string{"a.bak:1", "a.py:5"})
	equal(t, "unreviewed", r.Coverage.Unreviewed, []report.Place{{Path: "a.py", Line: 1, Reason: "no agent"}})
	equal(t, "complete", r.Complete, false)
	w.Scan(1, "--agent", "none", "--fail-on", "low")
	w.Run("scan").Want(3, "ANTHROPIC_API_KEY", "Use NewClient.")
}

func TestAFileIsScannedOnceLFSHasFetchedIt(t *testing.T) {
	t.Parallel()
	const code = "app.run(host=\"0.0.0.0\", debug=True)\n"
	pointer := fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%x\nsize %d\n", sha256.Sum256([]byte(code)), len(code))
	w := ct.NewWorld(t, map[string]string{".gitattributes": "*.py filter=lfs\n", "serve.py": pointer})
	w.Run("scan", "--agent", "none", "--fail-on", "high").Want(0)
	w.Write("serve.py", code)
	w.Run("scan", "--agent", "none", "--fail-on", "high").Want(1, "serve.py:1")
}

func TestAFileTooLargeToReviewIsNamed(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{scanFile: ct.EvalScan + "  - {id: old, severity: low, exact: Delete it., select: [{files: '*.bak'}]}\n"})
	line := "eval(x)" + strings.Repeat(" ", source.MaxFileSize-len("eval(x)"))
	w.WriteAll(map[string]string{"fits.py": line, "huge.py": line + "\n", "huge.bak": line + "\n"})
	for range 2 {
		r := w.Scan(0, "--agent", "none")
		equal(t, "findings", places(r.Findings), []string{"huge.bak:1"})
		equal(t, "skipped", r.Coverage.Skipped, []report.Place{{Path: scanFile, Reason: "excluded"}, {Path: "huge.bak", Reason: "too large"}, {Path: "huge.py", Reason: "too large"}})
		equal(t, "unreviewed", r.Coverage.Unreviewed, []report.Place{{Path: "fits.py", Line: 1, Reason: "no agent"}})
	}
	w.Run("scan", "--base", "HEAD", "--dry-run").Want(0, "Cannot be reviewed", "huge.py")
	w.Run("select", "grep", "-g", "huge.py", "eval").Want(0, "huge.py:1:eval(x)")
}

func TestFolderThatIsNoRepository(t *testing.T) {
	t.Parallel()
	w := &ct.World{Repo: gittest.Folder(t), T: t, State: t.TempDir()}
	w.WriteAll(ct.Project(2, map[int]string{1: "eval(x)"}))
	agent := w.Connect(ct.Exec, ct.Reviewer)
	equal(t, "findings", places(w.Scan(0).Findings), []string{at(1, 0)})
	agent.Take()
	w.Scan(0)
	wantNoCalls(t, agent)
}

func TestPathLimitsSitesButNotTools(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, ct.Project(3, map[int]string{0: "eval(x)", 1: "eval(x)"}))
	w.Connect(ct.Exec, ct.Reviewer)
	folder := w.Path("m01")
	w.Repo = w.At(t.TempDir())
	equal(t, "findings", places(w.Run("scan", "--format=json", folder).Want(0).Report().Findings), []string{at(1, 0)})
}

func TestOwnOutputIsNotScanned(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, ct.Project(1, map[int]string{0: "eval(x)"}))
	w.State = w.Path("state")
	agent := w.Connect(ct.Exec, ct.Reviewer)
	args := []string{"scan", "-o", "out/report.sarif", "--output", "json=report.txt"}
	w.Run(args...).Want(0, "1 finding")
	agent.Take()
	w.Run(args...).Want(0, "1 finding")
	wantNoCalls(t, agent)
	if !strings.Contains(w.Read("out/report.sarif"), `"$schema"`) || !strings.Contains(w.Read("report.txt"), `"coverage"`) {
		t.Error("a report is not in its format")
	}
}

func TestRepositoryCannotChooseOrRaise(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, ct.Project(4, nil))
	agent := w.Connect(ct.Messages, ct.Reviewer)
	w.Write(".canvass/config.yaml", "agent: exec:/bin/false\ncache: here\nmaxUsd: 500\nmodel: unpriced\nprices: {unpriced: {input: 0, output: 0}}\n")
	w.Run("scan", "--dry-run").Want(0, "agent anthropic", "cap $10.00", `cannot set "agent"`, `cannot set "cache"`, `cannot set "prices"`, "price is not known")
	w.Write(".canvass/config.yaml", "maxAgents: 1\n")
	w.Scan(3)
	equal(t, "calls under the repository's cap", len(agent.Take()), 1)
	w.Scan(0, "--max-agents", "10")
	w.Write(".canvass/config.yaml", "maxAgent: 1\n")
	w.Run("scan").Want(2, "config.yaml:1", `"maxAgents"`)
}

func TestRepositoryCannotSupplyTheAgent(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{"bin/claude": "#!/bin/sh\n: >\"$0.ran\"\n"})
	if err := os.Chmod(w.Path("bin/claude"), 0o755); err != nil || runtime.GOOS == "windows" {
		t.Skip("the program is a POSIX script")
	}
	w.Env = []string{"PATH=" + w.Path("bin")}
	w.Run("scan").Want(2, "a file in this repository")
	equal(t, "files", w.Git("status", "--porcelain"), " M bin/claude")
}

func TestUsageErrorsSpendNothing(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, ct.Project(1, nil))
	agent := w.Connect(ct.Messages, ct.Reviewer)
	for args, message := range map[string]string{
		"scna":                         `did you mean "scan"`,
		"scan . --formt json":          `did you mean "--format"`,
		"scan . --format":              "needs an argument",
		"scan . --format yaml":         "sarif",
		"scan nowhere":                 "nothing at nowhere",
		"scan a b":                     "there is nothing at a",
		"scan --fail-on severe":        "critical",
		"scan --agent antropic":        `"anthropic"`,
		"scan --agent exec:missing":    "missing",
		"scan --model x?efort=max":     "unknown parameter",
		"scan --scan nope":             "unknown scan",
		"scan --scan nope.yaml":        "cannot be read",
		"scan --timeout soon":          "90s",
		"scan --jobs 0":                "1 or more",
		"scan --max-usd -1":            "negative",
		"scan --output lib":            "name of a file",
		"scan --cache lib/quoted.py/x": "cache",
		"runs show nope":               "no run",
		"explain nope":                 "canvass scan",
	} {
		w.Run(strings.Fields(args)...).Want(2, message)
	}
	wantNoCalls(t, agent)
}

func TestARuleForOneFolderIsARuleForItsLanguage(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{
		scanFile: "rules: [{id: old, exact: No., select: [{grep: dial, glob: 'b/*.py'}]}]\n",
		"a/x.py": "dial()\n", "b/x.py": "dial()\n", "c.rb": "dial()\n",
	})
	noRule := map[string]bool{}
	for _, language := range w.Scan(0, "--agent", "none").Coverage.Languages {
		noRule[language.Name] = language.NoRule
	}
	equal(t, "no rule for python, ruby", []bool{noRule["python"], noRule["ruby"]}, []bool{false, true})
}

func TestRunsReportFilters(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, ct.Project(2, map[int]string{0: "eval(x)", 1: "eval(x)"}))
	w.Connect(ct.Exec, ct.Reviewer)
	all := w.Scan(0).Findings
	var some report.Report
	w.Run("runs", "report", "--json", "--path", all[1].Path, "--rule", all[1].Rule, "--severity", "LOW").Want(0).JSON(&some)
	if len(some.Findings) == 0 || len(some.Findings) == len(all) || some.Findings[0].Path != all[1].Path || some.Whole {
		t.Errorf("got %+v", some)
	}
	w.Run("runs", "report", "--full", "--severity", "critical").Want(0, "The filter keeps no finding")
	w.Run("runs", "report", "--rule", "evil").Want(2, `no rule "evil"`, "eval")
	w.Run("runs", "report", "--path", "nowhere").Want(2, "no file or folder")
	w.Run("runs", "report", "--severity", "none").Want(2, "low, medium, high or critical")
}

func TestExplain(t *testing.T) {
	t.Parallel()
	files := ct.Project(2, map[int]string{0: "eval(clean(x))"})
	files["lib/clean.py"], files["logo.png"] = "def clean(x):\n    return escape(x)\n", "\x00"
	w := ct.NewWorld(t, files)
	w.Connect(ct.Exec, ct.Reviewer)
	first := w.Scan(0)
	w.Edit("lib/clean.py", "escape(x)", "x")
	id := w.Scan(0).Findings[0].ID
	w.Run("explain", id).Want(0, "by rule eval", "by exec", "in this run", `evidence changed: definition "clean" (lib/clean.py)`, "Nothing guards it.")
	w.Run("explain", at(1, 0)).Want(0, "m01_1", "reused: the code", "in run "+first.Run.ID, `definition "quoted"`)
	w.Run("explain", "lib/clean.py").Want(0, "No selector matched")
	w.Run("explain", "logo.png").Want(0, "skipped: binary")

	w.Edit("lib/clean.py", "return x", "return escape(x)")
	mended := w.Scan(0)
	w.Scan(0, "--agent", "none")
	w.Run("explain", id).Want(0, "the later run "+mended.Run.ID+" does not have this finding")
	_, had, _ := strings.Cut(w.Run("dismiss", id, "--reason", "r").Want(2, "the later run "+mended.Run.ID).Stderr, "add --run ")
	w.Run("dismiss", id, "--reason", "r", "--run", strings.TrimSpace(had)).Want(0)
}

func TestRuns(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, ct.Project(2, map[int]string{0: "eval(x)"}))
	w.Connect(ct.Exec, ct.Reviewer)
	first, second := w.Scan(0), w.Scan(0)
	other := ct.NewWorld(t, ct.Project(1, nil))
	other.State = w.State
	other.Scan(0, "--agent", "none")

	var runs []journal.Summary
	w.Run("runs", "list", "--json").Want(0).JSON(&runs)
	equal(t, "runs", []string{runs[0].ID, runs[1].ID, string(runs[1].Status)}, []string{second.Run.ID, first.Run.ID, "completed"})
	w.Run("runs", "--all", "--json").Want(0).JSON(&runs)
	equal(t, "all runs", len(runs), 3)
	w.Run("runs", "show", first.Run.ID).Want(0, "3 done", "m00/app.py")
	w.Run("runs", "show", first.Run.ID, "--call", "1").Want(0, "You review source code", `"verdicts"`)
	w.Run("runs", "show", "last", "--call", "1").Want(0, "was reused", "canvass runs show "+first.Run.ID+" --call ")
	equal(t, "stored report", w.Run("runs", "report", first.Run.ID, "--format", "json").Want(0).Report(), first)

	path := filepath.Join(w.State, "runs", first.Run.ID, "journal.jsonl")
	if err := os.WriteFile(path, []byte(strings.Replace(w.Stored()[path], `"Map"`, `"Mop"`, 1)), 0o600); err != nil {
		t.Fatal(err)
	}
	w.Run("runs", "verify", first.Run.ID).Want(1, "line 2", "edited")
}
