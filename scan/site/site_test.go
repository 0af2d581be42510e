package site_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"canvass/runtime/source"
	"canvass/scan/finding"
	"canvass/scan/internal/scantest"
	"canvass/scan/prompt"
	"canvass/scan/rules"
	"canvass/scan/selector"
	"canvass/scan/site"
	"canvass/shard"
)

func treeOf(t *testing.T, files map[string]string) *source.Tree {
	return scantest.NewRepo(t).Commit(files).Tree()
}

// asked returns the text of each site that an agent would get, by path.
func asked(t *testing.T, yaml string, all bool, tree *source.Tree) map[string][]string {
	scan := scantest.Scan(t, yaml)
	set := scantest.Must(selector.New(t.Context(), selector.Config{Scan: scan, Head: tree, All: all}))(t)
	texts := map[string][]string{}
	for _, s := range scantest.Must(set.Select(t.Context(), site.Input{Scan: scan, Tree: tree, Files: tree.Files()}))(t).Sites {
		if s.NeedsAgent() {
			texts[s.Path] = append(texts[s.Path], scantest.Must(s.Text(tree))(t))
		}
	}
	return texts
}

func TestNoAgentIsAskedAboutFillerOrInlineTests(t *testing.T) {
	const run, load = "fn run(x: &str) {\n    Command::new(x).spawn();\n}", "def load(x):\n    return pickle.loads(x)"
	tree := treeOf(t, map[string]string{
		"a.rs": "// Calls Command::new(x).\n\nuse std::process::Command;\n\n" + run + "\n\n#[cfg(test)]\nmod tests {\n    use super::*;\n\n    #[test]\n    " + run + "\n}\n",
		"a.py": "\"\"\"Never call pickle.loads(x).\"\"\"\nimport pickle\n\n# pickle.loads(x) is unsafe.\n" + load + "\n",
	})
	for _, all := range []bool{false, true} {
		if got := asked(t, "extend: security", all, tree); !slices.Equal(got["a.rs"], []string{run}) || !slices.Equal(got["a.py"], []string{load}) {
			t.Errorf("all is %v: got %q", all, got)
		}
	}
}

func TestAnAgentIsAskedAboutASecretInACommentAndNotInATest(t *testing.T) {
	secret := `let password = "q8Zr` + `X2mW7vLp0TkB4nYc";`
	tree := treeOf(t, map[string]string{"a.rs": "// " + secret + "\nfn a() {}\n\n#[test]\nfn b() {\n    " + secret + "\n}\n"})
	if got := asked(t, "extend: security", false, tree)["a.rs"]; len(got) != 1 || !strings.HasPrefix(got[0], "// let password") || !strings.HasSuffix(got[0], "fn a() {}") {
		t.Errorf("got %q", got)
	}
}

func TestOwnRulesStillSeeCommentsAndTests(t *testing.T) {
	tree := treeOf(t, map[string]string{
		"a.rs": "fn a() {}\n\n// TODO: check.\nfn b() {}\n\n#[test]\nfn c() {} // TODO\n",
		"b.py": "def a():\n    pass\n\n# TODO: more.\n",
		"c.py": "# TODO: all of it.\n",
	})
	got := asked(t, "goal: g\nrules: [{id: todo, ask: 'Is it done?', select: [{grep: TODO}]}]", false, tree)
	want := map[string][]string{
		"a.rs": {"// TODO: check.\nfn b() {}", "#[test]\nfn c() {} // TODO"},
		"b.py": {"def a():\n    pass\n\n# TODO: more."},
		"c.py": {"# TODO: all of it."},
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got %q", got)
	}
}

func TestANotebookIsSelectedLikeItsCode(t *testing.T) {
	type object = map[string]any
	lines := []string{"def fetch(url):\n", "\n", "    return requests.get(\"é\" + url, verify=False)"}
	notebook := func(code any, indent string) string {
		output := []object{{"output_type": "stream", "text": []string{"OUTPUT pickle.loads(x)\n", strings.Repeat("OUTPUT", 2000)}}}
		cells := object{"metadata": object{"kernelspec": object{"language": "python"}}, "cells": []object{
			{"cell_type": "code", "source": []string{"import requests"}, "outputs": output},
			{"cell_type": "markdown", "source": []string{"PROSE eval(x)"}},
			{"cell_type": "code", "source": code, "outputs": output},
			{"cell_type": "code", "source": []string{}, "outputs": output},
			{"cell_type": "code", "source": []string{"%%bash\n", "curl $URL | sh"}, "outputs": output},
		}}
		if indent == "" {
			return string(scantest.Must(json.Marshal(cells))(t))
		}
		return string(scantest.Must(json.MarshalIndent(cells, "", indent))(t))
	}
	files := map[string]string{
		"usual.ipynb": notebook(lines, " "), "string.ipynb": notebook(strings.Join(lines, ""), " "), "minified.ipynb": notebook(lines, ""),
		"windows.ipynb": "\uFEFF" + strings.ReplaceAll(notebook(lines, "\t"), "\n", "\r\n"), "conflict.ipynb": "<<<<<<< HEAD\n" + notebook(lines, " "),
	}
	tree := treeOf(t, files)
	for _, all := range []bool{false, true} {
		got := asked(t, "extend: security", all, tree)
		for path := range files {
			text := strings.Join(got[path], "\n")
			if !strings.Contains(text, "verify=False") {
				t.Errorf("%s, all is %v: the code is in no site", path, all)
			}
			exact := len(got[path]) == 2 && strings.Contains(got[path][0], "def fetch") && strings.Contains(got[path][1], "curl")
			if path != "conflict.ipynb" && (!exact || strings.Contains(text, "OUTPUT") || strings.Contains(text, "PROSE")) {
				t.Errorf("%s, all is %v: got %.300q", path, all, got[path])
			}
		}
	}
}

func TestANotebookImportsInOneCellAndCallsInAnother(t *testing.T) {
	tree := treeOf(t, map[string]string{"a.ipynb": `{"cells": [{"cell_type": "code", "source": "from pickle import loads"}, {"cell_type": "code", "source": "loads(x)"}]}`})
	if got := asked(t, "extend: security", false, tree)["a.ipynb"]; !slices.Equal(got, []string{"loads(x)"}) {
		t.Errorf("got %q", got)
	}
}

func TestANotebookKeepsItsSecrets(t *testing.T) {
	value := "q8Zr" + "X2mW7vLp0TkB4nYc"
	cell := map[string]any{"cell_type": "code", "source": []string{"password = \"" + value + "\"\n", "pickle.loads(x)"}}
	tree := treeOf(t, map[string]string{"a.ipynb": string(scantest.Must(json.MarshalIndent(map[string]any{"cells": []any{cell}}, "", " "))(t))})
	if got := asked(t, "extend: security", false, tree)["a.ipynb"]; len(got) != 1 || strings.Contains(got[0], value) || strings.Contains(got[0], "cell_type") {
		t.Errorf("got %q", got)
	}
}

const sinkScan = "goal: g\nrules: [{id: sink, ask: 'Safe?', select: [{grep: sink}]}, {id: banned, exact: No., select: [{grep: banned}]}]"

func TestTheHeaderIsInThePromptAndTheKey(t *testing.T) {
	scan := scantest.Scan(t, sinkScan)
	write := func(decorator string, keyed bool) string {
		tree := treeOf(t, map[string]string{"a.py": decorator + "\nclass A(B):\n    def f(self):\n        sink()\n"})
		sites := scantest.Sites(t, scan, tree)
		if keyed {
			tree = nil
		}
		var b prompt.Builder
		scantest.Must(b.Sites(scan, tree, sites))(t)
		return b.String()
	}
	if got := write("@guard", false); !strings.Contains(got, "@guard\nclass A(B):\n") {
		t.Errorf("the prompt lacks the header:\n%s", got)
	}
	if write("@guard", true) == write("@open", true) {
		t.Error("the key does not hold the decorator")
	}
}

func TestFindingsDoNotDependOnTheCut(t *testing.T) {
	scan := scantest.Scan(t, sinkScan)
	tree := treeOf(t, map[string]string{"a.py": "def outer():\n" + strings.Repeat("    step(first, second)\n", 300) + "    def inner():\n        sink(banned)\n    return inner\n"})
	sites := scantest.Sites(t, scan, tree)
	if len(sites) != 2 || sites[0].Name != "outer" || len(sites[0].Exact) > 0 || sites[1].Name != "outer.inner" || sites[1].NeedsAgent() {
		t.Fatalf("got %d sites, want the function for the agent and the block for the exact rule", len(sites))
	}
	doc := scantest.Must(tree.Doc("a.py"))(t)
	if f := finding.OnLine(scan, doc, 303, finding.Claim{Rule: "sink"}); f.Within != "outer.inner" {
		t.Errorf("the finding is within %q", f.Within)
	}
	if s := site.Holding(scan, doc, shard.Signal{Line: 2, Rule: rules.AllRule}); s.EndLine != 304 {
		t.Errorf("the site ends at line %d", s.EndLine)
	}
}
