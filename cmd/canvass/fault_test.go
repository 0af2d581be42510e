//go:build unix

package main

import (
	"strings"
	"testing"

	ct "canvass/cmd/internal/canvasstest"
	"canvass/scan/report"
)

const (
	faultyLine = "return db.run('select ' + key)"
	mendedLine = "return db.run('select ?', key)"
)

// faultWorld has two handlers that reach one faulty helper, which no selector picks. Its fixer makes the edit.
func faultWorld(t *testing.T, edit *ct.Args) (*ct.World, *ct.Agent) {
	w := withGit(ct.NewWorld(t, map[string]string{
		".canvass/scans/security.yaml": `{goal: Find bugs., changes: true, exclude: [".canvass/**"], rules: [{id: handler, severity: high, ask: "?", select: [{grep: '\(request\)'}]}]}`,
		"lib/store.py":                 "def load(key):\n    " + faultyLine + "\n",
		"lib/other.py":                 "LIMIT = 1\n",
		"api/get.py":                   "def get(request):\n    return load(request.key)\n",
		"api/peek.py":                  "def peek(request):\n    return load(request.key)[:1]\n",
	}))
	return w, w.Connect(ct.Exec, func(task *ct.Task) ct.Answer {
		switch task.Role {
		case "workflow":
			task.Call("edit", *edit)
			return ct.Answer{Prose: "Done."}
		case "map":
			helper, _ := task.Call("definition", ct.Args{"name": "load"})
			verdicts := []ct.Args{}
			for _, site := range task.Sites {
				findings := []ct.Args{}
				if strings.Contains(site.Text, "load(request") && strings.Contains(helper, faultyLine) {
					findings = append(findings, ct.Args{
						"rule": "handler", "severity": "high", "title": "A key becomes SQL", "detail": "It is not bound.", "cwe": 89,
						"path": "lib/store.py", "quote": faultyLine, "suggestion": mendedLine,
						"trace": []ct.Args{{"path": site.Path, "quote": "load(request", "note": "The caller chooses the key."}},
					})
				}
				verdicts = append(verdicts, ct.Args{"site": site.ID, "findings": findings})
			}
			return ct.Answer{Value: ct.Args{"verdicts": verdicts}}
		}
		return ct.Reviewer(task)
	})
}

func TestAFaultOutsideAnySiteIsExplainedAndFixed(t *testing.T) {
	t.Parallel()
	edit := ct.Args{"path": "lib/other.py", "old": "1", "new": "2"}
	w, agent := faultWorld(t, &edit)
	found := w.Scan(0).Findings
	if len(found) != 1 {
		t.Fatalf("got %+v", found)
	}
	w.Run("explain", found[0].ID).Want(0, "CWE-89", "The caller chooses the key.", "+ "+mendedLine, "Way in api/get.py:1", "Way in api/peek.py:1", "by rule handler")
	w.Run("explain", "lib/store.py:2").Want(0, "The review of another place", found[0].ID)
	w.Run("explain", "api/peek.py").Want(0, found[0].ID)

	// With no cache, only the ways in bring the rescan to the helper.
	w.Run("cache", "clear").Want(0)
	_, reasons := runFixes(w, 1)
	equal(t, "an edit elsewhere", reasons, map[string]string{"store.py": "a rescan still finds it"})
	prompt := agent.Take().Of("workflow")[0].Prompt
	for _, want := range []string{"The caller chooses the key.", "api/peek.py", mendedLine, "Nothing guards it."} {
		if !strings.Contains(prompt, want) {
			t.Errorf("the fixer was not told %q:\n%s", want, prompt)
		}
	}

	edit = ct.Args{"path": "lib/store.py", "old": faultyLine, "new": mendedLine}
	fixed, _ := runFixes(w, 0)
	equal(t, "fixed", fixed, []string{"store.py"})
}

func TestAFaultMetOnlyInAHunkIsNotFixedByAnEditElsewhere(t *testing.T) {
	t.Parallel()
	w, _ := faultWorld(t, &ct.Args{"path": "lib/other.py", "old": "1", "new": "2"})
	w.Edit("api/get.py", "load(request.key)", "None")
	w.Edit("api/peek.py", "load(request.key)", "''")
	w.Commit("Use no key")
	w.Write("job.py", "def job():\n    return load(request_of_job().key)\n")
	w.Commit("Add a job")
	if found := w.Scan(1, "--base", "HEAD~1").Findings; len(found) != 1 || found[0].Status != report.Confirmed {
		t.Fatalf("got %+v", found)
	}
	_, reasons := runFixes(w, 1)
	equal(t, "an edit elsewhere", reasons, map[string]string{"store.py": "a rescan still finds it"})
}
