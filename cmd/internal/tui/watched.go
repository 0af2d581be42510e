package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"canvass/internal/words"
	"canvass/journal"
)

// watched is a run that screens follow together.
type watched struct {
	viewer *viewer
	folder journal.Folder

	// Until the journal has been read, the view holds only the summary.
	view    *journal.View
	groups  []journal.Group
	reader  *journal.Reader
	reading bool
	err     error
}

func (v *viewer) watch(run journal.Summary) *watched {
	return &watched{viewer: v, folder: v.folder(run.ID), view: &journal.View{Summary: run}}
}

func (w *watched) subject() *journal.Summary { return &w.view.Summary }

func (w *watched) refresh() (changed, live bool, next tea.Cmd) {
	switch {
	case w.reader != nil:
		before := w.err
		if changed, w.err = w.reader.Update(); changed {
			w.groups = w.view.Groups()
		}
		changed = changed || (before == nil) != (w.err == nil)
	case !w.reading:
		w.reading, next = true, w.viewer.meanwhile(w.read)
	}
	return changed, w.view.Status.Live(), next
}

// read reads the journal for the first time, which takes a moment if it is long.
func (w *watched) read() then {
	reader := w.folder.Follow()
	_, err := reader.Update()
	return func() tea.Cmd {
		w.err, w.reading = err, false
		if err == nil {
			w.reader, w.view, w.groups = reader, &reader.View, reader.Groups()
			return w.viewer.refresh()
		}
		return nil
	}
}

// banner is where the run stands and what it has used.
func (w *watched) banner(width int) []line {
	run := w.view.Summary
	state, story := marked(run.Status), standing(run)
	state.ink |= bold
	if w.err != nil {
		story = line{red.inline(w.err.Error())}
	}
	cost := runCost(run)
	if cost == unknown {
		cost = "cost " + cost
	}
	figures := dotted(plain.of(fraction(run.Calls)+" agents"), counted(red, run.Calls.Failed, "failed"), counted(blue, run.Calls.Reused, "cached"),
		plain.of(runTokens(run)+" tokens"), plain.of(cost))
	if capped := append(slices.Clip(figures), faint.of(" · cap "+run.Limit())); run.Cap != "" && capped.width() <= width-2 {
		figures = capped
	}
	var agent line
	if named := dotted(faint.of(run.Agent), faint.of(run.Model), faint.of(run.ID)); figures.width()+named.width()+6 <= width {
		agent = named
	}
	return []line{
		spread(append(line{gap(1), state, gap(2)}, story...), line{plain.of(runTime(run))}, width-1),
		spread(append(line{gap(1)}, figures...), agent, width-1),
	}
}

// standing is how far a live run has come, or how an ended one ended.
func standing(run journal.Summary) line {
	if !run.Status.Live() {
		return line{plain.inline(run.Message)}
	}
	story := dotted(plain.inline(run.Phase), counted(plain, run.Calls.Running, "at work"), counted(faint, run.Calls.Queued, "queued"))
	work := run.Work
	if work.Done < 0 || work.Done >= work.Total {
		return story
	}
	const cells = 12
	filled := cells * work.Done / work.Total
	return append(line{cyan.of(strings.Repeat("━", filled)), faint.of(strings.Repeat("─", cells-filled)),
		plain.f(" %s/%s %s  ", words.Number(work.Done), words.Number(work.Total), work.Unit)}, story...)
}
