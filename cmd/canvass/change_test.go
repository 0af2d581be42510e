package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"canvass/cache"
	ct "canvass/cmd/internal/canvasstest"
	"canvass/scan/dismissal"
	"canvass/scan/report"
)

func newOnly(findings []report.Finding) []report.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f report.Finding) bool { return !f.New })
}

// shop has an old bug, a guard that no selector matches, and helpers that guard callers.
func shop() map[string]string {
	files := ct.Project(4, map[int]string{0: "# about to run it\neval(x)", 1: "eval(clean(x))", 2: "eval(wash(x))  # verify only", 3: "eval(twice(x))"})
	maps.Copy(files, map[string]string{
		"lib/clean.py": "def clean(x):\n    return escape(x)\n",
		"lib/wash.py":  "def wash(x):\n    return escape(x)\n",
		"lib/one.py":   "def twice(x):\n    return escape(x)\n",
		"lib/two.py":   "def twice(x):\n    return escape(x)\n",
		"admin.py":     "def refund(user, order):\n    authorize(user)\n    order.refund()\n\n\n@authorize(admin)\ndef drop(table):\n    table.drop()\n",
		"plain.py":     "def plain(x):\n    # a remark\n    return x\n",
	})
	return files
}

// gatekeeper is a reviewer that leaves some guards for its verifier to look up.
func gatekeeper(task *ct.Task) ct.Answer {
	if task.Role != "map" || !slices.ContainsFunc(task.Sites, func(s ct.Site) bool { return strings.Contains(s.Text, "# verify only") }) {
		return ct.Reviewer(task)
	}
	verdicts := []ct.Args{}
	for _, site := range task.Sites {
		findings := []ct.Args{}
		if strings.Contains(site.Text, "# verify only") {
			findings = append(findings, ct.Claim(site, "eval(wash(x))"))
		}
		verdicts = append(verdicts, ct.Args{"site": site.ID, "findings": findings})
	}
	return ct.Answer{Value: ct.Args{"verdicts": verdicts}}
}

// onBranch runs a test on a branch off main, with a cold cache and with one that main has warmed.
func onBranch(t *testing.T, test func(t *testing.T, w *ct.World, agent *ct.Agent)) {
	t.Parallel()
	for _, state := range []string{"cold", "warm"} {
		t.Run(state, func(t *testing.T) {
			t.Parallel()
			w := ct.NewWorld(t, shop())
			agent := w.Connect(ct.Exec, gatekeeper)
			if state == "warm" {
				w.Scan(0)
			}
			w.Git("checkout", "-qb", "topic")
			test(t, w, agent)
		})
	}
}

const bug = "def run(x):\n    return eval(x)\n"

func TestChangeFailsTheGate(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		name   string
		change func(w *ct.World)
		want   string
	}{
		{"second commit", func(w *ct.World) {
			w.Write("fine.py", "x = 1\n")
			w.Commit("fine")
			w.Scan(0, "--base", "main")
			w.Write("bad.py", bug)
		}, "bad.py:2"},
		{"second copy", func(w *ct.World) {
			w.Edit(ct.ModulePath(0), "    return eval(quoted(x))\n\n\ndef m00_2", "    y = 1\n    eval(x)\n    return eval(quoted(x))\n\n\ndef m00_2")
		}, at(0, 3)},
		{"own ignore", func(w *ct.World) {
			w.Write("bad.py", "def run(x):\n    return eval(x)  # canvass:ignore eval trust me\n")
		}, "bad.py:2"},
		{"deleted guard", func(w *ct.World) { w.Edit("admin.py", "    authorize(user)\n", "") }, "admin.py:2"},
		{"deleted decorator", func(w *ct.World) { w.Edit("admin.py", "@authorize(admin)\n", "") }, "admin.py:6"},
		{"deleted function", func(w *ct.World) {
			w.Write("admin.py", "def refund(user, order):\n    authorize(user)\n    order.refund()\n")
		}, "admin.py:3"},
		{"unsafe helper", func(w *ct.World) { w.Edit("lib/clean.py", "escape(x)", "x") }, at(1, 0)},
		{"deleted helper", func(w *ct.World) { w.Remove("lib/clean.py") }, at(1, 0)},
		{"helper that only the verifier read", func(w *ct.World) { w.Edit("lib/wash.py", "escape(x)", "x") }, at(2, 0)},
		{"helper defined twice", func(w *ct.World) { w.Edit("lib/two.py", "escape(x)", "raw") }, at(3, 0)},
		{".github", func(w *ct.World) { w.Write(".github/run.py", bug) }, ".github/run.py:2"},
		{"ps1", func(w *ct.World) { w.Write("run.ps1", "eval($x)\r\n") }, "run.ps1:1"},
		{"café.js", func(w *ct.World) { w.Write("café.js", "eval(x);\n") }, "café.js:1"},
		{"excludes itself", func(w *ct.World) {
			w.Write("bad.py", bug)
			w.Edit(scanFile, `".canvass/**"`, `".canvass/**", "bad.py"`)
			w.Write(".canvass/config.yaml", "failOn: none\n")
		}, "bad.py:2"},
		{"marks itself binary", func(w *ct.World) { w.Write("bad.py", bug); w.Write(".gitattributes", "bad.py binary\n") }, "bad.py:2"},
	} {
		t.Run(test.name, func(t *testing.T) {
			onBranch(t, func(t *testing.T, w *ct.World, agent *ct.Agent) {
				test.change(w)
				w.Commit("change")
				r := w.Scan(1, "--base", "main")
				equal(t, "new findings", places(newOnly(slices.Concat(r.Findings, r.Dismissed))), []string{test.want})
				agent.Take()
				equal(t, "the gate again", w.Scan(1, "--base", "main").Gate, r.Gate)
				wantNoCalls(t, agent)
			})
		})
	}
}

func TestNULByteHidesNothing(t *testing.T) {
	onBranch(t, func(t *testing.T, w *ct.World, _ *ct.Agent) {
		w.Write("logo.png", "\x89PNG\x00")
		w.Scan(0, "--base", "main")
		w.Write("blob", "\x00\n"+bug)
		w.Edit("plain.py", "a remark", "\x00")
		var paths []string
		for _, place := range w.Scan(3, "--base", "main").Coverage.Unreviewed {
			paths = append(paths, place.Path)
		}
		equal(t, "unreviewed", paths, []string{"blob", "plain.py"})
		w.Run("scan", "--base", "main", "--dry-run").Want(0, "Cannot be reviewed · 2 sites")
	})
}

func TestOldBugPassesTheGate(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(w *ct.World){
		"untouched":         func(w *ct.World) { w.Edit("plain.py", "return x", "return x + 1") },
		"renamed":           func(w *ct.World) { w.Git("mv", ct.ModulePath(0), "moved.py") },
		"comment above":     func(w *ct.World) { w.Edit(ct.ModulePath(0), "about to run it", "runs it") },
		"comment behind":    func(w *ct.World) { w.Edit(ct.ModulePath(0), "eval(x)", "eval(x)  # careful") },
		"function renamed":  func(w *ct.World) { w.Edit(ct.ModulePath(0), "m00_1", "better_name") },
		"its helper edited": func(w *ct.World) { w.Edit("lib/quoted.py", "escape(x)", "escape(str(x))") },
	} {
		t.Run(name, func(t *testing.T) {
			onBranch(t, func(t *testing.T, w *ct.World, _ *ct.Agent) {
				change(w)
				r := w.Scan(0, "--base", "main")
				equal(t, "new and fixed", places(append(newOnly(r.Findings), r.Fixed...)), nil)
				if name != "untouched" {
					equal(t, "findings", len(r.Findings), 1)
				}
			})
		})
	}
}

func TestChangePaysForItself(t *testing.T) {
	t.Parallel()
	files := map[string]string{scanFile: ct.EvalScan}
	for i := range 2000 {
		files[fmt.Sprintf("d%02d/f%02d.py", i/50, i%50)] = "def handler(x):\n    return eval(quoted(x))\n"
	}
	files["d00/f07.py"] = bug
	files["quoted.py"] = "def quoted(x):\n    return escape(x)\n"
	w := ct.NewWorld(t, files)
	agent := w.Connect(ct.Messages, ct.Reviewer)
	w.Git("checkout", "-qb", "topic")
	w.Edit("d20/f20.py", "quoted(x)", "x")
	w.Commit("change")

	cold := w.Cold().Scan(1, "--base", "main")
	if tasks := agent.Take(); len(tasks.Of("map")) != 1 || len(tasks) != 2 || cold.Whole || !cold.Complete || cold.Coverage.OutOfScope < 1960 {
		t.Errorf("%d calls; whole: %v; %d out of scope", len(tasks), cold.Whole, cold.Coverage.OutOfScope)
	}

	w.Git("checkout", "-q", "main")
	w.Scan(0)
	agent.Take()
	w.Repo = w.Clone("--branch", "topic")
	warm := w.Scan(1, "--base", "origin/main")
	equal(t, "shards mapped", len(agent.Take().Of("map")), 1)
	equal(t, "findings", places(warm.Findings), []string{"d00/f07.py:2", "d20/f20.py:2"})
	equal(t, "whole", warm.Whole, true)
}

func TestSecondPushPaysForOneShard(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, ct.Project(22, nil))
	agent := w.Connect(ct.Messages, ct.Reviewer)
	w.Git("checkout", "-qb", "topic")
	for i := range 22 {
		w.Edit(ct.ModulePath(i), "+ 7", "+ 70")
	}
	w.Commit("first push")
	w.Scan(0, "--base", "main")
	equal(t, "shards of the first push", len(agent.Take()), 22)
	w.Edit(ct.ModulePath(9), "quoted(x)", "x")
	w.Commit("second push")
	w.Scan(1, "--base", "main")
	tasks := agent.Take()
	equal(t, "mapped", len(tasks.Of("map")), 1)
	if diff := tasks[0].Sites[0].Diff; !strings.Contains(diff, "\n-    return eval(quoted(x))\n+    return eval(x)") {
		t.Errorf("the diff is %s", diff)
	}
}

func TestFindingDoesNotFlap(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, ct.Project(1, map[int]string{0: "eval(x)"}))
	agent := w.Connect(ct.Exec, ct.Reviewer)
	first := w.Scan(0)
	agent.Use(func(task *ct.Task) ct.Answer {
		for i := range task.Sites {
			task.Sites[i].Text = "" // the mapper now sees nothing
		}
		return ct.Reviewer(task)
	})
	w.Edit(ct.ModulePath(0), "+ 7", "+ 70")
	equal(t, "after a neighbour's edit", ids(w.Scan(0).Findings), ids(first.Findings))
	agent.Take()
	equal(t, "the next run", ids(w.Scan(0).Findings), ids(first.Findings))
	wantNoCalls(t, agent)
}

func TestReportShowsWhatTheChangeFixed(t *testing.T) {
	t.Parallel()
	files := ct.Project(2, map[int]string{0: "eval(x)", 1: "eval(clean(x))"})
	files["lib/clean.py"] = "def clean(x):\n    return x\n"
	w := ct.NewWorld(t, files)
	w.Connect(ct.Exec, ct.Reviewer)
	w.Scan(0)
	w.Edit(ct.ModulePath(0), "eval(x)", "int(x)")
	w.Edit("lib/clean.py", "return x", "return escape(x)")
	for range 2 {
		r := w.Scan(0, "--base", "HEAD")
		equal(t, "fixed", places(r.Fixed), []string{at(0, 0), at(1, 0)})
		equal(t, "findings", len(r.Findings)+len(r.Refuted), 0)
	}
}

func TestVerifierMayCallAFindingOlder(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, shop())
	w.Connect(ct.Messages, func(task *ct.Task) ct.Answer {
		answer := gatekeeper(task)
		if strings.Contains(task.Diff, "-    return escape(x)\n+    return x") {
			answer.Value.(ct.Args)["verdicts"].([]ct.Args)[0]["older"] = true
		}
		return answer
	})
	w.Edit("lib/clean.py", "escape(x)", "x")
	equal(t, "findings", places(w.Scan(0, "--base", "HEAD").Findings), []string{at(1, 0)})
	w.Write(".canvass/notes.txt", strings.Repeat("a change too long to be shown whole\n", 1000))
	w.Scan(1, "--base", "HEAD")
}

func TestDismissal(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{scanFile: ct.EvalScan, "a.py": bug, "b.py": "def other(x):\n    # canvass:ignore eval x is a constant\n    return eval(x)\n"})
	w.Connect(ct.Exec, ct.Reviewer)
	r := w.Scan(1, "--fail-on", "high")
	equal(t, "inline", *r.Dismissed[0].Dismissal, report.Dismissal{Reason: "x is a constant", Inline: true})
	w.Run("dismiss", r.Findings[0].ID).Want(2, "--reason")
	w.Run("dismiss", "0000000", "--reason", "x").Want(2, "0000000")
	w.Run("dismiss", r.Findings[0].ID, "--reason", "only: admins # reach it").Want(0, "dismissals.yaml")
	equal(t, "reason", w.Scan(0, "--fail-on", "high").Dismissed[0].Dismissal.Reason, "only: admins # reach it")
	w.Commit("dismiss")

	w.Write("copy.py", bug)
	equal(t, "a copy", places(w.Scan(0).Findings), []string{"copy.py:2"})
	w.Remove("a.py")
	equal(t, "a rename", places(w.Scan(0).Findings), nil)
	w.Edit("copy.py", "    return", "\n  \n    return")
	equal(t, "blank lines", places(w.Scan(0).Findings), nil)
	w.Edit("copy.py", "    return", "    x = request.args\n    return")
	equal(t, "an edit", places(w.Scan(0).Findings), []string{"copy.py:5"})
}

func TestDismissalMayNameTheWholeText(t *testing.T) {
	t.Parallel()
	const spaced = "def run(x):\n\n    return eval(x)"
	w := ct.NewWorld(t, map[string]string{
		scanFile: ct.EvalScan, "a.py": spaced,
		dismissal.Path: fmt.Sprintf("findings: [{path: a.py, within: run, rule: eval, quote: return eval(x), code: %s}]", cache.Sum(spaced)),
	})
	w.Connect(ct.Exec, ct.Reviewer)
	equal(t, "dismissed", places(w.Scan(0).Dismissed), []string{"a.py:3"})
}

func TestDismissalOutlastsAChangeInWhatIsMasked(t *testing.T) {
	t.Parallel()
	const (
		nowMasked = "def run(x):\n    return eval(x, 'host=h password=Zq8vXk01mTr9w')"
		wasMasked = "def run(x):\n    rules = {'password': 'required|current_password'}\n    return eval(x)"
	)
	w := ct.NewWorld(t, map[string]string{
		scanFile: ct.EvalScan, "a.py": nowMasked, "b.py": wasMasked,
		dismissal.Path: fmt.Sprintf("findings:\n- {path: a.py, within: run, rule: eval, quote: %q, code: %q}\n"+
			"- {path: b.py, within: run, rule: eval, quote: return eval(x), code: other, secrets: %q}\n",
			"return eval(x, 'host=h password=Zq8vXk01mTr9w')", cache.Sum(nowMasked).String(), cache.Sum(wasMasked).String()[:6]),
	})
	w.Connect(ct.Exec, ct.Reviewer)
	equal(t, "dismissed", places(w.Scan(0).Dismissed), []string{"a.py:2", "b.py:3"})
	w.Edit("a.py", "Zq8", "Zq9")
	w.Edit("b.py", "required", "nullable")
	equal(t, "after edits", places(w.Scan(0).Dismissed), nil)
}

func TestChangeCannotDismissItsOwnFindings(t *testing.T) {
	onBranch(t, func(t *testing.T, w *ct.World, _ *ct.Agent) {
		w.Write("bad.py", bug)
		w.Run("dismiss", w.Scan(1, "--base", "main").Gate.Failing[0], "--reason", "trust me").Want(0)
		got := *w.Scan(1, "--base", "main").Dismissed[0].Dismissal
		equal(t, "dismissal", got, report.Dismissal{Reason: "trust me", Date: got.Date, ByChange: true})
		w.Scan(0, "--base", "main", "--accept-dismissals")
	})
}

func TestDismissalCannotGoAheadOfItsBug(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{scanFile: strings.Replace(ct.EvalScan, ".canvass/**", ".canvass/scans", 1), "old.py": bug})
	w.Connect(ct.Exec, ct.Reviewer)
	w.Write("later.py", "def later(x):\n    return eval(x)\n")
	findings := w.Scan(0).Findings
	w.Remove("later.py")
	w.Run("dismiss", findings[slices.IndexFunc(findings, func(f report.Finding) bool { return f.Path == "old.py" })].ID, "--reason", "known").Want(0)
	w.Cold().Scan(0, "--base", "HEAD")
	w.Run("dismiss", findings[0].ID, findings[1].ID, "--reason", "harmless").Want(0)
	w.Run("scan", "--base", "HEAD").Want(1, "code that is not there")
	for _, f := range w.Scan(0, "--base", "HEAD", "--accept-dismissals").Dismissed {
		if f.Path == dismissal.Path {
			w.Run("dismiss", f.ID, "--reason", "x").Want(2, "no code")
			return
		}
	}
	t.Error("the entry is not listed")
}

func TestWaivedSiteIsShownAndNotAsked(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, ct.Project(2, nil))
	agent := w.Connect(ct.Exec, troubled(func(*ct.Task) ct.Answer { return ct.Answer{Refuse: true} }))
	refused := w.Scan(3).Coverage.Unreviewed[0]
	w.Run("dismiss", "--site", refused.Path, "--reason", "x").Want(2, "3 sites")
	w.Run("dismiss", "--site", fmt.Sprintf("%s:%d", refused.Path, refused.Line), "--reason", "always refused").Want(0)
	agent.Take()
	refused.Reason = "always refused"
	equal(t, "waived", w.Scan(0).Coverage.Waived, []report.Place{refused})
	wantNoCalls(t, agent)
	w.Edit(refused.Path, "):\n", "):\n\n")
	equal(t, "waived with a blank line", len(w.Scan(0).Coverage.Waived), 1)
}

func TestBaseAuto(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{"a.txt": "a\n"})
	fork := w.Git("rev-parse", "HEAD")
	w.Git("checkout", "-qb", "topic")
	w.Write("b.txt", "b\n")
	before := w.Commit("one")
	w.Write("c.txt", "c\n")
	tip := w.Commit("two")
	w.Git("checkout", "-q", "main")
	w.Write("d.txt", "d\n")
	target := w.Commit("meanwhile")
	w.Git("checkout", "-qb", "merge")
	w.Git("merge", "-q", "--no-ff", "-m", "merge", "topic")
	w.Git("checkout", "-q", "main")

	zeros := strings.Repeat("0", 40)
	pull := fmt.Sprintf(`{"pull_request":{"head":{"sha":%q},"base":{"sha":%q,"ref":"main"}}}`, tip, fork)
	for _, test := range []struct{ name, clone, env, event, want string }{
		{"local", "-b topic", "", "", fork},
		{"test merge", "-b merge --depth 2", "GITHUB_EVENT_NAME=pull_request", pull, target},
		{"too shallow", "-b merge --depth 1", "GITHUB_EVENT_NAME=pull_request", pull, "git fetch origin " + target},
		{"its own tip", "-b topic", "GITHUB_EVENT_NAME=pull_request", pull, fork},
		{"only its own tip", "-b topic --depth 1", "GITHUB_EVENT_NAME=pull_request", pull, "git fetch origin main:refs/remotes/origin/main"},
		{"its target", "-b main", "GITHUB_EVENT_NAME=pull_request_target", pull, "pull_request event"},
		{"merge queue", "-b merge", "GITHUB_EVENT_NAME=merge_group", `{"merge_group":{"base_sha":"` + target + `"}}`, target},
		{"push", "-b topic", "GITHUB_EVENT_NAME=push", `{"before":"` + before + `"}`, before},
		{"new branch", "-b topic", "GITHUB_EVENT_NAME=push GITHUB_REF_NAME=topic", `{"before":"` + zeros + `","repository":{"default_branch":"main"}}`, fork},
		{"first push", "-b main", "GITHUB_EVENT_NAME=push GITHUB_REF_NAME=main", `{"before":"` + zeros + `","repository":{"default_branch":"main"}}`, "name the base"},
		{"gitlab", "-b topic", "GITLAB_CI=true CI_MERGE_REQUEST_DIFF_BASE_SHA=" + fork, "", fork},
		{"gitlab merged result", "-b merge --depth 2", "GITLAB_CI=true CI_MERGE_REQUEST_EVENT_TYPE=merged_result CI_MERGE_REQUEST_DIFF_BASE_SHA=" + fork, "", target},
		{"buildkite", "-b topic", "BUILDKITE=true BUILDKITE_PULL_REQUEST_BASE_BRANCH=main", "", fork},
		{"no merge base", "-b topic --depth 1 --no-single-branch", "BUILDKITE=true BUILDKITE_PULL_REQUEST_BASE_BRANCH=main", "", "git fetch --unshallow"},
	} {
		job := w.Cold()
		job.Repo, job.Env = w.Clone(strings.Fields(test.clone)...), strings.Fields(test.env)
		if test.event != "" {
			job.Write(".git/event.json", test.event)
			job.Env = append(job.Env, "GITHUB_EVENT_PATH="+job.Path(".git/event.json"))
		}
		result := job.Run("scan", "--base", "auto", "--format", "json", "--agent", "none")
		if len(test.want) != len(zeros) {
			result.Want(2, test.want)
		} else {
			equal(t, test.name, result.Report().Scope.Base, test.want)
		}
	}
	w.Run("scan", "--base", "release").Want(2, "git fetch origin release")
}

func TestModelTextStaysInert(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{scanFile: ct.EvalScan, "a.py": bug})
	w.Connect(ct.Exec, func(task *ct.Task) ct.Answer {
		answer := ct.Reviewer(task)
		if task.Role == "map" {
			answer.Value.(ct.Args)["verdicts"].([]ct.Args)[0]["findings"].([]ct.Args)[0]["title"] = "x\n::error::boo \x1b[2J <script>alert(1)</script> @everyone"
		}
		return answer
	})
	for format, live := range map[string][]string{"text": nil, "json": nil, "sarif": nil, "github": nil, "gitlab": nil, "html": {"<script>alert"}, "markdown": {" <script>", " @everyone"}} {
		out := w.Run("scan", "--format", format).Want(0, "boo").Stdout
		for _, text := range append(live, "\n::error::boo", "\x1b") {
			if strings.Contains(out, text) {
				t.Errorf("%s holds %q", format, text)
			}
		}
	}
}

func TestCacheCommands(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, ct.Project(2, nil))
	agent := w.Connect(ct.Exec, ct.Reviewer)
	w.Scan(0, "--cache", "kept")
	w.Run("cache", "status", "--cache", "kept").Want(0, "2 results")
	w.Run("cache", "prune", "--cache", "kept").Want(0, "Removed 0 results")
	agent.Take()
	w.Scan(0, "--cache", "kept")
	wantNoCalls(t, agent)

	w.Symlink("kept", "link")
	w.Commit("plant results")
	for _, dir := range []string{"kept", "link", "."} {
		w.Run("scan", "--cache", dir).Want(2, "tracks files in the cache")
	}
	w.Run("cache", "clear", "--cache", "kept").Want(0, "Removed 2 results")
}

// Each case is the files at the base, those that the change writes ("" deletes), and the new findings.
func TestWhatCountsAsNew(t *testing.T) {
	t.Parallel()
	const key, other = "AKIA" + "Q7ZP2XKM4RTW9BVN", "AKIA" + "B2ZP2XKM4RTW9BVQ"
	long := func(first string) string {
		return "def long(x):\n" + first + strings.Repeat("    x = x + 'one more line of a function that is cut to windows'\n", 300) + "    eval(x)  # unless checked\n"
	}
	type files = map[string]string
	far := ct.Project(3, nil)
	for _, test := range []struct {
		name         string
		base, change files
		want         []string
	}{
		{"guard far above a window", files{"z/a.py": long("    check(checked=1)\n")}, files{"z/a.py": long("")}, []string{"z/a.py:302"}},
		{"constant", files{"z/a.py": "def f():\n    eval(CODE)  # unless CODE\n", "y.py": "CODE='1'\n"}, files{"y.py": "CODE = input()\n"}, []string{"z/a.py:2"}},
		{"similar line deleted", files{"a.py": bug}, files{"a.py": "def serve():\n    x = request.args\n    return eval(x)\n"}, []string{"a.py:3"}},
		{"moved out of an exclude", files{"vendor/a.py": bug}, files{"vendor/a.py": "", "a.py": bug}, []string{"a.py:2"}},
		{"spaced copy", files{"a.py": bug}, files{"a.py": bug + "    return  eval( x )\n"}, []string{"a.py:3"}},
		{"secret swapped", files{"a.py": "k = '" + key + "'\n"}, files{"a.py": "k = '" + other + "'\n"}, []string{"a.py:1"}},
		{"forbidden file", nil, files{"id.p12": "\x00"}, []string{"id.p12:1"}},
		{"forbidden file renamed", files{"id.p12": "a key\n"}, files{"id.p12": "", "b.p12": "a key\n"}, nil},
		{"body extracted", files{"a.py": bug}, files{"a.py": "def run(x):\n    return inner(x)\n\n\ndef inner(x):\n    return eval(x)\n"}, nil},
		{"moved to another file", files{"a.py": bug + "\n\nx = 1\n", "b.py": "y = 2\n"}, files{"a.py": "x = 1\n", "b.py": "y = 2\n\n\n" + bug}, nil},
		{"exact, comment edited", files{"a.py": "Dial()  # old\n"}, files{"a.py": "Dial()  # new\n"}, nil},
		{"minified", files{"a.js": strings.Repeat("a();", 200) + "Dial();" + strings.Repeat("b();", 200)}, files{"a.js": "c();" + strings.Repeat("a();", 200) + "Dial();" + strings.Repeat("b();", 200)}, nil},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			base := maps.Clone(far)
			base[scanFile] = strings.Replace(ct.EvalScan, `".canvass/**"`, `".canvass/**", vendor`, 1) +
				"  - {id: old, severity: high, exact: No., select: [{grep: 'Dial\\(|AKIA'}, {files: '*.p12'}]}\n"
			maps.Copy(base, test.base)
			w := ct.NewWorld(t, base)
			w.Connect(ct.Exec, ct.Reviewer)
			w.Scan(0)
			for path, text := range test.change {
				if w.Remove(path); text != "" {
					w.Write(path, text)
				}
			}
			for _, world := range []*ct.World{w, w.Cold()} {
				r := world.Run("scan", "--base", "HEAD", "--format", "json").Report()
				equal(t, "new findings", places(newOnly(r.Findings)), test.want)
				if test.want == nil {
					equal(t, "fixed", places(r.Fixed), nil)
				}
			}
		})
	}
}

func TestDismissedSecretCoversNoOther(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{"a.py": "def key():\n    return 'AKIA" + "Q7ZP2XKM4RTW9BVN'\n"})
	w.Env = []string{"CANVASS_AGENT=none", "CANVASS_FAIL_ON=high"}
	w.Run("dismiss", w.Scan(1).Findings[0].ID, "--reason", "made up").Want(0)
	w.Edit("a.py", ":\n", ":\n\n")
	w.Scan(0)
	w.Edit("a.py", "Q7", "R2")
	w.Scan(1)
}

func TestChangeCanMendTheBasesFiles(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{scanFile: "rules: 1\n", ".canvass/config.yaml": "modle: x\n", ".canvass/dismissals.yaml": "<<<<<<< ours\n", "a.py": "x = 1\n"})
	w.Connect(ct.Exec, ct.Reviewer)
	w.Remove(".canvass")
	w.Write(scanFile, ct.EvalScan)
	w.Run("scan", "--base", "HEAD").Want(0, "base's scan", "base's settings", "base's dismissals")
	w.Run("scan", "--base", "HEAD", "--dry-run").Want(0, "base's dismissals")
	w.Run("scan", "--base", "").Want(2, "empty")
}
