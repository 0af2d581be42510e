// Package tui is the terminal viewer: a stack of screens over the runs' journals.
//
// It is built on Bubble Tea and x/ansi. It does not import Lip Gloss, or a bubble
// that does: on import that package reads terminfo and, inside tmux, runs
// `tmux info`, which every command of canvass would then pay for.
package tui

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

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
	v := newViewer(ctx, options)
	defer v.working.Wait() // a draft that is being started must not be left half way
	defer cancel()
	profile := colorprofile.Env(os.Environ())
	if os.Getenv("NO_COLOR") != "" { // any value counts, which the library does not hold to
		profile = min(profile, colorprofile.ASCII)
	}
	program := tea.NewProgram(v, tea.WithContext(ctx), tea.WithColorProfile(profile), tea.WithFilter(v.sift), tea.WithoutSignalHandler())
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
	keys        []string
	label, help string
	off         bool
	do          func() tea.Cmd
}

func on(keys, help string, do func() tea.Cmd) action {
	names := strings.Fields(keys)
	return action{keys: names, label: names[0], help: help, do: do}
}

func (a action) when(possible bool) action {
	a.off = !possible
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

	stack  []screen
	footer footer
	frozen bool

	width, height int
	background    background
	due           time.Time // of the next refresh
	frame         string
	drawn         time.Time // zero when the frame is out of date
}

func newViewer(ctx context.Context, options Options) *viewer {
	v := &viewer{ctx: ctx, runs: options.Runs}
	v.stack = []screen{newRunsScreen(v, options.Repo, options.All)}
	if options.Open != "" {
		if summary, err := options.Open.Summary(); err != nil {
			v.footer.fail(err)
		} else {
			v.stack = append(v.stack, v.screenOf(summary))
		}
	}
	return v
}

func (v *viewer) top() screen { return v.stack[len(v.stack)-1] }

func (v *viewer) Init() tea.Cmd { return tea.Batch(v.refresh(), tea.RequestBackgroundColor) }

// sift lets a tick through only if it has brought news, since any message keeps
// the renderer awake for a while.
func (v *viewer) sift(_ tea.Model, msg tea.Msg) tea.Msg {
	now, isTick := msg.(tick)
	if !isTick {
		return msg
	}
	if v.frozen || time.Time(now).Before(v.due) {
		return nil
	}
	if next := v.refresh(); next != nil || v.drawn.IsZero() {
		return then(func() tea.Cmd { return next })
	}
	return nil
}

func (v *viewer) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var next tea.Cmd
	switch msg := msg.(type) {
	case then:
		next = msg()
	case tea.WindowSizeMsg:
		v.width, v.height = msg.Width, msg.Height
	case tea.BackgroundColorMsg:
		v.background = lightBackground
		if msg.IsDark() {
			v.background = darkBackground
		}
	case tea.PasteMsg:
		v.footer.question.add(msg.Content)
	case tea.KeyPressMsg:
		next = v.press(msg)
	}
	v.drawn = time.Time{}
	return v, next
}

func (v *viewer) press(pressed tea.KeyPressMsg) tea.Cmd {
	if pressed.String() == "ctrl+c" {
		return tea.Quit
	}
	v.footer.clear()
	if v.footer.question != nil {
		return v.footer.answer(pressed)
	}
	for _, action := range v.actions() {
		if !action.off && slices.Contains(action.keys, pressed.String()) {
			return action.do()
		}
	}
	return nil
}

func (v *viewer) actions() []action {
	_, helping := v.top().(helpScreen)
	return append(v.top().actions(),
		on("esc left h", "back", v.back).when(len(v.stack) > 1),
		on("p space", "", func() tea.Cmd { v.frozen = !v.frozen; return v.refresh() }),
		on("?", "", v.back).when(helping),
		on("?", "", func() tea.Cmd { return v.open(helpScreen{&pager{}}) }),
		on("ctrl+z", "", func() tea.Cmd { return tea.Suspend }),
		on("q", "", func() tea.Cmd { return tea.Quit }),
	)
}

// refresh brings the screen up to date, and sets the next time to do so.
func (v *viewer) refresh() tea.Cmd {
	changed, live, next := v.top().refresh()
	now := time.Now()
	if changed || live && now.Unix() != v.drawn.Unix() { // its clocks have moved on
		v.drawn = time.Time{}
	}
	pace := idlePace
	if live && changed {
		pace = busyPace
	} else if live {
		pace = livePace
	}
	v.due = now.Add(pace - busyPace/2) // the nearest tick
	return next
}

func (v *viewer) open(s screen) tea.Cmd {
	v.stack = append(v.stack, s)
	return v.refresh()
}

func (v *viewer) back() tea.Cmd {
	v.stack = v.stack[:len(v.stack)-1]
	return v.refresh()
}

// replace swaps a screen for another, if it is still there.
func (v *viewer) replace(old, with screen) tea.Cmd {
	if at := slices.Index(v.stack, old); at >= 0 {
		v.stack[at] = with
	}
	return v.refresh()
}

// meanwhile does slow work while keys are still answered. The work must not touch
// any state; what it returns may.
func (v *viewer) meanwhile(work func() then) tea.Cmd {
	done := make(chan then, 1)
	v.working.Go(func() { done <- work() })
	return func() tea.Msg { return <-done }
}

func (v *viewer) folder(id string) journal.Folder {
	return journal.Folder(filepath.Join(string(v.runs), id))
}

func (v *viewer) screenOf(run journal.Summary) screen {
	if run.Status == journal.Draft {
		return newReviewScreen(v, run)
	}
	return &runScreen{watched: v.watch(run)}
}
