package report

import (
	"bytes"
	"reflect"
	"slices"
	"strings"
	"testing"

	"canvass/scan/rules"
)

func TestASuggestionIsIndentedToFit(t *testing.T) {
	for name, c := range map[string]struct{ old, suggestion, want string }{
		"one line":            {"\t\trun(x)", "run(quote(x))\n", "\t\trun(quote(x))"},
		"as it should be":     {"    run(x)", "    if ok:\n        run(x)", "    if ok:\n        run(x)"},
		"none indented":       {"    run(x)", "check(x)\n\nrun(x)", "    check(x)\n\n    run(x)"},
		"a block":             {"    run(x)", "if ok:\n    run(x)", "    if ok:\n        run(x)"},
		"a block with braces": {"\trun(x)", "if ok {\n\trun(x)\n}", "\tif ok {\n\t\trun(x)\n\t}"},
		"the first trimmed":   {"    run(x)", "check(x)\n    run(x)", "    check(x)\n    run(x)"},
		"a trimmed block":     {"    run(x)", "if ok:\n        run(x)", "    if ok:\n        run(x)"},
		"leaving a block":     {"\t\trun(x)\n\t}", "run(y)\n\t}", "\t\trun(y)\n\t}"},
		"too deep":            {"  run(x)", "\n      a()\n      b()", "  a()\n  b()"},
		"at the margin":       {"run(x)", "if ok:\n    run(x)", "if ok:\n    run(x)"},
		"CRLF":                {"  run(x)\r", "a()\r\nb()\r\n", "  a()\n  b()"},
		"blank":               {"  run(x)", " \n", ""},
	} {
		f := anchored(Finding{Line: 2, EndLine: 2 + strings.Count(c.old, "\n"), Suggestion: c.suggestion}, 1, "before\n"+c.old+"\nafter")
		if got := f.Replacement(); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAFindingsOwnSiteIsNoWayInWorthShowing(t *testing.T) {
	own, other, fresh := WayIn{"a.py", 1, "f", false}, WayIn{"a.py", 9, "g", false}, WayIn{"b.py", 1, "f", true}
	for _, c := range [][2][]WayIn{{{own}, nil}, {{other}, {other}}, {{own, other, fresh}, {fresh, own, other}}} {
		f := Finding{Path: "a.py", Line: 2, Within: "f", WaysIn: c[0]}
		if got := f.NotableWaysIn(); !slices.Equal(got, c[1]) {
			t.Errorf("%v: got %v, want %v", c[0], got, c[1])
		}
	}
}

func TestTextListsEveryFindingAndShowsTheGravestInFull(t *testing.T) {
	r := largeReport(107)
	r.Chains, r.Findings[0].Lapsed = nil, &Dismissal{Reason: "the old reason"}
	out := render(t, Text, r)
	for _, f := range r.Findings {
		wantAll(t, out, f.ID)
	}
	wantAll(t, out, "the old reason", "canvass runs report "+r.Run.ID+" --full")
	if inFull := strings.Count(out, "Verifier: "); inFull != maxInFull || strings.Count(out, "\ncritical: ") != inFull || !strings.HasPrefix(out, "SEVERITY") {
		t.Errorf("%d in full:\n%s", inFull, out)
	}
	var full bytes.Buffer
	if err := Write(&full, Text, r, Style{Full: true}); err != nil {
		t.Fatal(err)
	}
	if got, want := strings.Count(full.String(), " · sql-injection · "), 107+len(r.Refuted); got != want {
		t.Errorf("%d in full, want %d", got, want)
	}
}

func TestFilter(t *testing.T) {
	for want, x := range map[string]Filter{
		"3f9a b82d 77aa":      {Severity: rules.High},
		"0de4 c09f":           {Rules: []string{"weak-hash"}},
		"3f9a 51c7 77aa":      {Rules: []string{"sql-injection", "xxe"}, Paths: []string{"shop"}},
		"3f9a":                {Paths: []string{"shop/api.py"}}, // by a way in
		"3f9a 51c7 a41d 77aa": {Severity: rules.Medium, Paths: []string{"shop", "we"}},
	} {
		r := fullReport()
		var got []string
		for _, f := range x.Apply(r).All() {
			got = append(got, f.ID[:4])
		}
		if strings.Join(got, " ") != want || x.Check(r) != nil || !reflect.DeepEqual(r, fullReport()) {
			t.Errorf("%v: got %v, want %s", x, got, want)
		}
	}
	if err := (Filter{Rules: []string{"sqli"}}).Check(fullReport()); err == nil || !strings.Contains(err.Error(), "sql-injection") {
		t.Errorf("a misspelt rule gives %v", err)
	}
}

func TestAFilteredReportNeverPassesForAWholeOne(t *testing.T) {
	r := Filter{Rules: []string{"xxe"}}.Apply(fullReport())
	for _, f := range formats() {
		out := render(t, f, r)
		if !strings.Contains(out, "filter") && !strings.Contains(out, "partial") || strings.Contains(out, "No findings") {
			t.Errorf("%s:\n%s", f, out)
		}
	}
	wantAll(t, render(t, Text, r), "keeps 0 of 4 findings", "failed: 2 findings")
	wantAll(t, render(t, SARIF, r), `"canvass/security/partial/"`)
}

func TestOnlyASecurityScanHasSecurityAlerts(t *testing.T) {
	for _, c := range []struct {
		scan string
		cwe  int
		want bool
	}{{"security", 0, true}, {"tenants", 639, true}, {"migration", 0, false}, {"deprecated", 477, false}} {
		r := &Report{Scans: []string{c.scan}, Rules: []Rule{{Scan: c.scan, ID: "a", CWE: c.cwe}, {Scan: c.scan, ID: "change"}}}
		for _, rule := range runsOf(t, r)[0].Tool.Driver.Rules {
			if (rule.Properties.SecuritySeverity != "") != c.want || slices.Contains(rule.Properties.Tags, "security") != c.want {
				t.Errorf("%s: %+v", c.scan, rule.Properties)
			}
		}
	}
}

func TestSARIFOffersNoFixThatWouldDoHarm(t *testing.T) {
	masked := anchored(Finding{Line: 1, Suggestion: `connect("sk-********", verify=True)`}, 1, `connect("sk-********", verify=False)`)
	removed := anchored(Finding{Line: 1, Removed: true, Suggestion: "require_staff()"}, 1, "refund()")
	for _, f := range []Finding{masked, removed} {
		if got := fixes(&f); got != nil {
			t.Errorf("got %+v", got)
		}
	}
}

func TestANewWayInShowsThoughTheTargetBranchHasTheFinding(t *testing.T) {
	target := map[string]bool{}
	for _, entry := range decode[[]gitlabEntry](t, render(t, GitLab, fullReport())) {
		target[entry.Fingerprint] = true
	}
	if !slices.ContainsFunc(decode[[]gitlabEntry](t, render(t, GitLab, changeReport())), func(e gitlabEntry) bool {
		return e.Location.Path == "shop/api.py" && !target[e.Fingerprint]
	}) {
		t.Error("GitLab has no entry at the new way in")
	}
	wantAll(t, render(t, GitHub, changeReport()), "::error file=shop/api.py,line=71,")
}

func TestAFindingInFullSaysWhoAsksToDismissIt(t *testing.T) {
	f := Finding{Title: "Weak hash", Dismissal: &Dismissal{Reason: "a cache key", Author: "Ada", Until: "2030-01-01", ByChange: true}}
	text := ""
	for _, span := range slices.Concat(NewView(&Report{}).Lines(&f, 0)...) {
		text += span.Text
	}
	if !strings.Contains(text, "awaiting approval") || !strings.Contains(text, "(Ada, until 2030-01-01)") {
		t.Errorf("got %s", text)
	}
}
