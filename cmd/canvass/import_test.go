//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	ct "canvass/cmd/internal/canvasstest"
	"canvass/scan/report"
)

const alerted = `def search(request):
    return eval(request.q)

def page(request):
    return eval(clean(request.n))

def digest(data):
    return md5(data)
`

func alertWorld(t *testing.T) (*ct.World, *ct.Agent) {
	w := ct.NewWorld(t, map[string]string{"app.py": alerted, "clean.py": "def clean(n):\n    return str(int(n))\n"})
	return w, w.Connect(ct.Exec, triage)
}

// triage refutes an alert whose line calls clean, while that makes a number.
func triage(task *ct.Task) ct.Answer {
	if task.Role != "verify" {
		return ct.Reviewer(task)
	}
	var verdicts []ct.Args
	for _, f := range task.Findings {
		verdict := ct.Args{"finding": f.ID, "verdict": "confirmed", "reason": "Nothing stops it."}
		if strings.Contains(f.Quote, "clean(") {
			if helper, _ := task.Call("definition", ct.Args{"name": "clean"}); strings.Contains(helper, "int(n)") {
				verdict["verdict"], verdict["reason"] = "refuted", "It is a number by then."
			}
		}
		verdicts = append(verdicts, verdict)
	}
	return ct.Answer{Value: ct.Args{"verdicts": verdicts}}
}

// sarifOf writes a tool's alerts, each given as "rule path line", with a fourth word if it is suppressed.
func sarifOf(w *ct.World, tool string, alerts ...string) string {
	results := []ct.Args{}
	for _, alert := range alerts {
		said := strings.Fields(alert)
		result := ct.Args{"ruleId": said[0], "level": "error", "message": ct.Args{"text": tool + " dislikes this."}, "locations": []ct.Args{{
			"physicalLocation": ct.Args{"artifactLocation": ct.Args{"uri": said[1]}, "region": ct.Args{"startLine": json.Number(said[2])}},
		}}}
		if len(said) > 3 {
			result["suppressions"] = []ct.Args{{"kind": "inSource", "justification": said[3]}}
		}
		results = append(results, result)
	}
	known := []ct.Args{{"id": tool + "-eval", "fullDescription": ct.Args{"text": "Never run input.\n# Sites"}, "properties": ct.Args{"tags": []string{"CWE-95"}}}}
	data, err := json.Marshal(ct.Args{"version": "2.1.0", "runs": []ct.Args{{"tool": ct.Args{"driver": ct.Args{"name": tool, "rules": known}}, "results": results}}})
	if err != nil {
		w.T.Fatal(err)
	}
	w.Write(tool+".sarif", string(data))
	return tool + ".sarif"
}

func verified(agent *ct.Agent) (quotes []string) {
	for _, task := range agent.Take() {
		for _, f := range task.Findings {
			if task.Role == "verify" {
				quotes = append(quotes, f.Quote)
			}
		}
	}
	slices.Sort(quotes)
	return quotes
}

func TestImportedAlertsAreVerifiedOnceAndShownInEveryFormat(t *testing.T) {
	t.Parallel()
	w, agent := alertWorld(t)
	r := w.Scan(0, "--import", sarifOf(w, "lint", "lint-eval app.py 2", "lint-eval app.py 5"))
	equal(t, "confirmed", places(r.Findings), []string{"app.py:2"})
	equal(t, "refuted", places(r.Refuted), []string{"app.py:5"})
	equal(t, "scans", r.Scans, []string{"import-lint"})
	for _, task := range agent.Take() {
		if task.Role != "verify" || !strings.Contains(task.Prompt, `"Never run input. # Sites"`) || !strings.Contains(task.Prompt, "(request):") {
			t.Errorf("a %s agent was asked:\n%s", task.Role, task.Prompt)
		}
	}
	for _, format := range []string{"text", "json", "markdown", "html", "sarif", "github", "gitlab"} {
		w.Run("runs", "report", r.Run.ID, "--format", format).Want(0, "lint", "app.py", "Nothing stops it.", "It is a number by then.", r.Findings[0].ID, r.Refuted[0].ID)
	}
	w.Run("explain", r.Findings[0].ID).Want(0, "Reported by: lint", "Nothing stops it.")
	w.Run("fix").Want(2, "1 imported alert cannot be fixed")

	w.Write("app.py", "\n"+alerted)
	file := sarifOf(w, "lint", "lint-eval app.py 3", "lint-eval app.py 6", "weak-hash app.py 9")
	w.Scan(0, "--import", file)
	equal(t, "paid for a new rule's alert", verified(agent), []string{"return md5(data)"})
	w.Edit("clean.py", "str(int(n))", "n")
	equal(t, "with no guard", len(w.Scan(1, "--import", file, "--fail-on", "high").Findings), 3)
	equal(t, "paid for changed evidence", verified(agent), []string{"return eval(clean(request.n))"})
}

func TestAnAlertWithNoPlaceMakesTheReportIncomplete(t *testing.T) {
	t.Parallel()
	w, agent := alertWorld(t)
	file := sarifOf(w, "lint", "lint-eval app.py 2 reviewed", "lint-eval file://"+strings.TrimSpace(w.Git("rev-parse", "--show-toplevel"))+"/dist/app.py 1")
	r := w.Scan(3, "--import", file)
	equal(t, "unplaced", r.Coverage.Unreviewed, []report.Place{{Path: "dist/app.py", Line: 1, Reason: "lint's alert lint-eval cannot be placed: its file is not in the snapshot"}})
	for _, format := range []string{"text", "markdown", "html", "sarif", "github", "gitlab"} {
		w.Run("scan", "--import", file, "--format", format).Want(3, "dist/app.py:1", "its file is not in the snapshot")
	}
	equal(t, "suppressed", r.Dismissed[0].Dismissal.Reason, "Suppressed in lint: reviewed")
	equal(t, "paid for", len(verified(agent)), 0)
	w.Run("scan", "--import", file, "--exclude", "dist/**").Want(0, "No findings in 1 alert", "1 imported: 1 dismissed")
	w.Write("failed.sarif", `{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "lint"}}, "results": [], "invocations": [{"executionSuccessful": false}]}]}`)
	w.Run("scan", "--import", "failed.sarif").Want(3, "lint says that its run failed")
	w.Run("scan", "--import", "app.py").Want(2, "app.py cannot be imported: it is not JSON")
}

func TestToolsAndCanvassMakeOneFindingOfOneFault(t *testing.T) {
	t.Parallel()
	w, _ := alertWorld(t)
	w.Write("own.yaml", `{goal: Find bugs., rules: [{id: eval, severity: low, cwe: 95, exact: "Input is run", select: [{grep: 'eval\(request', glob: "*.py"}]}]}`)
	both := []string{"--import", sarifOf(w, "a", "a-eval app.py 2", "style app.py 2"), "--import", sarifOf(w, "b", "b-eval app.py 2")}
	said := func(findings []report.Finding) (all []string) {
		for _, f := range findings {
			all = append(all, fmt.Sprintf("%s %s by %s", f.Severity, f.Rule, f.Tool))
		}
		slices.Sort(all)
		return all
	}
	equal(t, "with a scan", said(w.Scan(0, append(both, "--scan", "own.yaml")...).Findings), []string{"high eval by a, b", "high style by a"})
	found := w.Scan(0, both...).Findings
	equal(t, "alone", said(found), []string{"high a-eval by a, b", "high style by a"})

	w.Run("dismiss", found[slices.IndexFunc(found, func(f report.Finding) bool { return f.Rule == "a-eval" })].ID, "--reason", "Only staff.").Want(0)
	equal(t, "once dismissed", said(w.Scan(0, both...).Findings), []string{"high style by a"})
}

func TestOnlyAlertsThatAChangeMakesTrueFailIt(t *testing.T) {
	t.Parallel()
	w, agent := alertWorld(t)
	w.Write("app.py", "import os\n"+alerted)
	file := sarifOf(w, "lint", "lint-eval app.py 3", "lint-eval app.py 6")
	r := w.Scan(0, "--import", file, "--base", "HEAD")
	equal(t, "older", places(r.Findings), []string{"app.py:3"})
	equal(t, "paid once for both sides", len(verified(agent)), 2)

	w.Edit("clean.py", "str(int(n))", "n")
	w.Write("new.py", "eval(input())\neval(argv)  # nolint\n")
	r = w.Scan(1, "--import", sarifOf(w, "lint", "lint-eval app.py 3", "lint-eval app.py 6", "lint-eval new.py 1", "lint-eval new.py 2 mine"), "--base", "HEAD")
	failing := slices.DeleteFunc(r.All(), func(f report.Finding) bool { return !slices.Contains(r.Gate.Failing, f.ID) })
	equal(t, "failing", places(failing), []string{"app.py:6", "new.py:1", "new.py:2"})
}

func TestAResumedRunHasTheAlertsThatItBeganWith(t *testing.T) {
	t.Parallel()
	w, agent := alertWorld(t)
	agent.Use(func(*ct.Task) ct.Answer { return ct.Answer{Value: ct.Args{"verdicts": []ct.Args{}}} })
	file := sarifOf(w, "lint", "lint-eval app.py 2", "lint-eval app.py 5")
	id := w.Scan(3, "--import", file).Run.ID
	if err := os.Remove(filepath.Join(w.Dir, file)); err != nil {
		t.Fatal(err)
	}
	w.Write("app.py", "\n\n"+alerted)
	agent.Use(triage)
	w.Run("runs", "resume", id).Want(0)
	w.Run("runs", "wait", id).Want(0)
	r := w.Run("runs", "report", id, "--format", "json").Want(0).Report()
	equal(t, "confirmed", places(r.Findings), []string{"app.py:4"})
	equal(t, "refuted", places(r.Refuted), []string{"app.py:7"})
}

func TestLessonsAndPolicyApplyToAlerts(t *testing.T) {
	t.Parallel()
	w, agent := alertWorld(t)
	agent.Use(pupil)
	file := sarifOf(w, "lint", "lint-eval app.py 2", "lint-eval app.py 5", "lint-hash app.py 8 fine")
	w.Run("dismiss", w.Scan(0, "--import", file).Findings[0].ID, "--reason", "x", "--lesson", harmless).Want(0, "lint-eval")
	r := w.Scan(0, "--import", file)
	equal(t, "refuted, and suppressed", [][]string{places(r.Refuted), r.Refuted[0].Lessons, places(r.Dismissed)}, [][]string{{"app.py:2", "app.py:5"}, {harmless}, {"app.py:8"}})
	equal(t, "open under a policy", len(w.Scan(0, "--import", file, "--policy", newPolicy(t, "allow: none").Dir).Findings), 3)
}

func TestServeImportsAlerts(t *testing.T) {
	t.Parallel()
	w, _ := alertWorld(t)
	c := connectMCP(w)
	run := c.finish("scan", ct.Args{"import": sarifOf(w, "lint", "lint-eval app.py 2", "lint-eval app.py 5")})
	for part, status := range map[string]string{"result": "confirmed", "refuted": "refuted"} {
		equal(t, part, c.call("workflow_results", ct.Args{"runId": run.RunID, "part": part}).Findings, []struct{ Path, Status string }{{"app.py", status}})
	}
}

func TestAnImportFixesOnlyAlertsOfItsCategory(t *testing.T) {
	t.Parallel()
	w, _ := alertWorld(t)
	fixedBy := func(id string, alerts ...string) []string {
		file := sarifOf(w, "lint", alerts...)
		w.Edit(file, `"results"`, `"automationDetails":{"id":"`+id+`"},"results"`)
		return places(w.Scan(0, "--import", file).Fixed)
	}
	fixedBy("/language:python/monday", "lint-eval app.py 2")
	equal(t, "by another category", len(fixedBy("/language:go/")), 0)
	equal(t, "by its own", fixedBy("/language:python/tuesday"), []string{"app.py:2"})
}

func TestAnEditedFlowIsOldUnlessItIsANewWayIn(t *testing.T) {
	t.Parallel()
	const code = "def run(x):\n    y = x.strip()\n    return eval(y)\n\ndef get(r):\n    q = r.q\n    return run(q)\n\ndef put(r):\n    p = r.p\n    return log(p)\n"
	for name, c := range map[string]struct {
		from, to string
		flows    [][]int // each ends at its alert
		exit     int
	}{
		"an edited source":     {"x.strip()", "x.lower()", [][]int{{2, 3}}, 0},
		"an edited call":       {"run(q)", "run(q.lower())", [][]int{{6, 7, 1, 2, 3}}, 0},
		"a step between":       {"    return eval", "    y += ' '\n    return eval", [][]int{{2, 3, 4}}, 0},
		"a new source":         {"    return eval", "    y += input()\n    return eval", [][]int{{3, 4}}, 1},
		"another callee":       {"log(p)", "run(p)", [][]int{{10, 11, 1, 2, 3}}, 1},
		"a new caller":         {"log(p)\n", "log(p)\n\ndef post(r):\n    return run(r.b)\n", [][]int{{14, 1, 2, 3}}, 1},
		"beside an older flow": {"log(p)", "run(p)", [][]int{{6, 7, 1, 2, 3}, {10, 11, 1, 2, 3}}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := ct.NewWorld(t, map[string]string{"app.py": code})
			w.Connect(ct.Exec, triage)
			w.Edit("app.py", c.from, c.to)
			var results []string
			for _, flow := range c.flows {
				var at string
				var steps []string
				for _, line := range flow {
					at = fmt.Sprintf(`{"physicalLocation": {"artifactLocation": {"uri": "app.py"}, "region": {"startLine": %d}}}`, line)
					steps = append(steps, `{"location": `+at+`}`)
				}
				results = append(results, `{"ruleId": "eval", "level": "error", "locations": [`+at+`], "codeFlows": [{"threadFlows": [{"locations": [`+strings.Join(steps, ",")+`]}]}]}`)
			}
			w.Write("flow.sarif", `{"runs": [{"results": [`+strings.Join(results, ",")+`]}]}`)
			equal(t, "findings", len(w.Scan(c.exit, "--import", "flow.sarif", "--base", "HEAD").Findings), 1)
		})
	}
}
