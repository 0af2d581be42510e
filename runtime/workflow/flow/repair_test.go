//go:build unix

package flow

import (
	"testing"

	"canvass/runtime/workflow"
)

func TestARepairRepeatsNoChangeUnasked(t *testing.T) {
	const (
		steps = "- ask: {amount: A?}\n- confirm: OK?\n- {do: pay, as: receipt}\n- say: Got {{receipt}}.\n- do: mail"
		tools = "pay: {run: [canvass, pay, '{{amount}}'], inputs: {amount: text}}\nmail: {run: [canvass, mail], readOnly: true}"
	)
	run := func(mail string, repaired *stage) *stage {
		s := newStage(t.TempDir(), sourceOf(steps, tools))
		s.tool = func(args []string) string { return map[string]string{"pay": "echo r1", "mail": mail}[args[0]] }
		if repaired != nil {
			repaired.stop()
			s.repairs = &workflow.Reuse{Folder: repaired.folder}
		}
		return s.start()
	}
	first := run("exit 1", nil)
	first.play(t, "5", "yes", "?mail failed")

	kept := run(":", first)
	kept.play(t, "?has already run", "5", "?Keep that, or run it again?")
	if kept.reply(FromAgent, "again") == nil {
		t.Error("an agent answered for the user")
	}
	kept.play(t, "yes", "?Give one of the choices", "keep", "?completed", "?Got r1")
	kept.wantCalls(t, "mail")

	again := run(":", first)
	again.play(t, "5", "again", "?OK?", "yes", "?completed")
	again.wantCalls(t, "pay 5", "mail")

	other := run(":", first)
	other.play(t, "6", "?as well?", "stop", "?chose not to")
	other.wantCalls(t)

	for _, repaired := range []*stage{other, kept} { // neither has paid itself
		later := run("exit 1", repaired)
		later.play(t, "5", "?in run "+first.folder.ID(), "keep", "?mail failed")
		later.start().play(t, "?mail failed")
		later.wantCalls(t, "mail", "mail")
	}
}
