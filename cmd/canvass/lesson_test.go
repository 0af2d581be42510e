package main

import (
	"slices"
	"strings"
	"testing"

	ct "canvass/cmd/internal/canvasstest"
	"canvass/internal/gittest"
	"canvass/scan/lesson"
	"canvass/scan/report"
)

const (
	harmless    = "Only operators run these."
	lessonsFile = "lessons:\n- text: " + harmless + "\n  rule: eval\n"
)

// pupil refutes whatever it has a lesson for. As a reviewer it looks wherever a lesson could show.
func pupil(task *ct.Task) ct.Answer {
	if task.Role == "map" {
		task.Call("grep", ct.Args{"pattern": "eval|operators"})
		task.Call("list", ct.Args{"glob": "**/*.yaml"})
		task.Call("read", ct.Args{"path": lesson.Path})
		task.Call("definition", ct.Args{"name": "lessons"})
		task.Call("callers", ct.Args{"name": "eval"})
	}
	answer := ct.Reviewer(task)
	if len(task.Lessons) > 0 {
		for _, verdict := range answer.Value.(ct.Args)["verdicts"].([]ct.Args) {
			verdict["verdict"], verdict["reason"] = "refuted", "A lesson covers it."
		}
	}
	return answer
}

func TestLessonReachesOnlyItsVerifier(t *testing.T) {
	t.Parallel()
	for _, wire := range []ct.Wire{ct.Exec, ct.Messages} {
		t.Run(string(wire), func(t *testing.T) {
			t.Parallel()
			w := ct.NewWorld(t, map[string]string{scanFile: ct.EvalScan, "app.py": bug, "ops/a.py": bug, "ops/b.py": bug})
			agent := w.Connect(wire, pupil)
			first := w.Scan(0)
			equal(t, "verifiers of all three", len(agent.Take().Of("verify")), 1)

			id := first.Findings[slices.IndexFunc(first.Findings, func(f report.Finding) bool { return f.Path == "ops/a.py" })].ID
			w.Run("dismiss", id, "--reason", "a script", "--lesson", harmless, "--glob", "ops/**").Want(0, lesson.Path)
			r := w.Scan(0)
			tasks := agent.Take()
			equal(t, "agents", len(tasks), 1)
			equal(t, "the verifier's task", []any{tasks[0].Lessons, tasks[0].Paths(), len(tasks[0].Findings)}, []any{[]string{harmless}, []string{"ops/a.py", "ops/b.py"}, 2})
			equal(t, "open", places(r.Findings), []string{"app.py:2"})
			equal(t, "refuted", places(r.Refuted), []string{"ops/a.py:2", "ops/b.py:2"})
			for _, format := range []string{"text", "json", "markdown", "html", "sarif", "github", "gitlab"} {
				w.Run("runs", "report", r.Run.ID, "--format", format).Want(0, "ops/b.py", strings.TrimSuffix(harmless, "."))
			}
			w.Run("explain", id).Want(0, harmless)

			w.Edit(lesson.Path, "    rule: eval\n", "    rule: eval\n    until: 2020-01-01\n")
			r = w.Scan(0)
			equal(t, "once it has expired", []any{places(r.Findings), r.Notices}, []any{[]string{"app.py:2", "ops/b.py:2"}, []string{"A lesson held until 2020-01-01, and no longer applies: " + harmless}})
			equal(t, "verifiers since", len(agent.Take().Of("verify")), 0)
		})
	}
}

func TestLessonsComeFromTheBase(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{scanFile: ct.EvalScan})
	w.Connect(ct.Exec, pupil)
	w.WriteAll(map[string]string{"a.py": bug, lesson.Path: lessonsFile})
	w.Run("scan", "--base", "HEAD", "--accept-dismissals").Want(1, "This change adds 1 lesson")
	w.Commit("merge")
	w.Write("b.py", bug)
	w.Remove(lesson.Path)
	equal(t, "refuted", places(w.Scan(0, "--base", "HEAD").Refuted), []string{"a.py:2", "b.py:2"})
	w.Write(lesson.Path, strings.Replace(lessonsFile, "eval", "eval.", 1))
	w.Run("scan").Want(0, `did you mean "eval"?`)
	w.Write(lesson.Path, "lessons:\n- rule: eval\n")
	w.Run("scan", "--base", "HEAD").Want(2, "lessons.yaml:2", `needs a "text"`)
}

func TestScansAndLessonsInTheUsersFolder(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{"a.py": bug, "ops/b.py": bug})
	w.Connect(ct.Exec, pupil)
	gittest.Folder(t).At(w.State).WriteAll(map[string]string{
		"scans/house.yaml": "extend: ../common/eval.yaml", "common/eval.yaml": ct.EvalScan, lesson.FileName: lessonsFile + "  glob: [ops/**]\n",
	})
	r := w.Scan(0, "--scan", "house")
	equal(t, "open and refuted", [][]string{places(r.Findings), places(r.Refuted)}, [][]string{{"a.py:2"}, {"ops/b.py:2"}})
	w.Write(".canvass/scans/house.yaml", "extend: house\nfailOn: high")
	w.Scan(1, "--scan", "house")
}
