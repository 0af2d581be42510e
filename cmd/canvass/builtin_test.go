package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	ct "canvass/cmd/internal/canvasstest"
	"canvass/scan/report"
)

func selected(w *ct.World, args ...string) (sites []string, dry report.DryRun) {
	w.T.Helper()
	w.Run(append([]string{"scan", "--dry-run", "--format", "json"}, args...)...).Want(0).JSON(&dry)
	for _, site := range dry.Sites {
		sites = append(sites, fmt.Sprintf("%s:%d %s", site.Path, site.Line, strings.Join(site.Rules, ",")))
	}
	return sites, dry
}

func TestDeprecatedFindsCallers(t *testing.T) {
	t.Parallel()
	files := map[string]string{
		"lib.go":   "package p\n\n// Dial connects.\n//\n// Deprecated: use Connect.\nfunc Dial() {}\n\nfunc Connect() {}\n",
		"lib.py":   "def fetch(url):\n    warnings.warn('use get', DeprecationWarning)\n\n\nclass Pool:\n    \"\"\"A pool.\n\n    .. deprecated:: 2.0\n    \"\"\"\n",
		"lib.ts":   "/** @deprecated use mount */\nexport function render() {}\n",
		"Lib.java": "class Lib {\n  @Deprecated\n  void stopAll() {}\n}\n",
		"lib.rs":   "#[deprecated(note = \"no\")]\npub fn old_way() {}\n",
		"lib.h":    "__attribute__((deprecated)) int legacy_open(void);\n",
		"lib.cs":   "class Lib {\n  [Obsolete(\"no\")]\n  public void Flush() {}\n}\n",
		"fine.py":  "def fine():\n    # Dial is not used here, and this is not deprecated\n    Connect()\n    DialAll()\n",
	}
	want := []string{"lib.h:1 deprecated-use"} // a prototype is no definition, so the agent sorts it out
	for _, name := range []string{"Dial", "fetch", "Pool", "render", "stopAll", "old_way", "legacy_open", "Flush"} {
		files["use_"+name+".py"] = "def caller():\n    " + name + "()\n"
		want = append(want, "use_"+name+".py:1 deprecated-use")
	}
	slices.Sort(want)
	sites, _ := selected(ct.NewWorld(t, files), "--scan", "deprecated")
	equal(t, "sites", sites, want)
}

func TestBreakingFindsBrokenCallers(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{
		"api.py": "def charge(amount):\n    return amount\n\n\ndef refund(amount):\n    return amount\n\n\ndef void():\n    return 0\n",
		"a.py":   "def a():\n    charge(1)\n", "b.py": "def b():\n    refund(1)\n", "c.py": "def c():\n    void()\n",
	})
	w.Run("scan", "--scan", "breaking").Want(2, "--base")
	w.Run("scan", "--scan", "review").Want(2, "--base")
	w.Write("api.py", "def charge(amount, currency):\n    return amount\n\n\ndef refund(amount):\n    return -amount\n")
	w.Connect(ct.Exec, func(task *ct.Task) ct.Answer {
		if task.Role != "map" {
			return ct.Reviewer(task)
		}
		verdicts := []ct.Args{}
		for _, site := range task.Sites {
			findings := []ct.Args{}
			for name, fits := range map[string]string{"charge": "charge(amount)", "void": "void()"} {
				if text, _ := task.Call("definition", ct.Args{"name": name}); site.Rules[0] == "broken-caller" && strings.Contains(site.Text, name) && !strings.Contains(text, fits) {
					findings = append(findings, ct.Claim(site, name))
				}
			}
			verdicts = append(verdicts, ct.Args{"site": site.ID, "findings": findings})
		}
		return ct.Answer{Value: ct.Args{"verdicts": verdicts}}
	})
	sites, _ := selected(w, "--scan", "breaking", "--base", "HEAD")
	if slices.Contains(sites, "b.py:1 broken-caller") || !slices.Contains(sites, "api.py:1 change") {
		t.Errorf("sites: %v", sites)
	}
	equal(t, "broken", places(newOnly(w.Scan(1, "--scan", "breaking", "--base", "HEAD").Findings)), []string{"a.py:2", "c.py:2"})
}

func TestSecurityShowsItsBlindSpots(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{
		"bin/load":     "#!/usr/bin/env python3\n\ndef load(data):\n    return pickle.loads(data)\n\ndef add(a, b):\n    return a + b\n",
		"app/main.lua": "local count = 0\nfunction run(x)\n  return x\nend\n",
		"app/plain.py": "def add(a, b):\n    return a + b\n",
		"notes.md":     "# Notes\n",
	})
	sites, dry := selected(w)
	equal(t, "sites", sites, []string{"bin/load:3 deserialization"})
	for _, language := range dry.Coverage.Languages {
		equal(t, "no rule for "+language.Name, language.NoRule, language.Name == "lua")
	}
	w.Run("scan", "--agent", "none").Want(0, "no rule for lua")
	sites, _ = selected(w, "--all")
	for _, want := range []string{"app/main.lua:2 all", "app/plain.py:1 all", "bin/load:3 deserialization", "bin/load:6 all"} {
		if !slices.Contains(sites, want) {
			t.Errorf("--all lacks %s: %v", want, sites)
		}
	}
}

// example is a world that holds a copy of this repository's examples.
func example(t *testing.T) *ct.World {
	t.Helper()
	w := ct.NewWorld(t, map[string]string{"README.md": "examples\n"})
	if err := os.CopyFS(w.Path("examples"), os.DirFS("../../examples")); err != nil {
		t.Fatal(err)
	}
	w.Commit("examples")
	return w
}

func TestShopWithNoKey(t *testing.T) {
	t.Parallel()
	w := example(t)
	w.Run("scan", "examples/shop", "--agent", "none").Want(0, "AKIA****************", "Debugger open to the network", "not reviewed")
	w.Run("eval", "examples/shop.labels.tsv", "--agent", "none").Want(0, "20/20")
}

func TestEval(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{
		scanFile: ct.EvalScan, "a.py": bug, "b.py": bug, "c.py": "def safe(x):\n    return eval(x)  # decoy\n", "d.py": "system(x)\n",
	})
	commit := w.Git("rev-parse", "HEAD")
	w.Remove("a.py") // the labelled commit is scanned, not the work tree
	w.Write("labels.csv", "\uFEFFCommit,Path,Line,End line\r\n"+commit+",a.py,1,1\r\n"+commit+",./c.py,2,\r\n\r\n"+commit+",d.py,1,1\r\n")
	w.Run("eval", "labels.csv").Want(0, "2/3 (67%)", "in no site: . d.py:1")
	w.Connect(ct.Messages, ct.Reviewer)
	w.Run("eval", "labels.csv").Want(0, "1/3 (33%)  1/2 (50%)", "not found: . c.py:2", "not labelled: . b.py:2", "$0.0")
	w.Write("labels.csv", "path,line\na.py,one\n")
	w.Run("eval", "labels.csv").Want(2, "labels.csv:2")
}
