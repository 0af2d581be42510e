package tools

import (
	"fmt"
	"strings"
	"testing"

	"canvass/internal/proc"
)

func TestACutThroughASecretShowsNoneOfIt(t *testing.T) {
	const key = "\nAKIA" + "Q7ZP2XKM4RTW9BVN\n"
	for _, middle := range []int{0, 100_000} {
		output := proc.Ends{HeadLimit: keptOutputBytes, TailLimit: keptOutputBytes}
		filler := strings.Repeat(".", shownOutputBytes-len(key)/2)
		fmt.Fprint(&output, filler, key, strings.Repeat(".", middle), key, filler)
		if got, want := shownOutput(output), fmt.Sprintf("%s\nAKIA******\n[%d bytes are left out]\n**********\n%[1]s", filler, middle+len(key)); got != want {
			t.Errorf("got %q", strings.Trim(got, "."))
		}
	}
}
