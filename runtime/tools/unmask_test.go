package tools

import (
	"strings"
	"testing"

	"canvass/secret"
)

// An edit is refused, or it shows no secret that was masked before.
func FuzzUnmask(f *testing.F) {
	const key = "AKIA" + "Q7ZP2XKM4RTW9BVN"
	f.Add("key = '"+key+"'\nx = 1\n", "x = 1", "x = 2")
	f.Add("[db]\npassword = swordfish\npassword = goldfish1\n", "[db]", "")
	f.Add("a: "+key+"\r\n  a: "+key, "a", "  a")
	f.Fuzz(func(t *testing.T, plain, old, replacement string) {
		masked := secret.Mask(plain)
		if same, err := unmask(masked, masked, plain); err != nil || same != plain {
			t.Fatalf("with no change, the file became %q, %v", same, err)
		}
		changed := strings.Replace(masked, old, replacement, 1)
		text, err := unmask(changed, masked, plain)
		if err != nil {
			return
		}
		shown := secret.Mask(text)
		for i := range len(shown) {
			if shown[i] != changed[i] && shown[i] != '*' {
				t.Fatalf("the agent wrote %q, and now sees %q", changed, shown)
			}
		}
	})
}
