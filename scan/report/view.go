package report

// This file hands the text report's words to viewers, which lay them out themselves.

import (
	"slices"
	"strconv"
	"strings"

	"canvass/internal/words"
)

// View words a report's outcome and its findings.
type View struct {
	report  *Report
	failing map[string]bool
	past    bool // it is news that a finding is new
}

// NewView returns the view of a report, which must not change afterwards.
func NewView(r *Report) View { return View{r, failingIDs(r), hasPast(r) || r.Scope.Base != ""} }

// HistoryView words findings that come from a history, and so have no report.
func HistoryView() View { return View{report: &Report{}, past: true} }

// Outcome is all that the text report says besides its findings and its chart.
type Outcome struct {
	Headline headline    `json:"headline"`
	Changes  string      `json:"changes,omitempty"` // since the last scan
	Summary  string      `json:"summary,omitempty"`
	Gaps     []fact      `json:"gaps,omitempty"` // what was left out, and why
	Notices  []string    `json:"notices,omitempty"`
	Facts    []fact      `json:"facts"`
	Remedy   string      `json:"remedy,omitempty"`
	Chains   []chainView `json:"chains,omitempty"`
}

type chainView struct {
	Chain
	Steps []chainStep `json:"steps"`
}

type chainStep struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	Place string `json:"place"`
}

// Outcome words the scan as a whole.
func (v View) Outcome() Outcome {
	r := v.report
	o := Outcome{Headline: headlineOf(r), Changes: changesText(r), Summary: r.Summary, Notices: r.Notices, Facts: facts(r), Remedy: remedy(r)}
	for _, g := range append(gaps(r.Coverage), changedGap(r.Coverage)) {
		groups, rest := first(g.Groups(), maxReasons)
		for _, group := range groups {
			o.Gaps = append(o.Gaps, fact{g.Title, join(" · ", words.Count(len(group.Places), g.Noun), clip(group.Reason, 300), group.examples()), g.Tone})
		}
		if rest > 0 {
			o.Gaps = append(o.Gaps, fact{g.Title, "and " + words.Count(rest, "more reason"), g.Tone})
		}
	}
	o.Gaps = append(o.Gaps, withoutEmpty(fact{"Blind spots", noRuleText(r.Coverage), caution})...)
	for _, chain := range attacks(r) {
		shown := chainView{Chain: chain.Chain}
		for _, f := range chain.Steps {
			shown.Steps = append(shown.Steps, chainStep{f.ID, f.Title, location(f.Path, f.Line)})
		}
		o.Chains = append(o.Chains, shown)
	}
	return o
}

// Standing is a finding with the state under which a viewer lists it.
type Standing struct {
	*Finding
	State State
}

// StateRefuted is only ever a [Standing]'s. No history has it.
const StateRefuted State = "refuted"

// Findings returns every finding of the report, the most urgent first. With a base, one is
// new only if it is new in the change, and a dismissal that awaits approval settles nothing.
func (v View) Findings() (all []Standing) {
	r := v.report
	open := alerts(r)
	if hasPast(r) {
		slices.SortStableFunc(open, byNews)
	}
	for _, f := range open {
		state := f.State
		if isOlder(r, f) {
			state = StatePersisting
		} else if !state.IsOpen() || r.Scope.Base != "" && state == StatePersisting {
			state = StateNew
		}
		all = append(all, Standing{f, state})
	}
	add := func(state State, findings []*Finding) {
		for _, f := range findings {
			all = append(all, Standing{f, state})
		}
	}
	add(StateDismissed, where(r.Dismissed, func(f *Finding) bool { return !pending(f) }))
	add(StateDismissed, where(r.Intended, every))
	add(StateFixed, where(r.Fixed, every))
	add(StateRefuted, where(r.Refuted, every))
	return all
}

// Mark is a word or two that go beside a finding's title.
type Mark struct {
	Text string `json:"text"`
	Tone tone   `json:"tone"`
}

// Marks say how a finding differs from one that is confirmed, open and known.
func (v View) Marks(s Standing) (marks []Mark) {
	add := func(applies bool, text string, t tone) {
		if applies {
			marks = append(marks, Mark{text, t})
		}
	}
	if !s.State.IsOpen() {
		add(s.State == StateDismissed && s.Status == Intended, string(Intended), neutral)
		add(s.State == StateFixed, string(StateFixed), good)
		add(len(marks) == 0, string(s.State), neutral)
		return marks
	}
	add(pending(s.Finding), "dismissal awaits approval", caution)
	add(v.failing[s.ID], "fails the gate", bad)
	add(v.past && s.State != StatePersisting, string(s.State), caution)
	add(isOlder(v.report, s.Finding), "older than this change", neutral)
	add(s.Status == Unverified, string(Unverified), caution)
	add(s.Lapsed != nil, strings.ToLower(lapsed), caution)
	return marks
}

// Card is the parts of a finding that the text report shows in full.
type Card struct {
	Code     []codeLine `json:"code,omitempty"`
	Prose    string     `json:"prose,omitempty"`
	Remarks  []fact     `json:"remarks,omitempty"`
	Steps    []stepView `json:"steps,omitempty"`
	Ways     []WayIn    `json:"ways,omitempty"`
	Diff     []codeLine `json:"diff,omitempty"`
	Weakness string     `json:"weakness,omitempty"`
}

type stepView struct {
	Step
	Code []codeLine `json:"code"`
}

// withAlike adds the findings that have the same cause.
func (v View) withAlike(f *Finding) cause {
	return cause{Finding: f, Duplicates: where(v.report.Findings, func(other *Finding) bool {
		return other.ID != f.ID && (other.DuplicateOf == f.ID || other.ID == f.DuplicateOf)
	})}
}

// Lines lays one finding out in full, as the text report would on a terminal of that width.
func (v View) Lines(f *Finding, width int) [][]Span {
	p := newPrinter(Style{Width: width, Full: true})
	findingPrinter{p}.finding(v.withAlike(f))
	if pending(f) && f.Dismissal.String() != f.Dismissal.Reason { // whoever approves it wants its author, kind and end
		p.prose(plain, f.Dismissal.String(), margin(2), faint.of("Dismissal: "))
	}
	return p.lines
}

// Card words one finding.
func (v View) Card(f *Finding) Card { return cardOf(v.withAlike(f)) }

func cardOf(shown cause) Card {
	f := shown.Finding
	c := Card{Code: codeFrame(f), Prose: detail(f), Remarks: remarks(shown), Ways: f.NotableWaysIn(), Diff: suggestedDiff(f), Weakness: f.Weakness()}
	for _, step := range f.Trace {
		var code []codeLine
		for i, text := range strings.Split(strings.TrimRight(step.Quote, "\r\n"), "\n") {
			code = append(code, codeLine{Number: strconv.Itoa(step.Line + i), Code: showCode(text)})
		}
		dedent(code)
		c.Steps = append(c.Steps, stepView{step, code})
	}
	return c
}
