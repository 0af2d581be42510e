package main

import (
	"fmt"
	"strings"
	"testing"

	ct "canvass/cmd/internal/canvasstest"
)

func TestDashboardRefusesWhatItCannotServe(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{"a.txt": ""})
	w.Run("dashboard", "--addr", "0.0.0.0:0").Want(2, "not a loopback address")
	w.Run("dashboard", "nothing").Want(2, "there is no run")
}

func TestReportOfAWorkflow(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{
		"flow.js":   scriptHead + "return '# Found\\n\\n' + await agent('<script>', { label: 'look' })",
		"broken.js": scriptHead + "throw new Error('no luck')",
		"kept.json": "mine",
	})
	w.Connect(ct.Exec, echoScript)
	w.Run("run", "flow.js").Want(0)
	wantValue(t, w.Run("runs", "report", "-o", "out.html", "-o", "out.md").Want(0), `"# Found\n\n<script>"`)
	if html, markdown := w.Read("out.html"), w.Read("out.md"); !strings.Contains(html, "<h3>Found</h3>") || strings.Contains(html, "<script") || !strings.Contains(markdown, "| look |") {
		t.Errorf("the reports are:\n%s\n%s", html, markdown)
	}
	w.Run("runs", "report", "--format", "sarif").Want(2, "has no scan report")

	w.Run("run", "broken.js").Want(1)
	w.Run("runs", "report", "--format", "markdown").Want(0, "has not completed", "no luck")
	w.Run("runs", "report", "-o", "kept.json").Want(2, "has no value")
	equal(t, "the file that was to be written", w.Read("kept.json"), "mine")
}

func TestAFileHasEveryFindingAndACommentFits(t *testing.T) {
	t.Parallel()
	const findings = 346
	files := map[string]string{".canvass/scans/security.yaml": "rules: [{id: old, exact: Port it, select: [{grep: '^legacy'}]}]"}
	for i := range findings {
		files[fmt.Sprintf("m%d.py", i/20)] += fmt.Sprintf("legacy(%d)\n", i)
	}
	w := ct.NewWorld(t, files)
	w.Run("scan", "--agent", "none", "-o", "scan.md", "-o", "scan.txt", "-o", "markdown=comment.md").Want(0)
	w.Run("runs", "report", "-o", "later.md").Want(0)
	for _, name := range []string{"scan.md", "scan.txt", "later.md"} {
		text := w.Read(name)
		for i := range findings {
			if !strings.Contains(text, fmt.Sprintf("legacy(%d)", i)) {
				t.Fatalf("%s lacks finding %d", name, i)
			}
		}
	}
	if comment := w.Read("comment.md"); len(comment) > 65_536 || !strings.Contains(comment, "no room here") {
		t.Errorf("the comment has %d bytes, or does not say what it leaves out", len(comment))
	}
}
