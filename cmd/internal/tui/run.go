package tui

import (
	"cmp"
	"slices"

	tea "charm.land/bubbletea/v2"

	"canvass/internal/words"
	"canvass/journal"
)

// runScreen is a run's phases, beside the agents of one of them.
type runScreen struct {
	*watched
	phases, agents list
	onAgents       bool

	// The cursor goes with the work until the user takes it over.
	steered bool
}

func (s *runScreen) title() string { return s.view.Title }

func (s *runScreen) refresh() (changed, live bool, next tea.Cmd) {
	changed, live, next = s.watched.refresh()
	if !s.steered {
		s.phases.at = busiest(s.groups)
	}
	s.agents.at = max(min(s.agents.at, len(s.group().Calls)-1), 0) // a resume makes the groups anew
	return changed, live, next
}

// busiest is the first phase with agents at work, or else with failures, or else with any.
func busiest(groups []journal.Group) int {
	for _, holds := range []func(journal.Group) bool{
		func(g journal.Group) bool { return g.Counts.Running > 0 },
		func(g journal.Group) bool { return g.Counts.Failed > 0 },
		func(g journal.Group) bool { return len(g.Calls) > 0 },
	} {
		if at := slices.IndexFunc(groups, holds); at >= 0 {
			return at
		}
	}
	return 0
}

func (s *runScreen) group() journal.Group {
	if len(s.groups) == 0 {
		return journal.Group{}
	}
	return s.groups[min(s.phases.at, len(s.groups)-1)]
}

func (s *runScreen) actions() []action {
	calls := s.group().Calls
	focus := func(onAgents bool) func() tea.Cmd { return func() tea.Cmd { s.onAgents = onAgents; return nil } }
	actions := append(s.phases.moves(len(s.groups)), on("enter right tab", "agents", focus(true)).when(len(calls) > 0))
	if s.onAgents {
		actions = append(s.agents.moves(len(calls)), on("esc left h tab", "", focus(false)),
			on("enter right", "open", func() tea.Cmd { return s.viewer.open(&agentScreen{runScreen: s}) }).when(len(calls) > 0))
	}
	return slices.Concat(s.steering(append(actions, s.nextFailure())), controls{s.viewer, s.view.Summary}.actions())
}

// steering makes actions take the cursor over, and start each phase at its top.
func (s *runScreen) steering(actions []action) []action {
	for i, a := range actions {
		actions[i].do = func() tea.Cmd {
			s.steered = true
			phase := s.phases.at
			next := a.do()
			if s.phases.at != phase && !s.onAgents {
				s.agents = list{}
			}
			return next
		}
	}
	return actions
}

func (s *runScreen) nextFailure() action {
	return on("n", "next failed", func() tea.Cmd {
		after := 0
		if calls := s.group().Calls; s.onAgents && len(calls) > 0 {
			after = max(calls[s.agents.at].Number-s.view.Calls.Earlier, 0)
		}
		for _, call := range slices.Concat(s.view.Current()[after:], s.view.Current()[:after]) {
			if call.Status == journal.Unanswered {
				s.goTo(call)
				break
			}
		}
		return nil
	}).when(s.view.Calls.Failed > 0)
}

func (s *runScreen) goTo(call *journal.Call) {
	s.phases.at = slices.IndexFunc(s.groups, func(g journal.Group) bool { return slices.Contains(g.Calls, call) })
	s.agents.at, s.onAgents, s.steered = slices.Index(s.group().Calls, call), true, true
}

func phaseName(g journal.Group) string { return cmp.Or(g.Phase, "Agents") }

func (s *runScreen) phaseRow(i, width int) line {
	g, status := s.groups[i], journal.Done
	switch {
	case g.Counts.Running > 0:
		status = journal.Working
	case g.Counts.Failed > 0:
		status = journal.Unanswered
	case g.Counts.Stopped > 0:
		status = journal.CutOff
	case g.Counts.Queued > 0:
		status = journal.Queued
	case g.Counts.Total() == 0:
		return line{faint.of("· "), faint.inline(phaseName(g))}
	}
	return spread(line{mark(status), gap(1), plain.inline(phaseName(g))}, line{faint.of(fraction(g.Counts))}, width)
}

func callName(call *journal.Call) line {
	return line{mark(call.Status), gap(1), plain.inline(cmp.Or(call.Label, "agent "+words.Number(call.Number)))}
}

func (s *runScreen) agentRow(i, width int) line {
	call := s.group().Calls[i]
	name, used := callName(call), faint.of("")
	switch {
	case call.Status == journal.Reused:
		used = blue.of("cached")
	case call.Status == journal.Queued:
		used = faint.of("queued")
	case call.Usage != nil:
		used = faint.of(words.Short(call.Usage.Tokens()) + " tok")
	}
	if call.Status == journal.Working && len(call.Tools) > 0 {
		name = append(name, gap(2), cyan.inline(brief(call.Tools[len(call.Tools)-1])))
	} else if call.Failure != "" {
		name = append(name, gap(2), red.inline(cmp.Or(call.Error, call.Failure)))
	}
	figures := line{used.right(11), faint.of(callTime(call)).right(7)}
	if width >= 84 {
		model := line{faint.of(call.Model)}
		figures = append(model.fit(min(model.width(), 24)), figures...)
	}
	return spread(name, figures, width)
}

func (s *runScreen) draw(width, height int) []line {
	banner := s.banner(width)
	height -= len(banner)
	if len(s.view.List) == 0 {
		frame, text := pane{width, height, true}, "No agent has been called."
		if s.reader == nil && s.err == nil {
			text = "Reading the journal…"
		}
		return append(banner, frame.draw("Agents", "", append([]line{{faint.of(text)}, nil}, paragraphs(plain, s.view.Message, frame.columns())...))...)
	}
	phases := func(width int) []line {
		return s.phases.in(pane{width, height, !s.onAgents}, "Phases", len(s.groups), s.phaseRow)
	}
	agents := func(width int) []line {
		return s.agents.in(pane{width, height, s.onAgents}, phaseName(s.group()), len(s.group().Calls), s.agentRow)
	}
	switch {
	case width >= twoPanes:
		sidebar := min(max(width/4, 26), 36)
		return append(banner, beside(phases(sidebar), agents(width-sidebar))...)
	case s.onAgents:
		return append(banner, agents(width)...)
	}
	return append(banner, phases(width)...)
}
