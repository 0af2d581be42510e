package scan

import (
	"fmt"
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

func TestSitesOfAFindingAreItsWaysIn(t *testing.T) {
	site := func(path string, line int) SiteTrail {
		return SiteTrail{Path: path, Line: line, EndLine: line + 4, Rules: []string{"handler"}}
	}
	stored := &Stored{Trail: Trail{Shards: []ShardTrail{
		{Scan: "security", Sites: []SiteTrail{site("a.py", 1), site("a.py", 10), site("a.py", 20), site("b.py", 1)}},
		{Scan: "other", Sites: []SiteTrail{site("a.py", 1)}},
	}}}
	f := report.Finding{Scan: "security", Rule: "redirect", Path: "lib.py", Line: 3, WaysIn: []report.WayIn{{Path: "a.py", Line: 1}, {Path: "b.py", Line: 1}, {Path: "a.py", Line: 20}}}
	var got []string
	for _, site := range stored.SitesOf(f) {
		got = append(got, fmt.Sprint(site.Path, ":", site.Line))
	}
	if want := "a.py:1 a.py:20 b.py:1"; strings.Join(got, " ") != want {
		t.Errorf("got %v, want %s", got, want)
	}
}
