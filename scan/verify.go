package scan

import (
	"cmp"
	"encoding/json"
	"slices"

	"canvass/runtime"
	"canvass/runtime/agent"
	"canvass/scan/report"
	"canvass/scan/rules"
)

const verifySchema = `{"type":"object","required":["verdicts"],"properties":{"verdicts":{"type":"array","items":{
"type":"object","required":["finding","verdict","reason"],"properties":{"finding":{"type":"string"},
"reason":{"type":"string"},"verdict":{"type":"string","enum":["confirmed","refuted"]},
"severity":{"type":"string","enum":["low","medium","high","critical"]},
"older":{"type":"boolean","description":"Only if a change is shown: the problem was there before it"}}}}}}`

// ruling is the verifier's answer for one finding.
type ruling struct {
	Verdict  report.Status  `json:"verdict"`
	Reason   string         `json:"reason"`
	Severity rules.Severity `json:"severity,omitempty"`
	Older    bool           `json:"older,omitempty"`
}

// check is the verification of the findings that one agent made.
type check struct {
	findings []*finding // sorted by id
	batch    runtime.Batch[ruling]
	answers  *runtime.Answers[ruling]
}

// newCheck words the question about some findings. With a diff, it also asks
// whether they are older than that change.
func (v *review) newCheck(findings []*finding, diff string, needs int) *check {
	c := &check{findings: slices.SortedFunc(slices.Values(findings), byID)}
	keyCall, _ := v.verifyCall(c.findings, diff, keyed) // keyed reads nothing, so it cannot fail
	c.batch = runtime.Batch[ruling]{
		Key:     v.run.Key(subjectOf(v.sitesOf(c.findings)), keyCall),
		Tools:   v.side.tools,
		IDs:     findingIDs(c.findings),
		IDField: "finding",
		Accept: func(_ string, given ruling) (ruling, []string) {
			given.Reason = prose(given.Reason, maxProseBytes)
			return given, nil
		},
		Call: func(ids []string) (runtime.Call, error) {
			asked := slices.DeleteFunc(slices.Clone(c.findings), func(f *finding) bool { return !slices.Contains(ids, f.ID) })
			call, err := v.verifyCall(asked, diff, v.side.input)
			if needs != 0 {
				call.Needs = []int{needs}
			}
			return call, err
		},
	}
	return c
}

func (v *review) verifyCall(findings []*finding, diff string, describe func(*site) (siteInput, error)) (runtime.Call, error) {
	var p prompt
	var err error
	input := struct {
		Findings []findingInput `json:"findings"`
		Sites    []siteInput    `json:"sites"`
		Diff     string         `json:"diff,omitempty"`
	}{Diff: diff}
	for _, f := range findings {
		input.Findings = append(input.Findings, f.input())
	}
	sites := v.sitesOf(findings)
	p.rules(v.scan, sites)
	if input.Sites, err = p.sites(sites, describe); err != nil {
		return runtime.Call{}, err
	}
	p.findings(input.Findings)
	if diff != "" {
		p.printf("\n# The change\n\nIt did not touch these sites, but may have touched what they rely on. For each finding also answer `older`: " +
			"true if the problem was there before the change just as it is now, and false if the change caused it or opened the way to it.\n\n")
		p.fenced("diff", diff)
	}
	call := runtime.Call{
		Role: agent.Verify, Label: label(sites), Phase: v.phase("Verify"),
		System: v.verifySystem, Prompt: p.String(), Schema: json.RawMessage(verifySchema), Shown: passagesOf(sites),
	}
	call.Input, err = json.Marshal(input)
	return call, err
}

// settle gives each finding its status. One with no answer stays, unverified.
func (c *check) settle() {
	for _, f := range c.findings {
		if answer, from := c.answers.Verdict(f.ID); from != nil {
			f.Status, f.Reason, f.Severity = answer.Verdict, answer.Reason, cmp.Or(answer.Severity, f.Severity)
		} else if failure := c.answers.Failures[f.ID]; failure != nil {
			f.Status, f.Reason = report.Unverified, failure.Error()
		}
	}
}

func byID(a, b *finding) int { return cmp.Compare(a.ID, b.ID) }

func findingIDs(findings []*finding) []string {
	ids := make([]string, len(findings))
	for i, f := range findings {
		ids[i] = f.ID
	}
	return ids
}
