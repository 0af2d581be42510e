package scan

import (
	"strings"
	"testing"

	"canvass/scan/report"
)

func TestFindingsByID(t *testing.T) {
	stored := &Stored{Report: report.Report{
		Findings:  []report.Finding{{ID: "abcd22"}, {ID: "abce00"}, {ID: "ab"}},
		Dismissed: []report.Finding{{ID: "abcd11"}},
		Refuted:   []report.Finding{{ID: "abcd12"}},
	}}
	for _, test := range [][2]string{{"abcd1", "abcd11 abcd12"}, {"abcd", "abcd22 abcd11 abcd12"}, {"abce00", "abce00"}, {"abce000", ""}, {"abc", ""}, {"ffff", ""}} {
		var ids []string
		for _, f := range stored.FindingsByID(test[0]) {
			ids = append(ids, f.ID)
		}
		if got := strings.Join(ids, " "); got != test[1] {
			t.Errorf("%s names %q, want %q", test[0], got, test[1])
		}
	}
}
