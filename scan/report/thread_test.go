package report

import (
	"strings"
	"testing"
)

func TestOnlyPlainCodeIsCommittedWithAClick(t *testing.T) {
	for suggestion, want := range map[string]bool{
		"return int(x)":                true,
		"// checked\nreturn int(x)":    true,
		"":                             false,
		"a\n```\n@all":                 false,
		"a\n/merge":                    false,
		"return x \u202e# is escaped":  false,
		"return int(x)\r\nreturn \x1b": false,
	} {
		f := &Finding{Title: "Eval", Line: 1, EndLine: 1, Suggestion: suggestion, Frame: Frame{Line: 1, Lines: []string{"return eval(x)"}}}
		thread := MarkdownThread(f, "suggestion")
		if got := strings.HasSuffix(thread, "\n```suggestion\n"+suggestion+"\n```"); got != want || strings.Contains(thread, "Suggested fix") != (!want && suggestion != "") {
			t.Errorf("%q gives\n%s", suggestion, thread)
		}
		if strings.Contains(MarkdownThread(f, ""), "```suggestion") {
			t.Errorf("%q would replace other lines than its own", suggestion)
		}
	}
}
