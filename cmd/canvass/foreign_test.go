package main

import (
	"strings"
	"testing"

	ct "canvass/cmd/internal/canvasstest"
)

// blind finds nothing itself, and confirms whatever it is handed.
func blind(task *ct.Task) ct.Answer {
	if task.Role == "map" {
		for i := range task.Sites {
			task.Sites[i].Text = ""
		}
	}
	return ct.Reviewer(task)
}

func TestNotesStayInTheirRepositoryAndOutOfEval(t *testing.T) {
	t.Parallel()
	files := map[string]string{scanFile: ct.EvalScan, "app.py": bug, "labels.csv": "path,line\napp.py,2\n"}
	w := ct.NewWorld(t, files)
	agent := w.Connect(ct.Exec, ct.Reviewer)
	w.Scan(0, "--model", "sharp")
	agent.Use(blind)
	clone, other := *w, *w
	clone.Repo = w.Clone()
	files["README"] = "Another project.\n"
	other.Repo = ct.NewWorld(t, files).Repo
	equal(t, "findings of a clone", places(clone.Scan(0, "--model", "blind").Findings), []string{"app.py:2"})
	// The first name finds the clone's verdict in the cache, and the second finds none.
	for _, model := range []string{"blind", "blind-too"} {
		equal(t, "findings of another repository", places(other.Scan(0, "--model", model).Findings), nil)
		w.Run("eval", "labels.csv", "--model", model+"-eval").Want(0, "not found")
		w.Run("eval", "labels.csv", "--model", model).Want(0, "not found")
	}
}

func TestOwnFilesAreNoSource(t *testing.T) {
	t.Parallel()
	const scan = "goal: Find eval.\nrules: [{id: no-eval, exact: 'Do not call eval().', everywhere: true, select: [{grep: 'eval\\('}]}]\n"
	w := ct.NewWorld(t, map[string]string{".canvass/scans/a.yaml": scan, "policy/b.yml": scan, "app.py": bug, "ci.yml": "goal: eval(x)\nsteps: []\n"})
	for _, format := range []string{"text", "json", "sarif", "markdown", "html", "github", "gitlab"} {
		name := "out-" + format + map[bool]string{true: ".html", false: ".txt"}[format == "html"]
		w.Run("scan", "--scan", "a", "--format", format, "--output", name).Want(0)
	}
	w.Write("redirected.txt", wide(strings.ReplaceAll(w.Read("out-text.txt"), "\n", "\r\n")))
	equal(t, "findings", places(w.Scan(0, "--scan", "a").Findings), []string{"app.py:2", "ci.yml:1"})
	w.Scan(0, "--scan", "a", "--base", "HEAD")
}

func TestUTF16IsGatedAndFixed(t *testing.T) {
	t.Parallel()
	const safe = "# Café\r\n\r\ndef run(x):\r\n    return int(x)\r\n"
	w := withGit(ct.NewWorld(t, map[string]string{scanFile: ct.EvalScan, "app.py": wide(safe), "lib.py": wide("def clean(x):\r\n    return escape(x)\r\n"),
		"guarded.py": "def a(x):\n    eval(clean(x))\n\ndef b(x):\n    eval(x)  # see lib.py\n"}))
	w.Connect(ct.Exec, fixer(map[string][2]string{"app.py": {"eval(x)", "int(x)"}}))
	w.Write("app.py", wide(strings.Replace(safe, "int", "eval", 1)))
	w.Commit("unsafe")
	equal(t, "new findings", places(newOnly(w.Scan(1, "--base", "HEAD~1").Findings)), []string{"app.py:4"})
	equal(t, "findings", places(w.Scan(0).Findings), []string{"app.py:4"})
	runFixes(w, 0)
	equal(t, "the fixed file", w.Git("rev-parse", "canvass/fix:app.py"), w.Git("rev-parse", "HEAD~1:app.py"))
}
