package lesson

import (
	"slices"
	"strings"
	"testing"
)

func TestAddKeepsWhatPeopleWrote(t *testing.T) {
	added := Lesson{Text: "It's \"safe\": # see\nthe wiki", Rule: "js/eval", Glob: []string{"*.{js,ts}"}, Until: "2999-01-01"}
	for saved, kept := range map[string]string{
		"": "version: 1",
		"# ours\r\nlessons:\r\n- text: old # why\r\n":         "# why",
		"lessons:\n    - text: |\n        old\n":              "text: |",
		"lessons:\n- text: old\nversion: 1":                   "old",
		`{"lessons": [{"text": "old", "glob": ["a", "**"]}]}`: "glob: [a, '**']",
	} {
		data := []byte(saved)
		for range 2 {
			var err error
			if data, err = Add(func(string) ([]byte, error) { return data, nil }, List{added}); err != nil {
				t.Fatal(err)
			}
		}
		want := []string{added.Text, "old"}[:1+min(1, len(saved))]
		if list, err := parse(data); err != nil || len(list) != len(want) || !slices.Equal(list.For("js/eval", "web/a.ts"), want) || !strings.Contains(string(data), kept) {
			t.Errorf("%q became %q: %v", saved, data, err)
		}
	}
}

func TestLessonIsForItsRuleAndFiles(t *testing.T) {
	list, err := parse([]byte("lessons: [{text: b, rule: eval, glob: ops/**}, {text: a, rule: Eval}, {text: gone, until: 2020/1/2}]"))
	if err != nil {
		t.Fatal(err)
	}
	for finding, want := range map[[2]string]string{{"eval", "ops/x.py"}: "a b", {"eval", "x.py"}: "a", {"sql", "ops/x.py"}: ""} {
		if got := strings.Join(list.For(finding[0], finding[1]), " "); got != want {
			t.Errorf("%v: got %q, want %q", finding, got, want)
		}
	}
}
