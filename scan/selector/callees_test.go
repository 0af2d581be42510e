package selector_test

import (
	"fmt"
	"strings"
	"testing"

	"canvass/runtime/source"
	"canvass/scan/internal/scantest"
	"canvass/scan/rules"
	"canvass/scan/selector"
	"canvass/scan/site"
	"canvass/selectq"
)

const handlers = `{goal: g, exclude: [tests/], rules: [{id: entry, ask: "?", callees: true, select: [{grep: '@route|add_route\('}]}]}`

func selected(t *testing.T, set *selector.Set, tree *source.Tree, files []selectq.File) string {
	var names []string
	for _, s := range scantest.Must(set.Select(t.Context(), site.Input{Tree: tree, Files: files}))(t).Sites {
		names = append(names, s.Path+":"+s.Name)
	}
	return strings.Join(names, " ")
}

func functions(names ...string) (text string) {
	for _, name := range names {
		text += fmt.Sprintf("def %s(x):\n    return further(x)\n\n", name)
	}
	return text
}

func TestCalleesAreOneCallAway(t *testing.T) {
	tree := scantest.NewRepo(t).Commit(map[string]string{
		"a.py":       "@route\ndef view(x):\n    near(store.far(x))  # unused(x)\n    common(x)\n    getter()\n\n" + functions("near", "unused"),
		"b.py":       functions("far", "further", "common", "getter", "near", "listed"),
		"c.py":       functions("common"),
		"d.py":       functions("common"),
		"e.js":       "function far(x) {\n  return x\n}\n",
		"f.py":       "def setup(app):\n    app.add_route('/x', b.listed)\n",
		"tests/g.py": functions("far"),
	}).Tree()
	set := scantest.Must(selector.New(t.Context(), selector.Config{Scan: scantest.Scan(t, handlers), Head: tree}))(t)
	if got, want := selected(t, set, tree, tree.Files()), "a.py:view a.py:near b.py:far b.py:listed f.py:setup"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestCalleesFollowAnEditOfTheCallerAndAreTheSameAtTheBase(t *testing.T) {
	repo := scantest.NewRepo(t)
	base := repo.Commit(map[string]string{"a.py": "@route\ndef view(x):\n    one(x)\n", "b.py": functions("one", "two")}).Tree()
	head := repo.Commit(map[string]string{"a.py": "@route\ndef view(x):\n    two(x)\n"}).Tree()
	config := selector.Config{Scan: scantest.Scan(t, handlers), Head: head, MemoDir: t.TempDir()}
	for range 2 { // the second time, from what the first has kept
		set := scantest.Must(selector.New(t.Context(), config))(t)
		if got := selected(t, set, head, head.Files()); got != "a.py:view b.py:two" {
			t.Errorf("at the head: %s", got)
		}
		if got := selected(t, set, head, head.Files()[1:]); got != "b.py:two" {
			t.Errorf("in one file of the head: %s", got)
		}
		if got := selected(t, set, base, base.Files()[1:]); got != "b.py:one" {
			t.Errorf("in one file of the base: %s", got)
		}
	}
}

func TestSecurityFindsACallUnderItsImportedName(t *testing.T) {
	python := func(imports, call string) string { return imports + "\n\ndef work(x):\n    return " + call + "\n" }
	script := func(imports, call string) string {
		return imports + "\n\nfunction work(x) {\n  return " + call + "\n}\n"
	}
	files := map[string]string{
		"a.py":    python("from pickle import loads", "loads(x)"),
		"b.py":    python("import json, subprocess as sp", "sp.run(x)"),
		"c.py":    python("from os import (\n    sep,  # of paths\n    system as go,\n)", "go(x)"),
		"d.py":    python("from xml.etree import ElementTree as T", "T.fromstring(x)"),
		"e.js":    script("import {\n  exec as go,\n} from 'node:child_process'", "go(x)"),
		"f.js":    script("const { load: read } = require('js-yaml')", "read(x)"),
		"g.ts":    script("import * as kid from \"child_process\"", "kid.exec(x)"),
		"h.go":    "package h\n\nimport (\n\tsh \"os/exec\"\n)\n\nfunc work(x string) {\n\tsh.Command(x)\n}\n",
		"i.rs":    "use std::process::{Command as Cmd, Stdio};\n\nfn work(x: &str) {\n    Cmd::new(x);\n}\n",
		"j.java":  "import static java.lang.Class.forName;\n\nclass J {\n  void work(String x) {\n    forName(x);\n  }\n}\n",
		"k.py":    python("from pickle import *", "loads(x)"),
		"safe.py": python("from json import loads\nfrom pickle import dumps", "loads(dumps(x))"),
		"own.py":  python("from pickle import loads", "x.loads(1)"),
	}
	found := map[string]bool{}
	for _, s := range scantest.Sites(t, scantest.Must(rules.Load("security", nil))(t), scantest.NewRepo(t).Commit(files).Tree()) {
		found[s.Path] = found[s.Path] || strings.HasSuffix(s.Name, "work")
	}
	for path := range files {
		if want := path != "safe.py" && path != "own.py"; found[path] != want {
			t.Errorf("%s: selected is %t", path, found[path])
		}
	}
}
