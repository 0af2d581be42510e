package verify

import (
	"cmp"
	"context"
	_ "embed" // the prompt
	"slices"
	"strconv"

	"canvass/scan/finding"
)

//go:embed earlier.md
var aboutEarlier string

// maxEarlier bounds the earlier findings of one question.
const maxEarlier = 20

// earlier is a finding that has had its verdict, as a verifier is shown it. What became
// of it is left out, so that a person's reason for dismissing it sways nobody.
type earlier struct {
	ID     string `json:"id"`
	Path   string `json:"path,omitempty"`
	Within string `json:"within,omitempty"`
	Rule   string `json:"rule"`
	CWE    int    `json:"cwe,omitempty"`
	Title  string `json:"title,omitempty"`
	Quote  string `json:"quote"`
}

// Settle asks which earlier finding a doubtful one restates, if any, and reports whether
// there was an answer. It is a question of its own, so the finding's verdict stays as it is.
func (v *Verifier) Settle(ctx context.Context, doubt finding.Doubt) (answered bool) {
	kinds := slices.Compact(slices.SortedFunc(slices.Values(doubt.Earlier), func(a, b finding.Kind) int {
		return cmp.Or(cmp.Compare(a.Quote, b.Quote), cmp.Compare(a.Title, b.Title), cmp.Compare(a.Rule, b.Rule), a.CWE-b.CWE, cmp.Compare(a.Path, b.Path), cmp.Compare(a.Within, b.Within))
	}))
	var beside aside
	for i, kind := range kinds[:min(len(kinds), maxEarlier)] {
		beside.earlier = append(beside.earlier, earlier{
			ID: "earlier-" + strconv.Itoa(i+1), Path: kind.Path, Within: kind.Within, Rule: finding.Prose(kind.Rule, finding.MaxTitleBytes), CWE: kind.CWE,
			Title: finding.Prose(kind.Title, finding.MaxTitleBytes), Quote: finding.Prose(kind.Quote, finding.MaxQuotedLine),
		})
	}
	c := v.newCheck(ctx, []*finding.Finding{doubt.Finding}, nil, beside)
	if !doubt.Unpaid {
		c.ask(ctx, c.Findings)
	}
	verdict, from := c.Answers.Verdict(doubt.ID)
	if at := beside.indexOf(verdict.SameAs); at >= 0 {
		doubt.Restated = append(doubt.Restated, kinds[at])
	}
	return from != nil || doubt.Unpaid
}

func (a aside) indexOf(id string) int {
	return slices.IndexFunc(a.earlier, func(e earlier) bool { return e.ID == id })
}
