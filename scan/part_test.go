package scan

import "testing"

func FuzzParsePart(f *testing.F) {
	for _, text := range []string{"2/4", " 1 / 1", "0/4", "5/4", "1/99999999999999999999"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		part, err := ParsePart(text)
		if again, _ := ParsePart(part.String()); err == nil && (part.I < 1 || part.I > part.N || again != part) {
			t.Errorf("%q is read as %+v", text, part)
		}
	})
}
