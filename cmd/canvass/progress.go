package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"canvass/internal/app"
	"canvass/internal/inert"
	"canvass/internal/words"
	"canvass/journal"
)

const barCells = 20

// showProgress keeps one line up to date at a terminal, and in a log writes one
// now and then. It has cleaned up once stop returns.
func showProgress(log *journal.Writer) (stop func()) {
	live := drawsInPlace()
	interval := 15 * time.Second
	if live {
		interval = 100 * time.Millisecond
	}
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		var phase string
		since := time.Now()
		for ticks := time.Tick(interval); ; {
			select {
			case <-stopping:
				if live {
					fmt.Fprint(os.Stderr, "\r\x1b[K")
				}
				return
			case <-ticks:
			}
			summary := log.Summary()
			if summary.Phase != phase {
				phase, since = summary.Phase, time.Now().Add(-interval)
			}
			line := []rune(inert.Line(progressLine(summary, time.Since(since), live)))
			if live {
				fmt.Fprint(os.Stderr, "\r", string(line[:min(len(line), max(1, styleOf(os.Stderr).Width-1))]), "\x1b[K")
			} else {
				tell("%s", string(line))
			}
		}
	}()
	return func() {
		close(stopping)
		<-stopped
	}
}

func progressLine(s journal.Summary, elapsed time.Duration, withBar bool) string {
	parts := []string{s.Phase}
	if work := s.Work; work.Done < work.Total {
		if filled := barCells * work.Done / work.Total; withBar {
			parts[0] += " " + strings.Repeat("█", filled) + strings.Repeat("░", barCells-filled)
		}
		parts[0] += fmt.Sprintf(" %d/%d %s", work.Done, work.Total, work.Unit)
		if work.Done > 0 {
			left := elapsed / time.Duration(work.Done) * time.Duration(work.Total-work.Done)
			parts = append(parts, words.Duration(left.Round(time.Second))+" left")
		}
	}
	parts = append(parts, fmt.Sprintf("%d running", s.Calls.Running))
	if s.Calls.Failed > 0 {
		parts = append(parts, fmt.Sprintf("%d failed", s.Calls.Failed))
	}
	if s.Usage.Tokens() > 0 {
		parts = append(parts, costOf(s))
	}
	return strings.TrimPrefix(strings.Join(parts, " · "), " · ")
}

// costOf never shows an unknown cost as none.
func costOf(s journal.Summary) string {
	switch usd := s.USD(); {
	case usd != nil:
		return words.Dollars(*usd)
	case s.Calls.Unreported > 0:
		return "unknown"
	}
	return words.Tokens(s.Usage.Tokens())
}

// showLog writes a workflow's line in place of the progress line, which is drawn again below it.
func showLog(line string) {
	if drawsInPlace() {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
	}
	tell("%s", line)
}

func introduce(c *cli.Context, w *app.Workspace) {
	tell("%s", w.Intro())
	w.Run.OnWarning(showLog)
	if w.Run.Agent().Attended && !c.Bool("dry-run") {
		tell("tasks wait for you: take them with `canvass work next`")
	}
	for _, warning := range w.Warnings {
		tell("%s", warning)
	}
}
