package tui

import (
	"cmp"
	"path/filepath"
	"slices"

	tea "charm.land/bubbletea/v2"

	"canvass/internal/app/triage"
	"canvass/internal/words"
	"canvass/journal"
)

// runsScreen lists runs, newest first.
type runsScreen struct {
	viewer  *viewer
	listing *journal.Listing
	repo    string
	all     bool

	runs   []journal.Summary
	live   bool
	cursor list
}

func newRunsScreen(v *viewer, repo string, all bool) *runsScreen {
	return &runsScreen{viewer: v, listing: v.runs.Follow(), repo: repo, all: all || repo == ""}
}

func (s *runsScreen) title() string             { return "Runs" }
func (s *runsScreen) subject() *journal.Summary { return nil }

func (s *runsScreen) refresh() (changed, live bool, next tea.Cmd) {
	if changed = s.listing.Update(); changed {
		s.relist()
	}
	return changed, s.live, nil
}

// relist keeps the cursor on its run, so that a key never meets another one than was seen.
func (s *runsScreen) relist() {
	selected, repo := s.selected().ID, s.repo
	if s.all {
		repo = ""
	}
	s.runs = s.listing.Summaries(repo)
	s.cursor.at = max(slices.IndexFunc(s.runs, func(run journal.Summary) bool { return run.ID == selected }), 0)
	s.live = slices.ContainsFunc(s.runs, func(run journal.Summary) bool { return run.Status.Live() })
}

func (s *runsScreen) selected() journal.Summary {
	if len(s.runs) == 0 {
		return journal.Summary{}
	}
	return s.runs[s.cursor.at]
}

func (s *runsScreen) actions() []action {
	actions, scope := s.cursor.moves(len(s.runs)), "all repositories"
	if run := s.selected(); run.ID != "" {
		actions = append(actions, on("enter right", "open", func() tea.Cmd { return s.viewer.open(s.viewer.screenOf(run)) }))
		actions = append(actions, controls{s.viewer, run}.actions()...)
	}
	source := triage.Source{Root: s.repo}
	if s.all {
		scope, source = "this repository", triage.Source{}
	}
	actions = append(actions, on("F", "all findings", func() tea.Cmd { return s.viewer.openFindings(source, nil) }))
	return append(actions, on("a", scope, func() tea.Cmd { s.all = !s.all; s.relist(); return s.viewer.refresh() }).when(s.repo != ""))
}

// column is a figure of a run, shown where the row is at least from cells wide.
type column struct {
	name        string
	width, from int
	cell        func(journal.Summary) span
}

func runColumns() []column {
	return []column{
		{"AGENTS", 14, 50, func(run journal.Summary) span { return plain.of(fraction(run.Calls)) }},
		{"CACHED", 8, 70, func(run journal.Summary) span { return cmp.Or(counted(blue, run.Calls.Reused, ""), faint.of("0")) }},
		{"TOKENS", 8, 90, func(run journal.Summary) span { return plain.of(runTokens(run)) }},
		{"COST", 9, 50, func(run journal.Summary) span { return plain.of(runCost(run)) }},
		{"TIME", 8, 70, func(run journal.Summary) span { return plain.of(runTime(run)) }},
		{"STARTED", 9, 90, func(run journal.Summary) span { return faint.of(startedAt(run.Started)) }},
	}
}

func tableRow(status span, what line, width int, cell func(column) span) line {
	var figures line
	for _, c := range runColumns() {
		if width >= c.from {
			figures = append(figures, cell(c).right(c.width))
		}
	}
	return slices.Concat(line{status}.fit(14), what.fit(width-14-figures.width()), figures)
}

func (s *runsScreen) row(i, width int) line {
	run := s.runs[i]
	what := line{plain.inline(run.Title), faint.of(" " + run.Kind)}
	if run.Demo {
		what = append(line{(yellow | bold).of("DEMO ")}, what...)
	}
	if s.all {
		what = append(what, faint.of(" · "+filepath.Base(run.Repo)))
	}
	return tableRow(marked(run.Status), what, width, func(c column) span {
		if run.Status == journal.Draft {
			return span{} // it has no figures yet
		}
		return c.cell(run)
	})
}

func (s *runsScreen) draw(width, height int) []line {
	frame, title := pane{width, height - 2, true}, filepath.Base(s.repo)
	if s.all {
		title = "All repositories"
	}
	if len(s.runs) == 0 {
		frame.height = height
		return frame.draw(title, "", slices.Concat([]line{nil, {bold.of("No runs yet.")}, nil},
			paragraphs(faint, "Start one with `canvass scan` or `canvass run FILE`, and it appears here.", frame.columns())))
	}
	heading := tableRow(faint.of("STATUS"), line{faint.of("RUN")}, frame.columns()-2, func(c column) span { return faint.of(c.name) })
	rows := s.cursor.draw(len(s.runs), frame.columns(), frame.rows()-1, true, s.row)
	run := s.selected()
	return append(frame.draw(title, words.Count(len(s.runs), "run"), append([]line{append(line{gap(2)}, heading...)}, rows...)),
		append(line{gap(2)}, dotted(faint.of(run.ID), faint.of(startedAt(run.Started)), faint.of(runTokens(run)+" tokens"), faint.of(run.Agent), faint.of(run.Model))...),
		append(line{gap(2)}, standing(run)...))
}
