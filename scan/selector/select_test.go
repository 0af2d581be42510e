package selector_test

import (
	"fmt"
	"testing"

	"canvass/scan/internal/scantest"
	"canvass/scan/selector"
	"canvass/scan/site"
)

func TestSelect(t *testing.T) {
	tree := scantest.NewRepo(t).Commit(map[string]string{
		"a.py":       "def one(x):\n    return eval(x)\n\ndef two():\n    return eval('1')  # constant\n\ndef three():\n    pass\n",
		"tests/b.py": "def four(x):\n    return eval(x)\n",
	}).Tree()
	scan := scantest.Scan(t, `{goal: g, exclude: [tests/], rules: [{id: eval, ask: "?", select: [{grep: 'eval\(', unless: constant}]}]}`)
	for name, test := range map[string]struct {
		all      bool
		included map[string]bool
		want     string
	}{
		"by pattern":       {want: "[one[eval]false] [tests/b.py excluded]"},
		"every block":      {all: true, want: "[one[eval]false two[all]false three[all]false] [tests/b.py excluded]"},
		"exclusion lifted": {included: map[string]bool{"tests/b.py": true}, want: "[one[eval]false four[eval]true] []"},
	} {
		selectors := scantest.Must(selector.New(t.Context(), selector.Config{Scan: scan, Head: tree, All: test.all}))(t)
		selection := scantest.Must(selectors.Including(test.included).Select(t.Context(), site.Input{Tree: tree, Files: tree.Files()}))(t)
		var sites []string
		for _, s := range selection.Sites {
			sites = append(sites, fmt.Sprintf("%s%v%t", s.Name, s.Asks, s.Apart))
		}
		var skipped []string
		for _, place := range selection.Skipped {
			skipped = append(skipped, place.Path, place.Reason)
		}
		if got := fmt.Sprint(sites, skipped); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}
