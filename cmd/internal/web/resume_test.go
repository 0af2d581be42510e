//go:build browser

package web_test

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	ct "canvass/cmd/internal/canvasstest"
	"canvass/internal/words"
)

// hide puts the tab in the background while something is done.
func (b *tab) hide(meanwhile func()) {
	b.t.Helper()
	const turn = `Object.defineProperty(document, 'hidden', { value: %t, configurable: true }).dispatchEvent(new Event('visibilitychange'))`
	evaluate[bool](b, turn, true)
	meanwhile()
	evaluate[bool](b, turn, false)
}

func (b *tab) wantFocus(selector string) {
	b.t.Helper()
	if !evaluate[bool](b, `document.activeElement.matches(%q)`, selector) {
		b.t.Errorf("the focus is on %.200s, and not on %s", evaluate[string](b, `document.activeElement.outerHTML`), selector)
	}
}

// look checks that the page fits wide and narrow windows.
func (b *tab) look(name string) {
	b.t.Helper()
	for scheme, width := range map[string]int64{"dark": 390, "light": 1280} {
		b.become("en", scheme, width, 800)
		b.fits(fmt.Sprint(name, "-", width))
	}
	b.become("en", "light", 1280, 800)
}

// priced answers at such length that it costs some cents.
func priced(*ct.Task) ct.Answer { return ct.Answer{Prose: strings.Repeat("Many words. ", 2000)} }

func TestPauseAndStopDuringARequest(t *testing.T) {
	w := ct.NewWorld(t, map[string]string{"flow.js": head + `
		return await parallel(Array.from({ length: 30 }, (_, i) => () => agent(String(i + 1))))`})
	release := make(chan struct{})
	model := w.Connect(ct.Messages, func(task *ct.Task) ct.Answer {
		if n, _ := strconv.Atoi(asked(task)); n == 10 {
			select {
			case <-release:
			case <-task.Done:
			}
		} else if n > 10 {
			return ct.Answer{Stall: true}
		}
		return priced(task)
	})
	id := start(w, "flow.js", "--detach", "--jobs", "1", "--max-usd", "50")
	t.Cleanup(func() { w.Run("runs", "stop", id) })
	b := newTab(t)
	b.open(serve(w, id))
	b.see(".legend", "done 9", "running 1")

	b.click(`[name="pause"]`)
	b.see("h1 .badge", "paused")
	b.wantFocus(`[name="resume"]`)
	close(release)
	b.see(".legend", "done 10", "queued 20")
	ct.Eventually(t, "the run stands still", func() bool { return runs(w)[0].Waiting })
	first := runs(w)[0].Usage.USD
	b.see(".stats", words.Dollars(first), "of $50.00")
	b.miss(".stats time")

	b.click(`[name="resume"]`)
	ct.Eventually(t, "a request is open", func() bool { return model.Open() == 1 })
	b.click(`[name="stop"]`)
	b.see("h1 .badge", "stopped")
	b.wantFocus("main *")
	b.see(".legend", "done 10", "stopped 20")
	b.look("stopped")
	ct.Eventually(t, "the request is given up", func() bool { return model.Open() == 0 })

	model.Take()
	model.Use(priced)
	b.click(`[name="resume"]`)
	b.see("h1 .badge", "completed")
	b.see(".stats", "30 / 30", words.Dollars(runs(w)[0].Usage.USD), "of $50.00 since the resume")
	b.see(".legend", "reused 10", "done 20")
	b.miss(`[data-status="failed"]`)
	b.look("resumed")
	if n := len(model.Take()); n != 20 || first == 0 {
		t.Errorf("the resume asked %d agents, after $%g", n, first)
	}
	w.Run("runs", "list").Want(0, "30/30")
	w.Run("runs", "show", id).Want(0, "20 done, 0 failed, 10 reused", "$50.00 since the resume", "Before the last resume")
	b.openTab("agents")
	b.click(`[name="earlier"]`)
	b.see(".lines", "stopped")
}

func TestACapEndsARunAndSaysSoInChinese(t *testing.T) {
	w := ct.NewWorld(t, map[string]string{"flow.js": head + `for (let i = 1; i <= 30; i++) await agent(String(i))`})
	w.Connect(ct.Messages, priced)
	w.Run("run", "flow.js", "--max-usd", "1").Want(3)
	run, b := runs(w)[0], newTab(t)
	address := serve(w, run.ID)
	b.open(address)
	b.see(".notice", "cap of $1.00 leaves no room")
	b.see(".stats", words.Dollars(run.Usage.USD), "of $1.00")
	if run.Usage.USD == 0 || run.Usage.USD > 1 {
		t.Errorf("the run spent $%g", run.Usage.USD)
	}
	b.become("zh-CN", "light", 1280, 800)
	b.open(address)
	b.see(".notice", "已达到本次运行的上限（$1.00）", "个没有回答")
}

func TestAnIncompleteScanSaysWhyInChinese(t *testing.T) {
	w := twoShards(t)
	w.Connect(ct.Exec, ct.Reviewer)
	id := w.Scan(3, "--max-agents", "1", "--jobs", "1", "--exclude", "*.yaml").Run.ID
	b, address := newTab(t), serve(w)
	b.become("zh-CN", "light", 1280, 800)
	b.open(at(address, "/runs/"+id))
	b.see(".outcome", "已达到本次运行的上限", "缩小了范围")
	english := regexp.MustCompile(`(^|[^-a-z])[a-z]+ [a-z]+ `) // two words, unless they are a flag and its value
	if said := b.text(".outcome :is(h2, dt, dd)"); english.MatchString(said) {
		t.Errorf("some of this is in English:\n%s", said)
	}
	b.openTab("graph")
	b.see(".group", "审查")
}

// twoShards is a world whose scan has a shard, and a finding, in each of two files.
func twoShards(t *testing.T) *ct.World {
	files := map[string]string{".canvass/scans/security.yaml": ct.EvalScan}
	for _, name := range []string{"first", "second"} {
		files[name+"/app.py"] = "def " + name + "(x):\n" + strings.Repeat("    x = x.strip().lower().replace('one', 'other')\n", 220) + "    return eval(x)\n"
	}
	return ct.NewWorld(t, files)
}

func TestAResumeFromElsewhereReplacesWhatIsShown(t *testing.T) {
	w := twoShards(t)
	w.Connect(ct.Exec, ct.Reviewer)
	w.Scan(3, "--max-agents", "0")
	id, b := runs(w)[0].ID, newTab(t)
	b.open(serve(w, id))
	b.see(".split", "Incomplete")
	w.Scan(0) // so the resume has nothing to ask
	b.hide(func() {
		w.Run("runs", "resume", id).Want(0)
		w.Run("runs", "wait", id).Want(0)
	})
	b.see("h1 .badge", "completed")
	b.see(".split", "2 findings")
}

func TestAKilledScanShowsWhatItFound(t *testing.T) {
	w := twoShards(t)
	agent := w.Connect(ct.Exec, func(*ct.Task) ct.Answer { return ct.Answer{Refuse: true} })
	w.Scan(3)
	agent.Use(func(task *ct.Task) ct.Answer {
		if task.Role == "map" && task.Paths()[0] == "second/app.py" {
			return ct.Answer{Stall: true}
		}
		return ct.Reviewer(task)
	})
	id := runs(w)[0].ID
	w.Run("runs", "resume", id).Want(0)
	ct.Eventually(t, "one shard is done", func() bool { calls := runs(w)[0].Calls; return calls.Done > 0 && calls.Running == 1 })
	process, err := os.FindProcess(runs(w)[0].PID)
	if err != nil || process.Kill() != nil {
		t.Fatal("the scan could not be killed", err)
	}
	b := newTab(t)
	b.open(serve(w, id))
	b.see("h1 .badge", "interrupted")
	b.miss(`.tabs a[href$="/findings"]`)
	w.Run("runs", "report", id).Want(2, "has no scan report")

	agent.Take()
	b.click(`[name="salvage"]`)
	b.see(`.tabs a[aria-current][href$="/findings"]`)
	b.see(".split", "first/app.py", "Incomplete: 1 of 2")
	b.look("salvaged")
	wantAsked(t, agent)
}

func TestAResumeWithNoAgentSaysWhy(t *testing.T) {
	w := twoShards(t)
	w.Run("scan", "--agent", "none")
	w.Run("scan")
	all, b, address := runs(w), newTab(t), serve(w)
	for _, run := range all {
		b.open(at(address, "/runs/"+run.ID))
		b.click(`[name="resume"]`)
		b.see(".notice.bad", "has no agent")
	}
}

func TestABlockedPlanIsRetriedAndAccepted(t *testing.T) {
	w := ct.NewWorld(t, map[string]string{"plan.yaml": `objective: Pass.
tasks:
  - {id: work, kind: agent, prompt: Do it.}
contract:
  repairs: 0
  checks: [{id: test, command: exit 1}]
  criteria: [{id: green, text: It is green., checks: [test]}]
`})
	w.Connect(ct.Exec, echo)
	w.Run("run", "plan.yaml", "--permission", "shell").Want(3, "blocked")
	b := newTab(t)
	b.open(serve(w, runs(w)[0].ID))
	b.click(`[name="retry"]`)
	ct.Eventually(t, "it is blocked again", func() bool { run := runs(w)[0]; return run.Attempts == 2 && !run.Status.Live() })
	b.open(serve(w, runs(w)[0].ID))
	b.openTab("result")
	b.see(".document", "rejected")
	b.miss(`[name="resume"]`)
	b.look("blocked")
	b.enter(`[name="reason"]`, "the test is wrong")
	b.click(`[name="reason"]`)
	b.do(chromedp.KeyEvent(kb.Enter))
	b.see("h1 .badge", "completed")
	b.see(".document", "accepted", "the test is wrong")
}

func TestAWorkingAgentKeepsItsScrollAndCardsDiffer(t *testing.T) {
	w := ct.NewWorld(t, map[string]string{"notes.txt": "hello\n", "flow.js": head + `
		const review = (file) => () => agent('line\n'.repeat(200), { label: 'review services/billing/internal/handlers/' + file })
		await parallel(['invoices.py', 'refunds.py', 'legacy/subscription_renewals/version_one.py', 'legacy/subscription_renewals/version_two.py'].map(review))`})
	step := make(chan struct{})
	w.Connect(ct.Exec, func(task *ct.Task) ct.Answer {
		for n := 1; ; n++ {
			task.Call("grep", ct.Args{"pattern": fmt.Sprint("step", n)})
			select {
			case <-step:
			case <-task.Done:
				return ct.Answer{}
			}
		}
	})
	id := start(w, "flow.js", "--detach", "--jobs", "1")
	t.Cleanup(func() { w.Run("runs", "stop", id) })
	b := newTab(t)
	b.open(serve(w, id))
	b.see(".node b", "…/invoices.py", "…/refunds.py")
	b.click(`.node[data-agent="1"]`)
	b.see(".evidence", "step1")
	evaluate[int](b, `document.querySelector('[data-part="input"] .text').scrollTop = 300`)
	step <- struct{}{}
	b.see(".evidence", "step2")
	if top := evaluate[int](b, `document.querySelector('[data-part="input"] .text').scrollTop`); top != 300 {
		t.Errorf("the input is scrolled to %d", top)
	}
	b.look("cards")
	b.click(".agent .close")
	b.wantFocus(`.node[data-agent="1"]`)
}

func TestDataInAResultIsShownAsWritten(t *testing.T) {
	w := ct.NewWorld(t, map[string]string{"flow.js": head + `
		return { file: 'pkg/__init__.py', pattern: '\\d+\\.py', steps: '1. Build.\n\nThen:\n\n2. Test.' }`})
	w.Run("run", "flow.js").Want(0)
	b := newTab(t)
	b.open(at(serve(w), "/runs/"+runs(w)[0].ID+"/result"))
	b.see(".document", "pkg/__init__.py", `\d+\.py`)
	b.see(`.document ol[start="2"]`, "Test.")
}

func TestTheListKeepsItsScopeAndFindsRepositories(t *testing.T) {
	server, runs := newServer(t)
	runs.add(t, 3, "completed")
	store{runs.Runs, "/billing"}.add(t, 3, "stopped")
	b := newTab(t)
	b.open(server.URL(""))
	b.click(".runs .choice button:last-child")
	b.enter(`[type="search"]`, "billing")
	for _, back := range []string{`history.back()`, `document.querySelector('.back').click()`} {
		b.see(`.runs:not(:has([data-status="completed"])) a.run`, "billing")
		b.click("a.run")
		b.see(".about", "billing")
		evaluate[bool](b, `%s ?? true`, back)
	}
	b.see(`.runs [aria-pressed="true"]`, "All repositories")
}
