package fix

import (
	"maps"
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
