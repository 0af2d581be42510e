package tui

import (
	"context"
	"fmt"

	tea "charm.land/bubbletea/v2"

	"canvass/internal/app"
	"canvass/internal/app/triage"
	"canvass/journal"
)

// controls are what can be done with one run as it stands.
type controls struct {
	viewer *viewer
	run    journal.Summary
}

// actions has a capital for each key that changes the run. One that ends work or spends anew asks first.
func (c controls) actions() []action {
	v, run := c.viewer, c.run
	live := run.Status.Live()
	ended := !live && run.Status != journal.Draft
	short := ended && run.Status != journal.Completed
	pause := func() tea.Cmd { return c.steer(app.Pause, "Paused. Agents at work finish; no more start.") }
	resume := func() tea.Cmd { return c.steer(app.Resume, "Resumed.") }
	stop := func() tea.Cmd { return c.steer(app.Stop, "Stopped. What was finished is kept.") }
	return []action{
		on("f", "findings", func() tea.Cmd { return v.openFindings(triage.Source{Run: v.folder(run.ID)}, &run) }).when(ended && run.Kind == app.ScanKind),
		on("r", "repair", c.repair).when(short && app.IsWorkflow(run.Kind)),
		on("P", "pause", pause).when(run.Status == journal.Running),
		on("R", "resume", resume).when(run.Status == journal.Paused),
		on("R", "resume", c.asking(fmt.Sprintf("Resume %s? It does what is left, with a cap of %s.", run.Title, run.Cap), resume)).when(short),
		on("X", "stop", c.asking(fmt.Sprintf("Stop %s? What it has finished is kept.", run.Title), stop)).when(live),
		on("l", "log", c.open("Log", readLog)).when(live || ended),
		on("b", "ledger", c.open("Ledger", readLedger)),
	}
}

func (c controls) asking(text string, do func() tea.Cmd) func() tea.Cmd {
	return func() tea.Cmd { return c.viewer.footer.confirm(text, do) }
}

func (c controls) open(name string, read func(journal.Folder) (text, error)) func() tea.Cmd {
	return func() tea.Cmd { return c.viewer.open(&page{viewer: c.viewer, name: name, run: c.run, read: read}) }
}

func (c controls) steer(act func(context.Context, journal.Folder) error, done string) tea.Cmd {
	v := c.viewer
	v.footer.wait("One moment…")
	return v.meanwhile(func() then {
		err := act(v.ctx, v.folder(c.run.ID))
		return func() tea.Cmd {
			v.footer.tell(done)
			v.footer.fail(err)
			return v.refresh()
		}
	})
}

// repair opens a new draft that takes what it can from a run.
func (c controls) repair() tea.Cmd {
	v := c.viewer
	v.footer.wait("Drafting a repair…")
	return v.meanwhile(func() then {
		draft, err := app.DraftRepair(v.ctx, v.folder(c.run.ID))
		return func() tea.Cmd {
			if err != nil {
				return v.footer.fail(err)
			}
			v.footer.tell("This is a new draft. The earlier run stays as it is.")
			v.stack = v.stack[:1]
			return v.open(v.screenOf(draft))
		}
	})
}
