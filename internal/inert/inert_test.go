package inert

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestLine(t *testing.T) {
	for in, want := range map[string]string{
		"\x1b[2Jgone":               `\x1b[2Jgone`,
		"a\r\nb\x00\x7f":            `a\r\nb\x00\x7f`,
		"\u009b31m\u0085":           `\u009b31m\u0085`,
		"x\u202ey\u2066\u2028":      `x\u202ey\u2066\u2028`,
		"tag\U000e0041":             `tag\U000e0041`,
		"admin\u200d":               `admin\u200d`,
		"caf\xe9":                   `caf\xe9`,
		"::error::x":                `:\:error::x`,
		" \t\u00a0::add-mask::x":    " \t\u00a0" + `:\:add-mask::x`,
		"see ###[error]x ##[group]": `see ###\[error]x ##\[group]`,
		"##VSO[task.complete]":      `##VSO\[task.complete]`,
		"a ##teamcity[message]":     `a ##teamcity\[message]`,
	} {
		if got := Line(in); got != want {
			t.Errorf("Line(%q) = %q, want %q", in, got, want)
		}
	}
}

func TestOrdinaryTextIsUnchanged(t *testing.T) {
	for _, s := range []string{
		"", "\tstd::string s = ::std::move(t);", "#[derive(Debug)]", "f :: Int", "x##y[0]", "## Title [1]",
		`C:\new`, "Ávila/pay me.py", "日本語 \ufffd", "👩\u200d💻", "می\u200cخواهم",
	} {
		if got := Line(s); got != s {
			t.Errorf("Line(%q) = %q", s, got)
		}
	}
}

func TestText(t *testing.T) {
	got, want := Text("a\r\n  ::error::b\rc\n"), "a\n  :\\:error::b\\rc\n"
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRawJSONIsInert(t *testing.T) {
	var out strings.Builder
	if err := WriteJSON(&out, json.RawMessage("\"\x9b2J\"")); err != nil || out.String() != "\"\uFFFD2J\"\n" {
		t.Errorf("got %q, %v", &out, err)
	}
}

var live = regexp.MustCompile(`(?im)^[\s\pZ]*::|##(vso|teamcity)?\[|[\x00-\x08\x0b-\x1f\x7f-\x9f\x{2028}-\x{202e}\x{e0041}]`)

func wantInert(t *testing.T, s string) {
	var encoded bytes.Buffer
	if err := WriteJSON(&encoded, s); err != nil {
		t.Fatal(err)
	}
	line, text := Line(s), Text(s)
	for _, out := range []string{line, text, encoded.String()} {
		if live.MatchString(out) || !utf8.ValidString(out) {
			t.Fatalf("%q gave %q", s, out)
		}
	}
	if strings.Contains(line, "\n") || Line(line) != line || Text(text) != text {
		t.Fatalf("%q gave %q and %q, which are not settled", s, line, text)
	}
	var decoded string
	if err := json.Unmarshal(encoded.Bytes(), &decoded); err != nil || decoded != string([]rune(s)) {
		t.Fatalf("%q decoded as %q: %v", s, decoded, err)
	}
}

func FuzzInert(f *testing.F) {
	f.Add(" ::error::\x1b\r\n##vso[é\u200d\u202e\xff")
	f.Fuzz(wantInert)
}

func TestRandomTextIsInert(t *testing.T) {
	pieces := []string{
		":", "::", "#", "##", "[", "vso", "teamcity", "error", " ", "\t", "\u3000", "\n", "\r", `\`, `"`,
		"\x1b", "\x7f", "\u0085", "\u2028", "\u202e", "\u200d", "\U000e0041", "é", "\xc2", "\xff",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 10_000 {
		var s string
		for range random.IntN(9) {
			s += pieces[random.IntN(len(pieces))]
		}
		wantInert(t, s)
	}
}
