package main

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"canvass/scan/report"
)

const (
	bug     = "return eval(x)"
	dismiss = "/canvass dismiss "
)

func function(name string, lines ...string) string {
	return "def " + name + "(x):\n    " + strings.Join(lines, "\n    ") + "\n"
}

// filler is code that keeps two hunks apart.
func filler(name string) string {
	return "\n\n" + function(name, "a = 1", "b = 2", "c = 3", "d = 4", "e = 5", "f = 6", "return 7") + "\n\n"
}

// commit pushes files to the pull request. An empty one is deleted.
func (h *hub) commit(files with, gitArgs ...string) *hub {
	for name, text := range files {
		if h.Write(name, text); text == "" {
			h.Remove(name)
		}
	}
	h.Git("add", "-A")
	h.Git(append([]string{"commit", "-qm", "change"}, gitArgs...)...)
	h.pushed()
	return h
}

// gate runs the pull request's job, and checks its outcome, all its threads, and that they came in one review.
func (h *hub) gate(want outcome, threads ...string) ran {
	h.t.Helper()
	reviews, before := h.reviews, len(h.shows())
	r := h.job(true).want(want == passed, want)
	if got := h.shows(); !slices.Equal(got, threads) {
		h.t.Fatalf("threads: %q, want %q\n%s", got, threads, r.log)
	}
	if h.reviews-reviews != min(len(threads)-before, 1) {
		h.t.Errorf("%d new threads came in %d reviews", len(threads)-before, h.reviews-reviews)
	}
	if !h.readOnly && (strings.Contains(r.log, "::warning") || strings.Contains(r.log, "canvass-gitlab:")) {
		h.t.Errorf("a warning in\n%s", r.log)
	}
	return r
}

// free is gate, for a run that must ask no model.
func (h *hub) free(want outcome, threads ...string) ran {
	h.t.Helper()
	calls := h.calls.Load()
	r := h.gate(want, threads...)
	if h.calls.Load() != calls {
		h.t.Errorf("the model was called %d times", h.calls.Load()-calls)
	}
	return r
}

func (r ran) report() (decoded report.Report) {
	r.t.Helper()
	if err := json.Unmarshal([]byte(read(r.t, r.outputs["report"])), &decoded); err != nil {
		r.t.Fatal(err)
	}
	return decoded
}

// trunk runs the default branch's job, and checks its findings: "PATH STATE", or "PATH by AUTHOR" if dismissed.
func (h *hub) trunk(findings ...string) ran {
	h.t.Helper()
	r := h.job(false).want(true, passed)
	var got []string
	for _, f := range r.report().Findings {
		got = append(got, f.Path+" "+string(f.State))
	}
	for _, f := range r.report().Fixed {
		got = append(got, f.Path+" fixed")
	}
	for _, f := range r.report().Dismissed {
		got = append(got, f.Path+" by "+f.Dismissal.Author)
	}
	if slices.Sort(got); !slices.Equal(got, findings) {
		h.t.Fatalf("the default branch has %q, want %q\n%s", got, findings, r.log)
	}
	return r
}

// TestAMonth follows a team through its pull requests. GitHub's token may not resolve, and GitLab's may.
func TestAMonth(t *testing.T) {
	onBoth(t, func(h *hub) {
		h.mayResolve, h.limitEvery = h.gitlab, 7
		commits := 0
		push := func(files with, gitArgs ...string) *hub {
			commits++
			return h.commit(files, gitArgs...)
		}
		merge := func() *hub {
			commits++
			h.merge()
			return h
		}
		const byReply = " by maintainer"
		app := function("first", "return 1") + filler("middle") + function("last", "check(x)", "return x")
		push(with{"app.py": app, "lib.py": "def run(code):\n    exec(code)\n"}).gate(passed)
		merge().trunk()

		// Three findings: one is fixed with a click, one by hand, and one is dismissed.
		h.open()
		push(with{"a.py": function("a", bug), "b.py": function("b", bug), "c.py": function("c", bug)}).gate(failed, "a.py:2 open", "b.py:2 open", "c.py:2 open")
		h.reply(2, "stranger", dismiss+"trust me")
		h.reply(2, "triager", dismiss+"looks fine")
		h.reply(2, "maintainer", "Should we say "+dismiss+"here?")
		h.free(failed, "a.py:2 open", "b.py:2 open", "c.py:2 open")
		h.reply(2, "maintainer", dismiss+"x is a constant")
		h.free(failed, "a.py:2 open", "b.py:2 open", "c.py:2 dismissed")
		h.click(0)
		push(nil).gate(failed, "a.py:2 fixed", "b.py:2 open", "c.py:2 dismissed")
		push(with{"b.py": "import os\n\n\n" + function("b", bug)}).gate(failed, "a.py:2 fixed", "b.py:2 open", "c.py:2 dismissed")
		push(with{"b.py": function("b", "return x")}).gate(passed, "a.py:2 fixed", "b.py:2 fixed", "c.py:2 dismissed")
		merge().trunk("c.py" + byReply)

		// A reply covers the code that it was given for, through a force-push, and no other.
		h.open()
		push(with{"d.py": function("d", bug)}).gate(failed, "d.py:2 open")
		h.reply(0, "maintainer", dismiss+"only admins get here")
		h.free(passed, "d.py:2 dismissed")
		push(with{"notes.txt": "d\n"}, "--amend").free(passed, "d.py:2 dismissed")
		push(with{"d.py": function("d", "x = request()", bug)}).gate(failed, "d.py:2 open again")
		h.free(failed, "d.py:2 open again")
		push(with{"d.py": function("d", bug)}).gate(passed, "d.py:2 dismissed")
		slow := h.request

		// Meanwhile a finding keeps its thread through an edit and two renames, goes, and comes back.
		h.open()
		push(with{"e.py": function("e", bug)}).gate(failed, "e.py:2 open")
		push(with{"e.py": function("e", "return eval(x + '1')")}).gate(failed, "e.py:2 open")
		push(with{"e.py": function("e2", "return eval(x + '1')")}).gate(failed, "e.py:2 open")
		push(with{"e.py": "", "f.py": function("e2", "return eval(x + '1')")}).gate(failed, "e.py:2 open")
		push(with{"f.py": function("e2", "return 1")}).gate(passed, "e.py:2 fixed")
		push(with{"f.py": function("e2", "return eval(x + '1')")}).gate(failed, "e.py:2 open")
		h.reply(0, "maintainer", dismiss+"accepted-risk: goes next week") // and it is merged with no run between
		merge().trunk("c.py"+byReply, "f.py"+byReply)
		h.at(slow)
		merge().trunk("c.py"+byReply, "d.py"+byReply, "f.py"+byReply)

		// A finding outside the diff goes on its way in. A second way in is more than was dismissed.
		h.open()
		push(with{"g.py": function("g", "run(x)")}).gate(failed, "g.py:2 open")
		h.reply(0, "maintainer", dismiss+"g is never called")
		h.free(passed, "g.py:2 dismissed")
		push(with{"h.py": function("h", "run(x)")}).gate(failed, "g.py:2 open again")
		push(with{"g.py": "", "h.py": "", "notes.txt": "g\n"}).gate(passed, "g.py:2 fixed")

		// The target moves, so the test merge numbers the lines otherwise than the diff.
		behind := h.open()
		push(with{"app.py": strings.Replace(app, "return x", "y = x\n    return eval(y)", 1)})
		h.open()
		push(with{"app.py": "import os\nimport sys\n\n\n" + app}).gate(passed)
		merge()
		h.at(behind)
		h.gate(failed, "app.py:18 open")
		h.click(0)
		if want := strings.Replace(app, "return x", "y = int(x)\n    return y", 1); read(h.t, h.Path("app.py")) != want {
			h.t.Fatalf("the suggestion gave\n%s", read(h.t, h.Path("app.py")))
		}
		push(nil).gate(passed, "app.py:18 fixed")

		// The decisions outlive the cache and their author's rights, but are given to no copy.
		clear(h.caches)
		h.reply(0, "stranger", "Thanks.")
		h.pushers = nil
		merge().trunk("c.py"+byReply, "d.py"+byReply, "f.py new") // no run had counted the reply to f.py
		h.pushers = []string{"maintainer"}
		h.open()
		push(with{"copy.py": function("c", bug), "d.py": function("d", "log(x)", bug)}).gate(failed, "copy.py:2 open")
		reads := h.reads
		merge().trunk("c.py"+byReply, "copy.py new", "d.py persisting", "f.py persisting")
		if h.reads != reads+1 {
			h.t.Errorf("%d pull requests were read after one merge", h.reads-reads)
		}

		// A later change fixes an old finding, which never had a thread of that change's.
		h.open()
		push(with{"copy.py": function("c", "return 1")}).gate(passed)
		merge().trunk("c.py"+byReply, "copy.py fixed", "d.py persisting", "f.py persisting")
		h.open()
		push(with{"copy.py": function("c", bug), ".canvass/scans/security.yaml": testScan + "changes: true\n"}).gate(failed, "copy.py:2 open")
		merge().trunk("c.py"+byReply, "copy.py reopened", "d.py persisting", "f.py persisting")

		// Findings that no selector picks reach the default branch, which never sees this cache.
		h.open()
		push(with{"copy.py": "", "d.py": "", "f.py": "", "i.py": function("i", "delete(x)"), "j.py": function("j", "delete(x)")}).gate(failed, "i.py:2 open", "j.py:2 open")
		h.reply(1, "maintainer", dismiss+"x is the caller's own")
		h.free(failed, "i.py:2 open", "j.py:2 dismissed")
		merge().trunk("c.py"+byReply, "copy.py fixed", "d.py fixed", "f.py fixed", "i.py new", "j.py"+byReply)
		h.trunk("c.py"+byReply, "i.py persisting", "j.py"+byReply)
		if commits < 30 {
			h.t.Errorf("the month has only %d commits", commits)
		}
	})
}
