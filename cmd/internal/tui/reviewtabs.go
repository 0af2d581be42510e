package tui

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"canvass/cmd/internal/runreport"
	"canvass/internal/app"
	"canvass/internal/words"
	"canvass/journal"
	"canvass/runtime/agent"
)

// tab is one side of a draft.
type tab int

const (
	rehearsalTab tab = iota
	scriptTab
	inputTab
	reuseTab
	commandsTab
	tabs
)

var tabNames = [tabs]string{"Rehearsal", "Script", "Input", "Reuse", "Commands"}

// From wideReview columns on, the script stays in view beside the other tabs.
const wideReview = 150

func (s *reviewScreen) tabs() []tab {
	shown := []tab{rehearsalTab, scriptTab, inputTab}
	if flow := s.request.Workflow; flow != nil && flow.Repair != nil {
		shown = slices.Insert(shown, 0, reuseTab)
	}
	if len(s.commands()) > 0 {
		shown = append(shown, commandsTab)
	}
	return shown
}

func (s *reviewScreen) draw(width, height int) []line {
	banner := s.banner(width - 1)
	banner = hanging(line{gap(1)}, append(banner[:min(len(banner), height-4)], s.tabBar()))
	height -= len(banner)
	if s.request.Workflow == nil {
		return banner
	}
	if width < wideReview {
		return append(banner, s.drawTab(s.tab, pane{width, height, true})...)
	}
	left := s.tab
	if left == scriptTab {
		left = s.tabs()[0]
	}
	return append(banner, beside(s.drawTab(left, pane{width * 9 / 20, height, s.tab == left}), s.drawTab(scriptTab, pane{width - width*9/20, height, s.tab == scriptTab}))...)
}

// banner is what starting the draft would allow.
func (s *reviewScreen) banner(width int) []line {
	state, about := marked(s.run.Status), faint.of("nothing has been spent")
	if flow := s.request.Workflow; flow != nil && flow.Repair != nil {
		about = faint.of("repairs run " + flow.Repair.Run)
	}
	state.ink |= bold
	switch {
	case s.err != nil:
		return append([]line{{state}}, paragraphs(red, s.err.Error(), width)...)
	case s.rehearsal == nil:
		return []line{{state, gap(2), about}, {faint.of("Rehearsing…")}, nil}
	}
	meta, terms := s.rehearsal.Meta, s.rehearsal.Terms
	may := green.of("read: agents change nothing")
	if terms.Permission == agent.Edit {
		may = (yellow | bold).of("edit: agents may change files")
	} else if terms.Permission > agent.Edit {
		may = (red | bold).of("shell: agents may run any command")
	}
	var runs span
	if commands := s.commands(); len(commands) > 0 {
		runs = (yellow | bold).of("it runs " + words.Count(len(commands), "command"))
	}
	limits := line{plain.of(terms.Cap)}
	if minutes := meta.Budget.Minutes; minutes != nil {
		limits = append(limits, plain.f(" or %g minutes", *minutes))
	}
	who := dotted(plain.of(terms.Agent), plain.of(terms.Model))
	if s.run.Demo {
		may, who, limits = green.of("none: a demo changes nothing"), line{yellow.of("none: the answers are made up")}, line{plain.of("it costs nothing")}
	}
	lines := []line{
		append(line{state, gap(2)}, dotted(plain.inline(meta.Description), about)...),
		append(line{faint.of("Permission  ")}, dotted(may, runs)...),
		append(line{faint.of("Cap         ")}, limits...),
		append(line{faint.of("Agent       ")}, who...),
	}
	for _, warning := range terms.Warnings {
		lines = append(lines, led(line{yellow.of("! ")}, yellow, warning, width)...)
	}
	return lines
}

func (s *reviewScreen) tabBar() (bar line) {
	for _, t := range s.tabs() {
		pen := faint
		if t == s.tab {
			pen = cyan | reverse | bold
		}
		bar = append(bar, pen.of(" "+tabNames[t]+" "))
	}
	return bar
}

func (s *reviewScreen) drawTab(t tab, frame pane) []line {
	flow, width := s.request.Workflow, frame.columns()
	show := func(title string, wrap func() []line) []line {
		return s.pagers[t].in(frame, title, s.texts[t].get(s.rehearsal, width, wrap))
	}
	switch t {
	case scriptTab:
		return show("Script", func() []line {
			lines, files := numbered(flow.Text, width), flow.Files()
			for _, name := range slices.Sorted(maps.Keys(files)) {
				lines = append(lines, section(name, "as it was when the draft was made", numbered(files[name], width))...)
			}
			if s.rehearsal != nil {
				for _, name := range slices.Sorted(maps.Keys(s.rehearsal.Uses)) {
					lines = append(lines, section(name, "as it is now", numbered(cmp.Or(s.rehearsal.Uses[name], "(it cannot be shown as text)"), width))...)
				}
			}
			return lines
		})
	case commandsTab:
		drawn := show("Starting the draft lets these run", func() (lines []line) {
			for _, command := range s.commands() {
				lines = append(lines, hanging(line{yellow.of("$ ")}, verbatim(plain, command, width-2))...)
			}
			return lines
		})
		s.commandsRead = s.commandsRead || s.pagers[t].top+s.pagers[t].rows >= len(s.texts[t].lines)
		return drawn
	case inputTab:
		return show("Input", func() []line { return numbered(cmp.Or(runreport.Indented(flow.Args), "(none)"), width) })
	case reuseTab:
		return s.drawFates(frame)
	}
	return show("One possible path, on made-up answers", func() []line { return rehearsed(s.rehearsal, width) })
}

func numbered(text string, width int) (lines []line) {
	all := splitLines(text)
	digits := len(fmt.Sprint(len(all)))
	for i, code := range all {
		lines = append(lines, hanging(line{faint.f("%*d  ", digits, i+1)}, verbatim(plain, code, width-digits-2))...)
	}
	return lines
}

// rehearsed is the agents that a rehearsal called, each with those that it builds on.
func rehearsed(r *app.Rehearsal, width int) []line {
	if r == nil {
		return nil
	}
	var calls []line
	reused, digits := 0, len(fmt.Sprint(len(r.Calls)))
	for _, g := range journal.Groups(r.Phases, r.Calls) {
		calls = append(calls, nil, line{bold.inline(phaseName(g)), gap(2), faint.of(words.Count(len(g.Calls), "agent"))})
		reused += g.Counts.Reused
		for _, call := range g.Calls {
			sign, free := faint.of("○"), span{}
			if call.Status == journal.Reused {
				sign, free = mark(call.Status), blue.of("cached")
			}
			name := line{sign, faint.f(" %*d ", digits, call.Number), plain.inline(call.Label)}
			calls = append(calls, spread(name, dotted(yellow.of(call.Permission), free, faint.of(builtOn(call))), width))
		}
	}
	lines := []line{dotted(plain.of(words.Count(len(r.Calls), "agent")), counted(blue, reused, "cached"), faint.of("real answers may take another path"))}
	if r.Outcome.Status != journal.Completed {
		lines = append(lines, paragraphs(yellow, fmt.Sprintf("This path ended as %s: %s", r.Outcome.Status, r.Outcome.Message), width)...)
	}
	return slices.Concat(lines, calls)
}

func builtOn(call *journal.Call) string {
	const most = 3
	var named []string
	for _, need := range call.Needs[:min(len(call.Needs), most)] {
		named = append(named, fmt.Sprint(need))
	}
	if len(call.Needs) > most || call.NeedsAs != 0 {
		named = append(named, "…")
	}
	if len(named) == 0 {
		return ""
	}
	return "after " + strings.Join(named, ", ")
}

// drawFates lists the earlier run's results. Beneath them is the whole reason for the selected one.
func (s *reviewScreen) drawFates(frame pane) []line {
	fates, width, reused := s.allFates(), frame.columns(), 0
	if len(fates) == 0 && s.rehearsal != nil {
		return frame.draw("Reuse", "", []line{{faint.of("The earlier run has no results to choose from.")}})
	} else if len(fates) == 0 {
		return frame.draw("Reuse", "", nil)
	}
	for _, fate := range fates {
		if fate.Reused {
			reused++
		}
	}
	const reasonLines = 3
	rows := max(frame.rows()-reasonLines, 1)
	body := padded(s.fates.draw(len(fates), width, rows, frame.focused, func(i, width int) line {
		fate := fates[i]
		box, why := faint.of(" -  "), faint.inline(fate.Why)
		if fate.Reused {
			box, why = green.of("[x] "), green.of("reused")
		} else if s.unticked(fate) {
			box = yellow.of("[ ] ")
		}
		return append(line{box, plain.inline(fate.Label)}.fit(min(width*2/5, 40)), gap(1), why)
	}), rows)
	if fate := fates[s.fates.at]; !fate.Reused {
		body = slices.Concat(body, []line{nil}, paragraphs(plain, "Not reused: "+fate.Why, width))
	}
	return frame.draw(fmt.Sprintf("%s of %s would be reused", words.Number(reused), words.Count(len(fates), "result")), "", body)
}
