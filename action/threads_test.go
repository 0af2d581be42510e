package main

import (
	"encoding/base64"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func (h *hub) wantText(what, text string, parts ...string) {
	h.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			h.t.Errorf("no %q in %s:\n%s", part, what, text)
		}
	}
}

// start puts files on the default branch, and opens a pull request from there.
func (h *hub) start(files with) {
	h.commit(files).merge()
	h.open()
}

func TestWhereThreadsGo(t *testing.T) {
	onBoth(t, func(h *hub) {
		h.start(with{
			".canvass/scans/security.yaml": testScan + "changes: true\n",
			"before.py":                    function("moved", "z = x", "return eval(y)") + filler("rest"),
			"guard.py":                     function("guarded", "check(x)", "return x"),
		})
		h.commit(with{
			"before.py": "", "after.py": function("moved", "y = x", "return eval(y)") + filler("rest"),
			"guard.py": function("guarded", "return x"),
			"new.py":   function("new", bug),
		})
		h.gate(failed, "after.py:3 open", "guard.py:2 open, on the left", "new.py:2 open")
		h.wantText("the thread", h.threads[2].notes[0].body, "High · Input reaches eval", "**Trace:**", "x is run.", "\n    return int(x)\n```", "`/canvass dismiss REASON`")
		if summary := h.comments[0].body; strings.Contains(summary, "`canvass dismiss") || strings.Contains(summary, "canvass explain") {
			h.t.Errorf("the summary suggests a command that needs the scan's machine:\n%s", summary)
		}
		h.reply(1, "maintainer", dismiss+"the caller checks")
		h.free(failed, "after.py:3 open", "guard.py:2 dismissed, on the left", "new.py:2 open")
	})
}

func TestFindingsOutsideTheDiff(t *testing.T) {
	h := newHub(t)
	rest := strings.Repeat("    pass\n", 8) + "    return eval(y)\n"
	h.start(with{"far.py": function("far", "y = 1") + rest, "untouched.py": function("untouched", bug)})
	h.commit(with{"far.py": function("far", "y = x + 1") + rest})
	h.run(pullRequest, h.event("opened"), with{"base": "none"}).want(true, passed, "`untouched.py:2`", "have no thread (1)")
	if !slices.Equal(h.shows(), []string{"far.py:2 open"}) {
		t.Fatalf("threads: %q", h.shows())
	}
	h.wantText("the thread", h.threads[0].notes[0].body, "leads to a finding outside the diff", "`far.py:11`")
}

func TestOnlyTheJobsOwnThreadsAreBelieved(t *testing.T) {
	onBoth(t, func(h *hub) {
		h.commit(with{"a.py": function("a", bug)}).gate(failed, "a.py:2 open")
		own := h.threads[0]
		h.threads = []*talk{h.newTalk(h.request, *own, "stranger", own.notes[0].body)}
		h.reply(0, "maintainer", dismiss+"this thread is a copy")
		h.free(failed, "a.py:2 open")

		h.reply(1, "stranger", own.notes[0].body)
		h.reply(1, "maintainer", dismiss+"said an app with a person's name").app = true
		h.reply(1, "maintainer", "> "+dismiss+"quoted\n\nNo.")
		h.reply(1, "triager", dismiss+"fine")
		h.free(failed, "a.py:2 open")
		h.wantText("the thread", h.threads[1].notes[0].body, "its author cannot push")
		h.reply(1, "maintainer", dismiss)
		h.free(failed, "a.py:2 open")
		h.wantText("the thread", h.threads[1].notes[0].body, "gives no reason")
		if h.threads[0].notes[0].body != own.notes[0].body {
			h.t.Error("a stranger's comment was edited")
		}
	})
}

func TestAReplyStaysText(t *testing.T) {
	onBoth(t, func(h *hub) {
		h.commit(with{"a.py": function("a", bug)}).gate(failed, "a.py:2 open")
		h.reply(0, "maintainer", "/Canvass Dismiss\r\nFalse positive: $(id) @all\r\n/merge\r\n::error::no\r\n<!-- finding -->\r\n<img src=x>")
		r := h.free(passed, "a.py:2 dismissed")
		d := r.report().Dismissed[0].Dismissal
		if d.Reason != "$(id) @all /merge ::error::no <!-- finding --> <img src=x>" || d.Kind != "false-positive" || d.Author != "maintainer" || d.Date != "2026-03-01" {
			h.t.Errorf("the dismissal is %+v", d)
		}
		for _, page := range []string{h.threads[0].notes[0].body, h.comments[0].body} {
			h.wantText("a comment", page, "`@all`", "&lt;img")
		}
		if strings.Contains(r.log, "\n::error::") {
			h.t.Errorf("the reply is a command in the log:\n%s", r.log)
		}
		writes := h.writes
		h.free(passed, "a.py:2 dismissed")
		if h.writes != writes+1 {
			h.t.Errorf("a run with no news wrote %d times, and not only the summary", h.writes-writes)
		}
		h.threads[0].notes = h.threads[0].notes[:1]
		h.free(failed, "a.py:2 open")
	})
}

func TestAReplyDoesNotCoverAPushThatCameBeforeTheNextRun(t *testing.T) {
	onBoth(t, func(h *hub) {
		h.commit(with{"a.py": function("a", bug)}).gate(failed, "a.py:2 open")
		h.commit(with{"a.py": function("a", "x = request()", bug)})
		h.reply(0, "maintainer", dismiss+"x is a constant")
		h.gate(failed, "a.py:2 open again")

		// A reply in a pending review is seen only once that is submitted.
		drafted := h.tick()
		h.commit(with{"a.py": function("a", "x = cookie()", bug)}).gate(failed, "a.py:2 open again")
		h.reply(0, "maintainer", dismiss+"requests are trusted").created = drafted
		h.free(failed, "a.py:2 open")
		h.wantText("the thread", h.threads[0].notes[0].body, "begun before the code changed", "x = cookie()")
		h.reply(0, "maintainer", dismiss+"still fine")
		h.free(passed, "a.py:2 dismissed")
	})
}

func TestAReplyCoversNoGraverFinding(t *testing.T) {
	h := newHub(t)
	h.severity.Store("medium")
	h.commit(with{"a.py": function("a", bug)}).gate(passed, "a.py:2 open")
	h.reply(0, "maintainer", dismiss+"a small risk")
	h.free(passed, "a.py:2 dismissed")
	h.severity.Store("critical")
	clear(h.caches)
	h.gate(failed, "a.py:2 open again")
	h.wantText("the thread", h.threads[0].notes[0].body, "Critical")
}

func TestAReplyAnswersTheChangesOwnDismissal(t *testing.T) {
	h := newHub(t)
	h.commit(with{"a.py": function("a", bug+"  # canvass:ignore eval trusted")}).gate(failed, "a.py:2 open")
	if body := h.threads[0].notes[0].body; !strings.Contains(body, "awaiting approval") {
		t.Errorf("the thread is\n%s", body)
	}
	h.reply(0, "maintainer", dismiss+"agreed")
	h.free(passed, "a.py:2 dismissed")
}

func TestOneReviewHasAtMostFiftyThreads(t *testing.T) {
	h := newHub(t)
	var code strings.Builder
	for i := range 52 {
		code.WriteString(function(fmt.Sprint("f", i), bug) + "\n\n")
	}
	h.commit(with{"many.py": code.String()}).job(true).want(false, failed, "have no thread (2)")
	first := len(h.threads)
	if h.job(true); first != 50 || len(h.threads) != 52 || h.reviews != 2 {
		t.Errorf("%d threads and then %d, in %d reviews", first, len(h.threads), h.reviews)
	}
}

func TestInputsForOtherFlags(t *testing.T) {
	h := newHub(t)
	change, files := h.push("a.py", "return x"), h.At(t.TempDir())
	for _, tool := range []string{"one", "two"} {
		files.Write(tool+".sarif", `{"version":"2.1.0","runs":[{"tool":{"driver":{"name":"`+tool+`"}},"results":[]}]}`)
	}
	r := h.run(pullRequest, change, with{"import": files.Path("one.sarif") + "\n\n" + files.Path("two.sarif") + "\n"}).want(true, passed)
	h.wantText("the scans", strings.Join(r.report().Scans, " "), "one", "two")
	h.run(pullRequest, change, with{"like": "no-such-commit"}).want(false, broken, "no-such-commit")
}

func TestAScanThatDidNotRunFixesNothing(t *testing.T) {
	h := newHub(t)
	change, files := h.push("a.py", bug), h.At(t.TempDir())
	h.run(pullRequest, change, nil).want(false, failed)
	files.Write("one.sarif", `{"version":"2.1.0","runs":[{"tool":{"driver":{"name":"one"}},"results":[]}]}`)
	h.run(pullRequest, change, with{"import": files.Path("one.sarif")}).want(true, passed)
	if !slices.Equal(h.shows(), []string{"a.py:2 open"}) {
		t.Errorf("threads: %q", h.shows())
	}
}

func TestAPolicyMayBarReplies(t *testing.T) {
	h := newHub(t)
	change, policy := h.push("a.py", bug), h.At(t.TempDir())
	policy.WriteAll(with{"scans/security.yaml": testScan, "config.yaml": "allow: [none]\n"})
	inputs := with{"policy": policy.Dir}
	h.run(pullRequest, change, inputs).want(false, failed)
	if said := h.comments[0].body + h.threads[0].notes[0].body; strings.Contains(said, "canvass:ignore") || strings.Contains(said, dismiss) {
		t.Errorf("it suggests what the policy bars:\n%s", said)
	}
	h.reply(0, "maintainer", dismiss+"fine")
	h.run(pullRequest, change, inputs).want(false, failed, "those by reply do not count")
	h.wantText("the thread", h.threads[0].notes[0].body, "did not apply the reply")
	policy.Remove("config.yaml")
	h.run(pullRequest, change, inputs).want(true, passed)
}

func TestASecretStaysMaskedAndCountsAsCode(t *testing.T) {
	h := newHub(t)
	withKey := func(key string) with { return with{"a.py": function("a", `password = "`+key+`"`, bug)} }
	const key = "q8Zr4TnVx2LmB7kWd5Hs"
	h.commit(withKey(key)).gate(failed, "a.py:3 open")
	body := h.threads[0].notes[0].body
	record, err := base64.StdEncoding.DecodeString(strings.Fields(body)[4])
	if err != nil || !strings.Contains(body, "password") || strings.Contains(body+string(record)+h.comments[0].body, key) {
		t.Errorf("%v\n%s\n%s", err, record, body)
	}
	h.reply(0, "maintainer", dismiss+"a sample")
	h.free(passed, "a.py:3 dismissed")
	h.commit(withKey("q8Zr4TnVx2LmB7kWd5Hz")).gate(failed, "a.py:3 open again")
}

func TestUnreviewedIsNotFixed(t *testing.T) {
	onBoth(t, func(h *hub) {
		h.mayResolve = !h.gitlab
		h.commit(with{"a.py": function("a", bug), "b.py": function("b", bug)}).gate(failed, "a.py:2 open", "b.py:2 open")
		h.commit(with{"a.py": function("a", "return eval(shy)"), "b.py": function("b", "return 1")}).gate(incomplete, "a.py:2 open", "b.py:2 fixed")
		if h.mayResolve { // a person reopens it
			h.threads[1].resolved = false
			h.gate(incomplete, "a.py:2 open", "b.py:2 fixed, resolved: false")
		}
	})
}

func TestMissingPermissions(t *testing.T) {
	onBoth(t, func(h *hub) {
		h.readOnly, h.headRepo = true, "stranger/shop"
		h.commit(with{"a.py": function("a", bug)}).gate(failed).want(false, failed, "The threads could not", "403")
		h.readOnly = false
		h.free(failed, "a.py:2 open")
		h.reply(0, "maintainer", dismiss+"fine")
		h.merge()
		h.mayNotRead = true
		h.trunk("a.py new").want(true, passed, "Merged pull requests were not all read", "403")
		h.mayNotRead = false
		h.trunk("a.py by maintainer")
		h.mayNotRead = true
		h.trunk("a.py by maintainer")
	})
}

func TestAnOlderPushWritesNothing(t *testing.T) {
	h := newHub(t)
	older := h.push("a.py", bug)
	h.push("b.py", bug)
	h.run(pullRequest, older, with{"base": "HEAD^"}).want(false, failed)
	h.run(pullRequest, h.event("reopened"), with{"threads": "false", "comment": "false"}).want(false, failed)
	if h.writes > 0 {
		t.Errorf("there were %d writes", h.writes)
	}
}

func TestGitLabDrafts(t *testing.T) {
	h := newHub(t)
	h.gitlab = true
	h.commit(with{"a.py": function("a", bug)}).gate(failed, "a.py:2 open")
	h.threads, h.drafts = nil, h.threads // as a cancelled job leaves them
	h.free(failed, "a.py:2 open")

	private := []*talk{h.newTalk(h.request, talk{path: "a.py", last: 1}, bot, "A person's unfinished thought.")}
	h.drafts = slices.Clone(private)
	h.commit(with{"b.py": function("b", bug)}).job(true).want(false, failed)
	if !slices.Equal(h.drafts, private) || !slices.Equal(h.shows(), []string{"a.py:2 open", "b.py:2 open"}) {
		t.Errorf("%d drafts, and the threads %q", len(h.drafts), h.shows())
	}
}

func TestGitLabFork(t *testing.T) {
	h := newHub(t)
	h.push("a.py", bug)
	r := h.runOnGitLab(true, "ANTHROPIC_API_KEY=", "CANVASS_GITLAB_TOKEN=").want(false, incomplete, "CANVASS_GITLAB_TOKEN is not set")
	h.wantText("the report", read(t, r.outputs["quality"]), "canvass/incomplete")
	r = h.runOnGitLab(true, "CANVASS_GITLAB_TOKEN=").want(false, failed)
	h.wantText("the report", read(t, r.outputs["quality"]), "a.py")
	if h.served > 0 {
		t.Errorf("%d requests with no token", h.served)
	}
	h.runOnGitLab(true, "CI_PROJECT_ID=6", "CI_MERGE_REQUEST_PROJECT_ID=5").want(false, failed)
	if len(h.threads) != 1 {
		t.Errorf("threads: %q", h.shows())
	}
}

func TestAReplyRunsTheGateAgain(t *testing.T) {
	h := newHub(t)
	tools := h.At(t.TempDir())
	for _, name := range []string{"curl", "jq"} {
		path, err := exec.LookPath(name)
		if err != nil {
			t.Skip("a runner has", name)
		}
		tools.Symlink(path, name)
	}
	var workflow struct {
		Jobs map[string]struct{ Steps []step }
	}
	h.initialized("github", ".github/workflows/canvass-reply.yml", &workflow)
	h.push("a.py", bug)
	for want, sender := range []string{"triager", "maintainer"} {
		cmd := workflow.Jobs["rerun"].Steps[0].command("PATH="+tools.Dir, "GITHUB_API_URL="+h.api, "GITHUB_REPOSITORY=acme/shop", "TOKEN="+testToken, "SENDER="+sender, "COMMIT="+h.head)
		if out, err := h.await(cmd); err != nil || h.reruns != want {
			t.Errorf("after a reply by the %s: %d runs, %v\n%s", sender, h.reruns, err, out)
		}
	}
}
