package sandbox

import (
	"strings"
	"testing"

	"canvass/runtime/workflow"
)

func FuzzCompile(f *testing.F) {
	f.Add("#!/bin/x\n/* é */ export const meta = { description: `d`, phases: [{ title: 'A' }, , 1n], budget: { usd: +1 }, permission: 'edit' }\r\nreturn agent('a')")
	f.Add("export const meta = { description: 'd' }; import x from 'y'")
	f.Add("export const meta = { [a]: -b, ...c }}); (function () {")
	f.Fuzz(func(t *testing.T, text string) {
		s, err := compile(workflow.Source{Text: text, File: "f.js"})
		if err != nil && !strings.HasPrefix(err.Error(), "f.js") {
			t.Errorf("the error names no file: %v", err)
		} else if err == nil && s.meta.Description == "" {
			t.Error("a script with no description is accepted")
		}
	})
}
