//go:build browser

package web_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	ct "canvass/cmd/internal/canvasstest"
)

// exactScan finds a call of each of four functions, without an agent.
const exactScan = `goal: Find old calls.
exclude: [".canvass/**"]
rules:
  - {id: shell, severity: critical, exact: A shell is started, select: [{grep: 'shell\('}]}
  - {id: query, severity: high, exact: A query is built, select: [{grep: 'query\('}]}
  - {id: hash, severity: medium, exact: The hash is weak, select: [{grep: 'hash\('}]}
  - {id: debug, severity: low, exact: Debugging is on, select: [{grep: 'debug\('}]}
`

// oldCalls has n findings of [exactScan], of each rule in turn, twenty to a file and a hundred to a folder.
func oldCalls(n int) map[string]string {
	files := map[string]string{".canvass/scans/security.yaml": exactScan}
	for i := range n {
		files[fmt.Sprintf("pkg%d/m%d.py", i/100, i/20)] += fmt.Sprintf("def f%d(x):\n    return %s(x, %d)\n\n\n", i, []string{"shell", "query", "hash", "debug"}[i%4], i)
	}
	return files
}

// press sends a key and its text as one event, as a keyboard does, so that a shortcut types nothing.
func (b *tab) press(keys string) {
	b.t.Helper()
	for _, key := range keys {
		events := kb.Encode(key)
		if len(events) == 3 {
			events[0].Text = events[1].Text
		}
		for _, event := range []*input.DispatchKeyEventParams{events[0], events[len(events)-1]} {
			_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, *event)
			b.check(err)
		}
	}
}

func (b *tab) pick(name, value string) {
	b.t.Helper()
	b.see(`select[name="` + name + `"] option[value="` + value + `"]`)
	evaluate[bool](b, `Object.assign(document.querySelector('select[name=%q]'), { value: %q }).dispatchEvent(new Event('change'))`, name, value)
}

// lists waits until the list has exactly that heading.
func (b *tab) lists(heading string) {
	b.t.Helper()
	b.see(".found h2", heading)
	ct.Eventually(b.t, "the list is headed "+heading, func() bool { return b.text(".found h2") == heading+"\n" })
}

func TestFindingsAreFilteredByTheAddress(t *testing.T) {
	w := ct.NewWorld(t, oldCalls(346))
	scan := w.Scan(0, "--agent", "none")
	b, address := newTab(t), serve(w, scan.Run.ID)
	b.open(address)
	b.lists("346 findings")
	b.see(".totals", "87critical87high86medium86low")
	b.press("G")
	b.see(`#finding-345[aria-current]`, "pkg3/m17.py")
	b.see(".finding", "debug(x, 343)")

	b.click(`.totals [data-severity="high"]`)
	b.lists("174 findings")
	b.enter(`[name="path"]`, "./pkg1/")
	b.lists("50 findings")
	b.pick("sort", "rule")
	b.see("#finding-0", "A query is built")
	b.press("/QUERY m7.py" + kb.Enter)
	b.lists("5 findings")
	b.press(kb.ArrowDown + "j")
	b.see(".finding", "query(x, 149)")

	b.do(chromedp.Reload())
	b.lists("5 findings")
	b.see(`#finding-2[aria-current]`)
	b.see(".finding", "query(x, 149)")
	evaluate[bool](b, `history.back() ?? true`)
	b.lists("50 findings")
	b.pick("rule", "shell")
	b.lists("25 findings")
	b.enter(`[name="since"]`, "2999-01-01")
	b.see(".found .empty", "No finding matches")
	b.click(`[name="clear"]`)
	b.lists("346 findings")

	last := scan.Findings[345]
	b.open(at(address, "/runs/"+scan.Run.ID+"/findings?finding="+last.ID))
	b.see(".row[aria-current]", fmt.Sprint(last.Path, ":", last.Line))
	b.open(at(address, "/runs/"+scan.Run.ID+"/findings?severity=grave"))
	b.see(".told .bad", `"grave"`)
	b.click(`[name="clear"]`)
	b.lists("346 findings")
}

func TestKeysWaitForTheListThatIsOnItsWay(t *testing.T) {
	w := ct.NewWorld(t, oldCalls(40))
	b := newTab(t)
	b.open(serve(w, w.Scan(0, "--agent", "none").Run.ID))
	b.see(".finding", "shell(x, 0)")
	evaluate[bool](b, `((real, held) => !!(window.fetch = async (...given) => (await held, real(...given))))(fetch, new Promise((done) => (window.release = done)))`)
	b.press("/query" + kb.Enter + kb.ArrowDown + "xj")
	evaluate[bool](b, `release() ?? true`)
	b.see(`#finding-2[aria-current]`, "A query is built")
	b.see(`#finding-1[aria-selected="true"]`)
	b.see(".finding", "query(x, 9)")
	b.lists("1 selected")
}

func callsOfEval(names ...string) (code string) {
	for _, name := range names {
		code += fmt.Sprintf("def %s(x):\n    return eval(x + %q)\n\n\n", name, name)
	}
	return code
}

func TestFindingsAreDismissed(t *testing.T) {
	w := ct.NewWorld(t, map[string]string{".canvass/scans/security.yaml": ct.EvalScan, "lib/app.py": callsOfEval("a", "b", "c", "d", "e", "f")})
	w.Connect(ct.Exec, ct.Reviewer)
	scan := w.Scan(0)
	b := newTab(t)
	b.open(serve(w, scan.Run.ID))
	b.see(".finding [name=dismiss]")
	b.press("dit is trusted" + kb.Enter)
	b.see(".told", "Dismissed 1 finding", ".canvass/dismissals.yaml")
	b.lists("5 findings")
	b.see(".outcome", "6 findings", "Dismissed after this scan: 1 finding")
	b.see(".finding", `eval(x + "b")`)
	b.see(".rows:focus")

	b.press("x")
	b.lists("1 selected")
	spot := evaluate[[]float64](b, `(({ x, y }) => [x + 99, y + 9])(document.querySelector('#finding-2').getBoundingClientRect())`)
	b.do(chromedp.MouseClickXY(spot[0], spot[1], chromedp.ButtonModifiers(chromedp.ModifierShift)))
	b.lists("3 selected")
	b.click(`[name="dismiss-ticked"]`)
	b.click(`[value="accepted-risk"]`)
	for name, text := range map[string]string{"reason": "only staff call it", "until": "2999-01-01", "lesson": "x comes from staff", "glob": "other/**"} {
		b.enter(`.dismiss [name="`+name+`"]`, text)
	}
	b.click(`[name="confirm"]`)
	b.see(".dismiss .bad", "does not match lib/app.py")
	b.enter(`[name="glob"]`, "lib/**")
	b.click(`[name="confirm"]`)
	b.see(".told", "Dismissed 3 findings", "lessons.yaml")
	b.lists("2 findings")
	if lessons := w.Read(".canvass/lessons.yaml"); !strings.Contains(lessons, "x comes from staff") || !strings.Contains(lessons, "lib/**") {
		t.Errorf("the lessons are:\n%s", lessons)
	}

	w.Run("dismiss", scan.Findings[5].ID, "--reason", "from a terminal").Want(0)
	b.lists("1 finding")
	b.pick("state", "dismissed")
	b.click("#finding-1")
	b.see(".finding", "only staff call it", "accepted-risk", "until 2999-01-01")
	b.click("#finding-0")
	b.see(".finding", "Dismissed it is trusted (false-positive")
	b.miss(".finding [name=dismiss]")
	if next := w.Scan(0); len(next.Dismissed) != 5 || next.Findings[0].ID != scan.Findings[4].ID {
		t.Errorf("the next scan has %d dismissed, and open %+v", len(next.Dismissed), next.Findings)
	}
}

func TestThePageSaysWhatTheTextReportSays(t *testing.T) {
	w := ct.NewWorld(t, map[string]string{".canvass/scans/security.yaml": ct.EvalScan, "a.py": callsOfEval("a", "b"), "z.py": "pass\n"})
	agent := w.Connect(ct.Exec, ct.Reviewer)
	w.Scan(0)
	w.Write("z.py", callsOfEval("fresh")+"def hidden(x):\n    return eval(x)  # canvass:ignore eval trust me\n")
	b, address := newTab(t), serve(w)
	open := func(exit int, args ...string) {
		id := w.Scan(exit, args...).Run.ID
		text := strings.Join(strings.Fields(w.Run("runs", "report", id).Stdout), " ")
		b.open(at(address, "/runs/"+id))
		b.see(".outcome h2")
		for said := range strings.Lines(b.text(".outcome :is(h2 > *, dd)")) {
			for phrase := range strings.SplitSeq(strings.TrimSpace(said), " · ") {
				if !strings.Contains(strings.ReplaceAll(text, "`", ""), phrase) {
					t.Errorf("the page says %q, and the text report:\n%s", phrase, text)
				}
			}
		}
	}
	open(1, "--base", "HEAD", "--fail-on", "high")
	b.see(".outcome", "1 new finding: high; 1 dismissal awaiting approval", "failed: 2 new findings")
	b.see("#finding-0", "z.py:2", "fails the gate", "new")
	b.see("#finding-1:not(.settled)", "z.py:6", "dismissal awaits approval", "fails the gate")
	b.see("#finding-2", "a.py", "older than this change")

	w.Write("y.py", callsOfEval("late"))
	agent.Use(func(task *ct.Task) ct.Answer {
		if task.Role == "verify" {
			return ct.Answer{Value: "no verdict"}
		}
		return ct.Reviewer(task)
	})
	open(3)
	b.see(".outcome", "Incomplete:", "not verified", "Run the same command again")
	b.enter(`[name="search"]`, "y.py")
	b.lists("1 finding")
	b.see("#finding-0", "unverified")
	b.see(".finding .remark .caution", "Unverified")
}

func TestTheViewOnlyLinkChangesNothing(t *testing.T) {
	w := ct.NewWorld(t, oldCalls(8))
	scan := w.Scan(0, "--agent", "none")
	b, address := newTab(t), serve(w)
	b.open(at(address, "/runs/"+scan.Run.ID+"/findings?severity=high"))
	b.click("#finding-1")
	evaluate[bool](b, `!!(navigator.clipboard.writeText = async (text) => (window.copied = text))`)
	b.click(`[name="share"]`)
	b.see(`[name="share"]`, "Copied")
	link := evaluate[string](b, `copied`)
	if strings.Contains(link, tokenOf(address)) {
		t.Fatalf("%s holds the full token", link)
	}

	b.open(link)
	b.see(".rights", "View only")
	b.lists("4 findings")
	b.see(".finding:has([name=dismiss]:disabled)", "shell(x, 4)")
	b.press("xadj")
	b.see("#finding-2[aria-current]")
	b.miss(`dialog[open], .tick, [aria-selected="true"], [name="all"]`)
	body := fmt.Sprintf(`{"keys": [%q], "reason": "why not"}`, scan.Findings[0].ID)
	for _, source := range []string{"runs/" + scan.Run.ID + "/findings", "findings/here", "findings/all"} {
		wantAnswer(t, ask(t, link, "POST", "/api/"+source+"/dismiss", body), 403, "can only read")
		wantAnswer(t, ask(t, link, "GET", "/api/"+source+"/dismiss", body), 405, "")
	}
	if changed := w.Git("status", "--porcelain"); changed != "" {
		t.Errorf("the repository has changed: %s", changed)
	}
}

func TestTheFindingsOfOneRepositoryAndOfAll(t *testing.T) {
	w := ct.NewWorld(t, oldCalls(4))
	w.Scan(0, "--agent", "none")
	w.Edit("pkg0/m0.py", "shell(", "run(")
	w.Edit("pkg0/m0.py", "query(", "ask(")
	w.Scan(0, "--agent", "none")
	b, address := newTab(t), serve(w)
	b.open(address)
	b.click(`.places [href="#/findings"]`)
	b.lists("2 findings")
	b.see("h1", "on main")
	b.see(".plot dl", "new4", "fixed2")

	w.Edit("pkg0/m0.py", "run(", "shell(")
	w.Scan(0, "--agent", "none")
	b.lists("3 findings")
	b.click("#finding-0")
	b.see("#finding-0", "A shell is started", "reopened")
	b.see(".history", "First seen", "Fixed", "Reopened")
	b.see(".plot dl", "reopened1")
	b.see(`.plot path[data-severity="critical"][d*="v1"]`)
	b.pick("state", "fixed")
	b.see(".row.settled", "A query is built")

	other := ct.NewWorld(t, oldCalls(4)) // its findings have the same ids
	other.State = w.State
	other.Scan(0, "--agent", "none")
	b.check(os.RemoveAll(filepath.Join(w.State, "runs"))) // a history outlives them
	b.pick("state", "")
	b.click(`.totals [data-severity="critical"]`)
	b.lists("1 finding")
	b.click(".choice :last-child")
	b.lists("2 findings")
	b.press("a")
	b.lists("2 selected")
	b.press("dboth are fine" + kb.Enter)
	b.see(".told", "Dismissed 2 findings")
	b.see(".found .empty")
	for _, each := range []*ct.World{w, other} {
		if next := each.Scan(0, "--agent", "none"); len(next.Dismissed) != 1 || next.Dismissed[0].Rule != "shell" {
			t.Errorf("the next scan has dismissed %+v", next.Dismissed)
		}
	}
}

func TestThePlotTellsOfTheDayUnderThePointer(t *testing.T) {
	server, _ := newServer(t)
	b := newTab(t)
	b.open(server.URL(""))
	b.see(".empty")
	evaluate[bool](b, `import('./findings/plot.js').then(({ plot }) => {
		const { element, show } = plot()
		const day = (_, i) => ({ date: new Date(Date.UTC(2026, 0, i + 1)).toISOString().slice(0, 10), open: 70 - i, bySeverity: { high: 60 - i, low: 10 }, new: 0, reopened: 0, fixed: 1, dismissed: 0 })
		show(Array.from({ length: 45 }, day))
		document.querySelector('main').replaceChildren(element)
		return (element.hidden = false)
	})`)
	b.see(".plot dl", "Open on 2026-02-1426", "In 45 days", "fixed45")
	b.click(".plot svg")
	b.see(".plot dl", "Open on 2026-01-2348", "On that day", "fixed1")
	b.fits("plot")
}

func TestALongPathLeavesTheTitleItsRoom(t *testing.T) {
	w := ct.NewWorld(t, map[string]string{".canvass/scans/security.yaml": exactScan, strings.Repeat("a_long_folder/", 11) + "app.py": "shell(x)\n"})
	b := newTab(t)
	b.open(serve(w, w.Scan(0, "--agent", "none").Run.ID))
	b.see(".finding h3")
	for _, part := range []string{".row b", ".row .place :last-child", ".finding h3"} {
		if !evaluate[bool](b, `((e) => e.offsetHeight < 30 && e.scrollWidth <= e.clientWidth)(document.querySelector(%q))`, part) {
			t.Errorf("%s is not whole on one line", part)
		}
	}
}
