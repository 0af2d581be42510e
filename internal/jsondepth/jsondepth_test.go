package jsondepth

import (
	"encoding/json"
	"strings"
	"testing"
)

func FuzzNesting(f *testing.F) {
	f.Add(`[{"a\"[": [[], "]\\"]}, []]`)
	f.Fuzz(func(t *testing.T, text string) {
		if !json.Valid([]byte(text)) {
			return
		}
		depth, want, tokens := 0, 0, json.NewDecoder(strings.NewReader(text))
		tokens.UseNumber()
		for token, err := tokens.Token(); err == nil; token, err = tokens.Token() {
			switch token {
			case json.Delim('['), json.Delim('{'):
				depth++
			case json.Delim(']'), json.Delim('}'):
				depth--
			}
			want = max(want, depth)
		}
		if got := Of([]byte(text)); got != want {
			t.Errorf("%s is nested %d deep, not %d", text, want, got)
		}
	})
}
