package fix

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

func FuzzParseFixes(f *testing.F) {
	f.Add("")
	f.Add("f1 f2")
	f.Add(" f1\t\r")
	f.Fuzz(func(t *testing.T, trailers string) {
		parseFixes(trailers) // must not panic
		trailers = strings.ReplaceAll(trailers, "\n", " ")
		want := map[string]string{"first": "c1"}
		for id := range strings.FieldsSeq(trailers) {
			want[id] = "c3"
		}
		if got := parseFixes("c1 first\nc2 \nc3 " + trailers + "\nc4"); !maps.Equal(got, want) {
			t.Errorf("%q: %q", trailers, got)
		}
	})
}

func FuzzParseRenames(f *testing.F) {
	f.Add("a.py", "b.py")
	f.Add(" two\nlines ", "R100")
	f.Add("R100\x00cut short", "")
	f.Fuzz(func(t *testing.T, from, to string) {
		parseRenames(from) // must not panic
		if from == "" || to == "" || strings.Contains(from+to, "\x00") {
			return // no path is like that
		}
		listed := "R100\x00" + from + "\x00" + to + "\x00"
		if got := parseRenames(listed); !maps.Equal(got, map[string]string{from: to}) || !slices.Equal(fields(listed), []string{"R100", from, to}) {
			t.Errorf("%q: %q", listed, got)
		}
	})
}
