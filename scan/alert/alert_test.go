package alert

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"canvass/journal"
	"canvass/runtime/source"
	"canvass/scan/finding"
	"canvass/scan/internal/scantest"
)

const password = "f9Xk2LqPz81mWv0aTy"

func snapshot(t testing.TB) *source.Tree {
	return scantest.NewRepo(t).Commit(map[string]string{
		"app.py":            "def f(a):\r\n    x = a.q\r\n\r\n    return eval(x)\r\n",
		"util.py":           "password = \"" + password + "\"\n",
		"my dir/100%.py":    "eval(a)\n",
		"svc/main.go":       "package main\nfunc a() { run(1) }\n",
		"svc/db.go":         "package main\n",
		"tool/main.go":      "package main\nfunc b() { run(2) }\n",
		"min.js":            strings.Repeat("f(1);", 2000) + "eval(q);" + strings.Repeat("g(1);", 2000) + "\n",
		"logo.png":          "\x89PNG\x00\x00",
		"blank/__init__.py": "\n",
	}).Tree()
}

func read(t testing.TB, tree *source.Tree, log string) (*List, error) {
	file := filepath.Join(t.TempDir(), "alerts.sarif")
	if err := os.WriteFile(file, []byte(log), 0o600); err != nil {
		t.Fatal(err)
	}
	return Read([]string{file}, tree, "/here/repo")
}

func logOf(run string) string { return `{"runs": [{` + run + `}], "version": "2.1.0"}` }

// at is a location, from the members of its artifactLocation and of its region.
func at(file, region string) string {
	return `{"physicalLocation": {"artifactLocation": {` + file + `}, "region": {` + region + `}}}`
}

func uri(text, region string) string { return at(fmt.Sprintf(`"uri": %q`, text), region) }

func TestAlertsArePlacedHoweverAToolNamesThePlace(t *testing.T) {
	tree := snapshot(t)
	const line4, line1 = `"startLine": 4`, `"startLine": 1`
	snippet := func(line int, text string) string {
		return fmt.Sprintf(`"startLine": %d, "snippet": {"text": %q}`, line, text)
	}
	for _, test := range []struct {
		name, run string
		places    []string
		want      string
	}{
		{"an undefined base", "", []string{at(`"uri": "./app.py", "uriBaseId": "%SRCROOT%"`, line4)}, "app.py:4"},
		{"a chain of bases", `"originalUriBaseIds": {"A": {"uri": "svc/", "uriBaseId": "B"}, "B": {"uri": "file:///ci/x/"}},`, []string{at(`"uri": "main.go", "uriBaseId": "A"`, line1)}, "svc/main.go:1"},
		{"a cycle of bases", `"originalUriBaseIds": {"A": {"uri": "./", "uriBaseId": "A"}},`, []string{at(`"uri": "app.py", "uriBaseId": "A"`, line4)}, "app.py:4"},
		{"an artifact's index", `"artifacts": [{"location": {"uri": "app.py"}}],`, []string{at(`"index": 0`, line4), at(`"index": 7`, line4)}, "app.py:4, it names no file"},
		{"Windows", "", []string{uri("file:///D:/a/r/svc/db.go", line1), uri(`D:\a\r\app.py`, line4)}, "app.py:4, svc/db.go:1"},
		{"encoded or not", "", []string{uri("my dir/100%.py", line1), uri("my%20dir/100%25.py", line1)}, "my dir/100%.py:1, my dir/100%.py:1"},
		{"a dependency's namesake", "", []string{uri("file:///ci/r/app.py", line4), uri("file:///ci/r/svc/db.go", line1), uri("file:///lib/util.py", line1)}, "app.py:4, svc/db.go:1, " + errNoFile.Error()},
		{"this machine's root", "", []string{uri("/a/util.py", line1), uri("/here/repo/app.py", line4)}, errNoFile.Error() + ", app.py:4"},
		{"an ignored namesake", "", []string{uri("file:///here/repo/dist/app.py", line4), uri("/lib/util.py", line1)}, errNoFile.Error() + ", " + errNoFile.Error()},
		{"out of the snapshot", "", []string{uri("../app.py", line1), uri("file:///etc/hosts", line1), uri("https://example.com/app.py", line1)}, strings.Repeat(errNoFile.Error()+", ", 2) + errNoFile.Error()},
		{"a subfolder", "", []string{uri("db.go", line1), uri("main.go", line1)}, "svc/db.go:1, svc/main.go:1"},
		{"a subfolder, by the snippet", "", []string{uri("main.go", snippet(2, "run(2)"))}, "tool/main.go:2"},
		{"either subfolder", "", []string{uri("main.go", line1)}, errAmbiguous.Error()},
		{"a snippet with its context", "", []string{uri("app.py", snippet(4, "x = a.q\n\n  return eval(x)\n"))}, "app.py:4"},
		{"moved code", "", []string{uri("app.py", snippet(9, "return eval(x)"))}, "app.py:4"},
		{"changed code", "", []string{uri("app.py", snippet(4, "return eval(a.q)"))}, errStale.Error()},
		{"a secret", "", []string{uri("util.py", snippet(1, password)), uri("util.py", snippet(1, "REDACTED"))}, "util.py:1, util.py:1"},
		{"past the end", "", []string{uri("app.py", line4+`, "startColumn": 70`), uri("app.py", `"startLine": 50`)}, errNoLine.Error() + ", " + errNoLine.Error()},
		{"no region, an offset and a blank line", "", []string{uri("app.py", ""), uri("app.py", `"charOffset": 30`), uri("app.py", `"startLine": 3`)}, "app.py:1, app.py:4, app.py:4"},
		{"no code", "", []string{uri("blank/__init__.py", line1), uri("logo.png", "")}, errNoLine.Error() + ", its file cannot be read as text"},
	} {
		l := scantest.Must(read(t, tree, logOf(test.run+`"results": [{"locations": [`+strings.Join(test.places, `]}, {"locations": [`)+`]}]`)))(t)
		var got []string
		for _, a := range l.Tools[0].Alerts {
			if got = append(got, a.Unplaced); a.Unplaced == "" {
				got[len(got)-1] = fmt.Sprintf("%s:%d", a.Path, a.Line)
			}
		}
		if strings.Join(got, ", ") != test.want {
			t.Errorf("%s: got %q, want %s", test.name, got, test.want)
		}
	}
}

// quirks has the results before their rules, as gosec writes them.
var quirks = logOf(`"results": [
	{"ruleId": "py/eval", "ruleIndex": 0, "suppressions": [], "partialFingerprints": {"a": "same"}, "message": {"text": "Runs [input](1).\nRuns [input](2)."},
	 "locations": [` + uri("app.py", `"startLine": 4`) + `],
	 "codeFlows": [{"threadFlows": [{"locations": [
		{"location": {"message": {"text": "Source: 'a.q' @ 'app.py:2'"}, ` + uri("app.py", `"startLine": 2`)[1:] + `},
		{"location": ` + uri("/lib/flask.py", `"startLine": 2`) + `}]}]}]},
	{"rule": {"index": 0, "toolComponent": {"index": 0}}, "suppressions": [{"status": "rejected"}], "partialFingerprints": {"a": "same"},
	 "message": {"id": "m", "arguments": ["q"]}, "locations": [` + uri("min.js", `"startLine": 1, "startColumn": 10001`) + `]},
	{"ruleIndex": 0, "level": "note", "suppressions": [{"justification": "a dummy"}], "message": {"text": "Found '` + password + `'"},
	 "locations": [` + uri("util.py", `"startLine": 1, "snippet": {"text": "`+password+`"}`) + `]},
	{"ruleId": "py/eval", "kind": "pass"}, {"ruleId": "py/eval", "baselineState": "absent"}],
"tool": {
	"driver": {"name": "Some Tool", "rules": [{"id": "G101", "properties": {"tags": "odd"}, "relationships": [{"target": {"id": "798", "toolComponent": {"name": "CWE"}}}]}]},
	"extensions": [{"rules": [{"id": "py/eval", "shortDescription": {"text": "Code injection"}, "messageStrings": {"m": {"text": "Runs {0} {{here}}."}},
		"properties": {"security-severity": "9.3", "tags": ["security", "external/cwe/cwe-094"]}}]}]}`)

func describe(t *testing.T, l *List, tree *source.Tree) (said []string) {
	findings := scantest.Must(Source{List: l, Head: tree}.Find(t.Context(), finding.Input{Scan: l.Scans()[0], Tree: tree, Files: tree.Files()}))(t)
	for _, f := range findings {
		text := fmt.Sprintf("%s %s %s CWE-%d %s:%d %.12s | %s | %s | %v", f.Scan, f.Rule, f.Severity, f.CWE, f.Path, f.Line, f.Quote, f.Title, f.Detail, f.Trace)
		if f.Dismissal != nil {
			text += " " + f.Dismissal.Reason
		}
		said = append(said, text)
	}
	return said
}

var quirksSaid = []string{
	"import-some-tool py/eval critical CWE-94 app.py:4 return eval( | Code injection | Runs input. | [app.py:2 · x = a.q · Source: 'a.q']",
	"import-some-tool py/eval critical CWE-94 min.js:1 eval(q);g(1) | Code injection | Runs q {here}. | []",
	`import-some-tool G101 low CWE-798 util.py:1 password = " | Found '******************' | Found '******************' | [] Suppressed in Some Tool: a dummy`,
}

func TestWhatToolsSayIsReadInAnyEncoding(t *testing.T) {
	tree := snapshot(t)
	wide := scantest.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(quirks))(t)
	for _, log := range []string{quirks, "\ufeff" + strings.ReplaceAll(quirks, "\n", "\r\n"), wide} {
		if got := describe(t, scantest.Must(read(t, tree, log))(t), tree); !reflect.DeepEqual(got, quirksSaid) {
			t.Errorf("got:\n%s", strings.Join(got, "\n"))
		}
	}
}

func TestStoredAlertsHoldNoSecretAndOpenAgain(t *testing.T) {
	tree, run := snapshot(t), journal.Folder(t.TempDir())
	if err := scantest.Must(read(t, tree, quirks))(t).Save(run); err != nil {
		t.Fatal(err)
	}
	stored := scantest.Must(os.ReadFile(run.Path(storedFile)))(t)
	if strings.Contains(string(stored), password) {
		t.Errorf("the run keeps a secret: %s", stored)
	}
	for _, folder := range []journal.Folder{run, "../../testdata/stored/alerts-v1"} {
		if got := describe(t, scantest.Must(Load(folder, tree))(t), tree); !reflect.DeepEqual(got, quirksSaid) {
			t.Errorf("%s has:\n%s", folder, strings.Join(got, "\n"))
		}
	}
}

func TestABadFileIsRefusedWithItsCause(t *testing.T) {
	for log, want := range map[string]string{
		"":                                 "empty or cut short",
		quirks[:300]:                       "empty or cut short",
		"Scanning...\n" + quirks:           "it is not JSON",
		quirks + quirks:                    "more text follows",
		`[{"filePath": "a.js"}]`:           "the file is no JSON object",
		`{"results": []}`:                  `it has no "runs"`,
		`{"version": "1.0.0", "runs": []}`: `its version is "1.0.0"`,
		logOf(`"results": {}`):             `"results" is no JSON array`,
		logOf(`"results": [{"locations": [` + uri("a", `"startLine": "x"`) + `]}]`): "cannot be a JSON string",
	} {
		if _, err := decode(strings.NewReader(log)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", log, err, want)
		}
	}
	file := scantest.Must(os.Create(filepath.Join(t.TempDir(), "huge.sarif")))(t)
	defer file.Close()
	if err := file.Truncate(maxFileBytes + 1); err != nil {
		t.Fatal(err)
	}
	if _, err := decodeFile(file.Name()); err == nil || !strings.Contains(err.Error(), "larger than 512 MB") {
		t.Errorf("got %v", err)
	}
}

func FuzzEveryAlertIsPlacedInTheSnapshotOrListed(f *testing.F) {
	tree := snapshot(f)
	f.Add(quirks)
	f.Add(logOf(`"results": [{"locations": [` + uri("min.js", `"startLine": -1, "startColumn": 99999, "charOffset": 20008`) + `]}, null]`))
	f.Fuzz(func(t *testing.T, log string) {
		l, err := read(t, tree, log)
		if err != nil {
			return
		}
		describe(t, l, tree)
		for _, a := range l.Tools[0].Alerts {
			if _, ok := tree.Lookup(a.Path); a.Unplaced == "" && (!ok || a.Line < 1) {
				t.Errorf("placed at %s:%d", a.Path, a.Line)
			}
		}
	})
}

func TestOnlyAScannerThatReadAFileClearsIt(t *testing.T) {
	tree := snapshot(t)
	notified := func(kind, level, place string) string {
		return fmt.Sprintf(`"results": [], "invocations": [{"executionSuccessful": true, "tool%sNotifications": [{"level": %q, "locations": [%s]}]}]`, kind, level, place)
	}
	for run, want := range map[string]string{
		`"results": []`:   "true true 0",
		`"results": null`: "false false 1",
		`"tool": {}`:      "false false 1",
		notified("Configuration", "error", uri("app.py", "")):        "false true 1",
		notified("Execution", "error", uri("file:///ci/app.py", "")): "false true 1",
		notified("Execution", "error", uri("/here/repo/out.py", "")): "true true 0",
		notified("Execution", "error", ""):                           "false false 1",
		notified("Execution", "note", uri("app.py", "")):             "true true 0",
	} {
		l := scantest.Must(read(t, tree, logOf(run)))(t)
		failures := l.Failures(func(path string) bool { return path != "out.py" })
		if got := fmt.Sprint(l.Tools[0].Clears("r", "app.py"), l.Tools[0].Clears("r", "util.py"), len(failures)); got != want {
			t.Errorf("%s: got %s, want %s", run, got, want)
		}
	}
}

func TestAlertsMergeByAnyMainCWEAndAnySharedLine(t *testing.T) {
	tree := snapshot(t)
	const line4 = `"startLine": 4`
	for _, test := range []struct {
		said [][2]string // each tool's tags and region
		want int
	}{
		{[][2]string{{"cwe-94 cwe-95", line4}, {"cwe-95", line4}}, 1},
		{[][2]string{{"cwe-94", line4}, {"cwe-94 cwe-95", line4}, {"cwe-95", line4}}, 1},
		{[][2]string{{"cwe-94 cwe-116", line4}, {"cwe-79 cwe-116", line4}}, 2},
		{[][2]string{{"cwe-94", line4}, {"cwe-94", `"startLine": 2, "endLine": 4`}}, 1},
		{[][2]string{{"cwe-94", line4}, {"cwe-94", `"startLine": 2, "endLine": 4, "endColumn": 1`}}, 2},
		{[][2]string{{"cwe-94", `"startLine": 1, "endLine": 400`}, {"cwe-94", line4}}, 2},
	} {
		var runs []string
		for i, said := range test.said {
			runs = append(runs, fmt.Sprintf(`"tool": {"driver": {"name": "t%[1]d", "rules": [{"id": "r%[1]d", "properties": {"tags": [%q]}}]}},
				"results": [{"ruleId": "r%[1]d", "locations": [%[3]s]}]`, i, said[0], uri("app.py", said[1])))
		}
		l := scantest.Must(read(t, tree, logOf(strings.Join(runs, "}, {"))))(t)
		var findings []*finding.Finding
		for _, scan := range l.Scans() {
			findings = append(findings, scantest.Must(Source{List: l, Head: tree}.Find(t.Context(), finding.Input{Scan: scan, Tree: tree, Files: tree.Files()}))(t)...)
		}
		if got := len(l.Merge(l.Scans(), findings, func(*finding.Finding) bool { return false })); got != test.want {
			t.Errorf("%v: got %d findings, want %d", test.said, got, test.want)
		}
	}
}
