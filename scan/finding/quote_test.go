package finding

import (
	"fmt"
	"strings"
	"testing"

	"canvass/scan/site"
)

func TestAnchor(t *testing.T) {
	const text = "def f(x):\n    y = eval(x)  # first\n    eval(x)\n    run(a,\n        b)\n    eval(x)"
	for _, test := range []struct {
		quotes []string
		want   string
	}{
		{[]string{"y = eval"}, "[y = eval(x)  # first 1]"},
		{[]string{"eval(x)"}, "[eval(x) 1]"},
		{[]string{"eval(x)", "  eval( x )\n"}, "[eval(x) 1 eval(x) 2]"},
		{[]string{"run(a, b)"}, "[run(a,\n        b) 1]"},
		{[]string{"+    run(a,", "4\t    run(a,"}, "[run(a, 1 run(a, 1]"},
		{[]string{"exec(x)", "", " \n"}, "[]"},
	} {
		var claims []Claim
		var got []string
		for _, quote := range test.quotes {
			if c := (Claim{Quote: quote}); Anchor(&c, &site.Site{}, text, claims) {
				claims, got = append(claims, c), append(got, fmt.Sprint(c.Quote, " ", c.Occurrence))
			}
		}
		if fmt.Sprint(got) != test.want {
			t.Errorf("%q anchors as %q, want %q", test.quotes, got, test.want)
		}
	}
}

func TestMinifiedLineIsNotQuotedWhole(t *testing.T) {
	text := strings.Repeat("a();", 200) + "eval(x);" + strings.Repeat("b();", 200)
	c := Claim{Quote: "eval(x)"}
	if !Anchor(&c, &site.Site{}, text, nil) || c.Quote != "eval(x)" {
		t.Fatalf("the quote is %q", c.Quote)
	}
	if place, ok := c.Place(text); !ok || place.Start != 800 {
		t.Errorf("it is placed at %v", place)
	}
}

// Whatever a model quotes, an anchored claim can be placed again from its stored form.
func FuzzAnchor(f *testing.F) {
	f.Add("a\n b \n  b c\n", "b")
	f.Add("aaaa"+strings.Repeat(" x", 300)+"aaa", "aa")
	f.Add("x\nx\nx", "x x")
	f.Fuzz(func(t *testing.T, text, quote string) {
		text, quote = strings.ToValidUTF8(text, ""), strings.ToValidUTF8(quote, "")
		if c := (Claim{Quote: quote}); Anchor(&c, &site.Site{}, text, nil) {
			if place, ok := c.Place(text); !ok || !sameCode(place.Of(text), c.Quote) {
				t.Errorf("%+v cannot be placed", c)
			}
		}
	})
}
