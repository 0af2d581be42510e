//go:build browser

package web_test

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	ct "canvass/cmd/internal/canvasstest"
	"canvass/internal/app"
	"canvass/journal"
)

const head = "export const meta = { description: 'A test.' }\n"

func asked(task *ct.Task) string {
	_, prompt, _ := strings.Cut(task.Prompt, "\n\n")
	return prompt
}

func echo(task *ct.Task) ct.Answer { return ct.Answer{Prose: "re " + asked(task)} }

func wantAsked(t *testing.T, agent *ct.Agent, want ...string) {
	t.Helper()
	var got []string
	for _, task := range agent.Take() {
		got = append(got, asked(task))
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("agents were asked %q, want %q", got, want)
	}
}

func start(w *ct.World, args ...string) string {
	w.T.Helper()
	return strings.TrimSpace(w.Run(append([]string{"run"}, args...)...).Want(0).Stdout)
}

func runs(w *ct.World) (all []journal.Summary) {
	w.T.Helper()
	w.Run("runs", "list", "--json").Want(0).JSON(&all)
	return all
}

func TestLiveRun(t *testing.T) {
	w := ct.NewWorld(t, map[string]string{"notes.txt": "hello\n", "flow.js": head + `
		const first = await agent('one', { label: 'first' })
		log('half way')
		await agent('two', { label: 'second' })
		return '# All done\n\n' + first`})
	release := make(chan struct{})
	agent := w.Connect(ct.Exec, func(task *ct.Task) ct.Answer {
		task.Call("read", ct.Args{"path": "notes.txt"})
		if asked(task) == "two" {
			return ct.Answer{Stall: true}
		}
		select {
		case <-release:
		case <-task.Done:
		}
		return echo(task)
	})
	b, address := newTab(t), serve(w)
	b.open(address)
	b.see(".empty", "No runs yet")
	if shown := evaluate[string](b, `location.href + document.cookie + JSON.stringify(localStorage)`); strings.Contains(shown, tokenOf(address)) {
		t.Errorf("the token is still in %s", shown)
	}

	id := start(w, "flow.js", "--detach")
	b.click(`a.run:has([data-status="running"])`)
	b.see(`.node[data-status="running"]`, "first", "notes.txt")
	b.click(`[name="pause"]`)
	b.see("h1 .badge", "paused")
	close(release)
	b.see(`.node[data-status="queued"]`, "second")
	b.see(`.edges path[d^="M"]`)
	b.click(`.node[data-agent="1"]`)
	for part, text := range map[string]string{"input": "one", "output": "re one", "evidence": "notes.txt", "dependents": "second"} {
		b.see(`[data-part="`+part+`"]`, text)
	}
	b.do(chromedp.KeyEvent(kb.Escape))
	b.miss(".agent")
	wantAsked(t, agent, "one")

	b.click(`[name="resume"]`)
	b.see(`.node[data-status="running"]`, "second", "notes.txt")
	b.click(`[name="stop"]`)
	b.see("h1 .badge", "stopped")
	wantAsked(t, agent, "two")
	agent.Use(echo)
	b.click(`[name="resume"]`)
	b.see("h1 .badge", "completed")
	wantAsked(t, agent, "two")
	b.openTab("result")
	b.see(".document h3", "All done")

	folder := t.TempDir()
	_, err := chromedp.CallBrowser(b.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: folder})
	b.check(err)
	for format, extension := range map[string]string{"HTML": ".html", "Markdown": ".md"} {
		b.click(`[name="download"]`)
		b.click(`[name="` + format + `"]`)
		want := w.Run("runs", "report", id, "--full", "--format", format).Want(0, "All done").Stdout
		ct.Eventually(t, "the report is saved", func() bool {
			saved, _ := os.ReadFile(filepath.Join(folder, "canvass-"+id+extension))
			return string(saved) == want
		})
	}

	b.openTab("journal")
	b.see(".log", "half way")
	b.see(".notice.good", "as they were written")
	stored, path := w.Stored(), filepath.Join(w.State, "runs", id, "journal.jsonl")
	b.check(os.WriteFile(path, []byte(strings.Replace(stored[path], `"first"`, `"frist"`, 1)), 0o600))
	b.click(`[name="verify"]`)
	b.see(".notice.bad", "of the journal is wrong", "edited")
	for name, content := range stored {
		if strings.Contains(content, tokenOf(address)) {
			t.Errorf("%s holds the token", name)
		}
	}
}

func TestReview(t *testing.T) {
	w := ct.NewWorld(t, map[string]string{"flow.js": head + "return await parallel(args.map((word) => () => agent(word, { label: word })))"})
	agent := w.Connect(ct.Exec, echo)
	id := start(w, "flow.js", "--review", "--args", `["a"]`, "--max-tokens", "3000000")
	b := newTab(t)
	b.open(serve(w, id))
	b.see(".rehearsal", "One possible path", "planned")
	b.see(".terms", "read", "3M tokens")
	b.see(".listing", "parallel(args.map")

	b.click(`[name="edit-args"]`)
	b.enter(`[name="args"]`, `["a",`)
	b.miss(`[name="start"]`)
	b.click(`[name="save"]`)
	b.see(".decision .notice", "must be JSON")
	b.enter(`[name="args"]`, `["b", "c"]`)
	b.enter(`[name="maxTokens"]`, "2000000")
	b.enter(`[name="permission"]`, "edit")
	b.click(`[name="save"]`)
	b.see(".terms", "can change files", "2M tokens")
	b.see(`.node[data-agent="2"]`, "c")

	// An edit from elsewhere, such as an MCP client's, takes the start away until it has been seen.
	t.Setenv("CANVASS_HOME", w.State)
	run := journal.Folder(filepath.Join(w.State, "runs", id))
	request, err := app.LoadRequest(run)
	b.check(err)
	request.Workflow.Args = []byte(`["b", "elsewhere"]`)
	log, err := run.Hold()
	b.check(err)
	_, err = request.Save(run)
	b.check(err)
	b.check(log.Draft(log.Summary().Header))
	b.see(".controls", "edited elsewhere")
	b.miss(`[name="start"]`)
	b.click(`[name="reload"]`)
	b.see(".node", "elsewhere")
	wantAsked(t, agent)

	b.click(`[name="start"]`)
	b.see("h1 .badge", "completed")
	b.see(".stats", "of 2M")
	wantAsked(t, agent, "b", "elsewhere")
}

func TestAStartAllowsTheCommandsThatTheReviewLists(t *testing.T) {
	w := ct.NewWorld(t, map[string]string{"plan.yaml": planWithCommand})
	w.Connect(ct.Exec, echo)
	b := newTab(t)
	b.open(serve(w, start(w, "plan.yaml", "--review")))
	b.see(`[name="start"]:enabled`)
	b.see(".commands pre", "echo checked > mark")
	b.click(`[name="start"]`)
	b.see("h1 .badge", "completed")
	if mark := w.Read("mark"); mark != "checked\n" {
		t.Errorf("the command wrote %q", mark)
	}
}

func TestRepair(t *testing.T) {
	const script = head + `
		const [kept] = await parallel([() => agent('kept', { label: 'kept' }), async () => {
			await agent('doubted', { label: 'doubted' })
			await agent('follower', { label: 'follower' })
		}])
		return kept.lenght.toFixed()`
	w := ct.NewWorld(t, map[string]string{"flow.js": script})
	agent := w.Connect(ct.Exec, echo)
	w.Run("run", "flow.js").Want(1)
	wantAsked(t, agent, "doubted", "follower", "kept")
	original := runs(w)[0]
	b := newTab(t)
	b.open(serve(w, original.ID))
	b.see(".notice.bad", "toFixed")
	b.click(`[name="repair"]`)
	b.see(".review", "3 of 3 results are reused", "This path did not complete")

	b.click(`[name="edit-source"]`)
	b.enter(`[name="source"]`, strings.Replace(script, "lenght", "length", 1))
	b.click(`[name="save"]`)
	b.see(`.review:has(.fates):not(:has(textarea, .notice, [aria-busy]))`)
	b.click(`[data-call="2"] input`)
	b.see(`[data-call="3"]`, "builds on a result that is unticked")
	b.click(`[data-call="2"] input`)
	b.see(".review", "3 of 3 results")
	b.click(`[data-call="2"] input`)
	b.see(".review", "1 of 3 results")
	b.click(`[name="start"]`)
	b.see("h1 .badge", "completed")
	wantAsked(t, agent, "doubted", "follower")
	if all := runs(w); all[0].Calls.Started != 2 || all[0].Calls.Reused != 1 || all[1].Head != original.Head {
		t.Errorf("the repair and its original are %+v", all)
	}

	b.click(`.node[data-status="reused"]`)
	b.click(".agent .notice.reused a")
	b.see(".about", original.ID)
	b.see(".agent header", "kept", "done")
}

func TestMarkupAndEscapesStayText(t *testing.T) {
	const (
		nasty = "<img src=x onerror=alert(1)><b id=bad>\x1b[2J\u202e"
		shown = `<img src=x onerror=alert(1)><b id=bad>\x1b[2J\u202e`
	)
	w := ct.NewWorld(t, map[string]string{
		".canvass/scans/security.yaml": ct.EvalScan,
		nasty + "/app.py":              "def f(x):\n    return eval(x)  # " + nasty + "\n",
		"flow.js": head + "const s = '" + nasty + `'
			phase(s); log(s)
			return { [s]: await agent(s, { label: s }) + '\n\n[a link](http://127.0.0.1:1/) ![a picture](http://127.0.0.1:1/p.png)' }`,
	})
	w.Connect(ct.Exec, func(task *ct.Task) ct.Answer {
		if task.Role == "map" {
			site := task.Sites[0]
			claim := ct.Claim(site, "return eval(x)  # "+nasty)
			claim["title"], claim["detail"] = nasty, "It runs "+nasty
			claim["suggestion"], claim["trace"] = "return x  # "+nasty, []ct.Args{{"path": site.Path, "quote": "def f(x):", "note": nasty}}
			return ct.Answer{Value: ct.Args{"verdicts": []ct.Args{{"site": site.ID, "findings": []ct.Args{claim}}}}}
		}
		if task.Role != "workflow" {
			return ct.Reviewer(task)
		}
		task.Call("grep", ct.Args{"pattern": "<img"})
		return echo(task)
	})
	w.Scan(0)
	w.Run("run", "flow.js").Want(0)
	start(w, "flow.js", "--review")
	all, b, address := runs(w), newTab(t), serve(w)
	partsOfAFinding := []string{".row b", ".row .place", ".finding h3", ".finding .place", ".finding article > p", ".quoted", ".trace p", ".suggested"}
	for _, c := range []struct {
		place     string
		selectors []string
	}{
		{all[0].ID, []string{".listing", ".node", ".group"}},
		{all[1].ID + "/graph?agent=1", []string{".node", ".group", ".agent h2", `[data-part="input"]`, `[data-part="output"]`}},
		{all[1].ID + "/agents", []string{".line"}},
		{all[1].ID + "/result", []string{".document h3", ".document p"}},
		{all[1].ID + "/journal", []string{".log"}},
		{all[2].ID + "/findings", partsOfAFinding},
		{"../findings", partsOfAFinding},
		{all[2].ID + "/coverage", []string{".tile", ".shares"}},
	} {
		b.open(at(address, path.Join("/runs", c.place)))
		for _, selector := range c.selectors {
			b.see(selector, shown)
		}
		b.miss(`main img, #bad, main a:not([href^="#/"])`)
		if strings.ContainsAny(b.text("html"), "\x1b\u202e") {
			t.Errorf("%s holds a control character", c.place)
		}
	}
}

// at is another place of the same dashboard.
func at(address, place string) string {
	origin, _, _ := strings.Cut(address, "#")
	if strings.Contains(place, "?") {
		return origin + "#" + place + "&token=" + tokenOf(address)
	}
	return origin + "#" + place + "?token=" + tokenOf(address)
}

func TestViewOnlyAndNoToken(t *testing.T) {
	server, store := newServer(t)
	run := store.add(t, 3, journal.Stopped)
	b := newTab(t)
	b.open(server.ViewURL(run.ID()))
	b.see(".rights", "View only", "canvass dashboard")
	b.see(`[name="resume"]:disabled`)
	b.see(`[name="repair"]:disabled`)

	evaluate[bool](b, `sessionStorage.clear() ?? true`)
	b.do(chromedp.Reload())
	b.see(".locked", "needs its token")
	b.miss(".node")
}

func TestGraphStaysSmallWithManyAgents(t *testing.T) {
	server, store := newServer(t)
	wide := store.add(t, 10_000, journal.Completed)
	chain := store.write(t, journal.Header{Kind: "script", Title: "chain"}, journal.Completed, func(log *journal.Writer) {
		for n := range 10_000 {
			log.Append(journal.Event{Type: journal.CallQueued, Task: &journal.Task{Label: "step", Needs: []int{n}[:min(n, 1)]}})
		}
	})
	b := newTab(t)
	for _, run := range []journal.Folder{chain, wide} {
		b.open(server.URL(run.ID()))
		b.see(".legend")
		if n := b.count("*"); n > 400 {
			t.Errorf("the page has %d elements", n)
		}
	}
	evaluate[bool](b, `document.querySelector('canvas').focus() ?? true`)
	b.do(chromedp.KeyEvent(kb.ArrowRight + kb.ArrowRight))
	b.see(".agent", "#2 ·", "Needed by", "check 2")
	b.openTab("agents")
	b.enter(`[type="search"]`, "check 4998")
	b.see(".line:nth-child(2):last-child", "check 4998")
}

const planWithCommand = `objective: Keep the build green.
tasks:
  - {id: look, kind: agent, prompt: Look around.}
  - {id: build, command: echo checked > mark, needs: [look]}
`
