package alert

// This file reads what a result says: its rule, its severity and its message.

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"canvass/internal/lazy"
	"canvass/scan/finding"
	"canvass/scan/rules"
)

const (
	maxRuleBytes = 2000 // of a rule's text
	maxCWEs      = 32   // of a rule
)

var (
	notInID     = lazy.Regexp(`[^\pL\pN_./@-]+`)
	cweTag      = lazy.Regexp(`(?i)\bcwe[-:/ ]*(\d{1,4})\b`)
	placeholder = lazy.Regexp(`\{\{|\}\}|\{\d+\}`)

	// A link to a related location, and Semgrep's line number in a step's note.
	link       = lazy.Regexp(`\[((?:\\.|[^\]\\])*)\]\(\d+\)`)
	lineNumber = lazy.Regexp(` @ '[^']*:\d+'$`)
)

// descriptors finds a run's rules by id, in the driver and in its extensions.
func (run *sarifRun) descriptors() map[string]*descriptor {
	byID := map[string]*descriptor{}
	for _, c := range append(run.Tool.Extensions, run.Tool.Driver) {
		for i := range c.Rules {
			byID[c.Rules[i].ID] = &c.Rules[i]
		}
	}
	return byID
}

// ruleID trusts an index only if there is no id, since some tools let it go stale.
func (run *sarifRun) ruleID(r *result) string {
	list := run.Tool.Driver.Rules
	if at := given(r.Rule.ToolComponent.Index); at >= 0 && at < len(run.Tool.Extensions) {
		list = run.Tool.Extensions[at].Rules
	}
	if at := given(r.Rule.Index, r.RuleIndex); at >= 0 && at < len(list) {
		return cmp.Or(r.RuleID, r.Rule.ID, list[at].ID)
	}
	return cmp.Or(r.RuleID, r.Rule.ID)
}

// cleanID makes a name one word, as a prompt and a canvass:ignore comment need it.
func cleanID(name, otherwise string) string {
	return cmp.Or(strings.Trim(notInID().ReplaceAllString(finding.Prose(name, finding.MaxTitleBytes), "-"), "-"), otherwise)
}

func oneLine(text string, limit int) string {
	return finding.Prose(strings.Join(strings.Fields(text), " "), limit)
}

func (d *descriptor) rule(id string) rules.Rule {
	rule := rules.Rule{ID: cleanID(id, "alert"), Severity: d.severity(&result{}), CWE: append(d.cwes(), 0)[0]}
	if rules.IsGeneral(rule.ID) {
		rule.ID += "-alert"
	}
	if short := d.ShortDescription.Text; id == "" || !strings.HasSuffix(short, id) { // Semgrep's only repeats the id
		rule.Title = oneLine(short, finding.MaxTitleBytes)
	}
	rule.Ask = oneLine(cmp.Or(d.FullDescription.Text, d.Help.Text, rule.Title, "The scanner does not describe this rule."), maxRuleBytes)
	return rule
}

// cwes are the weaknesses that the rule names, the main one first.
func (d *descriptor) cwes() (numbers []int) {
	said := fmt.Sprint(d.Properties.CWE, " ", d.Properties.Tags)
	for _, related := range d.Relationships {
		said += fmt.Sprintf(" %s %s", related.Target.ToolComponent.Name, related.Target.ID)
	}
	for _, match := range cweTag().FindAllStringSubmatch(said, maxCWEs) {
		number, _ := strconv.Atoi(match[1]) // it is a few digits
		numbers = append(numbers, number)
	}
	return numbers
}

// severity takes a score in GitHub's bands, else a severity by name, else the level.
func (d *descriptor) severity(r *result) rules.Severity {
	for _, said := range []any{r.Properties.Score, d.Properties.Score, r.Properties.Severity} {
		if named, err := rules.ParseSeverity(fmt.Sprint(said)); err == nil && named != rules.None {
			return named
		}
		switch score, _ := strconv.ParseFloat(fmt.Sprint(said), 64); {
		case score >= 9:
			return rules.Critical
		case score >= 7:
			return rules.High
		case score >= 4:
			return rules.Medium
		case score > 0:
			return rules.Low
		}
	}
	switch strings.ToLower(cmp.Or(r.Level, d.DefaultConfiguration.Level)) {
	case "error":
		return rules.High
	case "note", "none":
		return rules.Low
	}
	return rules.Medium
}

// text fills in a message's arguments, and keeps only the words of its links.
func (d *descriptor) text(m message) string {
	text := cmp.Or(m.Text, d.MessageStrings[m.ID].Text)
	room := finding.MaxProseBytes
	if len(m.Arguments) > 0 {
		text = placeholder().ReplaceAllStringFunc(text, func(found string) string {
			at, err := strconv.Atoi(found[1 : len(found)-1])
			if err != nil {
				return found[1:]
			} else if at >= len(m.Arguments) || room < 0 {
				return found
			}
			room -= len(m.Arguments[at])
			return m.Arguments[at]
		})
	}
	lines := strings.Split(link().ReplaceAllString(text, "$1"), "\n")
	return strings.Join(slices.Compact(lines), "\n") // CodeQL says the same of each flow
}

// suppression is why a person has silenced the result in its tool, or "". One that
// has been rejected, or waits for review, silences nothing.
func (r *result) suppression(tool string) (reason string) {
	for _, s := range r.Suppressions {
		if status := cmp.Or(s.Status, s.State); status != "" && status != "accepted" {
			return ""
		}
		reason = strings.TrimSuffix("Suppressed in "+tool+": "+strings.TrimSpace(s.Justification), ": ")
	}
	return reason
}
