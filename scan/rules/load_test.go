package rules

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"canvass/selectq"
	"canvass/shard/outline"
)

const example = `name: sql
goal: Find queries built from request data.
exclude: ["vendor/**"]
changes: true          # with --base, also review changed hunks that match no selector; default false
rules:
  - id: sql-injection
    severity: high
    cwe: 89
    ask: Can request data reach this query without being bound as a parameter?
    select:
      - {grep: '\.execute\(', glob: '**/*.py'}     # also ignoreCase, fixedString
      - {files: 'migrations/*.sql'}
  - id: old-client
    severity: low
    exact: Use NewClient instead.                  # every signal is a finding; no agent
    select:
      - {grep: 'legacy\.Dial\('}
`

// scans is a repository that holds these files in its folder of scans.
func scans(files map[string]string) Files {
	return func(path string) ([]byte, error) {
		if text, ok := files[strings.TrimPrefix(path, Folder+"/")]; ok {
			return []byte(text), nil
		}
		return nil, fs.ErrNotExist
	}
}

func mustLoad(t testing.TB, name string, files map[string]string) *Scan {
	t.Helper()
	scan, err := Load(name, scans(files))
	if err != nil {
		t.Fatal(err)
	}
	return scan
}

func asJSON(s *Scan) string {
	data, _ := json.Marshal(s)
	return string(data)
}

func TestAScanReadsTheSameHoweverItIsTyped(t *testing.T) {
	want := asJSON(&Scan{
		Name: "sql", Goal: "Find queries built from request data.", Exclude: []string{"vendor/**"}, Changes: true,
		Rules: []Rule{
			{
				ID: "sql-injection", Severity: High, CWE: 89, Ask: "Can request data reach this query without being bound as a parameter?",
				Select: []Selector{{Grep: `\.execute\(`, Glob: Globs{"**/*.py"}}, {Files: Globs{"migrations/*.sql"}}},
			},
			{ID: "old-client", Severity: Low, Exact: "Use NewClient instead.", Select: []Selector{{Grep: `legacy\.Dial\(`}}},
		},
	})
	for name, text := range map[string]string{
		"as documented": example,
		"on Windows":    "\uFEFF" + strings.ReplaceAll(example, "\n", " \r\n"),
		"loosely":       strings.NewReplacer("name: sql\n", "", "high", "High", "89", "cwe-89", `["vendor/**"]`, "vendor/**").Replace(example),
		"as JSON":       want,
	} {
		if got := asJSON(mustLoad(t, "sql", map[string]string{"sql.yml": text})); got != want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, want)
		}
	}
}

func TestFaultsHaveAFileALineAndAFix(t *testing.T) {
	rule := func(lines ...string) string { return "rules:\n  - " + strings.Join(lines, "\n    ") }
	selector := func(text string) string { return rule("id: a", "ask: Why?", "select:", "  - "+text) }
	for text, want := range map[string]string{
		"":                                          `s.yaml:1: the scan would look at nothing`,
		"\nfailOn: severe":                          `s.yaml:2: "severe" is no severity`,
		"changes: true\nexclude:\n- a\n- '!['":      `s.yaml:4: bad glob "["`,
		"\nextend: mien":                            `s.yaml:2: unknown scan "mien": it is not built in, and not in .canvass/scans; use the name of a file there, or one of: breaking, deprecated, review, security`,
		"\nextend: secuirty":                        `s.yaml:2: unknown scan "secuirty": it is not built in, and not in .canvass/scans; did you mean "security"?`,
		"extend: ../../etc/passwd":                  `s.yaml:1: ../../etc/passwd is outside the repository`,
		rule("id: a", "sevrity: low"):               `s.yaml:3: unknown key "sevrity"; did you mean "severity"?`,
		rule("id: a", "severity: none"):             `s.yaml:3: a rule's severity is low,`,
		rule("id: a", "cwe: sql"):                   `s.yaml:3: "sql" is no CWE number`,
		rule("id: a", "cwe: -1"):                    `s.yaml:3: "-1" is no CWE number`,
		rule("id: a", "cwe: ''"):                    `s.yaml:3: "" is no CWE number`,
		rule("ask: Why?"):                           `s.yaml:2: a rule needs an "id"`,
		rule("id: a b"):                             `s.yaml:2: rule id "a b" must be`,
		rule("id: change"):                          `s.yaml:2: rule id "change" is reserved`,
		rule("id: a") + "\n  - id: a":               `s.yaml:3: rule id "a" is used twice; the first is on line 2`,
		rule("id: a", "select: [{grep: a}]"):        `s.yaml:2: rule "a" needs "ask"`,
		rule("id: a", "ask: Why?", "exact: So."):    `s.yaml:4: rule "a" has both`,
		rule("id: a", "ask: Why?"):                  `s.yaml:2: rule "a" selects nothing`,
		selector("grep:\n        - a\n        - ("): `s.yaml:7: `,
		selector("{grep: a, unless: '('}"):          `s.yaml:5: `,
		selector("{grep: ''}"):                      `s.yaml:5: the pattern is empty`,
		selector("{glob: a}"):                       `s.yaml:5: a selector needs "grep"`,
		selector("{grep: a, files: b}"):             `s.yaml:5: a selector takes only one of`,
		selector("{files: b, unless: c}"):           `s.yaml:5: "files" picks whole files`,
		selector("{files: '{a'}"):                   `s.yaml:5: bad glob`,
		selector("{grep: a, glob: '!b'}"):           `s.yaml:5: a selector's glob cannot start with "!"`,
		selector("{grep: a, language: py}"):         `s.yaml:5: unknown language "py"; did you mean "python"?`,
		selector("{grep: a, language: pyton}"):      `s.yaml:5: unknown language "pyton"; did you mean "python"?`,
		selector("{secret: github}"):                `s.yaml:5: unknown kind of secret "github"; did you mean "github-token"?`,
		selector("{secret: jwt, fixedString: on}"):  `s.yaml:5: "ignoreCase" and "fixedString" go with "grep"`,
		"extend: security\n" + rule("id: sqlinjection", "disabled: true"): `s.yaml:3: scan "security" has no rule "sqlinjection" (did you mean "sql-injection"?)`,
	} {
		if _, err := Parse("s.yaml", []byte(text), nil); err == nil || !strings.Contains(err.Error(), want) || errors.Is(err, ErrUnknownScan) {
			t.Errorf("%q:\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestLoadTellsAMissingScanFromAnUnreadableOne(t *testing.T) {
	if _, err := Load("reveiw", nil); !errors.Is(err, ErrUnknownScan) || !strings.Contains(err.Error(), `did you mean "review"?`) {
		t.Errorf("got %v", err)
	}
	if _, err := Load("security", func(string) ([]byte, error) { return nil, fs.ErrPermission }); !errors.Is(err, fs.ErrPermission) {
		t.Errorf("an unreadable scan must not fall back on the built-in one; got %v", err)
	}
}

func TestExtendEditsTheScanThatItNames(t *testing.T) {
	base := mustLoad(t, "security", nil)
	scan := mustLoad(t, "strict", map[string]string{
		"strict.yaml": "extend: security\nfailOn: Low\nchanges: false\ncontext: Tenants are rivals.",
		"security.yaml": `
extend: security
exclude: ['legacy/**', '!vendor/ours/**']
rules:
  - {id: costly-regex, disabled: true}
  - {id: xss, severity: low, select: [{grep: [one, two], language: Go, glob: '*.templ'}]}
  - {id: secret, everywhere: false, ask: Is it live?}
  - {id: house, exact: No., select: [{files: '*.bak'}]}`,
	})
	rule := func(s *Scan, id string) Rule { return s.Rules[s.ruleIndex(id)] }
	if scan.Name != "strict" || scan.Goal != base.Goal || scan.Context != base.Context+"\n\nTenants are rivals." || scan.Changes || scan.FailOn != Low {
		t.Errorf("got %.600s", asJSON(scan))
	}
	if scan.ruleIndex("costly-regex") >= 0 || len(scan.Rules) != len(base.Rules) || rule(scan, "house").Severity != Medium {
		t.Error("want one rule dropped, and one added with medium severity")
	}
	want := rule(base, "xss")
	want.Severity = Low
	for _, pattern := range []string{"one", "two"} {
		want.Select = append(want.Select, Selector{Grep: pattern, Glob: Globs{"*.templ", "*.go"}, Language: []string{"go"}})
	}
	if got := rule(scan, "xss"); !reflect.DeepEqual(got, want) {
		t.Errorf("xss is %s, and ends with %+v", got.Severity, got.Select[len(got.Select)-2:])
	}
	if got := rule(scan, "secret"); got.Everywhere || got.Exact != "" || got.Ask != "Is it live?" {
		t.Errorf("secret: everywhere %t, exact %q, ask %q", got.Everywhere, got.Exact, got.Ask)
	}
	for path, want := range map[string]bool{"legacy/a.go": true, "vendor/theirs/a.go": true, "vendor/ours/a_test.go": false, "a.go": false} {
		if _, got := scan.Excluded(path); got != want {
			t.Errorf("%s: excluded is %t", path, got)
		}
	}
}

func TestFaultsOfAnExtendedScanAreItsOwn(t *testing.T) {
	repo := scans(map[string]string{"a.yaml": "extend: b", "b.yaml": "\nextend: a", "self.yaml": "extend: self", "c.yaml": "extend: d", "d.yaml": "\n\ngaol: x"})
	for name, want := range map[string]string{
		"a":    ".canvass/scans/b.yaml:2: scans extend each other in a cycle: a extends b extends a",
		"self": ".canvass/scans/self.yaml:1: scans extend each other in a cycle: self extends self",
		"c":    `.canvass/scans/d.yaml:3: unknown key "gaol"; did you mean "goal"?`,
	} {
		if _, err := Load(name, repo); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestTheLastGlobThatMatchesDecides(t *testing.T) {
	scan := &Scan{Changes: true, Exclude: []string{"gen/**", "!*.go", "**/old/**", "*_gen.go", "!gen/keep/**", "docs", "b*/"}}
	loaded := mustLoad(t, "s", map[string]string{"s.yaml": asJSON(scan)})
	for _, c := range [][2]string{
		{"gen/a.py", "gen/**"}, {"gen/a.go", ""}, {"gen/old/a.go", "**/old/**"}, {"gen/old/a_gen.go", "*_gen.go"},
		{"gen/keep/a_gen.go", ""}, {"gen", ""}, {"old", ""}, {"a.py", ""}, {"docs/a.go", "docs"}, {"bin/a.py", "b*/"},
	} {
		for _, s := range []*Scan{scan, loaded} {
			if glob, excluded := s.Excluded(c[0]); glob != c[1] || excluded != (c[1] != "") {
				t.Errorf("%s: got %q, %t; want %q", c[0], glob, excluded, c[1])
			}
		}
	}
}

func roundTrip(t interface{ Fatalf(string, ...any) }, scan *Scan) {
	text, err := scan.YAML()
	if err != nil {
		t.Fatalf("%v", err)
	}
	for _, data := range []string{string(text), asJSON(scan)} {
		if again, err := Parse("copy", []byte(data), nil); err != nil || asJSON(again) != asJSON(scan) {
			t.Fatalf("%.2000s\nreads back as %.2000s, %v", data, asJSON(again), err)
		}
	}
}

func TestBuiltinScansCanBeWrittenOut(t *testing.T) {
	for _, name := range Builtins() {
		roundTrip(t, mustLoad(t, name, nil))
	}
}

func TestAnyTextSurvivesBeingWrittenOut(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", "null", "1.0", "é", "😀", " ", "  ", "\n", "\t", "\r", "\x1b", "\u2028", "'", `"`, `\`, ": ", " #", "- ", "---", "|", "{", "*", "~"})
	text := rapid.Map(rapid.SliceOfN(pieces, 1, 8), func(parts []string) string { return strings.TrimSpace(strings.Join(parts, "")) }).
		Filter(func(text string) bool { return text != "" })
	for seed := range 500 {
		roundTrip(t, &Scan{Name: "s", Goal: text.Example(seed), Rules: []Rule{{
			ID: "1.0", Severity: Low, Ask: text.Example(seed + 1000),
			Select: []Selector{{Grep: " " + strings.ReplaceAll(text.Example(seed+2000), "\n", "") + " ", FixedString: true}},
		}}})
	}
}

func TestALanguageSelectsItsFiles(t *testing.T) {
	for language, paths := range map[string]string{
		"python":     "a.py lib/a.pyi SConstruct",
		"dockerfile": "Dockerfile ci/Dockerfile.dev web.Dockerfile dockerfile",
		"assembly":   "boot.S boot.s",
		"c++":        "a.c++ a.hpp",
	} {
		globs, err := selectq.CompileGlobs(withLanguages(nil, []string{language})...)
		if err != nil {
			t.Fatal(err)
		}
		for path := range strings.FieldsSeq(paths + " a.go Dockerfiles a.py.orig") {
			if want := outline.Detect(path, "").Name == language; globs.Match(path) != want || want != slices.Contains(strings.Fields(paths), path) {
				t.Errorf("%s: selected as %s: %t", path, language, globs.Match(path))
			}
		}
	}
}

func TestOutsizePatternsAreRefusedInFewWords(t *testing.T) {
	for pattern, want := range map[string]string{
		strings.Repeat("[a-z]{1000}", 1100): "limit of 1 MB",
		strings.Repeat("a", 5000) + "(":     "missing closing )",
	} {
		_, err := Parse("s.yaml", []byte("rules: [{id: a, exact: b, select: [{grep: '"+pattern+"'}]}]"), nil)
		if err == nil || !strings.Contains(err.Error(), want) || len(err.Error()) > 1000 {
			t.Errorf("%.20s… gives %.1000v", pattern, err)
		}
	}
}

// Any file is either refused, or is a scan that can be run and written out.
func FuzzParse(f *testing.F) {
	f.Add(example)
	f.Add("extend: review\nlanguage: Go\nrules: [{id: a, exact: b, cwe: CWE-1, select: [{usesOf: x, unless: 'y|', ignoreCase: yes}, {secret: jwt}]}]")
	f.Fuzz(func(t *testing.T, text string) {
		scan, err := Parse("s.yaml", []byte(text), nil)
		if err != nil {
			return
		}
		for _, rule := range scan.Rules {
			for _, selector := range rule.Select {
				for _, pattern := range []string{selector.Grep, selector.Unless, selector.UsesOf} {
					selector.Regexp(pattern)
				}
			}
		}
		if _, err := scan.YAML(); err != nil {
			t.Error(err)
		}
	})
}

func BenchmarkLoadSecurity(b *testing.B) {
	for b.Loop() {
		mustLoad(b, "security", nil)
	}
}

func BenchmarkExcluded80000Paths(b *testing.B) {
	paths := make([]string, 80_000)
	for i := range paths {
		paths[i] = fmt.Sprintf("drivers/net/folder%d/source_file%d.%s", i/16, i, []string{"c", "h", "js", "py"}[i%4])
	}
	scan := mustLoad(b, "security", nil)
	for b.Loop() {
		scan.exclusions = compileExclusions(scan.Exclude)
		for _, path := range paths {
			scan.Excluded(path)
		}
	}
}
