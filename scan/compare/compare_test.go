package compare_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"canvass/scan/compare"
	"canvass/scan/internal/scantest"
	"canvass/scan/review"
	"canvass/scan/rules"
	"canvass/scan/selector"
	"canvass/scan/site"
)

func TestWhatAChangeMakesNew(t *testing.T) {
	const old = "def old(x):\n    y = 1\n    return eval(x)\n"
	scan := scantest.Scan(t, strings.Replace(scantest.Evals, "{goal", "{changes: true, goal", 1))
	for name, test := range map[string]struct {
		change map[string]string
		want   string
	}{
		"a neighbouring line": {map[string]string{"a.py": strings.Replace(old, "y = 1", "y = 2", 1)}, "[old in a.py]"},
		"a second bug":        {map[string]string{"a.py": old + "\ndef added(z):\n    eval(z)\n"}, "[new in a.py old in a.py]"},
		"a move":              {map[string]string{"a.py": "", "b.py": old}, "[old in b.py]"},
		"an unrelated file":   {map[string]string{"c.py": "n = 1\n"}, "[]"},
	} {
		repo := scantest.NewRepo(t)
		base := repo.Commit(map[string]string{"a.py": old})
		head, run := repo.Commit(test.change), repo.Run(&scantest.Agent{Flag: "eval("})
		change := scantest.Must(compare.New(t.Context(), base, head, func(string) bool { return true }))(t)
		selectors := scantest.Must(selector.New(t.Context(), selector.Config{Scan: scan, Head: head.Tree()}))(t)
		changed := scantest.Must(change.Add(t.Context(), selectors))(t)
		changed.AtHead, changed.AtBase = review.New(review.Config{Run: run, Scan: scan, Tools: head}), review.New(review.Config{Run: run, Scan: scan, Tools: base, AtBase: true})
		selected := scantest.Sites(t, scan, head.Tree())
		hunks := scantest.Must(changed.Select(t.Context(), site.Input{Scan: scan, Tree: head.Tree(), Earlier: selected}))(t)
		changed.AtHead.AddSites(selected)
		changed.AtHead.AddSites(hunks.Sites)
		changed.AtBase.AddSites(scantest.Sites(t, scan, base.Tree()))

		review.Recall(t.Context(), run, changed.AtHead)
		if err := change.Narrow(t.Context(), nil); err != nil {
			t.Fatal(err)
		}
		review.Complete(t.Context(), run, changed.AtHead)
		findings := changed.AtHead.Findings()
		scantest.Must(change.MarkOlder(t.Context(), run, findings, func(string) rules.Severity { return rules.High }))(t)
		got := []string{}
		for _, f := range findings {
			got = append(got, map[bool]string{true: "new", false: "old"}[f.New]+" in "+f.Path)
		}
		slices.Sort(got)
		if fmt.Sprint(got) != test.want || len(change.Undone) > 0 {
			t.Errorf("%s: got %v %q, want %s", name, got, change.Undone, test.want)
		}
	}
}
