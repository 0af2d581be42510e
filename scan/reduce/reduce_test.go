package reduce

import (
	"slices"
	"testing"

	"canvass/scan/finding"
	"canvass/scan/report"
)

// Whatever a reducer answers, each finding stays, and none is a duplicate of itself.
func FuzzOverview(f *testing.F) {
	f.Add(`{"summary":"s","order":["b","x","b"],"duplicates":[[],["a","b"],["b","a","c"]],"chains":[{"findings":["a","y"]},{"findings":["c","a"]}]}`)
	f.Fuzz(func(t *testing.T, value string) {
		ids := []string{"a", "b", "c"}
		var findings []*finding.Finding
		for _, id := range ids {
			findings = append(findings, &finding.Finding{Finding: report.Finding{ID: id}})
		}
		answer, _ := readOverview([]byte(value), ids)
		answer.arrange(findings)
		if got := finding.IDs(findings); !slices.Equal(slices.Sorted(slices.Values(got)), ids) {
			t.Errorf("the findings are %q", got)
		}
		for _, f := range findings {
			if f.DuplicateOf == f.ID || f.DuplicateOf != "" && !slices.Contains(ids, f.DuplicateOf) {
				t.Errorf("%s is a duplicate of %q", f.ID, f.DuplicateOf)
			}
		}
		for _, chain := range answer.Chains {
			if len(chain.Findings) < 2 || slices.ContainsFunc(chain.Findings, func(id string) bool { return !slices.Contains(ids, id) }) {
				t.Errorf("a chain has the steps %q", chain.Findings)
			}
		}
	})
}
