package shard_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"canvass/shard"
	"canvass/shard/outline"
)

// numbered repeats a text, with a new number for each # in it.
func numbered(text string, n int) string {
	var all strings.Builder
	for i := range n {
		all.WriteString(strings.ReplaceAll(text, "#", fmt.Sprint(i)))
	}
	return all.String()
}

func TestAFunctionIsOneSite(t *testing.T) {
	steps := numbered("  total += weigh(rows[#])\n", 200)
	callback := "  db.query('select', (rows) => {\n" + steps + "    sink(rows)\n  })\n"
	for name, function := range map[string]string{
		"a signal at the top":    "function f(sink) {\n" + steps + steps + "}",
		"a closure after it":     "function f(sink) {\n" + steps + "  const g = () => {\n    run()\n  }\n  return g\n}",
		"a signal in a callback": "function f(request) {\n" + steps + callback + "}",
	} {
		sites := sinks("a.js", "function before() {}\n"+function+"\nfunction after() {}\n")
		if len(sites) != 1 || sites[0].Text != function || sites[0].Name != "f" || sites[0].Parts != 0 {
			t.Errorf("%s: got %d sites, or not the function", name, len(sites))
		}
	}
}

func TestAWrapperIsNotOneFunction(t *testing.T) {
	members := numbered("  function member#() {\n"+strings.Repeat("    step()\n", 20)+"  }\n", 40)
	sites := sinks("a.js", "function module() {\n  sink(1)\n"+members+"  function g() { sink(2) }\n}\n")
	if len(sites) != 2 || len(sites[0].Text)+len(sites[1].Text) > 100 {
		t.Errorf("got %d sites, or long ones", len(sites))
	}
}

func TestALongFunctionGoesInParts(t *testing.T) {
	const head = "@routes('/a')\nclass View(Base):\n    @guard\n    def get(self,\n            sink):"
	for name, body := range map[string]string{
		"distinct lines": numbered("        if may(#):\n            # Why.\n            show(rows[#],\n                 user)\n", 700),
		"equal lines":    strings.Repeat("        step(first, second)\n", 2000),
	} {
		text := strings.Replace(head, "(Base):\n", "(Base):\n    size = 1\n\n", 1) + "\n" + body
		o := outline.Parse("a.py", text)
		sites := sinks("a.py", text)
		next := 5
		for i, site := range sites {
			context := head
			if i == 0 {
				context = "@routes('/a')\nclass View(Base):"
			}
			if site.Part != i+1 || site.Parts != len(sites) || site.Line != next || o.Continues(site.Line) || !slices.Equal(site.Rules, []string{"sink"}) {
				t.Errorf("%s: site %d is part %d of %d, from line %d, for %q", name, i+1, site.Part, site.Parts, site.Line, site.Rules)
			}
			if got := shard.Context(o, site.Line); got != context {
				t.Errorf("%s: part %d stands under %q", name, site.Part, got)
			}
			next = site.EndLine + 1
		}
		if next != o.Lines()+1 || len(sites) > 4*len(text)/shard.MaxSiteBytes {
			t.Errorf("%s: %d parts reach line %d of %d", name, len(sites), next-1, o.Lines())
		}
	}
}

func TestAnEditSeldomMovesOtherParts(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	lines := strings.SplitAfter("func f(sink int) {\n"+numbered("\ttotal += weigh(rows[#])\n", 2500)+"}\n", "\n")
	before := sinks("a.go", strings.Join(lines, ""))
	const edits = 100
	changed := 0
	for i := range edits {
		edited := slices.Insert(slices.Clone(lines), 1+random.IntN(2500), fmt.Sprintf("\tcheck(user, %d)\n", i))
		for _, site := range sinks("a.go", strings.Join(edited, "")) {
			if !slices.ContainsFunc(before, func(old shard.Site) bool { return old.ID == site.ID }) {
				changed++
			}
		}
	}
	if changed < edits || changed > edits*11/10 {
		t.Errorf("%d edits made %d new parts", edits, changed)
	}
}

func TestDataStaysBounded(t *testing.T) {
	rows := numbered("  [#, 'some value in a table'],\n", 20_000)
	for name, c := range map[string]struct {
		text string
		most int
	}{
		"a table":               {"const table = [\n" + rows + "  sink,\n" + rows + "]\n", shard.MaxWindowBytes},
		"a generated function":  {"function f() {\n return [\n" + rows + "  sink,\n" + rows + "]\n}\n", shard.MaxSiteBytes},
		"a minified line in it": {"function f() {\n  sink()\n  " + strings.Repeat("a=1;", 20_000) + "\n}\n", 100},
	} {
		if sites := sinks("a.js", c.text); len(sites) != 1 || len(sites[0].Text) > c.most {
			t.Errorf("%s: got %d sites, or a long one", name, len(sites))
		}
	}
}

func TestContext(t *testing.T) {
	template := "@Component({\n  template: `\n" + strings.Repeat("<p>text</p>\n", 500) + "`})\n"
	for path, c := range map[string][2]string{
		"A.java": {"package a;\n@Controller\n@Path(\"/a\")\nclass A\n    extends B {\n  int n;\n  class In {\n    void f() { sink(); }\n  }\n}\n", "@Controller\n@Path(\"/a\")\nclass A\n    extends B {\n  class In {"},
		"a.cs":   {"namespace N\n{\n  [Authorize]\n  class A : B\n  {\n    void F() { sink(); }\n  }\n}\n", "  [Authorize]\n  class A : B\n  {"},
		"a.rb":   {"module M\n  class A < B\n    def f\n      sink\n    end\n  end\nend\n", "module M\n  class A < B"},
		"a.rs":   {"impl<T> Read for A<T> {\n    fn f() { sink() }\n}\n", "impl<T> Read for A<T> {"},
		"a.php":  {"<?php\n#[Route('/a')]\nclass A extends B\n{\n  function f() { sink(); }\n}\n", "#[Route('/a')]\nclass A extends B\n{"},
		"a.ts":   {template + "@Guard()\nexport class A {\n  f() { sink() }\n}\n", "@Component({\n  template: `\n@Guard()\nexport class A {"},
		"a.py":   {"class A:\n    pass\n\ndef f():\n    sink()\n", ""},
	} {
		if got := shard.Context(outline.Parse(path, c[0]), sinks(path, c[0])[0].Line); got != c[1] {
			t.Errorf("%s: got %q, want %q", path, got, c[1])
		}
	}
}
