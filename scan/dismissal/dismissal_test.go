package dismissal

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// Whatever the code and the reason hold, an entry is read back as it was written.
func FuzzEntryIsReadBack(f *testing.F) {
	for _, text := range []string{"only: admins # reach it", "run(a,\n\tb) \n", "- 'x'", "123456", "1e5678", "null", "é\u2028\x1b", "a\tb", "? a", "a:\tb", "f(\"\\n\")\x00"} {
		f.Add(text, text)
	}
	f.Fuzz(func(t *testing.T, reason, quote string) {
		if !utf8.ValidString(reason) || !utf8.ValidString(quote) {
			t.Skip()
		}
		entry := Entry{ID: "007", Reason: reason, Path: reason, Within: quote, Rule: "no", Quote: quote, Twins: 2, Code: "0e26", Secrets: "1e5678"}
		data, err := (&File{Version: Version, Findings: []Entry{entry}}).Bytes()
		if err != nil {
			t.Fatal(err)
		}
		if file, err := Parse(Path, data); err != nil || !slices.Equal(file.Findings, []Entry{entry}) {
			t.Errorf("%#v is read back as %#v, %v, from\n%s", entry, file.Findings, err, data)
		}
	})
}

func TestAFileThatIsTooLargeToReadIsNotWritten(t *testing.T) {
	file := File{Version: Version, Findings: slices.Repeat([]Entry{{Reason: strings.Repeat("x", 1<<16), Code: "c"}}, 17)}
	if _, err := file.Bytes(); err == nil || !strings.Contains(err.Error(), "1 MB") {
		t.Errorf("got %v", err)
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"version: 3\nexpiry: never":                     "newer canvass",
		"findings:\n- {code: c}\n- {id: 0a1b, path: a}": `yaml:3: this entry has no "code"`,
	} {
		if _, err := Parse(Path, []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v", text, err)
		}
	}
}

// Any file is either refused, or is written again with the same entries.
func FuzzParse(f *testing.F) {
	f.Add("version: 1\nfindings:\n- {path: a.py, quote: eval(x), twins: 1, code: c}\nsites: [{code: d}]")
	f.Fuzz(func(t *testing.T, text string) {
		file, err := Parse(Path, []byte(text))
		if err != nil {
			return
		}
		data, err := file.Bytes()
		if err != nil {
			t.Fatal(err)
		}
		again, _ := Parse(Path, data)
		for _, entry := range slices.Concat(file.Findings, file.Sites) {
			if !slices.Contains(slices.Concat(again.Findings, again.Sites), entry) {
				t.Errorf("%#v is not in\n%s", entry, data)
			}
		}
	})
}
