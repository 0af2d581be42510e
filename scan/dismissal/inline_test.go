package dismissal

import (
	"fmt"
	"strings"
	"testing"

	"canvass/scan/finding"
	"canvass/scan/internal/scantest"
	"canvass/scan/report"
)

func TestInline(t *testing.T) {
	for line, want := range map[string]string{
		"eval(x) # @ eval it is a constant ": "it is a constant",
		"/* @ xss,eval: checked above */":    "checked above",
		"/* @ eval why */ eval(x)":           "why",
		"# @ xss, eval why":                  "why",
		"# @ eval, it is ours":               "it is ours",
		"# @ xss one # @ eval two":           "two",
		"// @: eval -- why":                  "why",
		"# @[xss, eval] why":                 "why",
		"# @ eval. Why":                      "Why",
		"{{!-- @ eval why --}}":              "why",
		"<!-- @ eval -->":                    "",
		"<!--@ eval-->":                      "",
		"// @ evaluate no":                   "not found",
		"// @ xss not eval":                  "not found",
		"// @":                               "not found",
	} {
		if reason, found := Inline(strings.ReplaceAll(line, "@", marker), "eval"); found == (want == "not found") || found && reason != want {
			t.Errorf("%q gives %q, %t", line, reason, found)
		}
	}
}

// In each file, § is the marker. A finding at YES is dismissed, and one at NO is not.
func TestWhatACommentCovers(t *testing.T) {
	files := map[string]string{
		"closer.py":    "NO\nt = make(\n    YES,\n)  # § eval\nNO\n",
		"opener.py":    "t = make(  # § eval\n    YES,\n)\nNO\n",
		"above.js":     "// § eval\nconst t = make(\n  YES,\n)\nNO\n",
		"siblings.py":  "t = [\n    f(\n        NO,\n    ),\n    NO,\n    f(\n        YES,\n    ),  # § eval\n    YES,  # § eval\n    NO,\n]\n",
		"body.js":      "// § eval\nrun(() => {\n  NO\n}) // § eval\n",
		"stacked.py":   "# § eval\n# § xss\n# noqa\nYES\nNO\n",
		"block.java":   "/*\n * § eval\n * and more\n */\nYES;\n",
		"decorated.py": "# § eval\n@route\ndef f(YES):\n    NO\n",
		"define.c":     "#define A YES // § eval\n#define B NO\n",
		"jsx.tsx":      "const a = <p>\n  {/* § eval */}\n  {YES}\n</p>\n",
		"razor.cshtml": "@* § eval *@\n<p>YES</p>\n<p>NO</p>\n",
		"batch.bat":    "REM § eval\nREM and more\nset T=YES\nset U=NO\n",
		"basic.vb":     "' § eval\nYES\n",
		"caml.ml":      "(* § eval *)\nlet t = YES\n",
		"lua.lua":      "--[[ § eval ]]\nYES\n",
		"corrected.py": "YES  # § first\n",

		"slip.py":   "x = 1\nNO  # § evl why\n",
		"gap.py":    "# § eval\n\nNO\n",
		"spaced.py": "NO  # canvass: ignore eval\n",
	}
	var findings []*finding.Finding
	for path, text := range files {
		files[path] = strings.ReplaceAll(text, "§", marker)
		for i, line := range strings.Split(text, "\n") {
			if strings.Contains(line, "YES") || strings.Contains(line, "NO") {
				findings = append(findings, &finding.Finding{Claim: finding.Claim{Rule: "first"},
					Finding: report.Finding{Rule: "eval", Path: path, Line: i + 1, EndLine: i + 1, Quote: line}})
			}
		}
	}
	d := &Decisions{head: scantest.NewRepo(t).Commit(files).Tree()}
	for _, f := range findings {
		if f.Dismissal = d.inline(f); (f.Dismissal != nil) != strings.Contains(f.Quote, "YES") {
			t.Errorf("%s:%d has the dismissal %v", f.Path, f.Line, f.Dismissal)
		}
	}
	const want = `[gap.py:1: this comment does not dismiss the finding on line 3. Take out the blank line below it. ` +
		`slip.py:2: this comment does not dismiss the finding on line 2. It names "evl"; did you mean "eval"? ` +
		`spaced.py:1: this comment does not dismiss the finding on line 1. Write "canvass:ignore eval" and a reason.]`
	if got := fmt.Sprint(d.Hints(findings)); got != want {
		t.Errorf("the hints are %s", got)
	}
}

// Only a line that names the rule dismisses it, and the reason is that line's own text.
func FuzzInline(f *testing.F) {
	f.Add("/* canvass:ignore xss,eval: checked above */", "eval")
	f.Fuzz(func(t *testing.T, line, rule string) {
		if reason, found := Inline(line, rule); found && !strings.Contains(line, rule) || !strings.Contains(line, reason) {
			t.Errorf("%q gives %q for %q", line, reason, rule)
		}
	})
}
