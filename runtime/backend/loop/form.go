package loop

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"canvass/runtime/agent"
	"canvass/runtime/salvage"
)

// Form is the submit tool for one schema.
type Form struct {
	Tool agent.Tool

	// wrapped is set when the answer is the tool's "value" argument, because
	// providers take only a plain object schema for a tool's input.
	wrapped bool
}

// NewForm makes the tool.
func NewForm(schema json.RawMessage) *Form {
	root := gjson.ParseBytes(schema)
	f := &Form{wrapped: root.Get("type").Str != "object"}
	for _, keyword := range []string{"anyOf", "oneOf", "allOf", "not", "enum", "const", "$ref"} {
		f.wrapped = f.wrapped || root.Get(keyword).Exists()
	}
	input := f.reduce(root)
	if f.wrapped {
		input = `{"type":"object","properties":{"value":` + input + `},"required":["value"]}`
	}
	f.Tool = agent.Tool{Name: salvage.Submit, Description: "Submit your final answer, once your work is done.", Schema: json.RawMessage(input)}
	return f
}

// reduce rewrites what providers refuse in a schema: another dialect's marks
// and keywords, an array without items, an object without properties. It only
// ever loosens the schema, and it keeps the order of properties, in which a
// model writes them and so thinks.
func (f *Form) reduce(schema gjson.Result) string {
	if !schema.IsObject() {
		return "{}"
	}
	var members []string
	for key, value := range schema.ForEach {
		text := value.Raw
		switch key.Str {
		case "$schema", "$id", "id", "additionalItems":
			continue
		case "exclusiveMinimum", "exclusiveMaximum", "required":
			if value.IsBool() {
				continue
			}
		case "$ref":
			if f.wrapped && (value.Str == "#" || strings.HasPrefix(value.Str, "#/")) {
				text = string(Quote("#/properties/value" + value.Str[1:]))
			}
		case "items":
			text = f.reduce(value)
		case "additionalProperties", "contains", "not", "if", "then", "else", "propertyNames":
			if value.IsObject() {
				text = f.reduce(value)
			}
		case "properties", "patternProperties", "$defs", "definitions", "anyOf", "oneOf", "allOf", "prefixItems":
			text = f.reduceEach(value)
		}
		members = append(members, key.Raw+":"+text)
	}
	if hasType(schema, "array") && !schema.Get("items").Exists() {
		members = append(members, `"items":{}`)
	}
	if hasType(schema, "object") && !schema.Get("properties").Exists() {
		members = append(members, `"properties":{}`)
	}
	return "{" + strings.Join(members, ",") + "}"
}

// reduceEach reduces the schemas in an array or an object.
func (f *Form) reduceEach(schemas gjson.Result) string {
	if schemas.Type != gjson.JSON { // in a dialect that lacks the keyword, it may hold anything
		return schemas.Raw
	}
	var members []string
	for key, schema := range schemas.ForEach {
		if schemas.IsArray() {
			members = append(members, f.reduce(schema))
		} else {
			members = append(members, key.Raw+":"+f.reduce(schema))
		}
	}
	if schemas.IsArray() {
		return "[" + strings.Join(members, ",") + "]"
	}
	return "{" + strings.Join(members, ",") + "}"
}

func hasType(schema gjson.Result, name string) bool {
	return slices.ContainsFunc(schema.Get("type").Array(), func(t gjson.Result) bool { return t.Str == name })
}

// FromArgs returns the answer in the submit tool's arguments, or in a message
// that stands for them. Anything else is left as it is, for the session to read.
func (f *Form) FromArgs(args []byte) []byte {
	var wrapper map[string]json.RawMessage
	if f.wrapped && json.Unmarshal([]byte(salvage.Arguments(string(args))), &wrapper) == nil && len(wrapper) == 1 && wrapper["value"] != nil {
		return wrapper["value"]
	}
	return args
}

func isObject(value []byte) bool {
	return json.Valid(value) && gjson.ParseBytes(value).IsObject()
}

// Quote makes text an answer.
func Quote(text string) []byte {
	quoted, _ := json.Marshal(text) // A string always encodes.
	return quoted
}
