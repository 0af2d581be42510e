package runtime

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestAnAnswerPastTheLimitsGoesBack(t *testing.T) {
	validate, err := new(schemas).validator(json.RawMessage(`{"type":["array","number"],"minimum":0,"items":{"$ref":"#"}}`))
	if err != nil {
		t.Fatal(err)
	}
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	for value, want := range map[string]string{
		"[0, 1.5e300, 1E-300, 12345678901234567890123]": "",
		"[1e9999999]":                     "number",
		"1E-9999999":                      "number",
		"0." + strings.Repeat("3", 1<<20): "number",
		nested(64):                        "",
		nested(65):                        "nested more than 64 deep",
	} {
		if got := strings.Join(validate(json.RawMessage(value)), "\n"); (got == "") != (want == "") || !strings.Contains(got, want) {
			t.Errorf("%.70s gave %q, want %q", value, got, want)
		}
	}
}

func TestOnlySoManyProblemsAreWorded(t *testing.T) {
	validate, err := new(schemas).validator(json.RawMessage(`{"items":{"type":"string"}}`))
	if err != nil {
		t.Fatal(err)
	}
	if got := len(validate(json.RawMessage("[" + strings.Repeat("0,", 5000) + "0]"))); got != 1000 {
		t.Errorf("got %d problems, want 1000", got)
	}
}
