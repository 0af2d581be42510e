package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
)

// footer is the foot of the screen, where the viewer tells and asks.
type footer struct {
	question *question
	notice   notice
}

// draw shows the question, or else the keys, below a notice if there is one.
func (f *footer) draw(width int, actions []action) []line {
	if f.question != nil {
		return f.question.draw(width)
	}
	always := line{bold.of("?"), faint.of(" help  "), bold.of("q"), faint.of(" quit ")}
	hints := line{gap(1)}
	for _, action := range actions {
		hint := line{bold.of(action.label), faint.of(" " + action.help + "  ")}
		if action.help != "" && !action.off && hints.width()+hint.width()+always.width() <= width {
			hints = append(hints, hint...)
		}
	}
	told := clipped(led(line{gap(1)}, f.notice.ink, f.notice.text, width-1), 5, "")
	return append(told, append(hints.fit(width-always.width()), always...))
}

// notice is shown until the next key.
type notice struct {
	ink  ink
	text string
}

func (f *footer) tell(text string) { f.notice = notice{green, text} }
func (f *footer) wait(text string) { f.notice = notice{faint, text} }
func (f *footer) warn(text string) { f.notice = notice{yellow, text} }
func (f *footer) clear()           { f.notice = notice{} }

// fail shows an error, if there is one, and leaves nothing more to do.
func (f *footer) fail(err error) tea.Cmd {
	if err != nil {
		f.notice = notice{red, err.Error()}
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

func (f *footer) confirm(text string, yes func() tea.Cmd) tea.Cmd {
	f.question = &question{text: text, then: func(string) tea.Cmd { return yes() }}
	return nil
}

func (f *footer) ask(text string, then func(typed string) tea.Cmd) tea.Cmd {
	f.question = &question{text: text, wording: true, then: then}
	return nil
}

// amend is like ask, for words that are already there and may be taken away.
func (f *footer) amend(text, typed string, then func(typed string) tea.Cmd) tea.Cmd {
	f.question = &question{text: text, wording: true, optional: true, typed: []rune(typed), then: then}
	return nil
}

func (f *footer) answer(pressed tea.KeyPressMsg) tea.Cmd {
	q, name := f.question, pressed.String()
	typed := strings.TrimSpace(string(q.typed))
	switch {
	case !q.wording && strings.EqualFold(name, "y"), name == "enter" && (typed != "" || q.optional):
		f.question = nil
		return q.then(typed)
	case !q.wording, name == "esc":
		f.question = nil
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
