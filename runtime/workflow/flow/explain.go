package flow

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

const maxListedWays = 256

// Explain describes each skill for a person to sign off. It is made from what the
// engine runs, with no model.
func (p *Program) Explain() string {
	var page strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&page, format+"\n", args...) }
	for _, s := range p.skills {
		line("%s\n\nSteps", strings.TrimSuffix(s.Name+": "+s.Description, ": "))
		for _, st := range s.all {
			indent := ""
			if st.within != nil {
				indent = "    "
			}
			line("%s%3d. %s", indent, st.number, st.describe())
		}
		s.explainWays(line)
		for _, st := range s.all {
			if st.changes() {
				s.explainGates(st, line)
			}
		}
		line("")
	}
	return strings.TrimSuffix(page.String(), "\n")
}

func (s *step) describe() string {
	var what string
	switch s.verb {
	case "ask":
		what = fmt.Sprintf("Ask for %s (%s): %q", s.name, s.kind, s.text)
		if s.Choices != nil || s.From != "" {
			what += " Choices: " + cmp.Or(s.From, strings.Join(s.Choices, ", ")) + "."
		}
		if s.Pattern != "" {
			what += " It must match " + s.Pattern + "."
		}
	case "say":
		what = fmt.Sprintf("Say %q", s.text)
	case "chat":
		what = fmt.Sprintf("Let the user talk with a model, which can only read: %q", s.text)
	case "confirm":
		what = fmt.Sprintf("Wait for a yes from %s to %q", cmp.Or(s.By, "the user"), s.text)
	case "repeat":
		what = fmt.Sprintf("For each %s in %s:", s.name, s.From)
	case "do":
		what = "Run " + s.Do + ", which is marked read-only"
		if s.changes() {
			what = "Run " + s.Do + ", which changes something"
		}
		if s.name != "" {
			what += ", and call its result " + s.name
		}
		what += ": " + s.tool.commandLine()
	}
	for _, check := range s.checks {
		what += " It must hold that " + check.text + "."
	}
	if s.when != nil {
		what = "If " + s.When + ": " + what
	}
	return what
}

func (s *skill) explainWays(line func(string, ...any)) {
	var conditions []*condition
	for _, st := range s.all {
		if st.when != nil && !slices.ContainsFunc(conditions, func(c *condition) bool { return c.text == st.When }) {
			conditions = append(conditions, st.when)
		}
	}
	w, err := worldsOf(conditions)
	if err != nil {
		line("\nThe ways through are too many to list: %v.", err)
		return
	}
	holds := map[string]*big.Int{} // by a condition's text
	for _, c := range conditions {
		holds[c.text] = w.meeting(c)
	}
	var ways []int // the first world of each
	seen := map[string]bool{}
	for world := range w.count {
		var answers []byte
		for _, c := range conditions {
			answers = append(answers, byte(holds[c.text].Bit(world)))
		}
		if !seen[string(answers)] {
			seen[string(answers)], ways = true, append(ways, world)
		}
	}
	line("\nWays through: %d. A no ends any of them.", len(ways))
	for i, world := range ways[:min(len(ways), maxListedWays)] {
		line("%3d. %s", i+1, s.describeWay(conditions, func(c *condition) bool { return c != nil && holds[c.text].Bit(world) == 0 }))
	}
	if len(ways) > maxListedWays {
		line("     and %d more", len(ways)-maxListedWays)
	}
}

func (s *skill) describeWay(conditions []*condition, fails func(*condition) bool) string {
	var cases, steps, asks, yeses, runs []string
	for _, c := range conditions {
		cases = append(cases, c.text+": "+show(!fails(c)))
	}
	for _, st := range s.all {
		if slices.ContainsFunc(st.guards(), fails) {
			continue
		}
		steps = append(steps, strconv.Itoa(st.number))
		switch st.verb {
		case "ask":
			asks = append(asks, st.name)
		case "confirm":
			yeses = append(yeses, cmp.Or(st.By, "the user"))
		case "do":
			runs = append(runs, st.Do)
		}
	}
	list := func(items []string) string { return cmp.Or(strings.Join(items, ", "), "none") }
	return fmt.Sprintf("%s\n     steps %s; asks %s; a yes from %s; runs %s", cmp.Or(strings.Join(cases, "; "), "always"), list(steps), list(asks), list(yeses), list(runs))
}

func (s *skill) explainGates(do *step, line func(string, ...any)) {
	line("\nBefore %s (step %d) runs", do.Do, do.number)
	for _, guard := range do.guards() {
		if guard != nil {
			line("  - %s.", guard.text)
		}
	}
	for _, st := range s.all[:do.number-1] {
		if st.within != nil && st.within != do.within || st.verb != "confirm" && !st.isSecret() && len(st.checks) == 0 {
			continue
		}
		prefix := "  - "
		if skipped, err := possible(do.guards(), []*condition{st.when}); skipped || err != nil {
			prefix += "If " + st.When + ": "
		}
		switch {
		case slices.Contains(do.gates, st):
			line("%s%s said yes to %q, and was shown these inputs (step %d).", prefix, cmp.Or(st.By, "the user"), st.text, st.number)
		case st.verb == "confirm":
			line("%s%s said yes to %q (step %d).", prefix, cmp.Or(st.By, "the user"), st.text, st.number)
		case st.isSecret():
			line("%sthe user entered the secret %s (step %d).", prefix, st.name, st.number)
		}
		for _, check := range st.checks {
			line("%s%s (step %d).", prefix, check.text, st.number)
		}
	}
	for _, name := range sortedKeys(do.With) {
		origin := strconv.Quote(do.With[name])
		for _, from := range do.reads {
			if slices.ContainsFunc(placeholders(do.With[name]), func(path string) bool { return rootOf(path) == from.name }) && !strings.Contains(origin, from.origin()) {
				origin += ", " + from.origin()
			}
		}
		line("  - Input %s is %s.", name, origin)
	}
	line("  - It has not been started before, in this run at this step.")
}

func (s *step) origin() string {
	who := "by the user, or by a model from the user's words"
	switch {
	case s.verb == "do":
		return fmt.Sprintf("the result of %s at step %d", s.Do, s.number)
	case s.verb == "repeat":
		return "an item of " + s.From
	case s.isSecret() || s.kind == YesNo:
		who = "by the user alone"
	case s.decisive:
		who = "only with a value that the user typed"
	}
	return fmt.Sprintf("answered at step %d %s", s.number, who)
}
