package demo

import (
	"encoding/json"
	"strings"
	"testing"

	"canvass/runtime"
	"canvass/runtime/agent"
)

var schemas = []string{
	`{"type":"object","required":["a","unlisted"],"properties":{"a":{"type":["null","integer"],"minimum":7,"multipleOf":5},"b":{"enum":[1,"x"]}}}`,
	`{"type":"array","minItems":3,"uniqueItems":true,"items":{"type":"string","minLength":30}}`,
	`{"type":"array","maxItems":1,"items":{"type":"string","maxLength":3}}`,
	`{"type":"string","pattern":"^(F|G)-\\d{3}-[a-z]+\\.go$"}`,
	`{"type":"number","exclusiveMinimum":0,"exclusiveMaximum":1}`,
	`{"$defs":{"n":{"type":"object","required":["kids"],"properties":{"kids":{"type":"array","items":{"$ref":"#/$defs/n"}}}}},"$ref":"#/$defs/n"}`,
	`{"allOf":[{"required":["a"],"properties":{"a":{"const":1}}},{"required":["b"],"properties":{"b":{"anyOf":[{"type":"boolean"},{"type":"null"}]}}}]}`,
}

func TestAnswersFitTheirSchemas(t *testing.T) {
	for _, text := range schemas {
		schema, err := runtime.CompileSchema(json.RawMessage(text))
		if err != nil {
			t.Fatal(err)
		}
		var value any
		if err := json.Unmarshal(answer(agent.Task{Schema: json.RawMessage(text)}, 0), &value); err != nil {
			t.Fatal(err)
		}
		if err := schema.Validate(value); err != nil {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func FuzzFollow(f *testing.F) {
	for _, text := range schemas {
		f.Add(text, uint8(0))
	}
	// These two would take all memory, and all time.
	f.Add(`{"type":"array","minItems":1000,"items":{"$ref":"#"}}`, uint8(0))
	f.Add(`{"allOf":[`+strings.Repeat(`{"$ref":"#"},`, 99)+`{}]}`, uint8(1))
	f.Fuzz(func(t *testing.T, text string, try uint8) {
		if _, err := runtime.CompileSchema(json.RawMessage(text)); err != nil {
			return
		}
		if got := answer(agent.Task{Schema: json.RawMessage(text)}, int(try)); !json.Valid(got) {
			t.Errorf("the answer is %q", got)
		}
	})
}
