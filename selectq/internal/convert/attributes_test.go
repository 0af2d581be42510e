package convert

import "testing"

// FuzzAttributes checks that a file which is converted in more than its line endings
// is opaque, and that a later line overrides all before it.
func FuzzAttributes(f *testing.F) {
	f.Add("* text=auto\n*.bin filter=lfs -text\n", "a/b.bin")
	f.Add("[attr]a b ident\n[attr]b a\n\"x\\ty\" b\n", "x\ty")
	f.Fuzz(func(t *testing.T, content, path string) {
		rules := NewRules([]Source{{Content: content}}, false, false)
		if c := rules.For(path); (c.lfs || c.ident) && !rules.Opaque(path) {
			t.Fatalf("%+v is not opaque", c)
		}
		rules = NewRules([]Source{{Content: content}, {Content: "* -text -filter -ident"}}, true, false)
		if c := rules.For(path); c != (Conversion{}) {
			t.Fatalf("%+v is left", c)
		}
	})
}
