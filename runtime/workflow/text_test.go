package workflow

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestReadText(t *testing.T) {
	for _, saved := range []string{"a\né", "\uFEFFa\r\né", "\xff\xfea\x00\r\x00\n\x00\xe9\x00", "\xfe\xff\x00a\x00\n\x00\xe9"} {
		if text, err := ReadText("f", strings.NewReader(saved)); text != "a\né" || err != nil {
			t.Errorf("%q gives %q, %v", saved, text, err)
		}
	}
	for saved, want := range map[string]string{
		"a\n\xe9":                                "f:2: this text is in another encoding",
		"\uFEFFa\n\xe9":                          "f:2: this text is in another encoding",
		strings.Repeat("\r\n", maxFileBytes/2+1): "f: the file is larger than the limit of 1 MB",
	} {
		if _, err := ReadText("f", strings.NewReader(saved)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.20q gives %v, want %q", saved, err, want)
		}
	}
}

func FuzzReadText(f *testing.F) {
	f.Add("\xff\xfea\x00\x00\xd8")
	f.Add("\uFEFFa\r\n\xe9")
	f.Fuzz(func(t *testing.T, saved string) {
		if text, err := ReadText("f", strings.NewReader(saved)); err == nil && !utf8.ValidString(text) {
			t.Errorf("%q would not be the same once it is stored", text)
		}
	})
}
