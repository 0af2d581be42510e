// Package tui is the terminal viewer: a stack of screens over the runs' journals.
//
// It is built on Bubble Tea and x/ansi. It does not import Lip Gloss, or a bubble
// that does: on import that package reads terminfo and, inside tmux, runs
// `tmux info`, which every command of canvass would then pay for.
package tui

import (
	"context"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"canvass/journal"
)

// How often the journals are looked at: with a run in view that has just moved on,
// with one that is live but quiet, and with none.
const (
	busyPace = 250 * time.Millisecond
	livePace = 500 * time.Millisecond
	idlePace = time.Second
)

// Options say what the viewer opens on.
type Options struct {
	Runs journal.Runs
	Repo string         // the root of the work tree that the user is in, or ""
	All  bool           // list the runs of every repository
	Open journal.Folder // a run to open at once, or ""
}

// Run shows the viewer until the user leaves it or ctx ends.
func Run(ctx context.Context, options Options) error {
	ctx, cancel := context.WithCancel(ctx)
	a := newApp(ctx, options)
	defer a.working.Wait() // a draft that is being started must not be left half way
	defer cancel()
	profile := colorprofile.Env(os.Environ())
	if os.Getenv("NO_COLOR") != "" { // any value counts, which the library does not hold to
		profile = min(profile, colorprofile.ASCII)
	}
	program := tea.NewProgram(a, tea.WithContext(ctx), tea.WithColorProfile(profile), tea.WithFilter(a.sift), tea.WithoutSignalHandler())
	go func() {
		for ticks := time.Tick(busyPace); ctx.Err() == nil; {
			program.Send(tick(<-ticks))
		}
	}()
	_, err := program.Run()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

// screen is one level of the viewer.
type screen interface {
	title() string

	// subject is the run that the screen is about, or nil.
	subject() *journal.Summary

	// refresh reads what is new, and says whether the screen shows a live run.
	refresh() (changed, live bool, next tea.Cmd)

	// actions are what the keys do just now. Of two with one key, the first counts.
	actions() []action

	draw(width, height int) []line
}

// action is a key and its effect. One with help is named at the foot of the screen.
type action struct {
	key.Binding
	do func() tea.Cmd
}

func on(keys, help string, do func() tea.Cmd) action {
	names := strings.Fields(keys)
	return action{key.NewBinding(key.WithKeys(names...), key.WithHelp(names[0], help)), do}
}

func (a action) when(possible bool) action {
	a.SetEnabled(possible)
	return a
}

// then is a message that is run where the state may be touched.
type then func() tea.Cmd

// tick is the time passing.
type tick time.Time

type viewer struct {
	ctx     context.Context
	runs    journal.Runs
	working sync.WaitGroup

	stack    []screen
	question *question
	notice   notice
	frozen   bool

	width, height int
	background    background
	due           time.Time // of the next refresh
	frame         string
	drawn         time.Time // zero when the frame is out of date
}

func newApp(ctx context.Context, options Options) *viewer {
	a := &viewer{ctx: ctx, runs: options.Runs}
	a.stack = []screen{newRunsScreen(a, options.Repo, options.All)}
	if options.Open != "" {
		if summary, err := options.Open.Summary(); err != nil {
			a.fail(err)
		} else {
			a.stack = append(a.stack, a.screenOf(summary))
		}
	}
	return a
}

func (a *viewer) top() screen { return a.stack[len(a.stack)-1] }

func (a *viewer) Init() tea.Cmd { return tea.Batch(a.refresh(), tea.RequestBackgroundColor) }

// sift lets a tick through only if it has brought news, since any message keeps
// the renderer awake for a while.
func (a *viewer) sift(_ tea.Model, msg tea.Msg) tea.Msg {
	now, isTick := msg.(tick)
	if !isTick {
		return msg
	}
	if a.frozen || time.Time(now).Before(a.due) {
		return nil
	}
	if next := a.refresh(); next != nil || a.drawn.IsZero() {
		return then(func() tea.Cmd { return next })
	}
	return nil
}

func (a *viewer) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var next tea.Cmd
	switch msg := msg.(type) {
	case then:
		next = msg()
	case tea.WindowSizeMsg:
		a.width, a.height = msg.Width, msg.Height
	case tea.BackgroundColorMsg:
		a.background = lightBackground
		if msg.IsDark() {
			a.background = darkBackground
		}
	case tea.PasteMsg:
		a.question.add(msg.Content)
	case tea.KeyPressMsg:
		next = a.press(msg)
	}
	a.drawn = time.Time{}
	return a, next
}

func (a *viewer) press(pressed tea.KeyPressMsg) tea.Cmd {
	if pressed.String() == "ctrl+c" {
		return tea.Quit
	}
	a.notice = (notice{})
	if a.question != nil {
		return a.answer(pressed)
	}
	for _, action := range a.actions() {
		if key.Matches(pressed, action.Binding) {
			return action.do()
		}
	}
	return nil
}

func (a *viewer) actions() []action {
	_, helping := a.top().(helpScreen)
	return append(a.top().actions(),
		on("esc left h", "back", a.back).when(len(a.stack) > 1),
		on("p space", "", func() tea.Cmd { a.frozen = !a.frozen; return a.refresh() }),
		on("?", "", a.back).when(helping),
		on("?", "", func() tea.Cmd { return a.open(newHelpScreen()) }),
		on("ctrl+z", "", func() tea.Cmd { return tea.Suspend }),
		on("q", "", func() tea.Cmd { return tea.Quit }),
	)
}

// refresh brings the screen up to date, and sets the next time to do so.
func (a *viewer) refresh() tea.Cmd {
	changed, live, next := a.top().refresh()
	now := time.Now()
	if changed || live && now.Unix() != a.drawn.Unix() { // its clocks have moved on
		a.drawn = time.Time{}
	}
	pace := idlePace
	if live && changed {
		pace = busyPace
	} else if live {
		pace = livePace
	}
	a.due = now.Add(pace - busyPace/2) // the nearest tick
	return next
}

func (a *viewer) open(s screen) tea.Cmd {
	a.stack = append(a.stack, s)
	return a.refresh()
}

func (a *viewer) back() tea.Cmd {
	a.stack = a.stack[:len(a.stack)-1]
	return a.refresh()
}

// replace swaps a screen for another, if it is still there.
func (a *viewer) replace(old, with screen) tea.Cmd {
	if at := slices.Index(a.stack, old); at >= 0 {
		a.stack[at] = with
	}
	return a.refresh()
}

// meanwhile does slow work while keys are still answered. The work must not touch
// any state; what it returns may.
func (a *viewer) meanwhile(work func() then) tea.Cmd {
	done := make(chan then, 1)
	a.working.Go(func() { done <- work() })
	return func() tea.Msg { return <-done }
}
