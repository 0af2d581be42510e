package loop

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"canvass/internal/yamlfile"
	"canvass/runtime"
)

// Budget is what a file asks to spend at most, over all of a loop's runs.
type Budget struct {
	USD    *float64 `yaml:"usd"`
	Tokens *int64   `yaml:"tokens"`
	Agents *int     `yaml:"agents"`
}

// within is a loop's budget: what the flags give, or else the user's usual caps,
// lowered by the file. The warnings name what the file asked for beyond those.
func (b Budget) within(given, user runtime.Budget) (budget runtime.Budget, warnings []string) {
	usual := runtime.DefaultCaps.Set(user)
	budget.USD = cmp.Or(given.USD, lower(b.USD, usual.USD, "usd", &warnings), &usual.USD)
	budget.Tokens = cmp.Or(given.Tokens, lower(b.Tokens, usual.UnpricedTokens, "tokens", &warnings), user.Tokens)
	budget.Agents = cmp.Or(given.Agents, lower(b.Agents, usual.UnreportedAgents, "agents", &warnings), user.Agents)
	return budget, warnings
}

func lower[T int | int64 | float64](asked *T, usual T, unit string, warnings *[]string) *T {
	if asked == nil || *asked <= usual {
		return asked
	}
	*warnings = append(*warnings, fmt.Sprintf("a file cannot raise a cap, so its budget of %v %s counts only as %v; --max-%[2]s sets any", *asked, unit, usual))
	return &usual
}

// Period is how often a budget is renewed: "day", "week", "month", or "" for never.
type Period string

func (p Period) check() error {
	if periods := []string{"day", "week", "month"}; p != "" && !slices.Contains(periods, string(p)) {
		return fmt.Errorf("unknown period %q; %s", p, yamlfile.Suggest(string(p), periods))
	}
	return nil
}

// period is the calendar's day, week or month that holds now, in the trigger's zone.
func (l *Loop) period(now time.Time) (start, end time.Time) {
	zone, _ := l.Trigger.location() // it was checked when the loop was added
	first := wallClock(now.In(zone)).Truncate(24 * time.Hour)
	var next time.Time
	switch l.Per {
	case "":
		return time.Time{}, time.Time{}
	case "day":
		next = first.AddDate(0, 0, 1)
	case "week":
		first = first.AddDate(0, 0, -(int(first.Weekday())+6)%7) // Monday
		next = first.AddDate(0, 0, 7)
	default:
		first = first.AddDate(0, 0, 1-first.Day())
		next = first.AddDate(0, 1, 0)
	}
	return firstShowing(first, zone), firstShowing(next, zone)
}
