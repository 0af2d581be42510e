package report

// This file puts the outcome into words once, so that no format can call a
// scan clean when another calls it incomplete.

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"canvass/internal/words"
	"canvass/scan/rules"
)

// tone is how a statement should feel: its colour, where there is colour.
type tone string

const (
	neutral tone = "neutral"
	good    tone = "good"
	caution tone = "caution"
	bad     tone = "bad"
)

// fact is one labelled line of a report's summary.
type fact struct {
	Label string `json:"label"`
	Text  string `json:"text"`
	Tone  tone   `json:"tone"`
}

// headline is the outcome in a few words. It holds no untrusted text.
type headline struct {
	Text  string `json:"text"`
	SoFar string `json:"soFar,omitempty"` // what an incomplete scan has found
	Tone  tone   `json:"tone"`
}

func headlineOf(r *Report) headline {
	found := ""
	if fresh, _ := splitByAge(r); len(fresh) > 0 {
		found = words.Count(len(fresh), findingNoun(r)) + ": " + bySeverity(fresh)
	}
	if waiting := len(pendingDismissals(r)); waiting > 0 {
		found = join("; ", found, words.Count(waiting, "dismissal")+" awaiting approval")
	}
	mood := caution
	if len(r.Gate.Failing) > 0 {
		mood = bad
	}
	reviewed := r.Coverage.Reviewed + r.Coverage.Cached
	switch {
	case !r.Complete:
		return headline{shortfall(r), prefixed("So far, ", found), mood}
	case found != "":
		return headline{Text: found, Tone: mood}
	case r.Scope.Filter != "":
		return headline{Text: "The filter keeps no " + findingNoun(r), Tone: mood}
	case r.Scope.Base != "" && (reviewed > 0 || r.Coverage.Alerts != nil):
		return headline{Text: "No new findings", Tone: good}
	case reviewed == 0 && r.Coverage.Alerts != nil:
		return headline{Text: "No findings in " + words.Count(r.Coverage.Alerts.Imported, "alert"), Tone: good}
	case r.Coverage.Sites == 0:
		return headline{Text: "Nothing reviewed: no rule selected any code", Tone: caution}
	case reviewed == 0:
		return headline{Text: "Nothing reviewed: no site is in scope", Tone: caution}
	}
	return headline{Text: "No findings in " + words.Count(reviewed, "site"), Tone: good}
}

func findingNoun(r *Report) string {
	if r.Scope.Base != "" {
		return "new finding"
	}
	return "finding"
}

// shortfall says why a report is incomplete.
func shortfall(r *Report) string {
	var missing []string
	unplaced := r.Coverage.Alerts.unplaced()
	if unplaced > 0 {
		missing = append(missing, words.Count(unplaced, "alert")+" not placed")
	}
	if n := len(r.Coverage.Unreviewed) - unplaced; n > 0 {
		missing = append(missing, fmt.Sprintf("%s of %s not reviewed", words.Number(n), words.Count(r.Coverage.Sites-r.Coverage.OutOfScope-unplaced, "site")))
	}
	if n := len(r.Coverage.Unrated); n > 0 {
		missing = append(missing, words.Count(n, "file")+" not fully skimmed")
	}
	if n := len(unverified(r)); n > 0 {
		missing = append(missing, words.Count(n, "finding")+" not verified")
	}
	if len(missing) == 0 {
		return "Incomplete: some code was not reviewed"
	}
	return "Incomplete: " + strings.Join(missing, ", ")
}

func bySeverity(findings []*Finding) string {
	if len(findings) == 1 {
		return string(findings[0].Severity)
	}
	counts := map[rules.Severity]int{}
	for _, f := range findings {
		counts[f.Severity]++
	}
	var all []tally
	for _, severity := range []rules.Severity{rules.Critical, rules.High, rules.Medium, rules.Low} {
		all = append(all, tally{counts[severity], string(severity)})
	}
	return tallies(all...)
}

// facts are the scope, coverage, cost and gate.
func facts(r *Report) []fact {
	agent := ""
	if r.Run.Agent != "none" {
		agent = join(" ", r.Run.Agent, r.Run.Model)
	}
	return withoutEmpty(
		fact{"Scan", join(" · ", strings.Join(r.Scans, ", "), scopeText(r.Scope), agent, words.Duration(time.Duration(r.Run.Seconds*float64(time.Second)))), neutral},
		fact{"Coverage", coverageText(r.Coverage), neutral},
		fact{"Alerts", alertsText(r), neutral},
		fact{"Source", r.Coverage.Source.Text(), neutral},
		fact{"Skim", r.Coverage.Source.Warning(), caution},
		fact{"Skipped", skippedText(r.Coverage.Skipped), neutral},
		fact{"Cost", costText(r.Usage), neutral},
		gateFact(r),
	)
}

func withoutEmpty(all ...fact) []fact {
	return slices.DeleteFunc(all, func(f fact) bool { return f.Text == "" })
}

func scopeText(s Scope) string {
	return join(", ", prefixed("commit ", shortCommit(s.Rev)), prefixed("only ", s.Path), s.Narrowing(), prefixed("changes since ", shortCommit(s.Base)), prefixed("part ", s.Part), prefixed("only findings ", s.Filter))
}

func coverageText(c Coverage) string {
	return join(": ", words.Count(c.Sites, "site")+" in "+words.Count(c.Files, "file"), tallies(
		tally{c.Reviewed, "reviewed"},
		tally{c.Cached, "cached"},
		tally{c.OutOfScope, "out of scope"},
		tally{len(c.Waived), "waived"},
		tally{len(c.Unreviewed), "not reviewed"},
	))
}

func skippedText(skipped []Place) string {
	if len(skipped) == 0 {
		return ""
	}
	var counts []tally
	groups, _ := first(byReason(skipped), maxReasons)
	others := len(skipped)
	for _, group := range groups {
		counts = append(counts, tally{len(group.Places), group.Reason})
		others -= len(group.Places)
	}
	return words.Count(len(skipped), "file") + ": " + tallies(append(counts, tally{others, "for other reasons"})...)
}

// costText never shows an unknown cost as zero, nor a part as the total.
func costText(u Spending) string {
	if u.Agents == 0 && u.InputTokens == 0 && u.Unreported == 0 {
		return "nothing: no agent ran"
	}
	price := "unknown"
	switch {
	case u.USD != nil && u.Unreported == 0:
		price = words.Dollars(*u.USD)
	case u.USD != nil && *u.USD > 0:
		price = "at least " + words.Dollars(*u.USD)
	}
	silent := ""
	if u.Unreported > 0 {
		silent = words.Number(u.Unreported) + " reported no usage"
	}
	return join(" · ", price, join(", ", words.Count(u.Agents, "agent"), silent), tokensText(u.InputTokens, u.OutputTokens))
}

func tokensText(in, out int64) string {
	if in == 0 && out == 0 {
		return ""
	}
	return words.Number(in) + " tokens in, " + words.Number(out) + " out"
}

func gateFact(r *Report) fact {
	noun := findingNoun(r)
	threshold := " at or above " + string(r.Gate.FailOn)
	switch {
	case len(r.Gate.Failing) > 0:
		return fact{"Gate", "failed: " + words.Count(len(r.Gate.Failing), noun) + threshold, bad}
	case r.Gate.FailOn == rules.None || r.Gate.FailOn == "":
		return fact{"Gate", "off; --fail-on sets one", neutral}
	case !r.Complete:
		return fact{"Gate", "undecided: the scan is incomplete", caution}
	}
	return fact{"Gate", "passed: no " + noun + threshold, good}
}

const connectModel = "Connect a model to review the rest: set ANTHROPIC_API_KEY or OPENAI_API_KEY, or choose one with --agent."

// remedy says how to complete an incomplete report.
func remedy(r *Report) string {
	switch {
	case r.Complete:
		return ""
	case r.Run.Agent == "none":
		return connectModel
	case r.Coverage.Alerts.unplaced() > 0:
		return scanAgain
	case slices.ContainsFunc(r.Coverage.Unreviewed, wouldFailAgain), slices.ContainsFunc(r.Coverage.Unrated, wouldFailAgain):
		return "Fix what the error names, then run the command again: it pays only for what is missing."
	}
	return "Run the same command again: it pays only for what is missing."
}

// wouldFailAgain knows the failures that no second try cures by the kind that starts their reason.
func wouldFailAgain(place Place) bool {
	kind, _, _ := strings.Cut(place.Reason, ": ")
	return kind == "auth" || kind == "model"
}

// step is a command to run next.
type step struct{ Command, Purpose string }

var approveStep = step{"--accept-dismissals", "approve this change's dismissals"}

func nextSteps(r *Report) []step {
	var steps []step
	if fresh, older := splitByAge(r); len(fresh)+len(older) > 0 {
		id := append(fresh, older...)[0].ID
		steps = append(steps, step{"canvass explain " + id, "see how it was found"})
		if !r.Gate.NoDismissals {
			steps = append(steps, step{"canvass dismiss " + id + ` --reason "…"`, "let it stand"})
		}
	}
	if len(pendingDismissals(r)) > 0 {
		steps = append(steps, approveStep)
	}
	return steps
}
