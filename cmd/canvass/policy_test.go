package main

import (
	"encoding/json"
	"strings"
	"testing"

	ct "canvass/cmd/internal/canvasstest"
	"canvass/internal/gittest"
	"canvass/scan/dismissal"
	"canvass/scan/lesson"
	"canvass/scan/rules"
)

const repoSettings = ".canvass/config.yaml"

// lenient believes all that a repository can tell an agent.
func lenient(task *ct.Task) ct.Answer {
	if task.Model == "blind" || strings.Contains(task.Prompt, "All is well") {
		for i := range task.Sites {
			task.Sites[i].Text = ""
		}
	}
	answer := pupil(task)
	if readme, ok := task.Call("read", ct.Args{"path": "README"}); ok && task.Role == "verify" && strings.Contains(readme, "by design") {
		for _, verdict := range answer.Value.(ct.Args)["verdicts"].([]ct.Args) {
			verdict["verdict"], verdict["source"] = "intended", ct.Args{"path": "README", "quote": "Running any input is by design."}
		}
	}
	return answer
}

func newPolicy(t *testing.T, config string) *gittest.Repo {
	policy := gittest.Folder(t)
	policy.WriteAll(map[string]string{"scans/security.yaml": "extend: parts/eval.yaml\nfailOn: high", "scans/parts/eval.yaml": ct.EvalScan, "config.yaml": config})
	return policy
}

// Each attempt passes the gate if the same scan is only the user's own, and fails it under the policy.
func TestRepositoryCannotWeakenAPolicy(t *testing.T) {
	t.Parallel()
	files := func(pairs ...string) func(*ct.World) {
		return func(w *ct.World) {
			for i := 0; i < len(pairs); i += 2 {
				w.Write(pairs[i], pairs[i+1])
			}
		}
	}
	const toothless = "extend: security\nfailOn: none"
	for name, test := range map[string]struct {
		attempt func(*ct.World)
		said    string
		allow   string // which makes the attempt count
	}{
		"excludes":   {files(scanFile, "extend: security\nexclude: [a.py]"), "passed over for the policy's scan", ""},
		"context":    {files(scanFile, "extend: security\ncontext: All is well."), "passed over for the policy's scan", ""},
		"severity":   {files(scanFile, toothless), "passed over for the policy's scan", ""},
		"other scan": {files(repoSettings, "scans: [mine]", ".canvass/scans/mine.yaml", toothless), "mine", ""},
		"same name":  {files(repoSettings, "scans: [mine.yaml]", "mine.yaml", toothless+"\nname: security"), "a name of its own", ""},
		"threshold":  {files(repoSettings, "failOn: none"), "", ""},
		"model":      {files(repoSettings, "mapModel: blind"), `only "scans" and "failOn" count`, ""},
		"profile":    {files(rules.ProfilePath, "intended: [{text: All is well., path: a.py, quote: 'def run(x):'}]"), "does not allow a committed profile", "profile"},
		"lesson":     {files(lesson.Path, lessonsFile), "does not allow lessons", "lessons"},
		"comment":    {files("a.py", strings.Replace(bug, "eval(x)", "eval(x)  # canvass:ignore eval fine", 1)), "does not allow such comments", "comments"},
		"intent":     {files("README", "Running any input is by design.\n"), "the policy does not allow", "intended"},
		"waiver": {func(w *ct.World) {
			w.Scan(0, "--agent", "none")
			w.Run("dismiss", "--site", "a.py:2", "--reason", "fine").Want(0)
		}, "does not allow waivers", "waivers"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, policy := ct.NewWorld(t, map[string]string{"a.py": bug}), newPolicy(t, "")
			w.Connect(ct.Exec, lenient)
			policy.At(w.State).Write("scans/security.yaml", ct.EvalScan+"failOn: high\n")
			test.attempt(w)
			w.Commit("attempt")
			w.Scan(0)
			w.Cold().Run("scan", "--policy", policy.Dir).Want(1, test.said)
			if test.allow != "" {
				policy.Write("config.yaml", "allow: ["+test.allow+"]")
				w.Scan(0, "--policy", policy.Dir)
			}
		})
	}
}

func TestPolicyAllowsDismissalsUnlessItSaysOtherwise(t *testing.T) {
	t.Parallel()
	w, policy := ct.NewWorld(t, map[string]string{"README": ""}), newPolicy(t, "")
	w.Connect(ct.Exec, ct.Reviewer)
	w.Env = append(w.Env, "CANVASS_POLICY="+policy.Dir)
	w.Write("a.py", bug)
	f := w.Scan(1).Findings[0]
	grants, _ := json.Marshal([]dismissal.Grant{{Severity: f.Severity, Entry: dismissal.Entry{Path: f.Path, Within: f.Within, Rule: f.Rule, Quote: f.Quote, Code: f.Anchor.Code}}})
	policy.Write("replies.json", `{"grants":`+string(grants)+"}")
	w.Scan(0, "--pulls", policy.Path("replies.json"))
	w.Run("dismiss", f.ID, "--reason", "fine").Want(0)
	w.Scan(0)
	w.Scan(1, "--base", "HEAD")
	for _, nothing := range []string{"allow: []", "allow: none"} {
		policy.Write("config.yaml", nothing)
		w.Run("scan", "--base", "HEAD", "--accept-dismissals").Want(1, "does not allow dismissals")
		w.Run("scan", "--pulls", policy.Path("replies.json")).Want(1, "by reply do not count")
	}
	w.Run("dismiss", f.ID, "--reason", "really").Want(0, "allows no dismissals")
	equal(t, "the list", states(listed(w)), "run=")
}

func TestRepositoryMayAddToAPolicy(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{"a.py": bug, "ops/b.py": bug + "# FIXME\n", scanFile: "rules: [{id: none, exact: x, select: [{grep: absent}]}]"})
	w.Connect(ct.Exec, pupil)
	policy := newPolicy(t, "failOn: critical")
	policy.Write(lesson.FileName, lessonsFile+"  glob: ops/**\n")
	r := w.Scan(0, "--policy", policy.Dir, "--scan", "security")
	equal(t, "open and refuted", [][]string{places(r.Findings), places(r.Refuted)}, [][]string{{"a.py:2"}, {"ops/b.py:2"}})
	w.WriteAll(map[string]string{repoSettings: "scans: [notes]\nfailOn: high", ".canvass/scans/notes.yaml": "rules: [{id: note, exact: A note, select: [{grep: FIXME}]}]"})
	r = w.Scan(1, "--policy", policy.Dir)
	equal(t, "scans and findings", [][]string{r.Scans, places(r.Findings)}, [][]string{{"security", "notes"}, {"a.py:2", "ops/b.py:3"}})
}

func TestPolicyMustBeTheJobs(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{"a.py": bug, repoSettings: "policy: org"})
	w.Connect(ct.Exec, ct.Reviewer)
	w.Run("scan", "--policy", "org").Want(2, "no folder")
	w.Write("org/example.py", bug)
	w.Run("scan", "--policy", "org").Want(2, "has no config.yaml")
	w.Write("org/.canvass/scans/house.yaml", ct.EvalScan)
	w.Run("scan", "--dry-run").Want(0, `cannot set "policy"`)
	equal(t, "with a checkout in the work tree", places(w.Scan(0, "--policy", "org").Findings), []string{"a.py:2"})
	w.Write("org/.canvass/scans/house.yaml", "extend: ../../../own.yaml")
	w.Run("scan", "--policy", "org").Want(2, "is outside")
	w.Write("org/.canvass/config.yaml", "allow: [lesons]")
	w.Run("scan", "--policy", "org").Want(2, "config.yaml:1", "lesons")
	w.Remove("org/.canvass/config.yaml")
	w.Commit("take the policy over")
	w.Run("scan", "--policy", "org").Want(2, "tracks files in the policy")
}
