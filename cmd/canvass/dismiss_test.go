package main

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	ct "canvass/cmd/internal/canvasstest"
	"canvass/internal/gittest"
	"canvass/internal/yamlfile"
	"canvass/scan/dismissal"
	"canvass/scan/lesson"
	"canvass/scan/report"
)

// giveGitAUser puts git on the world's PATH, with a name to sign by.
func giveGitAUser(w *ct.World) {
	w.Git("config", "user.name", "test")
	w.Git("config", "user.email", "test@example.com")
	w.Env = append(w.Env, "PATH="+filepath.Dir(gittest.Binary))
}

func TestDismissalIsSignedAndExpires(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{scanFile: ct.EvalScan, "a.py": bug, "b.py": "def other(x):\n    return eval(x)  # decoy\n"})
	w.Connect(ct.Exec, ct.Reviewer)
	giveGitAUser(w)
	id := w.Scan(0).Findings[0].ID
	for flags, want := range map[string]string{
		"--kind fine": "false-positive", "--until 01/02/2999": "the year, the month and the day", "--until 2020-01-01": "is over",
		"--glob a.py": "--lesson", "--lesson x --glob lib/**": "does not match a.py", "--lesson x --glob [": "bad glob",
	} {
		w.Run(append([]string{"dismiss", id, "--reason", "x"}, strings.Fields(flags)...)...).Want(2, want)
	}
	w.Run("dismiss", id, "ffffffff", "--reason", "x").Want(2, "ffffffff")
	equal(t, "what refusals wrote", w.Git("status", "--porcelain"), "")

	before := string(yamlfile.Today())
	w.Run("dismiss", id, "--reason", "goes in May", "--kind", "accepted-risk", "--until", "2999-05-31").Want(0)
	w.Run("dismiss", "--site", "b.py:2", "--reason", "always refused", "--until", "2999-05-30").Want(0)
	r := w.Scan(0, "--fail-on", "high")
	got := *r.Dismissed[0].Dismissal
	equal(t, "dismissal", got, report.Dismissal{Reason: "goes in May", Kind: report.AcceptedRisk, Author: "test <test@example.com>", Date: max(before, got.Date), Until: "2999-05-31"})
	equal(t, "waived", len(r.Coverage.Waived), 1)

	w.Write(dismissal.Path, strings.ReplaceAll(w.Read(dismissal.Path), "2999-", "2020-"))
	w.Commit("time passes")
	r = w.Scan(1, "--fail-on", "high")
	got.Until, got.Expired = "2020-05-31", true
	equal(t, "open again, and waived", []int{len(r.Findings), len(r.Coverage.Waived)}, []int{1, 0})
	equal(t, "lapsed", *r.Findings[0].Lapsed, got)
	w.Run("scan").Want(0, "it was dismissed until 2020-05-31 as: goes in May", "The waiver of a site in b.py has lapsed")

	w.Run("dismiss", id, "--reason", "renewed").Want(0)
	equal(t, "entries", strings.Count(w.Read(dismissal.Path), id), 1)
	equal(t, "renewed", w.Scan(0).Dismissed[0].Dismissal.Reason, "renewed")
}

func TestDismissAndExplainFromAReportFile(t *testing.T) {
	t.Parallel()
	const password = "Zq8xT2mKp9Lw4vRb"
	ci := ct.NewWorld(t, map[string]string{scanFile: ct.EvalScan, "a.py": bug + "    return eval(x)\n",
		"b.py": "def login(x):\n    password = \"" + password + "\"\n    return eval(x)\n"})
	ci.Connect(ct.Exec, func(task *ct.Task) ct.Answer {
		answer := ct.Reviewer(task)
		verdicts, _ := answer.Value.(ct.Args)["verdicts"].([]ct.Args)
		for _, verdict := range verdicts {
			if findings, _ := verdict["findings"].([]ct.Args); len(findings) == 2 {
				findings[0]["occurrence"], findings[1]["occurrence"] = 1, 2
			}
		}
		return answer
	})
	scanned := ci.Run("scan", "--format", "json").Want(0)
	found := map[string]string{}
	for _, f := range scanned.Report().Findings {
		found[places([]report.Finding{f})[0]] = f.ID
	}
	chosen := []string{"dismiss", found["a.py:3"], found["b.py:3"], "--reason", "x is a constant"}
	ci.Run(chosen...).Want(0)
	fromRun := ci.Read(dismissal.Path)
	ci.Remove(dismissal.Path)
	if secrets := strings.TrimSpace(fromRun[strings.Index(fromRun, "secrets: ")+len("secrets: "):]); strings.Contains(scanned.Stdout, secrets) {
		t.Errorf("the report holds %s, the digest of a secret", secrets)
	}

	laptop, downloads := ci.Cold(), gittest.Folder(t)
	artefact := downloads.Path("canvass.json")
	downloads.WriteAll(map[string]string{"canvass.json": "\uFEFF" + scanned.Stdout, "other.json": "[]"})
	laptop.Run(chosen...).Want(2, "no scan of this repository")
	laptop.Run(append(chosen, "--report", downloads.Path("other.json"))...).Want(2, "not a scan's whole report")
	laptop.Run("explain", "--report", artefact, found["b.py:3"]).Want(0, "b.py:3", "Nothing guards it.", "Can input reach")
	laptop.Run("explain", "--report", artefact, "a.py:3").Want(0, found["a.py:3"])
	laptop.Edit("b.py", "eval(x)", "int(x)")
	laptop.Run(append(chosen, "--report", artefact)...).Want(2, "check out what was scanned")
	laptop.Git("checkout", "b.py")
	laptop.Edit("b.py", "def login", "import os\n\ndef login")
	laptop.Run(append(chosen, "--report", artefact)...).Want(0)
	undated := regexp.MustCompile("date: .*").ReplaceAllString
	equal(t, "the file", undated(laptop.Read(dismissal.Path), ""), undated(fromRun, ""))
	equal(t, "still open", places(ci.Scan(0).Findings), []string{"a.py:2"})
}

func TestDismissAndExplainOverMCP(t *testing.T) {
	t.Parallel()
	w := ct.NewWorld(t, map[string]string{scanFile: ct.EvalScan, "a.py": bug})
	w.Connect(ct.Exec, ct.Reviewer)
	giveGitAUser(w)
	id := w.Scan(0).Findings[0].ID
	call := func(c *ct.Client, tool string, args ct.Args, fails bool, want string) {
		t.Helper()
		if got := c.Begin(tool, args)(); got.IsError != fails || !strings.Contains(got.Content[0].Text, want) {
			t.Errorf("%s gave %+v, not %q", tool, got.Content, want)
		}
	}
	decision := ct.Args{"id": id, "reason": "admins only", "kind": "accepted-risk", "lesson": "Only admins call run."}
	reader := w.Serve("serve")
	call(reader, "explain", ct.Args{"subject": id}, false, "by rule eval")
	call(reader, "explain", ct.Args{"subject": "nowhere.py"}, true, "neither a finding")
	call(reader, "dismiss", decision, true, "--permission edit")
	equal(t, "what a reader wrote", w.Git("status", "--porcelain"), "")

	call(w.Serve("serve", "--permission", "edit"), "dismiss", decision, false, lesson.Path)
	equal(t, "author", w.Scan(0).Dismissed[0].Dismissal.Author, "an agent of test <test@example.com>")
}
