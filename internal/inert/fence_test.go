package inert

import "testing"

func TestFenced(t *testing.T) {
	for text, fence := range map[string]string{"a `b`": "```", "```go\n```": "````", "`````": "``````"} {
		if got := Fenced(text); got != fence+"\n"+text+"\n"+fence {
			t.Errorf("%q gives %q", text, got)
		}
	}
}
