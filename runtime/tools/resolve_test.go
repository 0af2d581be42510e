package tools_test

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"canvass/runtime/tools"
)

func project() map[string]string {
	return map[string]string{
		"app/__init__.py": "from .shell import quote as safe\n",
		"app/shell.py":    "def quote(s):\n    return SHELL\n",
		"app/json.py":     "def loads(s):\n    return OURS\n",
		"app/sql.py":      "def quote(s):\n    return SQL\n\ndef shard_name():\n    return 1\n",
		"view.py": `import json, urllib.parse
import app.sql as db
from app import (
    safe,  # for commands
    shell,
)

class View:
    def get(self, x):
        """Calls quote(x)."""
        # quote(x) is enough
        json.loads(urllib.parse.quote(x))
        return shell.quote(
            x)

def other(x):
    safe(x)
    route("/", db.quote)
`,
		"tests/test_view.py": "def test_it():\n    quote(1)\n",

		"app/conftest.py":    "def fixture():\n    quote(2)\n",
		"unittest/test_a.py": "def test_a():\n    quote(3)\n",
		"unittest/util.py":   "pass\n",

		"go.mod":          "module example.com/m/v2\n",
		"web/json/out.go": "package json\n\nfunc Marshal() { OURS() }\n",
		"web/a.go":        "package web\n\nimport \"encoding/json\"\n\nfunc a() { json.Marshal() }\n",
		"web/b.go":        "package web\n\nimport (\n\tout \"example.com/m/v2/web/json\" // ours (not Go's)\n)\n\nfunc (s *Server) b() { out.Marshal() }\n",

		"package.json":      `{"dependencies":{"escape":"1"}}`,
		"src/lib/index.ts":  "export * from './html.js'\nexport { default as render } from './render'\n",
		"src/lib/html.ts":   "export function escape(s) { return HTML }\n",
		"src/lib/render.ts": "export default function render(s) { return PAGE }\n",
		"src/routes.js":     "router.post(\n  '/login',\n  async () => {\n    step()\n    load({\n      id,\n    }, () => {\n      body()\n    })\n  })\n",
		"src/csv.js":        "function escape(s) { return CSV }\n",
		"src/page.ts":       "import { type T, escape as esc, render } from '@/lib'\nconst page = (s) => `<b>${esc(s)}</b>`\n",
		"src/old.js":        "const { escape } = require('escape')\nconst fs = require('node:fs')\nfs.open()\n",

		"j/a/Util.java": "package com.x.a;\nclass Util {\n  static int trim() { return A; }\n}\n",
		"j/b/Util.java": "package com.x.b;\nclass Util {\n  static int trim() { return B; }\n}\n",
		"j/Main.java":   "import static com.x.b.Util.trim;\nimport org.apache.Util;\n",
		"p/Url.php":     "<?php\nnamespace Shop\\Http;\nclass Url {\n  static function to() { return URL; }\n}\n",
		"p/routes.php":  "<?php\nget('/a', [Url::class, 'to']);\nget('/b', 'Url@to');\necho 'to';\n",
		"p/repos.py":    "class A:\n  def drop(): A\nclass B:\n  def drop(): B\nclass C:\n  def drop(): C\nclass PageRepo:\n  def drop(): PAGES\n",
		"p/use.php":     "<?php\nuse Shop\\Http\\{Url as Link};\n",
		"r/src/net.rs":  "pub fn dial() { NET }\n",
		"r/src/main.rs": "use crate::{net::{self, dial as ring}};\nuse std::process::Command;\n",
	}
}

func TestNamesAreResolved(t *testing.T) {
	b := toolset(t, tools.IgnoreLines, project())
	wantAnswers(t, b, map[string]string{
		`definition {"name":"shell.quote"}`:                         "SHELL|-SQL|-qualifier",
		`definition {"name":"db.quote"}`:                            "SQL|-SHELL",
		`definition {"name":"safe"}`:                                "SHELL|-SQL",
		`definition {"name":"urllib.parse.quote"}`:                  "from urllib, a dependency|-return",
		`definition {"name":"thing.quote"}`:                         `qualifier "thing" matched no|SQL|SHELL`,
		`definition {"name":"json.loads","from":"view.py"}`:         "dependency|-OURS",
		`definition {"name":"ShardName"}`:                           "Did you mean shard_name?",
		`definition {"name":"qoute"}`:                               "Did you mean quote?",
		`definition {"name":"quote","from":"nowhere.py"}`:           "not a file",
		`definition {"name":"json.Marshal"}`:                        "from encoding/json, a dependency|also has its own|OURS",
		`definition {"name":"json.Marshal","from":"web/a.go"}`:      "dependency|-OURS",
		`definition {"name":"out.Marshal"}`:                         "OURS|-dependency|-qualifier",
		`definition {"name":"(*Server).b"}`:                         "Server.b in|-qualifier",
		`definition {"name":"esc"}`:                                 "HTML|-CSV",
		`definition {"name":"render","from":"src/page.ts"}`:         "PAGE",
		`definition {"name":"escape","from":"src/old.js"}`:          "dependency|-return",
		`definition {"name":"escape","from":"src/csv.js"}`:          "CSV|-HTML|-dependency",
		`definition {"name":"fs.open"}`:                             "from node:fs, a dependency",
		`definition {"name":"trim","from":"j/Main.java"}`:           "return B|-return A",
		`definition {"name":"Util.trim","from":"j/Main.java"}`:      "from org.apache, a dependency|-return A",
		`definition {"name":"Link::to","from":"p/use.php"}`:         "URL|-qualifier",
		`definition {"name":"ring"}`:                                "NET",
		`definition {"name":"Command::new","from":"r/src/main.rs"}`: "from std.process, a dependency",
		`callers {"name":"quote"}`:                                  "view.py\n in View.get\n12\tjson.loads(urllib.parse.quote(x))\n13\treturn shell.quote(\n14\tx)\n in other\n17\tsafe(x)\n18\troute(\"/\", db.quote)\n|-app/|-test|-Calls|-enough",
		`callers {"name":"shell.quote"}`:                            "shell.quote(|-urllib|-db.",
		`callers {"name":"urllib.parse.quote"}`:                     "urllib|-shell|-db.",
		`callers {"name":"quote","glob":"**/*.py"}`:                 "-test_it",
		`callers {"name":"quote","glob":"{latest/**,**/*.py}"}`:     "-test_it",
		`callers {"name":"quote","glob":"tests/**"}`:                "in test_it",
		`callers {"name":"quote","glob":"**/conftest.py"}`:          "in fixture",
		`callers {"name":"quote","glob":"unittest/**"}`:             "in test_a",
		`callers {"name":"quote","glob":"app/**"}`:                  "-in fixture",
		`callers {"name":"escape"}`:                                 "src/page.ts\n in page\n2\t|-old.js",
		`callers {"name":"shard_name"}`:                             "No caller",
		`callers {"name":"load"}`:                                   "1\trouter.post(\n2\t'/login',\n5\tload({\n6\tid,\n7\t}, () => {\n…\n|-step|-body",
		`callers {"name":"to"}`:                                     "/a|/b|-echo",
		`definition {"name":"self.page_repo.drop"}`:                 "matched no|other types|PAGES|-A.drop",
		`callers {}`:                         "needs a name",
		`grep {"pattern":"SQL","context":1}`: "app/sql.py\n1\tdef quote(s):\n2\t    return SQL\n4\tdef shard_name():\n|-return 1",
	})
}

// wantAnswers checks that each answer holds the texts between bars, lacks those that
// start with a minus, and starts with one that follows a caret.
func wantAnswers(t *testing.T, b *tools.Set, answers map[string]string) {
	t.Helper()
	for request, want := range answers {
		reply := call(t, b, request)
		for text := range strings.SplitSeq(want, "|") {
			text, unwanted := strings.CutPrefix(text, "-")
			if strings.Contains("^"+reply.Text, text) == unwanted {
				t.Errorf("%s is wrong about %q:\n%s", request, text, reply.Text)
			}
		}
		if !b.Holds(t.Context(), *reply.Evidence) {
			t.Errorf("%s does not hold where it was made", request)
		}
	}
}

func TestEvidenceAcrossFiles(t *testing.T) {
	const callers, around = `callers {"name":"quote"}`, `grep {"pattern":"SQL","context":1}`
	files := project()
	files["big.py"] = "class Big:\n    limit = 1\n\n    def long(self):\n        first()\n" + strings.Repeat("        step()\n", 200) + "        middle()\n" + strings.Repeat("        walk()\n", 200) + "\n    def short(self):\n        pass\n"
	before := toolset(t, tools.IgnoreLines, files)
	for _, test := range []struct {
		request, path, old, new string
		holds                   bool
	}{
		{callers, "view.py", "class View", "x = 1\n\n\nclass View", true},
		{callers, "view.py", "is enough", "will do", true},
		{callers, "tests/test_view.py", "quote(1)", "quote(2)", true},
		{callers, "app/sql.py", "SQL", "None", true},
		{callers, "view.py", "            x)", "            x + y)", false},
		{callers, "view.py", "def other", "def public", false},
		{callers, "app/json.py", "OURS", "quote(s)", false},
		{around, "app/sql.py", "SQL\n", "SQL\n\n\n", true},
		{around, "app/sql.py", "return 1", "return 2", true},
		{around, "app/sql.py", "quote(s)", "quote(t)", false},
		{`definition {"name":"db.quote"}`, "app/shell.py", "SHELL", "None", true},
		{`definition {"name":"db.quote"}`, "view.py", "app.sql as", "app.shell as", false},
		{`definition {"name":"safe","from":"view.py"}`, "app/__init__.py", ".shell", "shlex", false},
		{`definition {"name":"ShardName"}`, "app/sql.py", "return 1", "return 2\n\ndef shard_count():\n    pass", true},
		{`definition {"name":"Big"}`, "big.py", "middle()", "other()", true},
		{`definition {"name":"Big"}`, "big.py", "limit = 1", "limit = 2", false},
		{`read {"path":"big.py","start":205,"end":207}`, "big.py", "first()", "one()\n        two()", true},
		{`read {"path":"big.py","start":205,"end":207}`, "big.py", "middle()", "other()", false},
		{`read {"path":"big.py","start":9,"end":9}`, "big.py", "first()", "other()", false},
	} {
		reply, edited := call(t, before, test.request), maps.Clone(files)
		edited[test.path] = strings.Replace(files[test.path], test.old, test.new, 1)
		after := toolset(t, tools.IgnoreLines, edited)
		holds := after.Holds(t.Context(), *reply.Evidence)
		for _, order := range before.Order(reply.Passages) {
			holds = holds && after.Holds(t.Context(), order)
		}
		if holds != test.holds || edited[test.path] == files[test.path] {
			t.Errorf("%s, with %q for %q: holds is %t", test.request, test.new, test.old, holds)
		}
	}
}

// Every numbered line of an answer lies in one of its passages.
func TestWhatIsShownIsAPassage(t *testing.T) {
	b := toolset(t, tools.IgnoreLines, project())
	for _, request := range []string{`callers {"name":"quote"}`, `grep {"pattern":"quote|import","context":1,"glob":"view.py"}`} {
		reply := call(t, b, request)
		for line := range strings.Lines(reply.Text) {
			number, _, _ := strings.Cut(line, "\t")
			if n, err := strconv.Atoi(number); err == nil && !slices.ContainsFunc(reply.Passages, func(p tools.Passage) bool { return p.Start <= n && n <= p.End }) {
				t.Errorf("%s shows line %d outside %v", request, n, reply.Passages)
			}
		}
	}
}

func TestNamesTellNothingOfASecret(t *testing.T) {
	with := func(password string) *tools.Set {
		return toolset(t, tools.IgnoreLines, map[string]string{"a.py": "def f():\n    connect(password=\"" + password + "\")\n"})
	}
	one, other := with("hunter2abc-9"), with("zebra77xyz-1")
	for _, request := range []string{`callers {"name":"hunter2abc"}`, `grep {"pattern":"hunter","context":1}`, `callers {"name":"connect"}`, `definition {"name":"hunter2abd"}`, `grep {"pattern":"def","context":2}`} {
		if a, b := call(t, one, request).Text, call(t, other, request).Text; a != b {
			t.Errorf("%s gave %q and %q", request, a, b)
		}
	}
}
