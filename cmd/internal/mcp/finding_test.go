package mcp

import (
	"slices"
	"strings"
	"testing"

	"canvass/scan/report"
)

func TestAFindingFitsInAnAnswerAndItsSuggestionIsWholeOrAbsent(t *testing.T) {
	long := strings.Repeat("word ", 1000)
	step := report.Step{Path: "lib/db.py", Line: 1, Quote: long, Note: long}
	f := report.Finding{
		Title: long, Detail: long, Quote: long, Reason: long, Source: &step, Lapsed: &report.Dismissal{Reason: long},
		Line: 1, Frame: report.Frame{Line: 1, Lines: []string{"  run(x)"}}, Suggestion: long,
		Trace: slices.Repeat([]report.Step{step}, 12), WaysIn: slices.Repeat([]report.WayIn{{Path: "api.py", Line: 4, Within: "get"}}, 100),
	}
	f.WaysIn[99].New = true
	shown := showFinding(f)
	if size := len(encode(shown)); size+suggestionBytes > 9000 || shown.Suggestion != "" || len(shown.Trace) != 12 || shown.WaysIn[0] != "api.py:4 in get (new)" {
		t.Errorf("%d bytes: %+v", size, shown)
	}
	f.Suggestion = "run(quote(x))"
	if got := showFinding(f).Suggestion; got != "  run(quote(x))" {
		t.Errorf("the suggestion is %q", got)
	}
}
