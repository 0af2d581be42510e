package flow

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

const maxListedWays = 256

// Explain describes each skill for a person to sign off. It is made from what the
// engine runs, with no model.
func (p *Program) Explain() string {
	var page strings.Builder
	for _, sk := range p.skills {
		fmt.Fprintf(&page, "%s\n\nSteps\n", strings.TrimSuffix(sk.Name+": "+sk.Description, ": "))
		for _, s := range sk.all {
			if s.parent != nil {
				page.WriteString("    ")
			}
			fmt.Fprintf(&page, "%3d. %s\n", s.number, s.describe())
		}
		sk.explainWays(&page)
		for _, s := range sk.all {
			if s.changes() {
				sk.explainChange(&page, s)
			}
		}
		page.WriteString("\n")
	}
	return strings.TrimSuffix(page.String(), "\n")
}

func (s *step) describe() (what string) {
	if s.when != nil {
		what = "If " + s.When + ": "
	}
	switch s.verb {
	case "ask":
		what += fmt.Sprintf("Ask for %s (%s): %q", s.name, s.Type, s.text)
		if s.hasChoices() {
			what += " Choices: " + cmp.Or(s.From, strings.Join(s.Choices, ", ")) + "."
		}
		if s.Pattern != nil {
			what += " It must match " + s.Pattern.text + "."
		}
	case "say":
		what += fmt.Sprintf("Say %q", s.text)
	case "chat":
		what += fmt.Sprintf("Let the user talk with a model, which can only read: %q", s.text)
	case "confirm":
		what += fmt.Sprintf("Wait for a yes from %s to %q", s.confirmer(), s.text)
	case "repeat":
		what += fmt.Sprintf("For each %s in %s:", s.name, s.From)
	case "do":
		effect := "is marked read-only"
		if s.changes() {
			effect = "changes something"
		}
		if s.name != "" {
			effect += ", and call its result " + s.name
		}
		what += fmt.Sprintf("Run %s, which %s: %s", s.Do, effect, s.tool.commandLine())
	}
	for _, check := range s.checks {
		what += " It must hold that " + check.text + "."
	}
	return what
}

// explainWays lists each combination of the `when` conditions that can occur.
func (sk *skill) explainWays(page io.Writer) {
	var conditions []*condition
	for _, s := range sk.all {
		if s.when != nil && !slices.ContainsFunc(conditions, func(c *condition) bool { return c.text == s.When }) {
			conditions = append(conditions, s.when)
		}
	}
	table, err := newTruthTable(conditions)
	if err != nil {
		fmt.Fprintf(page, "\nThe ways through are too many to list: %v.\n", err)
		return
	}
	ways := make([]string, table.rows) // for each case, "0" or "1" for each condition
	for _, c := range conditions {
		column := c.formula(table)
		for row := range ways {
			ways[row] += strconv.Itoa(int(column.Bit(row)))
		}
	}
	ways = distinct(ways)
	fmt.Fprintf(page, "\nWays through: %d. A no ends any of them.\n", len(ways))
	for i, way := range ways[:min(len(ways), maxListedWays)] {
		fmt.Fprintf(page, "%3d. %s\n", i+1, sk.describeWay(conditions, way))
	}
	if len(ways) > maxListedWays {
		fmt.Fprintf(page, "     and %d more\n", len(ways)-maxListedWays)
	}
}

func (sk *skill) describeWay(conditions []*condition, way string) string {
	var outcomes, steps []string
	fails := map[string]bool{}
	for i, c := range conditions {
		fails[c.text] = way[i] == '0'
		outcomes = append(outcomes, c.text+": "+show(!fails[c.text]))
	}
	byVerb := map[string][]string{}
	for _, s := range sk.all {
		if !slices.ContainsFunc(s.guards(), func(c *condition) bool { return fails[c.text] }) {
			steps = append(steps, strconv.Itoa(s.number))
			byVerb[s.verb] = append(byVerb[s.verb], cmp.Or(s.Do, s.name, s.confirmer()))
		}
	}
	list := func(items []string) string { return cmp.Or(strings.Join(items, ", "), "none") }
	return fmt.Sprintf("%s\n     steps %s; asks %s; a yes from %s; runs %s",
		cmp.Or(strings.Join(outcomes, "; "), "always"), list(steps), list(byVerb["ask"]), list(byVerb["confirm"]), list(byVerb["do"]))
}

// explainChange lists what must hold before a changing tool runs.
func (sk *skill) explainChange(page io.Writer, do *step) {
	fmt.Fprintf(page, "\nBefore %s (step %d) runs\n", do.Do, do.number)
	for _, guard := range do.guards() {
		fmt.Fprintf(page, "  - %s.\n", guard.text)
	}
	for _, s := range sk.all[:do.number-1] {
		if s.parent != nil && s.parent != do.parent {
			continue
		}
		for _, ensured := range s.ensures(do) {
			if always, _ := implies(do.guards(), s.when); !always { // too many cases count as not always
				ensured = "If " + s.When + ": " + ensured
			}
			fmt.Fprintf(page, "  - %s (step %d).\n", ensured, s.number)
		}
	}
	for _, name := range sortedKeys(do.With) {
		origins := []string{strconv.Quote(string(do.With[name]))}
		for _, from := range do.reads {
			if slices.ContainsFunc(do.With[name].paths(), func(path string) bool { return nameOf(path) == from.name }) {
				origins = append(origins, from.origin())
			}
		}
		fmt.Fprintf(page, "  - Input %s is %s.\n", name, strings.Join(distinct(origins), ", "))
	}
	fmt.Fprintln(page, "  - It has not been started before, in this run at this step.")
}

// ensures lists what a later step can count on, once this one has been passed.
func (s *step) ensures(later *step) (ensured []string) {
	switch {
	case slices.Contains(s.covers, later):
		ensured = []string{fmt.Sprintf("%s said yes to %q, and was shown these inputs", s.confirmer(), s.text)}
	case s.verb == "confirm":
		ensured = []string{fmt.Sprintf("%s said yes to %q", s.confirmer(), s.text)}
	case s.isSecret():
		ensured = []string{"the user entered the secret " + s.name}
	}
	return append(ensured, sortedKeys(s.Check)...)
}

// origin says where the step's value comes from.
func (s *step) origin() string {
	who := "by the user, or by a model from the user's words"
	switch {
	case s.verb == "do":
		return fmt.Sprintf("the result of %s at step %d", s.Do, s.number)
	case s.verb == "repeat":
		return "an item of " + s.From
	case s.needsPerson():
		who = "by the user alone"
	case s.decisive:
		who = "only with a value that the user typed"
	}
	return fmt.Sprintf("answered at step %d %s", s.number, who)
}
