package tui

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"canvass/cmd/internal/runreport"
	"canvass/internal/app"
	"canvass/journal"
)

// text is a page's content at a given width.
type text func(width int) []line

// page is a screen of text about a run, which is read again when the run moves on.
type page struct {
	viewer *viewer
	name   string
	run    journal.Summary
	read   func(journal.Folder) (text, error)

	text    text
	reading bool
	edition int // counts the readings
	lines   wrapped[int]
	pager   pager
}

func (p *page) title() string             { return p.name }
func (p *page) subject() *journal.Summary { return &p.run }
func (p *page) actions() []action         { return p.pager.moves() }

// refresh never calls a page live: reading one costs a whole journal, so the slower pace suits it.
func (p *page) refresh() (changed, live bool, next tea.Cmd) {
	if p.reading {
		return false, false, nil
	}
	folder := p.viewer.folder(p.run.ID)
	run, err := folder.Summary()
	if p.text != nil && (err != nil || run.Events == p.run.Events && run.Status == p.run.Status) {
		return false, false, nil
	}
	p.reading = true
	if err == nil {
		p.run = run
	}
	return false, false, p.viewer.meanwhile(func() then {
		content, err := p.read(folder)
		if err != nil {
			content = func(width int) []line { return paragraphs(red, err.Error(), width) }
		}
		return func() tea.Cmd {
			p.text, p.reading, p.edition = content, false, p.edition+1
			return nil
		}
	})
}

func (p *page) draw(width, height int) []line {
	frame := pane{width, height, true}
	return p.pager.in(frame, p.name+" of "+p.run.Title, p.lines.get(p.edition, width, func() []line {
		if p.text == nil {
			return []line{{faint.of("Reading the journal…")}}
		}
		return p.text(frame.columns())
	}))
}

func readLog(folder journal.Folder) (text, error) {
	view, err := folder.View()
	value, _ := app.LoadResult(folder) // many runs have none
	return func(width int) []line {
		var logs []line
		for _, entry := range view.Logs {
			logs = append(logs, led(line{faint.of("· ")}, plain, entry, width)...)
		}
		if len(logs) == 0 {
			logs = []line{{faint.of("Nothing was logged.")}}
		}
		return slices.Concat([]line{dotted(marked(view.Status), faint.of(view.ID))}, paragraphs(plain, view.Message, width),
			section("Result", "", paragraphs(plain, runreport.Readable(value), width)), section("Log", "", logs))
	}, err
}

func readLedger(folder journal.Folder) (text, error) {
	entries, err := app.Ledger(folder)
	return func(width int) (lines []line) {
		for _, entry := range entries {
			lines = append(lines, ledgerLines(entry, width)...)
		}
		return lines
	}, err
}

func ledgerLines(entry app.LedgerEntry, width int) []line {
	pen := faint
	switch entry.Kind {
	case journal.Receipt:
		pen = green
	case journal.Artifact:
		pen = blue
	}
	const margin = len("15:04:05  artifact  ")
	body := slices.Concat(paragraphs(plain, entry.Title, width-margin), paragraphs(faint, entry.Detail, width-margin))
	if entry.Snapshot != "" {
		body = append(body, line{faint.of("on snapshot "), cyan.f("%.12s", entry.Snapshot)})
	}
	return hanging(line{faint.of(entry.Time.Local().Format(time.TimeOnly) + "  "), pen.f("%-10s", entry.Kind)}, body)
}
