package proc

import (
	"fmt"
	"testing"
)

// A process chooses its own name, and none may change what is read of it.
func FuzzParseStat(f *testing.F) {
	for _, name := range []string{"sh", "", "a) Z 1 1 (b", "two\nlines)"} {
		f.Add(name, 7, 9)
	}
	f.Fuzz(func(t *testing.T, name string, parent, group int) {
		_, _ = parseStat(5, []byte(name)) // must not panic
		got, err := parseStat(5, fmt.Appendf(nil, "5 (%s) S %d %d 0 -1\n", name, parent, group))
		if want := (process{5, parent, group, "S"}); err != nil || got != want {
			t.Errorf("%q: %+v, %v", name, got, err)
		}
	})
}
