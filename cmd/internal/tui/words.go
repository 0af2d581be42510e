package tui

import (
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"canvass/internal/words"
	"canvass/journal"
	"canvass/scan/rules"
)

const unknown = "unknown"

// mark is a status's sign and colour. Runs and calls share most of their statuses.
func mark[Status journal.Status | journal.CallStatus](status Status) span {
	switch string(status) {
	case string(journal.Running):
		return cyan.of("●")
	case string(journal.Completed), string(journal.Done):
		return green.of("✓")
	case string(journal.Failed):
		return red.of("✗")
	case string(journal.Reused):
		return blue.of("↺")
	case string(journal.Queued):
		return faint.of("○")
	case string(journal.Draft):
		return magenta.of("◇")
	case string(journal.Paused):
		return yellow.of("‖")
	case string(journal.Stopped), string(journal.Interrupted):
		return yellow.of("■")
	case string(journal.Incomplete), string(journal.Blocked):
		return yellow.of("!")
	}
	return plain.of("•")
}

func marked[Status journal.Status | journal.CallStatus](status Status) span {
	sign := mark(status)
	return sign.ink.f("%s %s", sign.text, status)
}

func severityInk(severity rules.Severity) ink {
	switch severity {
	case rules.Critical:
		return red | bold
	case rules.High:
		return red
	case rules.Medium:
		return yellow
	}
	return blue
}

func fraction(c journal.Counts) string {
	return words.Number(c.Answered()) + "/" + words.Number(c.Total())
}

// counted is a number of something, or nothing if there is none.
func counted(i ink, n int, what string) span {
	if n == 0 {
		return span{}
	}
	return i.inline(words.Number(n) + " " + what)
}

// silent reports whether agents are at work, and none has yet said what it uses.
func silent(s journal.Summary) bool { return s.Calls.Running > 0 && s.Usage.Tokens() == 0 }

// runTokens is a lower bound if some agent did not say what it used.
func runTokens(s journal.Summary) string {
	switch {
	case s.Calls.Unreported == 0 && !silent(s):
		return words.Short(s.Usage.Tokens())
	case s.Usage.Tokens() == 0:
		return "?"
	}
	return "≥" + words.Short(s.Usage.Tokens())
}

func runCost(s journal.Summary) string {
	if usd := s.USD(); usd != nil && !silent(s) {
		return words.Dollars(*usd)
	}
	return unknown
}

func runTime(s journal.Summary) string {
	switch {
	case s.Status == journal.Draft:
		return ""
	case s.Status.Live():
		return words.Duration(s.Took().Truncate(time.Second))
	}
	return words.Duration(s.Took())
}

func callTime(call *journal.Call) string {
	if call.Status == journal.Working {
		return words.Duration(time.Since(call.Started).Truncate(time.Second)) // the screen is redrawn for whole seconds
	}
	return words.Took(call.Started, call.Ended)
}

// startedAt is the time of day for today, and otherwise the day.
func startedAt(t time.Time) string {
	if t = t.Local(); t.Format(time.DateOnly) == time.Now().Format(time.DateOnly) {
		return t.Format("15:04")
	}
	return t.Format("Jan 2")
}

// brief is a tool call without the names and quotes of its arguments.
func brief(call string) string {
	name, args, _ := strings.Cut(call, " ")
	if !strings.HasPrefix(args, "{") || !gjson.Valid(args) {
		return call
	}
	for _, value := range gjson.Get(args, "@values").Array() {
		name += " " + value.String()
	}
	return name
}
