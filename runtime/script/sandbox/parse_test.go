package sandbox

import (
	"encoding/json"
	"strings"
	"testing"

	"canvass/runtime/workflow/about"
)

func FuzzCompile(f *testing.F) {
	f.Add("#!/bin/x\n/* é */ export const meta = { description: `d`, phases: [{ title: 'A' }, , 1n], budget: { usd: +1 }, permission: 'edit' }\r\nreturn agent('a')")
	f.Add("export const meta = { description: 'd' }; import x from 'y'")
	f.Add("export const meta = { [a]: -b, ...c }}); (function () {")
	f.Fuzz(func(t *testing.T, text string) {
		s, err := compile(about.Source{Text: text, File: "f.js"})
		if err != nil && !strings.HasPrefix(err.Error(), "f.js") {
			t.Errorf("the error names no file: %v", err)
		} else if err == nil && s.meta.Description == "" {
			t.Error("a script with no description is accepted")
		}
	})
}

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
		if got := nesting([]byte(text)); got != want {
			t.Errorf("%s is nested %d deep, not %d", text, want, got)
		}
	})
}
