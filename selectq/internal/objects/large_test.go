package objects

import (
	"bytes"
	"testing"

	"github.com/go-git/go-git/v5/plumbing/format/packfile"
)

func TestDamagedDeltasAreErrors(t *testing.T) {
	const base, delta = "abcdef", "\x06\x07\x91\x03\x03\x02XY\x90\x02"
	if got, err := applyDelta([]byte(base), []byte(delta)); err != nil || string(got) != "defXYab" {
		t.Fatalf("got %q, %v", got, err)
	}
	damaged := []string{delta + "\x01Z", delta + "\x00", "\x05" + delta[1:], "\x06\x03\x91\x04\x03", "\x06\xff\xff\xff\xff\x7f"}
	for cut := range len(delta) {
		damaged = append(damaged, delta[:cut])
	}
	for _, bad := range damaged {
		if got, err := applyDelta([]byte(base), []byte(bad)); err == nil {
			t.Errorf("%q gave %q", bad, got)
		}
	}
}

func FuzzDelta(f *testing.F) {
	f.Add([]byte("abcdef"), []byte("\x06\x07\x91\x03\x03\x02XY\x90\x02"))
	f.Fuzz(func(t *testing.T, base, delta []byte) {
		got, err := applyDelta(base, delta)
		if err != nil || len(got) == 0 || len(base) == 0 { // go-git refuses these
			return
		}
		if want, err := packfile.PatchDelta(base, delta); err != nil || !bytes.Equal(got, want) {
			t.Fatalf("got %q; go-git has %q, %v", got, want, err)
		}
	})
}
