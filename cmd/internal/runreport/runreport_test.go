package runreport

import (
	"bytes"
	"encoding/json"
	"html"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"canvass/journal"
)

func TestValuesAsMarkdown(t *testing.T) {
	for value, want := range map[string]string{
		`"# Title\r\n\r\nSome **bold** and \u0060code\u0060 & more."`: "### Title\n\nSome **bold** and `code` &amp; more.",
		`"1. one\n\nThen:\n\n2. two\n3. three"`:                       "1. one\n\nThen:\n\n2. two\n3. three",
		`"1. one\n   - deep\n2. two"`:                                 "1. one\n   \n   - deep\n2. two",
		`{"z": 1, "a": {"b": "text", "c": {"d": 1}}}`:                 "### z\n\n`1`\n\n### a\n\n#### b\n\ntext\n\n#### c\n\n```\n{\n  \"d\": 1\n}\n```",
		`[{"file": "a|b", "line": 3}, {"line": 4, "ok": true}]`:       "| file | line | ok |\n|---|---|---|\n| a\\|b | 3 |  |\n|  | 4 | true |",
		`"| a | b |\r\n|---|---|\r\n| 1 | **2** |\r\n| 3 |"`:          "| a | b |\n|---|---|\n| 1 | **2** |\n| 3 |  |",
		`"# Title\n\nIt holds:\n\n- One is sound.\n- So is two."`:     "### Title\n\nIt holds:\n\n- One is sound.\n- So is two.",
		`"# Title\n\nFound\n\n- one\n- two"`:                          "### Title\n\nFound\n\n- one\n- two",
		`"a.py\nb.py"`:                                                "```\na.py\nb.py\n```",
		`["a", null, []]`:                                             "1. a\n2. `null`\n3. `[]`",
	} {
		if got := markdown(Value(json.RawMessage(value))); got != want {
			t.Errorf("%s:\n%s\nwant:\n%s", value, got, want)
		}
	}
}

func TestPlainDataKeepsEveryCharacter(t *testing.T) {
	for _, data := range []string{
		"pkg/__init__.py", `\d+\.py`, "2. Run the tests", "# 12", "- x", "a*b*c", "**/*.go and **/*.js", "*.py or *.js", "*foo*.txt", "~/a ~/b", "f(*args, **kwargs)",
		"handlers[i](x)", "[a]: b", "List<String> &amp;", "_private_\n__all__", "C:\\dir\\\nD:\\", "def f():\n    # why\n    return 1", "@@ -1 +1 @@\n- old\n+ new",
		"| pattern |\n|---|\n| get|post |",
		"# build it\nmake all", "# Copyright\n\nimport os\nx = 1", "# One.\n# Two.", "- old\n- older\nkept", "steps:\n- a\n- b", "---\na: 1\n---\nb: 2", "> make\nok",
	} {
		value, _ := json.Marshal(data)
		if got := plain(Value(value)); got != data {
			t.Errorf("%q is shown as %q", data, got)
		}
		var rendered bytes.Buffer
		_ = goldmark.Convert([]byte(markdown(Value(value))), &rendered)
		got := html.UnescapeString(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(rendered.String(), ""))
		if !slices.Equal(strings.Fields(got), strings.Fields(data)) {
			t.Errorf("%q reads %q in the Markdown report", data, got)
		}
	}
}

func TestLongOrDeepMarkdownIsShownAsWritten(t *testing.T) {
	for _, source := range []string{strings.Repeat("*a* ", maxProse), strings.Repeat("> ", 2*maxNesting) + "a\nb"} {
		if nodes := prose(source); len(nodes) != 1 || nodes[0].Tag != Listing || nodes[0].Text != source {
			t.Errorf("%.20q was laid out", source)
		}
	}
}

func TestADemoAndAFailureAreSaidFirst(t *testing.T) {
	view := &journal.View{Summary: journal.Summary{Status: journal.Failed, Message: "it threw", Header: journal.Header{Title: "audit", Demo: true}}}
	want := "# audit (demo)\n\n> **This is a demo.** Its answers are made up, and say nothing about the code.\n\n> **This run has not completed.** it threw"
	if got := markdown(document(view, nil)); !strings.HasPrefix(got, want) {
		t.Errorf("the report opens with:\n%s", got)
	}
}

// FuzzReportsAreInert puts one text everywhere that a workflow can, and parses what comes out.
func FuzzReportsAreInert(f *testing.F) {
	for _, seed := range []string{
		"<script>alert(1)</script>\x1b[2J\u202e", "[a](http://example.test) ![b](http://example.test/b.png) <http://example.test> www.example.test",
		"[a][r]\n\n[r]: http://example.test", "`a|<img src=x>`", "| `a\\|<img src=x>` |\n|---|\n| *http*://example.test |", "``` \n```\n<img src=x>",
		"*`a`*`<img src=x>`", "`` a`<img src=x> ``", "- > ```\n  > a\r<img src=x>", "**a**&lt;img src=x&gt;", "<!-- a\n--> <b>", "a@*example.test*", "`a\\`|`<b>`",
	} {
		f.Add(seed)
	}
	bare := regexp.MustCompile(`<ol start="\d+">|</?(h[1-4r]|p|pre|blockquote|[uo]l|li|table|t[rhd]|em|strong|code|main|body|html)>`)
	parser := goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser()
	f.Fuzz(func(t *testing.T, s string) {
		value, _ := json.Marshal(map[string]any{s: s, "rows": []map[string]string{{s: s}}})
		call := &journal.Call{Task: journal.Task{Label: s, Phase: s}, Outcome: journal.Outcome{Error: s}}
		blocks := document(&journal.View{Summary: journal.Summary{Message: s, Header: journal.Header{Title: s, Model: s}}, Logs: []string{s}, List: []*journal.Call{call}}, value)

		_, body, _ := strings.Cut(page(blocks), "<main>")
		written := []byte(markdown(blocks))
		if strings.ContainsAny(bare.ReplaceAllString(body, ""), "<\x1b\u202e") || bytes.ContainsAny(written, "\x1b\u202e") {
			t.Errorf("something acts in:\n%s\nor in:\n%s", body, written)
		}
		_ = ast.Walk(parser.Parse(text.NewReader(written)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
			switch node.(type) {
			case *ast.Link, *ast.AutoLink, *ast.Image, *ast.RawHTML, *ast.HTMLBlock:
				t.Fatalf("there is a %s in:\n%s", node.Kind(), written)
			}
			return ast.WalkContinue, nil
		})
	})
}
