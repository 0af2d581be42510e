package selector

import (
	"regexp"
	"strings"
	"testing"

	"canvass/runtime/source"
	"canvass/scan/rules"
	"canvass/shard"
	"canvass/shard/outline"
)

func TestALineFullOfMatchesIsCoveredWithFewColumns(t *testing.T) {
	const matches = 100_000
	text := strings.Repeat("eval(x);", matches)
	doc := &source.Doc{Path: "a.js", Outline: outline.Parse("a.js", text), Unmasked: text}
	by := &selector{rule: &rules.Rule{ID: "eval"}, grep: func() *regexp.Regexp { return regexp.MustCompile(`eval\(`) }}
	signal, _ := match{by, 1}.signal(doc)
	covered := 0
	for _, site := range shard.Sites(doc.Path, doc.Outline, []shard.Signal{signal}) {
		if site.Column <= covered {
			covered = site.Column + len(site.Text)
		}
	}
	if covered != len(text) || len(signal.Columns) > matches/5 {
		t.Errorf("%d columns cover %d bytes of %d", len(signal.Columns), covered, len(text))
	}
}
