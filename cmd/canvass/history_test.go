package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	ct "canvass/cmd/internal/canvasstest"
	"canvass/internal/gittest"
	"canvass/scan/dismissal"
	"canvass/scan/history"
	"canvass/scan/report"
)

// historyScan adds an exact rule to [ct.EvalScan].
const historyScan = ct.EvalScan + `  - {id: debug, severity: low, exact: Debugging is on., select: [{grep: 'debug=True'}]}
`

func def(name, body string) string { return fmt.Sprintf("def %s(x):\n    %s\n\n\n", name, body) }

func evalIn(name string) string { return def(name, "return eval(x + '"+name+"')") }

// alsoExec is [ct.Reviewer], which also minds exec. No selector picks that.
func alsoExec(task *ct.Task) ct.Answer {
	answer := ct.Reviewer(task)
	for i, site := range task.Sites {
		for line := range strings.Lines(site.Text) {
			if task.Role == "map" && strings.Contains(line, "exec(") {
				verdict := answer.Value.(ct.Args)["verdicts"].([]ct.Args)[i]
				verdict["findings"] = append(verdict["findings"].([]ct.Args), ct.Claim(site, line))
			}
		}
	}
	return answer
}

// states writes each finding as its function's name and a mark: + new, ! reopened,
// = persisting, ~ dismissed, - fixed.
func states(findings []report.Finding) string {
	marks := map[report.State]string{report.StateNew: "+", report.StateReopened: "!", report.StatePersisting: "=", report.StateDismissed: "~", report.StateFixed: "-"}
	var all []string
	for _, f := range findings {
		all = append(all, f.Within+marks[f.State])
	}
	slices.Sort(all)
	return strings.Join(all, " ")
}

// timeless leaves out what history says of findings, which differs between two scans of the same code.
func timeless(findings []report.Finding) []report.Finding {
	findings = slices.Clone(findings)
	for i := range findings {
		findings[i].State, findings[i].FirstSeen, findings[i].ReopenedAt = "", time.Time{}, time.Time{}
	}
	return findings
}

func reported(r *report.Report) string { return states(slices.Concat(r.Findings, r.Fixed)) }

func listed(w *ct.World, args ...string) (findings []report.Finding) {
	w.T.Helper()
	w.Run(append([]string{"findings", "--json"}, args...)...).Want(0).JSON(&findings)
	return findings
}

func TestAMonthOfHistory(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{
		scanFile: historyScan, "other.yaml": "{goal: Find notes., rules: [{id: note, severity: low, exact: A note., select: [{grep: 'NOTE[:]'}]}]}",
		"web/views.py": evalIn("a") + evalIn("b"), "jobs/run.py": evalIn("c") + def("d", "return eval(clean(x))"), "lib/clean.py": def("clean", "return x"),
	})
	agent := w.Connect(ct.Messages, alsoExec)
	add := func(path, code string) func() {
		return func() {
			old, _ := os.ReadFile(w.Path(path))
			w.Write(path, string(old)+code)
		}
	}
	edit := func(path, old, replacement string) func() { return func() { w.Edit(path, old, replacement) } }
	git := func(args ...string) func() { return func() { w.Git(args...) } }
	both := func(first, second func()) func() { return func() { first(); second() } }
	dismiss := func(name string) func() {
		return func() {
			all := listed(w)
			w.Run("dismiss", all[slices.IndexFunc(all, func(f report.Finding) bool { return f.Within == name })].ID, "--reason", "only staff get here").Want(0)
			equal(t, "dismissed before any scan", states(listed(w, "--state", "dismissed")), name+"~")
		}
	}
	refusing := func(path string) func() {
		return func() {
			agent.Use(func(task *ct.Task) ct.Answer {
				if task.Role == "map" && slices.Contains(task.Paths(), path) {
					return ct.Answer{Refuse: true}
				}
				return alsoExec(task)
			})
		}
	}
	firstSeen := map[string]time.Time{}
	days := []struct {
		what string
		do   func()
		args string
		exit int

		report, list string // "" for a list is the same as the report
	}{
		{"the first scan", nil, "", 0, "a+ b+ c+ d+", ""},
		{"lines move", edit("web/views.py", "def a", "import os\n\n\ndef a"), "", 0, "a= b= c= d=", ""},
		{"a new bug, and an exact one", add("web/views.py", evalIn("e")+def("f", "run(debug=True)")), "", 0, "a= b= c= d= e+ f+", ""},
		{"a fix", edit("web/views.py", "eval(x + 'a')", "int(x)"), "", 0, "a- b= c= d= e= f=", ""},
		{"a fix is told once", nil, "", 0, "b= c= d= e= f=", "a- b= c= d= e= f="},
		{"its revert", git("revert", "--no-commit", "HEAD~1"), "", 0, "a! b= c= d= e= f=", ""},
		{"a file is renamed", git("mv", "web/views.py", "web/pages.py"), "", 0, "a= b= c= d= e= f=", ""},
		{"a function is renamed", edit("web/pages.py", "def b(", "def b2("), "", 0, "a= b2= c= d= e= f=", ""},
		{"a function moves", both(edit("web/pages.py", evalIn("e"), ""), add("jobs/run.py", evalIn("e"))), "", 0, "a= b2= c= d= e= f=", ""},
		{"a line is edited, and the bug stays", edit("jobs/run.py", "x + 'c'", "x + 'C'"), "", 0, "a= b2= c= d= e= f=", ""},
		{"a fix in a helper", edit("lib/clean.py", "return x", "return escape(x)"), "", 0, "a= b2= c= d- e= f=", ""},
		{"a fix outside the path", edit("jobs/run.py", "eval(x + 'C')", "eval(clean(x))"), "web", 0, "a= b2= f=", "a= b2= c= d- e= f="},
		{"another rule", nil, "--rule debug", 0, "f=", "a= b2= c= d- e= f="},
		{"another scan", nil, "--scan other.yaml", 0, "", "a= b2= c= d- e= f="},
		{"no agent, but an exact fix", edit("web/pages.py", "debug=True", "debug=False"), "--agent none", 0, "f-", "a= b2= c= d- e= f-"},
		{"an incomplete scan, with a rename", both(git("mv", "jobs/run.py", "jobs/work.py"), refusing("jobs/work.py")), "", 3, "a= b2=", "a= b2= c= d- e= f-"},
		{"the whole at last", refusing(""), "", 0, "a= b2= c- e=", "a= b2= c- d- e= f-"},
		{"a dismissal", dismiss("a"), "", 0, "b2= e=", "a~ b2= c- d- e= f-"},
		{"it lapses", edit("web/pages.py", "def a(x):", "def a(x, y):"), "", 0, "a= b2= e=", "a= b2= c- d- e= f-"},
		{"a branch, with a bug that no selector picks", both(git("switch", "-c", "topic"), add("lib/tools.py", def("g", "exec(x)"))), "--base main", 1,
			"a= b2= e= g+", "a= b2= c- d- e= f- g+"},
		{"a fix on the branch", edit("web/pages.py", "eval(x + 'b')", "int(x)"), "--base main", 1, "a= b2- e= g=", "a= b2- c- d- e= f- g="},
		{"main knows nothing of it", both(git("switch", "main"), add("jobs/late.py", evalIn("h"))), "", 0, "a= b2= e= h+", "a= b2= c- d- e= f- h+"},
		{"a branch from before that has not fixed it", git("switch", "-c", "old", "main~1"), "", 0, "a= b2= e=", "a= b2= c- d- e= f-"},
		{"the merge", both(git("switch", "main"), git("merge", "--squash", "topic")), "", 0, "a= b2- e= g+ h=", "a= b2- c- d- e= f- g+ h="},
		{"the merged hunk moves", git("mv", "lib/tools.py", "lib/shell.py"), "", 0, "a= e= g= h=", "a= b2- c- d- e= f- g= h="},
		{"and is edited", edit("lib/shell.py", "exec(x)", "exec(x.strip())"), "", 0, "a= e= g= h=", "a= b2- c- d- e= f- g= h="},
		{"an old commit is scanned", nil, "--rev main~21", 0, "a= b= c= d= e= f=", "a= b2- c- d- e= f- g= h="},
		{"a capped scan of its fix", edit("lib/shell.py", "exec(x.strip())", "print(x)"), "--max-agents 0", 3, "a= e= h=", "a= b2- c- d- e= f- g= h="},
		{"the rest", nil, "", 0, "a= e= g- h=", "a= b2- c- d- e= f- g- h="},
		{"a file is deleted", git("rm", "jobs/late.py"), "", 0, "a= e= h-", "a= b2- c- d- e= f- g- h-"},
	}
	for i, day := range days {
		if day.do != nil {
			day.do()
		}
		w.Git("add", "--all")
		w.Git("commit", "--allow-empty", "--message", day.what)
		what := fmt.Sprintf("day %d, %s", i+1, day.what)
		r := w.Run(append([]string{"scan", "--format", "json"}, strings.Fields(day.args)...)...).Want(day.exit).Report()
		equal(t, what+": the report", reported(r), day.report)
		list := listed(w)
		if day.list == "" {
			day.list = day.report
		}
		equal(t, what+": the list", states(list), day.list)
		for _, f := range slices.Concat(list, r.Findings) {
			name := f.Within[:1]
			if f.State == report.StateNew {
				firstSeen[name] = f.FirstSeen
			}
			if f.FirstSeen.IsZero() || !f.FirstSeen.Equal(firstSeen[name]) || f.FixedAt.IsZero() == (f.State == report.StateFixed) {
				t.Errorf("%s: %s was first seen at %v, not %v, and fixed at %v", what, f.Within, f.FirstSeen, firstSeen[name], f.FixedAt)
			}
		}
	}
	equal(t, "days", len(days), 30)
	if err := os.RemoveAll(filepath.Join(w.State, "runs")); err != nil {
		t.Fatal(err)
	}
	w.Run("cache", "clear").Want(0)
	equal(t, "with no run and no result left", states(listed(w)), days[len(days)-1].list)
	equal(t, "the other branch", states(listed(w, "--branch", "topic")), days[20].list)
	id := listed(w, "--path", "jobs", "--state", "open")[0].ID
	w.Run("explain", id).Want(0, "Input reaches eval")
	w.Run("dismiss", id, "--reason", "no run has it").Want(0)
	equal(t, "dismissed from the history", states(listed(w, "--state", "dismissed")), "e~")
}

func historyWorld(t *testing.T) (*ct.World, *ct.Agent) {
	w := ct.NewWorld(t, map[string]string{scanFile: historyScan, "web/a.py": evalIn("a"), "b.py": evalIn("b") + def("f", "run(debug=True)")})
	return w, w.Connect(ct.Messages, alsoExec)
}

func TestReportsLeadWithWhatChanged(t *testing.T) {
	t.Parallel()
	w, _ := historyWorld(t)
	if first := w.Run("scan").Want(0); strings.Contains(first.Stdout, "last scan") || strings.Contains(first.Stdout, "(new)") {
		t.Errorf("the first scan tells of changes:\n%s", first.Stdout)
	}
	w.Write("z.py", def("z", "run(debug=True)"))
	w.Remove("b.py")
	const changes = "Since the last scan: 1 new, 2 fixed; 1 persisting"
	text := w.Run("scan").Want(0, "(new) Debugging is on.", "Fixed since the last scan").Stdout
	if !strings.HasPrefix(text, changes) || strings.Index(text, "z.py") > strings.Index(text, "web/a.py") {
		t.Errorf("the new finding does not lead:\n%s", text)
	}
	for _, format := range []string{"markdown", "html"} {
		page := w.Run("runs", "report", "--format", format).Want(0, changes, "Fixed since the last scan").Stdout
		equal(t, "the new one leads in "+format, strings.Index(page, "z.py") < strings.Index(page, "web/a.py"), true)
	}
	var sarif struct {
		Runs []struct {
			Results []struct{ BaselineState string }
		}
	}
	w.Run("runs", "report", "--format", "sarif").Want(0).JSON(&sarif)
	equal(t, "SARIF", fmt.Sprint(sarif.Runs[0].Results), "[{unchanged} {new}]")
	equal(t, "a filtered report", reported(w.Run("runs", "report", "--state", "new", "--json").Want(0).Report()), "z+")
}

func TestFindingsFilters(t *testing.T) {
	t.Parallel()
	w, agent := historyWorld(t)
	w.Run("findings").Want(0, "no scan of this branch is known yet")
	w.Run("dismiss", "0123456789ab", "--reason", "from CI").Want(2, "--report FILE")
	equal(t, "no history", w.Run("findings", "--json").Want(0).Stdout, "[]\n")
	w.Scan(0)
	w.Remove("web")
	w.Scan(0)
	other := ct.NewWorld(t, map[string]string{scanFile: historyScan, "o.py": def("o", "run(debug=True)  # \x1b[2J")})
	other.State = w.State
	other.Git("remote", "add", "origin", "https://example.com/team/other.git")
	other.Scan(0, "--agent", "none")
	other.Git("switch", "-c", "topic")
	other.Write("p.py", def("p", "run(debug=True)"))
	other.Scan(0, "--agent", "none")
	agent.Take()

	for args, want := range map[string]string{
		"": "a- b= f=", "--state open": "b= f=", "--state fixed,new": "a-", "--severity high": "a- b=", "--rule debug": "f=", "--path web": "a-",
		"--since 2020-01-01": "a- b= f=", "--since 2999-01-01": "", "--all": "a- b= f= o+", "--all --branch topic": "o= p+", "--all --path ./o.py": "o+",
	} {
		equal(t, "findings "+args, states(listed(w, strings.Fields(args)...)), want)
	}
	if out := w.Run("findings", "--all").Want(0, "example.com/team/other", w.Dir, "persisting  high", "b.py:2").Stdout + w.Run("findings", "--all", "--json").Stdout; strings.Contains(out, "\x1b") {
		t.Error("an escape got through")
	}
	w.Write("saved.json", w.Run("findings", "--json").Stdout)
	equal(t, "a saved listing is no code", reported(w.Scan(0)), "b= f=")
	w.Run("findings", "--state", "gone").Want(2, "--state is new,")
	w.Run("findings", "--since", "May").Want(2, "--since is a date")
	w.Run("findings", "--path", "nowhere").Want(2, "no file or folder")

	page := connectMCP(w, "serve").call("findings", ct.Args{"state": "fixed"}).Findings
	equal(t, "over MCP", fmt.Sprint(len(page), " ", page[0].Path), "1 web/a.py")
	wantNoCalls(t, agent)
}

func TestOnlyAScanChangesTheHistory(t *testing.T) {
	t.Parallel()
	w, _ := historyWorld(t)
	old := w.Git("rev-parse", "HEAD")
	w.Write("c.py", evalIn("c"))
	w.Commit("more")
	w.Scan(0)
	w.Remove("web")
	w.Write("d.py", evalIn("d"))
	labels := filepath.Join(t.TempDir(), "labels.tsv")
	if err := os.WriteFile(labels, []byte("path\tline\nd.py\t2\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	w.Run("scan", "--dry-run").Want(0)
	w.Run("eval", labels).Want(0)
	w.Scan(0, "--part", "1/2")
	w.Scan(0, "--part", "2/2")
	equal(t, "the list", states(listed(w)), "a+ b+ c+ f+")
	equal(t, "the parts, joined", reported(w.Scan(0)), "a- b= c= d+ f=")
	head := w.Commit("again")
	w.Scan(0)

	w.Git("switch", "--detach", old)
	w.Scan(0)
	job := func(env ...string) *ct.World {
		ci := *w
		ci.Env = append(slices.Clone(w.Env), env...)
		return &ci
	}
	job("GITHUB_REF=refs/heads/main", "GITHUB_SHA="+old).Scan(0)
	w.Git("switch", "--detach", head)
	w.Write("e.py", evalIn("e"))
	head = w.Commit("a pull request")
	equal(t, "a pull request", reported(job("GITHUB_REF=refs/pull/7/merge", "GITHUB_HEAD_REF=main", "GITHUB_BASE_REF=main").Scan(0)), "b= c= d= e+ f=")
	equal(t, "main after all that", states(listed(w, "--branch", "main")), "a- b= c= d= f=")
	job("CI_COMMIT_BRANCH=main", "CI_COMMIT_SHA="+head).Scan(0)
	equal(t, "main after its own job", states(listed(w, "--branch", "main")), "a- b= c= d= e+ f=")
}

func TestHistoriesMergeByCopying(t *testing.T) {
	t.Parallel()
	w, _ := historyWorld(t)
	first := w.Scan(0).Findings[0].FirstSeen
	other := w.Cold()
	w.Write("c.py", evalIn("c"))
	other.Scan(0)
	w.Remove("web")
	w.Scan(0, "--exclude", "c.py")
	for path, data := range other.Stored() {
		if rel, _ := filepath.Rel(other.State, path); strings.HasPrefix(rel, "cache") {
			w.At(w.State).Write(filepath.ToSlash(rel), data)
		}
	}
	equal(t, "the list", states(listed(w)), "a- b= c+ f=")
	r := w.Scan(0)
	equal(t, "the next scan", reported(r), "b= c= f=")
	equal(t, "first seen", r.Findings[slices.IndexFunc(r.Findings, func(f report.Finding) bool { return f.Within == "b" })].FirstSeen, first)

	files, _ := filepath.Glob(filepath.Join(w.State, "cache", "v1", "history", "*"))
	if err := os.Truncate(files[len(files)-1], 700); err != nil {
		t.Fatal(err)
	}
	equal(t, "with the newest file damaged", states(listed(w)), "a- b= c+ f=")
}

func TestImportedFindingsHaveAHistory(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{scanFile: historyScan, "a.py": def("a", "exec(x)"), "b.py": evalIn("b")})
	w.Connect(ct.Messages, ct.Reviewer)
	file := filepath.Join(t.TempDir(), "alerts.sarif")
	scan := func(succeeded bool, results string) string {
		sarif := fmt.Sprintf(`{"version":"2.1.0","runs":[{"tool":{"driver":{"name":"lint"}},"invocations":[{"executionSuccessful":%v}],"results":[%s]}]}`, succeeded, results)
		if err := os.WriteFile(file, []byte(sarif), 0o600); err != nil {
			t.Fatal(err)
		}
		return reported(w.Scan(map[bool]int{false: 3}[succeeded], "--import", file))
	}
	const alert = `{"ruleId":"exec","message":{"text":"Runs input."},"locations":[{"physicalLocation":{"artifactLocation":{"uri":"a.py"},"region":{"startLine":2}}}]}`
	equal(t, "imported", scan(true, alert), "a+")
	equal(t, "with no import", reported(w.Scan(0)), "b+")
	equal(t, "again", scan(true, alert), "a=")
	equal(t, "the scanner failed", scan(false, ""), "")
	equal(t, "the scanner is content", scan(true, ""), "a-")
	equal(t, "the list", states(listed(w)), "a- b+")
}

func TestFixRescansAFindingThatNoSelectorPicks(t *testing.T) {
	t.Parallel()
	w := withGit(ct.NewWorld(t, map[string]string{scanFile: ct.EvalScan}))
	w.Write("a.py", def("a", "exec(x)")+def("other", "return 1"))
	w.Commit("a hunk")
	edit := [2]string{"return 1", "return 2"}
	w.Connect(ct.Exec, func(task *ct.Task) ct.Answer {
		if task.Role != "workflow" {
			return alsoExec(task)
		}
		return fixer(map[string][2]string{"a.py": edit})(task)
	})
	w.Scan(1, "--base", "HEAD~1")
	_, reasons := runFixes(w, 1)
	equal(t, "an edit elsewhere in its file", strings.Contains(reasons["a.py"], "still finds"), true)
	edit = [2]string{"exec(x)", "print(x)"}
	fixed, _ := runFixes(w, 0, "--instructions", "Try again.")
	equal(t, "fixed", fixed, []string{"a.py"})
	equal(t, "the history", states(listed(w)), "a+")
}

func TestAMergedRemovalStaysInTheReport(t *testing.T) {
	t.Parallel()
	for name, body := range map[string]string{"in a hunk": "return drop(x)", "in a selected function": "return eval(quoted(x))"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			guarded := def("a", "authorize(x)\n    "+body)
			w := ct.NewWorld(t, map[string]string{scanFile: ct.EvalScan, "a.py": guarded, "quoted.py": def("quoted", "return escape(x)")})
			w.Connect(ct.Messages, ct.Reviewer)
			w.Git("switch", "-c", "topic")
			w.Write("a.py", def("a", body))
			w.Commit("take the check out")
			equal(t, "the change", reported(w.Scan(1, "--base", "main")), "a+")
			w.Git("switch", "main")
			equal(t, "before the merge", reported(w.Scan(0)), "")
			w.Git("merge", "topic")
			w.Write("a.py", "import os\n\n\n"+def("a", body))
			r := w.Scan(0)
			equal(t, "after it", fmt.Sprint(reported(r), " ", places(r.Findings)), "a+ [a.py:5]")
			w.Write("a.py", def("a", "log(x)\n    "+body))
			equal(t, "with the function edited", reported(w.Scan(0)), "a=")
			w.Write("a.py", guarded)
			equal(t, "with the check back", reported(w.Scan(0)), "a-")
		})
	}
}

func TestHistoryFollowsWhatIsNotTheSameText(t *testing.T) {
	t.Parallel()
	w, _ := historyWorld(t)
	w.Git("branch", "--move", "trunk")
	w.Scan(0)
	w.Git("switch", "-c", "topic") // with no default branch to be known
	w.Edit("web/a.py", "x + ", "x +\n        ")
	equal(t, "a line that is wrapped", reported(w.Scan(0)), "a= b= f=")
	w.Write("copy.py", evalIn("a"))
	equal(t, "a copy", reported(w.Scan(0)), "a+ a= b= f=")
	w.Remove("web")
	equal(t, "a deleted file, whose copy stays", reported(w.Scan(0)), "a- a= b= f=")
	w.WriteAll(map[string]string{"old/one/x.py": "run(debug=True)\n", "old/two/x.py": "run(debug=True)\n"})
	w.Scan(0)
	w.Remove("old")
	w.WriteAll(map[string]string{"two/x.py": "run(debug=True)\n"})
	equal(t, "the one that did not move", places(w.Scan(0).Fixed), []string{"old/one/x.py:1"})
}

func TestAFunctionThatIsRenamedAndMovedKeepsItsHistory(t *testing.T) {
	t.Parallel()
	long := func(name, calls string) string {
		return def(name, "x = "+calls+"(x)\n    run(debug=True)\n    return eval(x)")
	}
	w := ct.NewWorld(t, map[string]string{scanFile: historyScan, "a.py": long("a", "load") + long("b", "b") + long("c", "parse")})
	w.Connect(ct.Messages, ct.Reviewer)
	w.Scan(0)
	w.Remove("a.py")
	w.Write("web/new.py", long("unlike", "read")+long("b2", "b2")+long("load", "load"))
	equal(t, "the report", reported(w.Scan(0)), "b2= b2= c- c- load= load= unlike+ unlike+")
	w.Write("old.py", "class Old:\n    def get(x):\n        return eval(x.query)\n")
	w.Scan(0)
	w.Remove("old.py")
	w.Write("view.py", "class View:\n    def get(x):\n        log(x)\n        return eval(x.query)\n")
	equal(t, "a method whose class is renamed", reported(w.Scan(0, "--exclude", "web/**")), "View.get=")
}

func TestFindingsOfADeletedRuleAreNotOpen(t *testing.T) {
	t.Parallel()
	w, _ := historyWorld(t)
	w.Write("g.py", def("g", "run(debug=True)"))
	w.Scan(0)
	w.Write(scanFile, ct.EvalScan)
	w.Run("scan").Want(0, "lists 2 findings as dismissed")
	equal(t, "without the rule", states(listed(w)), "a= b= f~ g~")
	w.Remove("g.py")
	equal(t, "with a file gone", reported(w.Scan(0)), "a= b= g-")
	w.Write(scanFile, historyScan)
	equal(t, "with the rule back", reported(w.Scan(0)), "a= b= f=")
	equal(t, "the list", states(listed(w)), "a= b= f= g-")
}

func TestAnOldJobInAShallowCloneLeavesTheHistory(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{scanFile: historyScan})
	commitOn := func(day string) {
		w.Git("add", "--all")
		cmd := exec.Command(gittest.Binary, "commit", "--message", day)
		cmd.Dir, cmd.Env = w.Dir, append(w.Repo.Env(), "GIT_COMMITTER_DATE="+day+"T12:00:00Z")
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatal(err, string(out))
		}
	}
	job := func() *ct.World {
		ci := *w
		ci.Repo, ci.Env = w.Clone("--depth", "1"), []string{"CI_COMMIT_BRANCH=main"}
		return &ci
	}
	w.Write("a.py", def("a", "run(debug=True)"))
	commitOn("2020-01-01")
	old := job()
	old.Scan(0, "--agent", "none")
	w.Write("a.py", "")
	w.Write("b.py", def("b", "run(debug=True, port=80)"))
	commitOn("2020-01-02")
	equal(t, "the next commit", reported(job().Scan(0, "--agent", "none")), "a- b+")
	equal(t, "the old job again", reported(old.Scan(0, "--agent", "none")), "a=")
	equal(t, "the list", states(listed(w)), "a- b+")
	w.Write("b.py", "")
	commitOn("2020-01-03")
	equal(t, "a later commit", reported(job().Scan(0, "--agent", "none")), "b-")
}

func TestFindingsFollowsTheDismissalsFile(t *testing.T) {
	t.Parallel()
	w, _ := historyWorld(t)
	w.Edit("b.py", "run(debug=True)", "run(debug=True)  # canvass:ignore debug on laptops")
	w.Commit("a comment")
	w.Git("branch", "before")
	found := w.Scan(0).Findings
	w.Git("switch", "-c", "topic")
	w.Run("dismiss", found[0].ID, found[1].ID, "--reason", "fine", "--until", "2999-01-01").Want(0)
	equal(t, "another branch", states(listed(w, "--branch", "main")), "a+ b+ f~")
	w.Git("switch", "main")
	w.Git("mv", "web/a.py", "web/z.py")
	w.Commit("dismiss, and rename")
	w.Scan(0)
	equal(t, "after a scan", states(listed(w)), "a~ b~ f~")

	w.Git("switch", "before")
	equal(t, "in a checkout from before the dismissals", states(listed(w, "--all")), "a~ b~ f~")
	w.Git("switch", "main")
	whole := w.Read(dismissal.Path)
	w.Write(dismissal.Path, whole[:strings.LastIndex(whole, "  - id:")])
	equal(t, "with one taken out", states(listed(w)), "a= b~ f~")
	w.Write(dismissal.Path, strings.Replace(whole, "2999-01-01", "2020-01-01", 1))
	equal(t, "with one cut short", states(listed(w)), "a~ b= f~")
	w.Remove(dismissal.Path)
	equal(t, "with no file", states(listed(w)), "a= b= f~")
	equal(t, "among all repositories", states(listed(w, "--all")), "a= b= f~")
}

func TestAStoredHistoryOpens(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{"README": ""})
	if err := os.CopyFS(w.State, os.DirFS("../../testdata/stored/history-v1")); err != nil {
		t.Fatal(err)
	}
	var entries []history.Entry
	w.Run("findings", "--all", "--json").Want(0).JSON(&entries)
	equal(t, "states", states(listed(w, "--all")), "a- b=")
	equal(t, "the fixed one", fmt.Sprint(entries[1].Repository, " ", entries[1].Branch, " ", len(entries[1].Events)), "example.com/team/app main 2")
}

// BenchmarkFindings lists 20,000 findings of 40 repositories. Each result is also given as
// a multiple of the time of `canvass --version`, which takes turns with it.
func BenchmarkFindings(b *testing.B) {
	scan := fmt.Sprintf("{goal: Find it., rules: [{id: debug, title: Debugging is on in a handler that anybody can reach, severity: low, exact: %q, select: [{grep: 'debug=True'}]}]}",
		strings.Repeat("This stands for what an agent and a verifier write. ", 15))
	var w *ct.World
	state := b.TempDir()
	for repo := range 40 {
		files := map[string]string{scanFile: scan}
		for i := range 500 {
			files[fmt.Sprintf("src/service/part%02d.py", i/25)] += def(fmt.Sprintf("handler%d_%d", repo, i), "run(debug=True)")
		}
		w = ct.NewWorld(b, files)
		w.State = state
		w.Run("scan", "--agent", "none").Want(0)
	}
	if n := len(listed(w, "--all")); n != 20_000 {
		b.Fatalf("%d findings", n)
	}
	type spent struct{ wall, cpu time.Duration }
	run := func(total *spent, args ...string) {
		cmd, began := w.Command(args...), time.Now()
		if err := cmd.Run(); err != nil {
			b.Fatal(err)
		}
		total.wall, total.cpu = total.wall+time.Since(began), total.cpu+cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()
	}
	for _, args := range []string{"--all", "--all --json", "--all --path src/service/part07.py", "--json"} {
		b.Run(strings.ReplaceAll(args, "/", "_"), func(b *testing.B) {
			var listing, version spent
			for b.Loop() {
				run(&listing, append([]string{"findings"}, strings.Fields(args)...)...)
				run(&version, "--version")
			}
			b.ReportMetric(float64(listing.wall)/float64(b.N), "ns/op")
			b.ReportMetric(float64(listing.wall)/float64(version.wall), "x-version")
			b.ReportMetric(float64(listing.cpu)/float64(version.cpu), "x-version-cpu")
		})
	}
}
