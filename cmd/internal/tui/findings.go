package tui

import (
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"canvass/internal/app"
	"canvass/internal/app/triage"
	"canvass/internal/words"
	"canvass/journal"
	"canvass/scan/report"
	"canvass/scan/rules"
)

const filterHelp = "Filter by words, and by severity:high state:open rule:ID path:DIR since:2026-03-31 repo:NAME sort:path"

// findingsScreen is the findings of a run, a repository or all repositories, the open ones first.
type findingsScreen struct {
	viewer  *viewer
	run     *journal.Summary // nil for a history
	list    *triage.List
	loading bool

	typed  string // the filter
	query  triage.Query
	chosen triage.Selection
	cursor list

	shown string // the key of the finding that the pager is on
	pager pager
}

func (v *viewer) openFindings(source triage.Source, run *journal.Summary) tea.Cmd {
	v.footer.wait("Reading the findings…")
	return v.meanwhile(func() then {
		list, err := source.Open(v.ctx)
		return func() tea.Cmd {
			v.footer.clear()
			if err != nil {
				return v.footer.fail(err)
			}
			s := &findingsScreen{viewer: v, run: run}
			s.show(list, s.query)
			return v.open(s)
		}
	})
}

func (s *findingsScreen) title() string {
	if s.list.Branch != "" {
		return "Findings on " + s.list.Branch
	}
	return "Findings"
}

func (s *findingsScreen) subject() *journal.Summary { return s.run }

func (s *findingsScreen) refresh() (changed, live bool, next tea.Cmd) {
	if s.loading || !s.list.Stale() {
		return false, false, nil
	}
	s.loading = true
	source := s.list.Source
	return false, false, s.viewer.meanwhile(func() then {
		list, err := source.Open(s.viewer.ctx)
		return func() tea.Cmd {
			s.loading = false
			if err == nil {
				s.show(list, s.query)
			}
			return s.viewer.footer.fail(err)
		}
	})
}

// show keeps the cursor on its finding. If that has just been settled, the next one takes its place.
func (s *findingsScreen) show(list *triage.List, query triage.Query) {
	was := s.selected()
	s.list, s.query, s.chosen = list, query, list.Select(query)
	if at := slices.IndexFunc(s.chosen.Items, func(item *triage.Item) bool {
		return was != nil && item.Key == was.Key && item.State.IsOpen() == was.State.IsOpen()
	}); at >= 0 {
		s.cursor.at = at
	}
	s.cursor.at = max(min(s.cursor.at, len(s.chosen.Items)-1), 0)
}

func (s *findingsScreen) selected() *triage.Item {
	if len(s.chosen.Items) == 0 {
		return nil
	}
	return s.chosen.Items[s.cursor.at]
}

func (s *findingsScreen) actions() []action {
	filtering := []action{
		on("/", "filter", func() tea.Cmd { return s.viewer.footer.amend(filterHelp, s.typed, s.filter) }),
		on("esc", "show all", func() tea.Cmd { return s.filter("") }).when(s.typed != ""),
	}
	f := s.selected()
	if f == nil {
		return filtering
	}
	scroll := s.pager.movesBesideList()[:4] // g and G are the list's
	return slices.Concat([]action{
		on("o enter", "open in editor", func() tea.Cmd { return s.edit(f) }),
		on("d", "dismiss", func() tea.Cmd {
			return s.viewer.footer.ask("Why may this finding stand?", func(reason string) tea.Cmd { return s.dismiss(f, reason) })
		}).when(f.Dismissible()),
	}, filtering, scroll, s.cursor.moves(len(s.chosen.Items)))
}

// filter asks again after a mistake, so that what was typed is not lost.
func (s *findingsScreen) filter(typed string) tea.Cmd {
	query, err := triage.ParseQuery(url.Values{"search": {typed}})
	if err != nil {
		return s.viewer.footer.amend(err.Error(), typed, s.filter)
	}
	s.show(s.list, query)
	s.typed, s.cursor.at = typed, 0
	return nil
}

func (s *findingsScreen) edit(f *triage.Item) tea.Cmd {
	file, err := repoFile(f.Root, f.Path)
	if err != nil {
		return s.viewer.footer.fail(err)
	}
	return openInEditor(file, f.Line, s.viewer.footer.fail)
}

func (s *findingsScreen) dismiss(f *triage.Item, reason string) tea.Cmd {
	files, err := s.list.Dismiss(s.viewer.ctx, []string{f.Key}, app.Decision{Reason: reason})
	if err != nil {
		return s.viewer.footer.fail(err)
	}
	s.viewer.footer.tell("Dismissed. Commit " + strings.Join(files, " and ") + " to share this.")
	return s.viewer.refresh()
}

// banner counts the findings, and never lets an incomplete scan or a filter pass for a clean result.
func (s *findingsScreen) banner(width int) []line {
	var incomplete span
	if r := s.list.Report; r != nil && !r.Complete {
		incomplete = (yellow | bold).of("! incomplete")
	}
	open, settled := map[rules.Severity]int{}, map[report.State]int{}
	total := 0
	for _, f := range s.chosen.Items {
		if f.State.IsOpen() {
			open[f.Severity]++
			total++
		} else {
			settled[f.State]++
		}
	}
	counts := []span{incomplete, bold.of(words.Count(total, "open finding"))}
	for _, severity := range []rules.Severity{rules.Critical, rules.High, rules.Medium, rules.Low} {
		counts = append(counts, counted(severityInk(severity), open[severity], string(severity)))
	}
	for _, state := range []report.State{report.StateDismissed, report.StateFixed, report.StateRefuted} {
		counts = append(counts, counted(faint, settled[state], string(state)))
	}
	lines := []line{dotted(counts...)}
	if s.list.Report != nil {
		lines = withCoverage(lines[0], s.list.Report.Coverage, width)
	}
	if s.typed != "" {
		lines = append(lines, line{faint.f("%s of %s match ", words.Number(len(s.chosen.Items)), words.Number(s.list.Len())), cyan.inline(s.typed)})
	}
	for _, notice := range s.list.Notices[:min(len(s.list.Notices), 1)] {
		lines = append(lines, line{yellow.inline(notice)})
	}
	return hanging(line{gap(1)}, lines)
}

func withCoverage(found line, c report.Coverage, width int) []line {
	covered := append(line{faint.of(words.Count(c.Sites, "site") + "  ")}, dotted(counted(yellow, len(c.Unreviewed), "unreviewed"), counted(yellow, len(c.Unrated), "not fully skimmed"),
		counted(plain, c.Reviewed, "reviewed"), counted(blue, c.Cached, "cached"), counted(plain, c.OutOfScope, "out of scope"))...)
	lines := []line{found, covered}
	if found.width()+covered.width()+4 <= width {
		lines = []line{spread(found, covered, width-2)}
	}
	switch c.Source.Skim {
	case report.SkimOn:
		lines = append(lines, line{faint.of("Source " + c.Source.Text())})
	case report.SkimOff:
		lines = append(lines, line{faint.of("Source " + c.Source.Text() + "; --skim on reads the rest")})
	}
	return lines
}

func (s *findingsScreen) row(i, width int) line {
	f := s.chosen.Items[i]
	label, pen := severityInk(f.Severity).f("%-10s", f.Severity), plain
	if !f.State.IsOpen() {
		label, pen = faint.f("%-10s", f.State), faint
	}
	place := line{faint.f("%s:%d", path.Base(f.Path), f.Line)}
	if f.Repository != "" {
		place = append(line{plain.of(path.Base(f.Repository) + " ")}, place...)
	}
	return spread(line{label, pen.inline(f.Title)}, place.fit(min(place.width(), width/3)), width)
}

func (s *findingsScreen) nothing(width int) []line {
	switch {
	case s.list.Len() > 0:
		return paragraphs(plain, "No finding matches.", width)
	case s.list.Report == nil:
		return paragraphs(plain, "No findings yet. Those of `canvass scan` appear here.", width)
	}
	body := []line{{plain.of("Nothing was found in the sites that were reviewed.")}}
	for _, notice := range s.list.Report.Notices {
		body = slices.Concat(body, []line{nil}, paragraphs(yellow, notice, width))
	}
	return body
}

func (s *findingsScreen) describe(f *triage.Item, width int) []line {
	whole, err := f.Read()
	if err != nil {
		return paragraphs(red, err.Error(), width)
	}
	return describeFinding(s.list.View, whole.Standing, width)
}

func (s *findingsScreen) draw(width, height int) []line {
	banner := s.banner(width)
	height -= len(banner)
	f, count := s.selected(), len(s.chosen.Items)
	if f == nil {
		frame := pane{width, height, true}
		return append(banner, frame.draw("Findings", "", s.nothing(frame.columns()))...)
	}
	if s.shown != f.Key {
		s.shown, s.pager.top = f.Key, 0
	}
	rows := func(frame pane) []line { return s.cursor.in(frame, "Findings", count, s.row) }
	detail := func(frame pane) []line {
		return s.pager.in(frame, fmt.Sprintf("%s:%d", f.Path, f.Line), s.describe(f, frame.columns()))
	}
	if width >= 140 {
		left := min(width*9/20, 80)
		return append(banner, beside(rows(pane{left, height, true}), detail(pane{width - left, height, false}))...)
	}
	upper := min(count, max(height/5, height-18, 1)) + 2
	return slices.Concat(banner, rows(pane{width, upper, true}), detail(pane{width, height - upper, false}))
}
