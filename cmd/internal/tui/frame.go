package tui

import (
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
)

const leastWidth, leastHeight = 40, 12

// View draws a frame only if something has changed since the last one.
func (a *viewer) View() tea.View {
	if a.drawn.IsZero() {
		var out strings.Builder
		for i, l := range a.draw() {
			if i > 0 {
				out.WriteByte('\n')
			}
			l.fit(a.width).render(&out, a.background)
		}
		a.frame, a.drawn = out.String(), time.Now()
	}
	return tea.View{Content: a.frame, AltScreen: true}
}

func (a *viewer) draw() []line {
	if a.width < leastWidth || a.height < leastHeight {
		return padded(paragraphs(plain, "The window is too small.", a.width), a.height)
	}
	foot := a.foot()
	foot = foot[max(len(foot)-a.height/2, 0):]
	room := a.height - 1 - len(foot)
	return slices.Concat([]line{a.head()}, padded(a.top().draw(a.width, room), room), foot)
}

// head is the way to this screen, and what must never be overlooked.
func (a *viewer) head() line {
	var badges line
	if s := a.top().subject(); s != nil && s.Demo {
		badges = append(badges, demoBadge())
	}
	if a.frozen {
		badges = append(badges, gap(1), (cyan | reverse).of(" FROZEN · p "))
	}
	var crumbs line
	for _, s := range a.stack[:len(a.stack)-1] {
		crumbs = append(crumbs, faint.inline(s.title()), faint.of(" › "))
	}
	name, here := line{(cyan | bold).of(" canvass  ")}, line{bold.inline(a.top().title())}
	for len(crumbs) > 0 && slices.Concat(name, crumbs, here, badges).width() >= a.width {
		crumbs = crumbs[2:]
	}
	return spread(slices.Concat(name, crumbs, here), badges, a.width)
}

// foot is a question, or else the keys, below a notice if there is one.
func (a *viewer) foot() []line {
	if a.question != nil {
		return a.question.draw(a.width)
	}
	always := line{bold.of("?"), faint.of(" help  "), bold.of("q"), faint.of(" quit ")}
	hints := line{gap(1)}
	for _, action := range a.actions() {
		help := action.Help()
		hint := line{bold.of(help.Key), faint.of(" " + help.Desc + "  ")}
		if help.Desc != "" && action.Enabled() && hints.width()+hint.width()+always.width() <= a.width {
			hints = append(hints, hint...)
		}
	}
	told := clipped(led(line{gap(1)}, a.notice.ink, a.notice.text, a.width-1), 5, "")
	return append(told, append(hints.fit(a.width-always.width()), always...))
}

// notice is shown until the next key.
type notice struct {
	ink  ink
	text string
}

func (a *viewer) tell(text string) { a.notice = notice{green, text} }
func (a *viewer) wait(text string) { a.notice = notice{faint, text} }

// fail shows an error, if there is one, and leaves nothing more to do.
func (a *viewer) fail(err error) tea.Cmd {
	if err != nil {
		a.notice = notice{red, err.Error()}
	}
	return nil
}

// question takes every key until it is answered.
type question struct {
	text     string
	wording  bool // it asks for words, and not for a yes
	optional bool // no words are an answer too
	typed    []rune
	then     func(typed string) tea.Cmd
}

func (a *viewer) confirm(text string, yes func() tea.Cmd) tea.Cmd {
	a.question = &question{text: text, then: func(string) tea.Cmd { return yes() }}
	return nil
}

func (a *viewer) ask(text string, then func(typed string) tea.Cmd) tea.Cmd {
	a.question = &question{text: text, wording: true, then: then}
	return nil
}

// amend is like ask, for words that are already there and may be taken away.
func (a *viewer) amend(text, typed string, then func(typed string) tea.Cmd) tea.Cmd {
	a.question = &question{text: text, wording: true, optional: true, typed: []rune(typed), then: then}
	return nil
}

func (a *viewer) answer(pressed tea.KeyPressMsg) tea.Cmd {
	q, name := a.question, pressed.String()
	typed := strings.TrimSpace(string(q.typed))
	switch {
	case !q.wording && strings.EqualFold(name, "y"), name == "enter" && (typed != "" || q.optional):
		a.question = nil
		return q.then(typed)
	case !q.wording, name == "esc":
		a.question = nil
	case name == "backspace":
		q.typed = q.typed[:max(len(q.typed)-1, 0)]
	case name == "ctrl+w":
		q.typed = []rune(typed[:strings.LastIndexByte(typed, ' ')+1])
	case name == "ctrl+u":
		q.typed = nil
	default:
		q.add(pressed.Text)
	}
	return nil
}

// add takes typed or pasted text, if words are asked for.
func (q *question) add(text string) {
	if q != nil && q.wording {
		q.typed = append(q.typed, []rune(strings.NewReplacer("\r\n", " ", "\r", " ", "\n", " ").Replace(text))...)
	}
}

func (q *question) draw(width int) []line {
	lines := led(line{gap(1)}, bold, q.text, width-1)
	if !q.wording {
		return append(lines, line{bold.of(" y"), faint.of(" yes  "), bold.of("n"), faint.of(" no")})
	}
	field := hanging(line{(cyan | bold).of(" ❯ ")}, verbatim(plain, string(q.typed), width-4))
	field[len(field)-1] = append(field[len(field)-1], reverse.of(" "))
	return slices.Concat(lines, field, []line{{bold.of(" enter"), faint.of(" done  "), bold.of("esc"), faint.of(" cancel")}})
}
