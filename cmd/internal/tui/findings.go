package tui

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	tea "charm.land/bubbletea/v2"

	"canvass/internal/app"
	"canvass/internal/words"
	"canvass/journal"
	"canvass/scan"
	"canvass/scan/dismissal"
	"canvass/scan/report"
)

// findingsScreen is a scan's open findings, and after them the dismissed, the intended and the refuted.
type findingsScreen struct {
	viewer   *viewer
	run      journal.Summary
	stored   *scan.Stored
	findings []report.Finding
	cursor   list

	shown int // the finding that the pager is on
	pager pager
}

func (a *viewer) openFindings(run journal.Summary) tea.Cmd {
	a.wait("Reading the report…")
	return a.meanwhile(func() then {
		s, err := loadFindings(a, run)
		return func() tea.Cmd {
			a.notice = (notice{})
			if err != nil {
				return a.fail(err)
			}
			return a.open(s)
		}
	})
}

func loadFindings(a *viewer, run journal.Summary) (*findingsScreen, error) {
	stored, err := scan.Load(a.folder(run.ID))
	if errors.Is(err, fs.ErrNotExist) {
		err = errors.New("this run ended before it had a report")
	}
	if err != nil {
		return nil, err
	}
	r := stored.Report
	s := &findingsScreen{viewer: a, run: run, stored: stored, findings: r.All()}
	now, err := app.Dismissals(run.Repo)
	if err != nil { // findings then show as the scan left them, and the next dismissal names the fault
		return s, nil
	}
	since := dismissal.NewIndex(now.Findings, func(string, string) bool { return false })
	for i, f := range r.Findings {
		if entry, ok := since.Find(stored.Trail.Findings[f.ID]); ok && f.Dismissal == nil {
			s.findings[i].Dismissal = entry.Dismissal()
		}
	}
	return s, nil
}

func (s *findingsScreen) title() string                               { return "Findings" }
func (s *findingsScreen) subject() *journal.Summary                   { return &s.run }
func (s *findingsScreen) refresh() (changed, live bool, next tea.Cmd) { return false, false, nil }

func isOpen(f report.Finding) bool { return f.Dismissal == nil && !isSetAside(f) }

func isSetAside(f report.Finding) bool {
	return f.Status == report.Refuted || f.Status == report.Intended
}

func (s *findingsScreen) actions() []action {
	if len(s.findings) == 0 {
		return nil
	}
	f := &s.findings[s.cursor.at]
	scroll := s.pager.moves("K shift+up", "J shift+down")[:4] // g and G are the list's
	scroll[1].SetHelp("J/K", "scroll")
	return slices.Concat([]action{
		on("o enter", "open in editor", func() tea.Cmd { return s.edit(f) }),
		on("d", "dismiss", func() tea.Cmd {
			return s.viewer.ask("Why may this finding stand?", func(reason string) tea.Cmd { return s.dismiss(f, reason) })
		}).when(isOpen(*f)),
	}, scroll, s.cursor.moves(len(s.findings)))
}

func (s *findingsScreen) edit(f *report.Finding) tea.Cmd {
	file, err := repoFile(s.run.Repo, f.Path)
	if err != nil {
		return s.viewer.fail(err)
	}
	return openInEditor(file, f.Line, s.viewer.fail)
}

func (s *findingsScreen) dismiss(f *report.Finding, reason string) tea.Cmd {
	done, err := app.DismissFindings(context.Background(), app.Lookup{Dir: s.run.Repo, Run: s.run.ID}, app.Decision{Reason: reason}, []string{f.ID})
	if err != nil {
		return s.viewer.fail(err)
	}
	f.Dismissal = done.Entries[0].Dismissal()
	s.viewer.tell("Dismissed. Commit " + dismissal.Path + " to share this.")
	return nil
}

// banner counts the findings, and never lets an incomplete scan pass for a clean one.
func (s *findingsScreen) banner(width int) []line {
	var open int
	for _, f := range s.findings {
		if isOpen(f) {
			open++
		}
	}
	intended, refuted := len(s.stored.Report.Intended), len(s.stored.Report.Refuted)
	c, incomplete := s.stored.Report.Coverage, span{}
	if !s.stored.Report.Complete {
		incomplete = (yellow | bold).of("! incomplete")
	}
	found := dotted(incomplete, bold.of(words.Count(open, "open finding")), counted(faint, len(s.findings)-open-intended-refuted, "dismissed"),
		counted(faint, intended, "intended"), counted(faint, refuted, "refuted"))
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
	return hanging(line{gap(1)}, lines)
}

func (s *findingsScreen) row(i, width int) line {
	f := s.findings[i]
	label, pen := severityInk(f.Severity).f("%-10s", f.Severity), plain
	if isSetAside(f) {
		label, pen = faint.f("%-10s", f.Status), faint
	} else if f.Dismissal != nil {
		label, pen = faint.of("dismissed "), faint
	}
	place := line{faint.f("%s:%d", path.Base(f.Path), f.Line)}
	return spread(line{label, pen.inline(f.Title)}, place.fit(min(place.width(), width/3)), width)
}

func (s *findingsScreen) draw(width, height int) []line {
	banner := s.banner(width)
	height -= len(banner)
	if len(s.findings) == 0 {
		frame := pane{width, height, true}
		body := []line{{plain.of("Nothing was found in the sites that were reviewed.")}}
		for _, notice := range s.stored.Report.Notices {
			body = slices.Concat(body, []line{nil}, paragraphs(yellow, notice, frame.columns()))
		}
		return append(banner, frame.draw("Findings", "", body)...)
	}
	if s.shown != s.cursor.at {
		s.shown, s.pager.top = s.cursor.at, 0
	}
	f := s.findings[s.cursor.at]
	rows := func(frame pane) []line { return s.cursor.in(frame, "Findings", len(s.findings), s.row) }
	detail := func(frame pane) []line {
		return s.pager.in(frame, fmt.Sprintf("%s:%d", f.Path, f.Line), describeFinding(f, frame.columns()))
	}
	if width >= 140 {
		left := min(width*9/20, 80)
		return append(banner, beside(rows(pane{left, height, true}), detail(pane{width - left, height, false}))...)
	}
	upper := min(len(s.findings), max(height/5, height-18, 1)) + 2
	return slices.Concat(banner, rows(pane{width, upper, true}), detail(pane{width, height - upper, false}))
}

func describeFinding(f report.Finding, width int) []line {
	pen, older := severityInk(f.Severity), span{}
	if !f.New {
		older = faint.of("stands at the base too")
	}
	verdict := bold
	switch f.Status {
	case report.Confirmed:
		verdict |= green
	case report.Unverified:
		verdict |= yellow
	}
	lines := slices.Concat(paragraphs(bold, f.Title, width), []line{dotted(pen.of(string(f.Severity)), plain.of(f.Rule), plain.of(f.Weakness()), faint.of(f.Within), faint.of(f.ID), older)})
	if f.Dismissal != nil {
		lines = append(lines, led(line{(yellow | bold).of("dismissed: ")}, plain, f.Dismissal.String(), width)...)
	}
	if f.Lapsed != nil {
		lines = append(lines, led(line{(yellow | bold).of("dismissal lapsed: ")}, plain, f.Lapsed.Lapse(), width)...)
	}
	judged := led(line{verdict.f("%s: ", f.Status)}, plain, f.Reason, width)
	if f.Source != nil {
		judged = append(judged, describeStep(faint.of("source: "), *f.Source, width)...)
	}
	for _, part := range [][]line{code(f, width), paragraphs(plain, f.Detail, width), judged} {
		if len(part) > 0 {
			lines = slices.Concat(lines, []line{nil}, part)
		}
	}
	return slices.Concat(lines, section("Trace", "", trace(f, width)), section("Ways in", "", waysIn(f, width)), section("Suggested fix", "", suggestion(f, width)))
}

func describeStep(lead span, step report.Step, width int) []line {
	width -= line{lead}.width()
	return hanging(line{lead}, slices.Concat(
		verbatim(cyan, fmt.Sprintf("%s:%d", step.Path, step.Line), width),
		led(line{faint.of("│ ")}, bold, step.Quote, width),
		paragraphs(plain, step.Note, width)))
}

func trace(f report.Finding, width int) (lines []line) {
	for i, step := range f.Trace {
		lines = append(lines, describeStep(faint.f("%d. ", i+1), step, width)...)
	}
	return lines
}

func waysIn(f report.Finding, width int) (lines []line) {
	for _, way := range f.NotableWaysIn() {
		pen := plain
		if way.New {
			pen = yellow
		}
		lines = append(lines, paragraphs(pen, way.String(), width)...)
	}
	return lines
}

func suggestion(f report.Finding, width int) (lines []line) {
	for _, text := range splitLines(f.Replacement()) {
		lines = append(lines, hanging(line{green.of("+ ")}, verbatim(green, text, width-2))...)
	}
	return lines
}

// code is the lines around a finding. Context gives way to a narrow pane; the quote never does.
func code(f report.Finding, width int) (lines []line) {
	digits := len(fmt.Sprint(f.Frame.Line + len(f.Frame.Lines)))
	for i, text := range f.Frame.Lines {
		n := f.Frame.Line + i
		if gutter := (line{(severityInk(f.Severity) | bold).f("> %*d │ ", digits, n)}); n >= f.Line && n <= f.EndLine && !f.Removed {
			lines = append(lines, hanging(gutter, verbatim(bold, text, width-gutter.width()))...)
		} else {
			lines = append(lines, line{faint.f("  %*d │ ", digits, n), plain.of(text)})
		}
	}
	if f.Removed || len(lines) == 0 {
		lead := line{faint.of("quoted │ ")}
		if f.Removed {
			lead = line{red.of("removed │ ")}
		}
		lines = append(lines, led(lead, bold, f.Quote, width)...)
	}
	return lines
}
