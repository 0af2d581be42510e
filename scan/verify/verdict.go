package verify

import (
	"cmp"
	"slices"
	"strings"

	"canvass/runtime"
	"canvass/runtime/source"
	"canvass/scan/finding"
	"canvass/scan/report"
	"canvass/scan/rules"
	"canvass/secret"
)

// minSourceBytes keeps a word or a bracket from passing for a statement of intent.
const minSourceBytes = 12

const schema = `{"type":"object","required":["verdicts"],"properties":{"verdicts":{"type":"array","items":{
"type":"object","required":["finding","verdict","reason"],"properties":{"finding":{"type":"string"},
"reason":{"type":"string"},"verdict":{"type":"string","enum":["confirmed","refuted","intended"]},
"severity":{"type":"string","enum":["low","medium","high","critical"]},"rule":{"type":"string"},"sameAs":{"type":"string"},
"source":{"type":"object","required":["path","quote"],"properties":{"path":{"type":"string"},"quote":{"type":"string"}}},
"older":{"type":"boolean","description":"Only if a change is shown: the problem was there before it"}}}}}}`

// Verdict is the verifier's answer for one finding.
type Verdict struct {
	Status   report.Status  `json:"verdict"`
	Reason   string         `json:"reason"`
	Severity rules.Severity `json:"severity,omitempty"`
	Rule     string         `json:"rule,omitempty"`   // one that fits better
	SameAs   string         `json:"sameAs,omitempty"` // another finding of the same fault
	Older    *bool          `json:"older,omitempty"`

	// Source is where the repository says that an intended finding is by design.
	Source *finding.Citation `json:"source,omitempty"`
}

// accept drops what a verdict cannot back up. A finding is intended only if the
// repository says so, and otherwise stays confirmed.
func (c *Check) accept(id string, given Verdict, offer *runtime.Offer) (Verdict, []string) {
	f := c.find(id)
	given.Reason = finding.Prose(given.Reason, finding.MaxProseBytes)
	if c.scan.Imported {
		given.Rule = ""
	}
	if given.Rule != "" && given.Rule != f.FirstRule() && !slices.Contains(c.scan.RuleIDs(), given.Rule) {
		offer.Remark("finding %s: %.60q is not one of the scan's rules; leave `rule` out, or use one that is listed", id, given.Rule)
		given.Rule = ""
	}
	if given.SameAs == id || c.find(given.SameAs) == nil && c.aside.indexOf(given.SameAs) < 0 {
		given.SameAs = ""
	}
	said := given.Source
	given.Source = nil
	if given.Status != report.Intended {
		return given, nil
	}
	if said != nil && statesIntent(f, secret.Mask(said.Quote)) {
		if cited, _, found := finding.Cite(c.tools.Tree(), f.Site, said.Path, said.Quote, offer.Saw); found && cited.IsProse(c.tools.Tree()) {
			given.Source = &cited
		}
	}
	if c.sourceOf(given) == nil {
		offer.Remark("finding %s: `intended` needs a `source` that quotes exactly where a document or a comment says so, in text from before any change under review; otherwise confirm it", id)
	}
	return given, nil
}

// statesIntent reports whether a quote could say more than the faulty code itself does.
func statesIntent(f *finding.Finding, quote string) bool {
	quote = source.Squeeze(quote)
	code, _, _ := strings.Cut(strings.NewReplacer("//", "#", "/*", "#").Replace(f.Quote), " #")
	return len(quote) >= minSourceBytes && !strings.Contains(source.Squeeze(code), quote)
}

// sourceOf finds a verdict's source, which must stand in the trusted snapshot too.
func (c *Check) sourceOf(verdict Verdict) *report.Step {
	if verdict.Source == nil || c.Trusted != nil && verdict.Source.Step(c.Trusted) == nil {
		return nil
	}
	return verdict.Source.Step(c.tools.Tree())
}

func (c *Check) find(id string) *finding.Finding {
	if at, found := slices.BinarySearchFunc(c.Findings, id, func(f *finding.Finding, id string) int { return cmp.Compare(f.ID, id) }); found {
		return c.Findings[at]
	}
	return nil
}

// apply gives each finding its status. One with no answer stays, unverified.
func (c *Check) apply() {
	for _, f := range c.Findings {
		verdict, from := c.Answers.Verdict(f.ID)
		if from == nil {
			if failure := c.Answers.Failures[f.ID]; failure != nil {
				f.Reason = failure.Error()
			}
			continue
		}
		f.Status, f.Reason, f.VerifiedBy = verdict.Status, verdict.Reason, from.Call
		f.Severity, f.Rule = cmp.Or(verdict.Severity, f.Severity), cmp.Or(verdict.Rule, f.Rule)
		f.Source = c.sourceOf(verdict)
		switch {
		case f.Status == report.Refuted:
			f.Lessons = c.lessonsOf(f.ID)
		case f.Status == report.Intended && f.Source == nil:
			f.Status, f.Reason = report.Confirmed, "The verifier took it to be intended, but nothing that counts says so. "+verdict.Reason
		case f.Status == report.Intended && c.NoIntent:
			f.Status, f.Source, f.Reason = report.Confirmed, nil, "The repository says that this is intended, which the policy does not allow. "+verdict.Reason
		}
	}
}

// Distinct returns the check's findings, with those of one site that the verifier calls one fault
// folded into one, where mayFold allows. A finding that was carried over keeps its id in the fold.
// Those of different sites are only marked, since a person may decide on each apart.
func (c *Check) Distinct(mayFold func(f, into *finding.Finding) bool) []*finding.Finding {
	folds := finding.Folds{}
	for _, f := range c.Findings {
		verdict, _ := c.Answers.Verdict(f.ID)
		other := c.find(verdict.SameAs)
		if other == nil || f.Status != report.Confirmed || other.Status != report.Confirmed {
			continue
		}
		if folds.Root(f).Claim.Earlier && !folds.Root(other).Claim.Earlier {
			f, other = other, f
		}
		if f.IsIn(other.Site) {
			folds.Add(f, other, mayFold)
		} else if !slices.Contains(f.SameAs, other.ID) {
			f.SameAs = append(f.SameAs, other.ID)
		}
	}
	return folds.Left(c.Findings)
}
