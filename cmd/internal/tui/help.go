package tui

import (
	tea "charm.land/bubbletea/v2"

	"canvass/journal"
)

// helpScreen lists every key.
type helpScreen struct{ pager *pager }

func (helpScreen) title() string                               { return "Keys" }
func (helpScreen) subject() *journal.Summary                   { return nil }
func (helpScreen) refresh() (changed, live bool, next tea.Cmd) { return false, false, nil }
func (s helpScreen) actions() []action                         { return s.pager.moves() }

// The keys, in two columns. A row with no key is a heading.
var helpColumns = [2][][2]string{{
	{"", "Everywhere"},
	{"↑ ↓ j k", "move"},
	{"pgup pgdn", "by a page"},
	{"g G", "to the top, the end"},
	{"enter →", "open"},
	{"esc ←", "back"},
	{"p space", "freeze the screen"},
	{"a", "runs of all repositories"},
	{"F", "findings of all scans"},
	{"q", "quit; runs go on"},
	{"", ""},
	{"", "A run"},
	{"f", "a scan's findings"},
	{"l", "result and log"},
	{"b", "ledger"},
	{"n", "next failed agent"},
	{"r", "repair, as a new draft"},
	{"P R X", "pause, resume, stop"},
}, {
	{"", "An agent"},
	{"e", "expand the prompt"},
	{"J K", "scroll"},
	{"o", "origin of a cached result"},
	{"", ""},
	{"", "A finding"},
	{"/", "filter and sort"},
	{"o", "open in $EDITOR"},
	{"d", "dismiss"},
	{"J K", "scroll"},
	{"", ""},
	{"", "A draft"},
	{"tab", "next pane"},
	{"e i", "edit the script, the input"},
	{"space", "reuse a result, or not"},
	{"S X", "start, discard"},
}}

func (s helpScreen) draw(width, height int) []line {
	const columnWidth = 38
	var columns [2][]line
	for i, rows := range helpColumns {
		for _, row := range rows {
			drawn := append(line{cyan.of(row[0])}.fit(11), plain.of(row[1]))
			if row[0] == "" {
				drawn = line{bold.of(row[1])}
			}
			columns[i] = append(columns[i], drawn.fit(columnWidth))
		}
	}
	frame := pane{width, height, true}
	if frame.columns() < 2*columnWidth {
		return s.pager.in(frame, "Keys", append(append(columns[0], nil), columns[1]...))
	}
	return s.pager.in(frame, "Keys", beside(columns[0], padded(columns[1], len(columns[0]))))
}
