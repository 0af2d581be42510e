//go:build browser

package web_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"

	ct "canvass/cmd/internal/canvasstest"
)

const orderFlow = `---
name: order
steps:
  - ask: {count: "How many <b>boxes</b>?"}
    type: number
  - ask: {depot: From which depot?}
    choices: [north, Runs]
  - ask: {extras: With what?}
    type: list
    choices: [tape, "labels, large", wrap]
  - ask: {pin: Your PIN?}
    type: secret
  - confirm: Order {{count}} from {{depot}}?
  - confirm: Spend on {{count}} boxes?
    by: purchasing
  - do: order
---
`

const orderTools = `order:
  run: [/bin/sh, -c, 'read pin; echo "$pin $*" >> orders', sh, "{{count}}", "{{depot}}", "{{extras}}"]
  stdin: "{{pin}}"
  inputs: {count: number, depot: text, extras: list, pin: secret}
`

func TestFlowIsAnsweredAndApproved(t *testing.T) {
	w := ct.NewWorld(t, map[string]string{"SKILL.md": orderFlow, "tools.yaml": orderTools})
	run := start(w, "SKILL.md", "--permission", "shell", "--detach")
	t.Cleanup(func() { w.Run("runs", "stop", run) })
	b, address := newTab(t), serve(w)
	look := func(name string) {
		if evaluate[bool](b, `document.documentElement.scrollWidth > innerWidth`) {
			t.Errorf("%s is wider than its window", name)
		}
		if folder := os.Getenv("CANVASS_TEST_PICTURES"); folder != "" {
			picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
			b.check(err)
			b.check(os.WriteFile(filepath.Join(folder, "flow-"+name+".png"), picture, 0o644))
		}
	}
	reply := func(field, text string) {
		b.enter(field, text)
		b.click(`.question [name="send"]`)
	}

	b.open(at(address, "/runs/"+run))
	b.see(".question h3", "<b>boxes</b>")
	reply(`.question [type="number"]`, "12")
	b.click(`.question label:last-child [type="radio"]`)
	b.click(`.question [name="send"]`)
	b.click(`.question label:nth-child(1) [type="checkbox"]`)
	b.click(`.question label:nth-child(2) [type="checkbox"]`)
	look("list")
	b.click(`.question [name="send"]`)
	reply(`.question [type="password"]`, "first-pin")
	b.see(".question", "Order 12 from Runs?", `["tape","labels, large"]`, "(secret)")
	b.click(".question summary")
	look("confirm")
	reply(".correction input", "30")
	reply(`.question [type="password"]`, "second-pin")
	b.click(`.question [name="yes"]`)
	b.see(`.question[data-kind="approval"]`, "approvals page")
	b.miss(`[name="yes"]`)

	b.become("zh-CN", "dark", 390, 800)
	b.open(at(address, "/approvals"))
	b.see(`.approvals [name="yes"]:enabled`, "批准")
	b.see(".approvals", "purchasing", "Spend on 30 boxes?", "Runs") // an input that is also a word of the page's
	look("approvals")
	b.click(`.approvals [name="yes"]`)
	b.see(".approvals .empty")
	w.Run("runs", "wait", run).Want(0)
	if got := w.Read("orders"); got != "second-pin 30 Runs tape labels, large\n" {
		t.Errorf("the orders are %q", got)
	}
}
