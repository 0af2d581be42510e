package fix

import (
	"slices"
	"strings"
	"testing"

	"canvass/runtime/source"
	"canvass/scan/report"
	"canvass/scan/rules"
	"canvass/shard/outline"
)

func docOf(path, text string) *source.Doc {
	return &source.Doc{Path: path, Unmasked: text, Outline: outline.Parse(path, text)}
}

func TestGutted(t *testing.T) {
	const (
		faulty = "return eval(tidy(request.args['q']))"
		show   = "def show(request):\n    " + faulty + "\n\n"
		tidy   = "def tidy(text):\n    return text.strip()\n\n"
		total  = "def total(rows):\n    return sum(rows)\n"
		module = show + tidy + total
		route  = "app.get('/run', (req, res) => {\n  res.send(eval(req.query.q))\n})\n"
		script = "import os, sys\nhost = sys.argv[1]\nfor attempt in range(retries):\n    log.info(attempt, started)\n    eval(host)\n"
		method = "package a\n\nfunc (s *Server) Run(\n\tname string,\n) error {\n\treturn s.eval(name)\n}\n"
	)
	body := func(code string) string { return strings.Replace(module, faulty, code, 1) }
	for _, test := range []struct{ path, before, after, want string }{
		{"a.py", module, "# removed\n", "a.py"},
		{"a.py", module, "\"\"\"Removed\nfor safety.\"\"\"\npass\n", "a.py"},
		{"a.py", module, "x = 1\n", "show in a.py"},
		{"a.py", module, tidy + total, "show in a.py"},
		{"a.py", module, strings.Replace(show, "eval", "int", 1) + tidy, "total in a.py"},
		{"a.py", module, body("pass  # " + faulty), "show in a.py"},
		{"a.py", module, body("raise NotImplementedError('unsafe')"), "show in a.py"},
		{"a.py", module, body("return Response('disabled', 403)"), "show in a.py"},
		{"a.py", module, strings.Replace(module, "text.strip()", "''", 1), "tidy in a.py"},
		{"a.py", script, "print('removed')\n", "a.py"},
		{"a.js", route, "app.get('/run', (req, res) => {\n  // removed\n})\n", "`app.get('/run', (req, res) => {` in a.js"},
		{"a.go", method, strings.Replace(method, "s.eval(name)", "nil", 1), "Server.Run in a.go"},
		{"a.go", method, "package a\n", "Server.Run in a.go"},

		{"a.py", module, body("return int(request.args['q'])"), ""},
		{"a.py", module, body(`return f"{request.q}"`), ""},
		{"a.py", module, strings.Replace(body("return int(request.args['q'])"), tidy, "", 1), ""},
		{"a.py", module, strings.Replace(body("return int(tidy(request.args['q']))"), "show", "show_number", 1), ""},
		{"a.py", "def token():\n    return eval(random)\n", "def token():\n    return secrets.token_hex()\n", ""},
		{"a.py", "def run(x):\n    return eval(x)\n", "def parse(x):\n    return int(x)\n", ""},
		{"a.py", "def run(x):\n    return eval(x)\n", "def run(x): return int(x)\n", ""},
		{"a.py", script, strings.Replace(script, "    eval(host)\n", "", 1), ""},
		{"a.js", route, strings.Replace(route, "eval", "Number", 1), ""},
		{"a.go", method, strings.Replace(method, "eval", "lookUp", 1), ""},
	} {
		lines := strings.Split(test.before, "\n")
		quote := strings.TrimSpace(lines[slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "eval(") })])
		edits := []edit{{docOf(test.path, test.before), docOf(test.path, test.after)}}
		if got := gutted(edits, []report.Finding{{Path: test.path, Quote: quote}}); got != test.want {
			t.Errorf("%q guts %q, want %q", test.after, got, test.want)
		}
	}
}

func TestAFixIsBlamedOnlyForWhatTheScanLacked(t *testing.T) {
	known := report.Finding{ID: "known", Rule: "ssrf", Path: "a.py", Within: "run", Quote: "connect(host)", Severity: rules.Medium}
	like := func(change func(*report.Finding)) report.Finding {
		f := known
		f.ID, f.New = "other", true
		change(&f)
		return f
	}
	edited := like(func(f *report.Finding) { f.Quote = "connect(host, owner)" })
	for name, test := range map[string]struct {
		standing []report.Finding
		stays    bool // the known finding's line
		strange  int
	}{
		"the same":            {[]report.Finding{known}, true, 0},
		"in a renamed block":  {[]report.Finding{like(func(f *report.Finding) { f.Within = "start" })}, true, 0},
		"in a renamed file":   {[]report.Finding{like(func(f *report.Finding) { f.Path = "b.py" })}, false, 0},
		"on an edited line":   {[]report.Finding{edited}, false, 0},
		"on a line beside it": {[]report.Finding{edited}, true, 1},
		"a copy":              {[]report.Finding{like(func(*report.Finding) {}), known}, true, 1},
		"of another rule":     {[]report.Finding{like(func(f *report.Finding) { f.Rule = "eval" })}, true, 1},
		"graver":              {[]report.Finding{like(func(f *report.Finding) { f.ID, f.Severity = known.ID, rules.Critical })}, true, 1},
	} {
		renamed := map[string]string{"a.py": test.standing[0].Path}
		if got := unknown(test.standing, []report.Finding{known}, nil, renamed, func(report.Finding) bool { return test.stays }); len(got) != test.strange {
			t.Errorf("%s: %d are unknown, want %d", name, len(got), test.strange)
		}
	}
}
