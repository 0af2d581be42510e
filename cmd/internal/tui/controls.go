package tui

import (
	"context"
	"fmt"
	"path/filepath"

	tea "charm.land/bubbletea/v2"

	"canvass/internal/app"
	"canvass/internal/app/triage"
	"canvass/journal"
)

func (a *viewer) folder(id string) journal.Folder {
	return journal.Folder(filepath.Join(string(a.runs), id))
}

func (a *viewer) screenOf(run journal.Summary) screen {
	if run.Status == journal.Draft {
		return newReviewScreen(a, run)
	}
	return &runScreen{watched: a.watch(run)}
}

// runActions are what can be done with a run as it stands. A key that changes a
// run is a capital, and one that ends work or spends anew asks first.
func (a *viewer) runActions(run journal.Summary) []action {
	live := run.Status.Live()
	ended := !live && run.Status != journal.Draft
	short := ended && run.Status != journal.Completed
	pause := func() tea.Cmd { return a.steer(run, app.Pause, "Paused. Agents at work finish; no more start.") }
	resume := func() tea.Cmd { return a.steer(run, app.Resume, "Resumed.") }
	stop := func() tea.Cmd { return a.steer(run, app.Stop, "Stopped. What was finished is kept.") }
	asking := func(text string, do func() tea.Cmd) func() tea.Cmd {
		return func() tea.Cmd { return a.confirm(text, do) }
	}
	return []action{
		on("f", "findings", func() tea.Cmd { return a.openFindings(triage.Source{Run: a.folder(run.ID)}, &run) }).when(ended && run.Kind == app.ScanKind),
		on("r", "repair", func() tea.Cmd { return a.repair(run) }).when(short && app.IsWorkflow(run.Kind)),
		on("P", "pause", pause).when(run.Status == journal.Running),
		on("R", "resume", resume).when(run.Status == journal.Paused),
		on("R", "resume", asking(fmt.Sprintf("Resume %s? It does what is left, with a cap of %s.", run.Title, run.Cap), resume)).when(short),
		on("X", "stop", asking(fmt.Sprintf("Stop %s? What it has finished is kept.", run.Title), stop)).when(live),
		on("l", "log", func() tea.Cmd { return a.open(a.logScreen(run)) }).when(live || ended),
		on("b", "ledger", func() tea.Cmd { return a.open(a.ledgerScreen(run)) }),
	}
}

func (a *viewer) steer(run journal.Summary, act func(context.Context, journal.Folder) error, done string) tea.Cmd {
	a.wait("One moment…")
	return a.meanwhile(func() then {
		err := act(a.ctx, a.folder(run.ID))
		return func() tea.Cmd {
			a.tell(done)
			a.fail(err)
			return a.refresh()
		}
	})
}

// repair opens a new draft that takes what it can from a run.
func (a *viewer) repair(run journal.Summary) tea.Cmd {
	a.wait("Drafting a repair…")
	return a.meanwhile(func() then {
		draft, err := app.DraftRepair(a.ctx, a.folder(run.ID))
		return func() tea.Cmd {
			if err != nil {
				return a.fail(err)
			}
			a.tell("This is a new draft. The earlier run stays as it is.")
			a.stack = a.stack[:1]
			return a.open(a.screenOf(draft))
		}
	})
}
