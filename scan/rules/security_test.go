package rules

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"canvass/secret"
	"canvass/selectq"
)

// A fixture is a line of a file in testdata/security, which holds:
//
//	[RULE] PATH   the rule and the file that the next lines are about
//	+ LINE        a line that the rule must select
//	- LINE        a near miss of the lines above, which it must not select
type fixture struct {
	at, rule, path, line string
	selected             bool
}

func readFixtures(t *testing.T) []fixture {
	files, _ := filepath.Glob("testdata/security/*.txt")
	var fixtures []fixture
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		var rule, path string
		for i, line := range strings.Split(strings.ReplaceAll(string(data), "\r", ""), "\n") {
			switch mark, rest, _ := strings.Cut(line, " "); {
			case mark == "+" || mark == "-":
				fixtures = append(fixtures, fixture{fmt.Sprintf("%s:%d", file, i+1), rule, path, rest, mark == "+"})
			case strings.HasPrefix(mark, "["):
				rule, path = strings.Trim(mark, "[]"), rest
			case line != "":
				t.Fatalf("%s:%d: not a fixture", file, i+1)
			}
		}
	}
	return fixtures
}

// oracle says what a selector selects by the standard library's regexp.
func oracle(t *testing.T, s Selector) func(path, line string) bool {
	globs, err := selectq.CompileGlobs(slices.Concat(s.Glob, s.Files)...)
	if err != nil {
		t.Fatal(err)
	}
	flags := ""
	if s.IgnoreCase {
		flags = "(?i)"
	}
	grep, unless := regexp.MustCompile(flags+s.Grep), regexp.MustCompile(flags+s.Unless)
	return func(path, line string) bool {
		return globs.Match(path) && grep.MatchString(line) && (s.Unless == "" || !unless.MatchString(line))
	}
}

func TestEverySelectorHasALineThatItSelectsAndANearMiss(t *testing.T) {
	scan, fixtures := mustLoad(t, "security", nil), readFixtures(t)
	selected := make([]bool, len(fixtures))
	for _, rule := range scan.Rules {
		for _, selector := range rule.Select {
			if selector.Secret != "" { // the package secret has their samples
				continue
			}
			selects, covered := oracle(t, selector), false
			for i, f := range fixtures {
				if f.rule == rule.ID && selects(f.path, f.line) {
					selected[i] = true
					covered = covered || i+1 < len(fixtures) && fixtures[i+1].rule == rule.ID && !fixtures[i+1].selected
				}
			}
			if !covered {
				t.Errorf("%s: no + line with a - line after it for %s%s", rule.ID, selector.Grep, strings.Join(selector.Files, " "))
			}
		}
	}
	for i, f := range fixtures {
		if selected[i] != f.selected || scan.ruleIndex(f.rule) < 0 {
			t.Errorf("%s: %s selects %q in %s: %t", f.at, f.rule, f.line, f.path, selected[i])
		}
	}
}

func TestPlainCallsAreSelectedInEveryKindOfFile(t *testing.T) {
	scan := mustLoad(t, "security", nil)
	paths := []string{
		"a.py", "a.js", "a.cjs", "a.mjs", "a.tsx", "a.rb", "a.php", "a.lua", "a.pl", "a.ps1", "a.sh", "a.unknown",
		"deploy", "bin/run", "Ávila/pay me.py", ".github/workflows/x.yml", "lib/a.js", "examples/a.py",
	}
	for line, id := range map[string]string{"eval(x)": "code-injection", "os.system(x)": "command-injection", "cursor.execute(q + x)": "sql-injection"} {
		var oracles []func(path, line string) bool
		for _, selector := range scan.Rules[scan.ruleIndex(id)].Select {
			oracles = append(oracles, oracle(t, selector))
		}
		for _, path := range paths {
			_, excluded := scan.Excluded(path)
			if excluded || !slices.ContainsFunc(oracles, func(selects func(string, string) bool) bool { return selects(path, line) }) {
				t.Errorf("%s is not selected in %s", line, path)
			}
		}
	}
}

func TestEveryKindOfSecretHasARuleAndOnlyCertainOnesAreExact(t *testing.T) {
	scan := mustLoad(t, "security", nil)
	for _, kind := range secret.Kinds() {
		i := slices.IndexFunc(scan.Rules, func(r Rule) bool {
			return slices.ContainsFunc(r.Select, func(s Selector) bool { return s.Secret == kind.ID })
		})
		if i < 0 {
			t.Errorf("no rule selects %s; add it to builtin/security/secrets.yaml", kind.ID)
		} else if rule := scan.Rules[i]; rule.Exact != "" && (!kind.Certain || !rule.Everywhere) {
			t.Errorf("%s is in the exact rule %s, so it must be certain and apply everywhere", kind.ID, rule.ID)
		}
	}
}

func TestSecurityLeavesOutOnlyWhatIsNotTheProduct(t *testing.T) {
	scan := mustLoad(t, "security", nil)
	for want, paths := range map[bool]string{
		true: "vendor/a/b.go web/node_modules/a/index.js static/js/jquery.js js/jquery-3.1.0.js app.min.js dist/app.js api/a.pb.go " +
			"yarn.lock web/package-lock.json go.sum a_test.go mocks/users.go db/mock_db.go db/db_mock.go tests/a.py test_a.py src/a.spec.ts src/test/java/A.java spec/a_spec.rb Shop.Tests/A.cs README.md " +
			"js/x.min.11.6.0.js public/build/app.js assets/main.3f9a1c2e.js Shop.Test/A.cs src/net/tests.rs messages.de.xlf Strings.de.resx lang/de/auth.php locales/pt-BR.ts " +
			"static/vendors/a.js static/js/libs/pdf.js src/generated/api.rs benches/a.rs crates/e2e_test/src/a.rs scripts/test_helm.sh packages/a/test/b.js tests/app/a/route.ts node_modules/a/app/route.js app/api/test/route.test.ts",
		false: "examples/a.py lib/a.js build/a.sh src/jquery.js cmd/dist/main.go contest/a.py latest.py spec/openapi.yaml " +
			"src/i18n/index.ts src/lang/parser.js js/admin.minutes.js src/feedback.js libs/auth/a.js app/assets/javascripts/libs/a.js " +
			"package.json requirements.txt .github/workflows/test.yml src/bootstrap.js docs/conf.py " +
			"shop/vendors/views.py shop/vendor/views.py app/api/test/route.ts src/pages/api/test/a.ts app/controllers/vendor/a.rb ui/routes_generated.go",
	} {
		for path := range strings.FieldsSeq(paths) {
			if glob, excluded := scan.Excluded(path); excluded != want {
				t.Errorf("%s: excluded is %t, by %q", path, excluded, glob)
			}
		}
	}
}
