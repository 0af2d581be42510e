package tui

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"canvass/cmd/internal/runreport"
	"canvass/internal/app"
	"canvass/internal/words"
	"canvass/journal"
	"canvass/runtime/workflow"
)

// reviewScreen shows a draft, to be edited and started. A repair is a draft too.
type reviewScreen struct {
	viewer *viewer
	folder journal.Folder
	run    journal.Summary

	// The draft as it is shown. It can be started only once it has been rehearsed,
	// since the rehearsal says what it would be allowed.
	request   app.Request
	digest    string
	rehearsal *app.Rehearsal
	err       error
	busy      bool

	// refused holds, by file name, edits that were not valid, so that they can be mended.
	refused map[string]string

	// commandsRead is set once the last of the draft's commands has been in view.
	commandsRead bool

	tab    tab
	pagers [tabs]pager
	texts  [tabs]wrapped[*app.Rehearsal]
	fates  list
}

func newReviewScreen(v *viewer, run journal.Summary) *reviewScreen {
	return &reviewScreen{viewer: v, folder: v.folder(run.ID), run: run, refused: map[string]string{}}
}

func (s *reviewScreen) title() string             { return s.run.Title }
func (s *reviewScreen) subject() *journal.Summary { return &s.run }

func (s *reviewScreen) refresh() (changed, live bool, next tea.Cmd) {
	if s.busy {
		return false, false, nil
	}
	run, err := s.folder.Summary()
	if err == nil && run.Status != journal.Draft {
		return true, true, s.viewer.replace(s, s.viewer.screenOf(run))
	}
	request, unread := app.LoadWorkflow(s.folder)
	switch err = cmp.Or(err, unread); {
	case err != nil:
		changed, s.err, s.rehearsal, s.digest = s.err == nil, err, nil, ""
		return changed, false, nil
	case request.Digest() == s.digest:
		return false, false, nil
	case s.digest != "":
		s.viewer.footer = footer{notice: notice{yellow, "This draft has just been edited elsewhere. Review it again."}} // which drops any question
	case s.request.Workflow == nil && request.Workflow.Repair != nil:
		s.tab = reuseTab
	}
	s.run, s.request, s.digest, s.busy, s.texts = run, request, request.Digest(), true, [tabs]wrapped[*app.Rehearsal]{}
	s.pagers[commandsTab] = pager{}
	return true, false, s.viewer.meanwhile(func() then {
		rehearsal, err := app.Rehearse(s.viewer.ctx, request)
		return func() tea.Cmd {
			s.rehearsal, s.err, s.busy, s.commandsRead = rehearsal, err, false, false
			if !slices.Contains(s.tabs(), s.tab) {
				s.tab = s.tabs()[0]
			}
			return nil
		}
	})
}

func (s *reviewScreen) actions() []action {
	ready := !s.busy && s.digest != ""
	turn := func(by int) func() tea.Cmd {
		return func() tea.Cmd {
			shown := s.tabs()
			s.tab = shown[(slices.Index(shown, s.tab)+by+len(shown))%len(shown)]
			return nil
		}
	}
	actions := []action{
		on("S", "start", s.start).when(ready && s.rehearsal != nil),
		on("e", "edit", s.editScript).when(ready),
		on("i", "input", s.editInput).when(ready),
	}
	if fates := s.allFates(); s.tab == reuseTab && len(fates) > 0 {
		actions = append(actions, on("space enter", "tick", func() tea.Cmd { return s.toggle(fates[min(s.fates.at, len(fates)-1)]) }))
		actions = append(actions, s.fates.moves(len(fates))...)
	}
	return slices.Concat(actions, []action{
		on("tab right", "pane", turn(1)), on("shift+tab", "", turn(-1)),
		on("X", "discard", s.discard).when(!s.busy),
	}, s.pagers[s.tab].moves())
}

func (s *reviewScreen) allFates() []workflow.Fate {
	if s.rehearsal == nil {
		return nil
	}
	return s.rehearsal.Fates
}

// commands are those that starting the draft would approve.
func (s *reviewScreen) commands() []string {
	if s.rehearsal == nil || s.run.Demo {
		return nil
	}
	return s.rehearsal.Meta.Commands
}

func (s *reviewScreen) unticked(fate workflow.Fate) bool {
	repair := s.request.Workflow.Repair
	return repair != nil && slices.Contains(repair.Without, fate.Call)
}

func (s *reviewScreen) toggle(fate workflow.Fate) tea.Cmd {
	if s.busy || !fate.Reused && !s.unticked(fate) {
		return nil
	}
	repair := *s.request.Workflow.Repair
	repair.Without = slices.DeleteFunc(slices.Clone(repair.Without), func(call int) bool { return call == fate.Call })
	if fate.Reused {
		repair.Without = append(repair.Without, fate.Call)
	}
	return s.save(func(flow *app.WorkflowRequest) { flow.Repair = &repair }, func(err error) error { return err })
}

func (s *reviewScreen) editScript() tea.Cmd {
	flow := s.request.Workflow
	return s.edit("e", "workflow"+flow.Extension(), flow.Text, func(flow *app.WorkflowRequest, text string) { flow.Text = text })
}

func (s *reviewScreen) editInput() tea.Cmd {
	return s.edit("i", "input.json", runreport.Indented(s.request.Workflow.Args)+"\n", func(flow *app.WorkflowRequest, text string) {
		flow.Args = nil
		if strings.TrimSpace(text) != "" {
			flow.Args = json.RawMessage(text)
		}
	})
}

func (s *reviewScreen) edit(key, name, stored string, set func(*app.WorkflowRequest, string)) tea.Cmd {
	saved := func(text string) tea.Cmd {
		delete(s.refused, name)
		if text == stored {
			s.viewer.footer.wait("Nothing was changed.")
			return nil
		}
		return s.save(func(flow *app.WorkflowRequest) { set(flow, text) }, func(err error) error {
			s.refused[name] = text
			return fmt.Errorf("not saved; %s opens your edit again: %w", key, err)
		})
	}
	return editText(name, cmp.Or(s.refused[name], stored), saved, s.viewer.footer.fail)
}

// save stores a change to the draft that is shown, which is then read and rehearsed anew.
func (s *reviewScreen) save(change func(*app.WorkflowRequest), refused func(error) error) tea.Cmd {
	request, flow := s.request, *s.request.Workflow
	change(&flow)
	request.Workflow, s.busy = &flow, true
	return s.viewer.meanwhile(func() then {
		err := app.UpdateDraft(s.viewer.ctx, s.folder, request)
		return func() tea.Cmd {
			s.busy = false
			if err != nil {
				return s.viewer.footer.fail(refused(err))
			}
			s.digest = ""
			return s.viewer.refresh()
		}
	})
}

func (s *reviewScreen) start() tea.Cmd {
	terms, seen, commands := s.rehearsal.Terms, s.digest, s.commands()
	if len(commands) > 0 && !s.commandsRead {
		s.tab = commandsTab
		s.viewer.footer.warn("Read these commands to their end, then press S again.")
		return nil
	}
	text := fmt.Sprintf("Start %s, with %s permission and a cap of %s?", s.run.Title, terms.Permission, terms.Cap)
	if s.run.Demo {
		text = fmt.Sprintf("Start %s as a demo, on made-up answers?", s.run.Title)
	}
	if len(commands) > 0 {
		text += " It runs " + words.Count(len(commands), "command") + " on this machine."
	}
	if len(s.refused) > 0 {
		text = "Your last edit was not saved. " + text
	}
	return s.viewer.footer.confirm(text, func() tea.Cmd {
		s.viewer.footer.wait("Starting…")
		s.busy = true
		return s.viewer.meanwhile(func() then {
			err := app.StartDraft(s.folder, app.Review{Digest: seen, Terms: terms, Commands: commands})
			return func() tea.Cmd {
				s.busy, s.digest = false, "" // one that is refused is rehearsed anew
				s.viewer.footer.clear()
				s.viewer.footer.fail(err)
				return s.viewer.refresh()
			}
		})
	})
}

func (s *reviewScreen) discard() tea.Cmd {
	return s.viewer.footer.confirm("Discard this draft?", func() tea.Cmd {
		if err := app.DiscardDraft(s.folder); err != nil {
			return s.viewer.footer.fail(err)
		}
		s.viewer.footer.tell("The draft is discarded.")
		return s.viewer.back()
	})
}
