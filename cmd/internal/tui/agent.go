package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"canvass/cmd/internal/runreport"
	"canvass/internal/words"
	"canvass/journal"
)

// How much of a prompt and of the tool calls is shown until they are expanded.
const promptLines, toolLines = 5, 6

// agentScreen is one agent, beside the others of its phase. It moves its run's cursor.
type agentScreen struct {
	*runScreen
	expanded bool

	shown                  int // the call that the pager is on
	pager                  pager
	system, prompt, answer wrapped[journal.Text]
}

func (s *agentScreen) title() string       { return phaseName(s.group()) }
func (s *agentScreen) call() *journal.Call { return s.group().Calls[s.agents.at] }

func (s *agentScreen) actions() []action {
	call, expand := s.call(), "expand"
	if s.expanded {
		expand = "collapse"
	}
	return slices.Concat([]action{
		on("e", expand, func() tea.Cmd { s.expanded = !s.expanded; return nil }),
		on("o", "origin", func() tea.Cmd { return s.openOrigin(call) }).when(call.FromRun != ""),
		s.nextFailure(),
	}, s.pager.movesBesideList(), s.agents.moves(len(s.group().Calls)), controls{s.viewer, s.view.Summary}.actions())
}

// openOrigin shows the agent that first produced a reused result.
func (s *agentScreen) openOrigin(call *journal.Call) tea.Cmd {
	v, id, number := s.viewer, call.FromRun, call.FromCall
	folder, err := v.runs.Find(id)
	if err != nil {
		return v.footer.fail(fmt.Errorf("run %s is not stored on this machine", id))
	}
	origin := &runScreen{watched: v.watch(journal.Summary{ID: folder.ID()})}
	return v.meanwhile(func() then {
		keep := origin.read()
		return func() tea.Cmd {
			v.stack = append(v.stack, origin)
			keep()
			if number < 1 || number > len(origin.view.List) {
				return v.refresh()
			}
			origin.goTo(origin.view.List[number-1])
			return v.open(&agentScreen{runScreen: origin})
		}
	})
}

func (s *agentScreen) draw(width, height int) []line {
	banner, calls, call := s.banner(width), s.group().Calls, s.call()
	if s.shown != call.Number {
		s.shown, s.pager.top = call.Number, 0
	}
	frame, sidebar := pane{width, height - len(banner), true}, min(max(width/4, 26), 44)
	if width >= twoPanes {
		frame.width -= sidebar
	}
	detail := s.pager.in(frame, cmp.Or(call.Label, "Agent"), s.describe(call, frame.columns()))
	if width < twoPanes {
		return append(banner, detail...)
	}
	others := s.agents.in(pane{sidebar, frame.height, false}, s.title(), len(calls), func(i, _ int) line { return callName(calls[i]) })
	return append(banner, beside(others, detail)...)
}

func (s *agentScreen) describe(call *journal.Call, width int) []line {
	read := func(kept *wrapped[journal.Text], text journal.Text, i ink, form func(string) string) []line {
		return kept.get(text, width, func() []line {
			content, err := s.folder.Read(text)
			if err != nil {
				return paragraphs(red, err.Error(), width)
			}
			return paragraphs(i, form(content), width)
		})
	}
	var system []line
	prompt := read(&s.prompt, call.Prompt, plain, strings.TrimSpace)
	answer := read(&s.answer, call.Answer, plain, func(value string) string { return runreport.Readable([]byte(value)) })
	if s.expanded {
		system = read(&s.system, call.System, faint, strings.TrimSpace)
	} else {
		prompt = clipped(prompt, promptLines, "e shows all "+words.Count(len(prompt), "line"))
	}
	answerTitle := "Result"
	if call.Failure != "" {
		answerTitle = "Last answer"
	}
	return slices.Concat(facts(call, width),
		section("Error", call.Failure, paragraphs(red, call.Error, width)),
		section("Prompt", "", prompt),
		section("System prompt", "", system),
		s.activity(call, width),
		section(answerTitle, "", answer))
}

func facts(call *journal.Call, width int) []line {
	state := marked(call.Status)
	state.ink |= bold
	lines := []line{dotted(state, plain.of(call.Model), yellow.of(call.Permission), faint.f("agent %d", call.Number))}
	switch usage := call.Usage; {
	case call.Status == journal.Reused && call.FromRun != "":
		lines = append(lines, paragraphs(faint, "Free: first produced by run "+call.FromRun, width)...)
	case call.Started.IsZero():
	case call.Role == journal.CheckRole:
		lines = append(lines, dotted(faint.of("a check"), plain.of(callTime(call))))
	case usage == nil:
		lines = append(lines, dotted(faint.of("tokens and cost unknown"), plain.of(callTime(call))))
	default:
		cost := plain.of(words.Dollars(usage.USD))
		if usage.Unpriced > 0 {
			cost = faint.of("cost unknown")
		}
		lines = append(lines, dotted(plain.f("%s in, %s out", words.Short(usage.InputTokens), words.Short(usage.OutputTokens)), cost, plain.of(callTime(call))))
	}
	if call.Wrote {
		lines = append(lines, line{yellow.of("It may have changed the work tree.")})
	}
	return lines
}

// activity is the agent's tool calls. While it works, the last is what it is doing now.
func (s *agentScreen) activity(call *journal.Call, width int) []line {
	var lines []line
	tools := call.Tools
	if hidden := len(tools) - toolLines; hidden > 0 && !s.expanded {
		tools, lines = tools[hidden:], []line{{faint.f("… %d earlier", hidden)}}
	}
	for i, tool := range tools {
		lead, pen := faint.of("· "), plain
		if call.Status == journal.Working && i == len(tools)-1 {
			lead, pen = cyan.of("● "), cyan
		}
		if s.expanded {
			lines = append(lines, led(line{lead}, pen, tool, width)...)
		} else {
			lines = append(lines, line{lead, pen.inline(brief(tool))})
		}
	}
	return section("Activity", words.Count(len(call.Tools), "tool call"), lines)
}
