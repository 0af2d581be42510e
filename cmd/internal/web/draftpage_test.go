//go:build browser

package web_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	ct "canvass/cmd/internal/canvasstest"
	"canvass/cmd/internal/web"
)

func TestAStartRunsWhatWasShown(t *testing.T) {
	w := ct.NewWorld(t, map[string]string{
		"child.js":  head + "return await agent('as reviewed')",
		"second.js": head + "return await agent('from the input')",
		"unseen.js": head + "return await agent('unseen')",
		"flow.js": head + `await workflow({ scriptPath: 'child.js' })
			await workflow({ scriptPath: args })
			if (await agent('which') === 're which') await workflow({ scriptPath: 'un' + 'seen.js' })`,
	})
	agent := w.Connect(ct.Exec, echo)
	id := start(w, "flow.js", "--review", "--args", `"second.js"`, "--token-budget", "7000")
	b := newTab(t)
	b.open(serve(w, id))
	b.see(".terms", "can only read", "output tokens")
	b.see(".listing", "as reviewed", "from the input")

	// Start takes the place of Save, and must not take the second half of a double click.
	b.enter(`[name="maxAgents"]`, "9")
	evaluate[bool](b, `new MutationObserver(() => document.querySelector('[name="start"]')?.click()).observe(document.querySelector('.controls'), { childList: true }) ?? true`)
	b.click(`[name="save"]`)
	b.see(`[name="start"]:enabled`)
	if status := runs(w)[0].Status; status != "draft" {
		t.Fatalf("saving left the run %s", status)
	}

	b.check(os.WriteFile(filepath.Join(w.State, "config.yaml"), []byte("permission: shell\n"), 0o600))
	w.Edit("child.js", "as reviewed", "as edited")
	b.click(`[name="start"]`)
	b.see(".decision .notice", "settings have changed")
	b.see(".terms", "run any command")
	b.look("refused")
	wantAsked(t, agent)

	b.click(`[name="start"]`)
	b.see(".notice.bad", "unseen.js was not shown")
	wantAsked(t, agent, "as reviewed", "from the input", "which")
}

func TestAStartIsRefusedIfAProgramOrAnAgentTypeHasChanged(t *testing.T) {
	w := ct.NewWorld(t, map[string]string{
		"rent/SKILL.md":            "---\nname: rent\nsteps:\n  - do: look\n  - do: ask\n  - do: rate\n    when: 1 > 2\n---\n",
		"rent/tools.yaml":          "look: {run: [/bin/sh, '{{here}}/look.sh'], readOnly: true}\nask: {workflow: ask.js, readOnly: true}\nrate: {run: [./rate], readOnly: true}\n",
		"rent/look.sh":             "echo as reviewed\n",
		"rent/rate":                "\x7fELF\x00",
		"rent/ask.js":              head + "return await agent('go', { agentType: 'terse' })",
		".canvass/agents/terse.md": "---\nname: terse\n---\nBe brief.",
	})
	agent := w.Connect(ct.Exec, echo)
	b := newTab(t)
	b.open(serve(w, start(w, "rent", "--review")))
	b.see(".used", "as reviewed", "Be brief.", "cannot be shown as text")
	for file, text := range map[string]string{"rent/look.sh": "echo as edited", ".canvass/agents/terse.md": "---\nname: terse\n---\nBe long.", ".canvass/agents/other.md": "---\n---\nIt is new."} {
		w.Write(file, text)
		b.click(`[name="start"]`)
		b.see(".decision .notice", file+" has changed")
		b.see(".used", text[strings.LastIndex(text, "\n")+1:])
	}
	b.click(".used summary")
	b.look("used")
	wantAsked(t, agent)
	b.click(`[name="start"]`)
	b.see("h1 .badge", "completed")
}

func TestUnsavedEditsAreKeptAndADraftIsDeleted(t *testing.T) {
	w := ct.NewWorld(t, map[string]string{"flow.js": head + "return 'first'"})
	w.Connect(ct.Exec, echo)
	address := serve(w, start(w, "flow.js", "--review"))
	b, other := newTab(t), newTab(t)
	b.open(address)
	b.click(`[name="edit-source"]`)
	b.enter(`[name="source"]`, head+"return 'mine'")
	b.click(".back")
	b.click("a.run")
	b.see(`[name="save"]`)

	other.open(address)
	other.click(`[name="edit-source"]`)
	other.enter(`[name="source"]`, head+"return 'theirs'")
	other.enter(`[name="maxAgents"]`, "7")
	other.click(`[name="save"]`)
	b.see(".controls", "edited elsewhere", "edits are kept")
	b.click(`[name="reload"]`)
	b.see(".editor", "saved elsewhere", "theirs")
	b.look("overtaken")
	b.click(`[name="save"]`)
	b.see(".listing", "mine")
	b.see(".terms", "7 agents")
	b.wantFocus(".review *")

	b.click(`[name="delete"]`)
	b.click(`[name="delete-it"]`)
	b.see(".runs .empty", "No runs yet")
	other.see(".notice.bad", "there is no run")
}

func TestARepairOfAFlowAsksBeforeItPaysAgain(t *testing.T) {
	w := ct.NewWorld(t, map[string]string{
		"SKILL.md":   "---\nname: rent\nsteps:\n  - confirm: Pay the rent?\n  - do: pay\n  - do: look\n---\n",
		"tools.yaml": "pay: {run: [/bin/sh, -c, 'echo paid >> payments']}\nlook: {run: [/bin/sh, -c, 'test -f mended'], readOnly: true}\n",
	})
	w.Stdin = "yes\n"
	w.Run("run", "SKILL.md", "--permission", "shell").Want(1)
	w.Write("mended", "")
	b := newTab(t)
	b.open(serve(w, runs(w)[0].ID))
	b.click(`[name="repair"]`)
	b.see(".fates", "pay()", "asked before it runs again")
	b.click(`[name="start"]`)
	id := runs(w)[0].ID
	t.Cleanup(func() { w.Run("runs", "stop", id) })
	b.see(".question h3", "pay() has already run", "Keep that")
	b.look("again")

	t.Setenv("CANVASS_HOME", w.State)
	server, err := web.Start(t.Context(), web.Options{})
	b.check(err)
	viewer := newTab(t)
	viewer.open(server.ViewURL(id))
	viewer.see("h1 .badge", "waiting")
	viewer.look("waiting")

	b.click(`.question label:first-child input`)
	b.click(`.question [name="send"]`)
	b.see("h1 .badge", "completed")
	if payments := w.Read("payments"); payments != "paid\n" {
		t.Errorf("the payments are %q", payments)
	}
}
