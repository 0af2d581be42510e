package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	"canvass/internal/inert"
	"canvass/internal/words"
	"canvass/journal"
)

const (
	barCells    = 20
	logInterval = 15 * time.Second
)

// progress keeps one line up to date at a terminal, and in a log writes one now and then.
type progress struct {
	phase        string
	since, shown time.Time // when the phase began, and when a line was last logged
	drawn        bool
}

func (p *progress) show(summary journal.Summary) {
	now := time.Now()
	if p.since.IsZero() {
		p.since, p.shown = now, now
	}
	if summary.Phase != p.phase {
		p.phase, p.since = summary.Phase, now
	}
	live := drawsInPlace()
	line := []rune(inert.Line(progressLine(summary, now.Sub(p.since), live)))
	if live {
		p.drawn = true
		fmt.Fprint(os.Stderr, "\r", string(line[:min(len(line), max(1, styleOf(os.Stderr).Width-1))]), "\x1b[K")
	} else if now.Sub(p.shown) >= logInterval {
		p.shown = now
		tell("%s", string(line))
	}
}

// clear takes the line away, to make room for another.
func (p *progress) clear() {
	if p.drawn {
		p.drawn = false
		fmt.Fprint(os.Stderr, "\r\x1b[K")
	}
}

func progressLine(s journal.Summary, elapsed time.Duration, withBar bool) string {
	parts := []string{s.Phase}
	if work := s.Work; work.Done < work.Total {
		if withBar {
			filled := barCells * work.Done / work.Total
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
