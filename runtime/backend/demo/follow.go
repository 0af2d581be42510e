package demo

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"regexp/syntax"
	"slices"
	"strings"
)

const (
	maxDepth = 12 // a schema may refer to itself
	maxCount = 1000

	// maxSteps bounds a whole value, whose size could otherwise grow as
	// maxCount to the power of maxDepth.
	maxSteps = 20_000
)

// follower makes up a value that fits a JSON Schema. Its first try leans toward
// the path with the most work on it: booleans are true and lists are not empty.
// Later tries take other alternatives. A schema always gets the same value, so a
// script that asks until nothing new turns up comes to an end.
type follower struct {
	root  any
	try   int
	steps int
}

func follow(schema json.RawMessage, try int) any {
	f := &follower{try: try}
	_ = json.Unmarshal(schema, &f.root) // the run has compiled it
	return f.value(f.root, "answer", 0, 0)
}

// value makes up the nth value of a field.
func (f *follower) value(node any, name string, nth, depth int) any {
	schema := f.flatten(node, 0)
	if value, ok := schema["const"]; ok || depth > maxDepth || f.steps > maxSteps {
		return value
	}
	if choices := list(schema["enum"]); len(choices) > 0 {
		return choices[(nth+f.try)%len(choices)]
	}
	switch typeOf(schema) {
	case "object":
		return f.object(schema, nth, depth)
	case "array":
		return f.array(schema, name, depth)
	case "boolean":
		return (nth+f.try)%2 == 0
	case "integer", "number":
		return number(schema, nth)
	case "null":
		return nil
	}
	return text(schema, name, nth, f.try)
}

// flatten merges into a schema what it refers to, and one of its alternatives.
func (f *follower) flatten(node any, depth int) map[string]any {
	schema := members(node)
	if f.steps++; f.steps > maxSteps || depth > maxDepth {
		return schema
	}
	parts := slices.Clone(list(schema["allOf"]))
	if ref, ok := schema["$ref"].(string); ok {
		target := f.root
		for _, step := range strings.Split(ref, "/")[1:] {
			target = members(target)[step]
		}
		parts = append(parts, target)
	}
	if choices := slices.Concat(list(schema["anyOf"]), list(schema["oneOf"])); len(choices) > 0 {
		parts = append(parts, choices[f.try%len(choices)])
	}
	if len(parts) == 0 {
		return schema
	}
	merged, properties := maps.Clone(schema), map[string]any{}
	maps.Copy(properties, members(schema["properties"]))
	for _, part := range parts {
		flat := f.flatten(part, depth+1)
		required := slices.Concat(list(merged["required"]), list(flat["required"]))
		maps.Copy(properties, members(flat["properties"]))
		maps.Copy(merged, flat)
		merged["required"] = required
	}
	if len(properties) > 0 {
		merged["properties"] = properties
	}
	return merged
}

func list(node any) []any {
	items, _ := node.([]any)
	return items
}

func members(node any) map[string]any {
	object, _ := node.(map[string]any)
	return object
}

func bound(schema map[string]any, key string, fallback float64) float64 {
	if value, ok := schema[key].(float64); ok {
		return value
	}
	return fallback
}

// within moves a count into the range that two of a schema's words allow.
func within(count int, schema map[string]any, least, most string) int {
	return int(min(max(float64(count), bound(schema, least, 0)), bound(schema, most, maxCount), maxCount))
}

func typeOf(schema map[string]any) string {
	for _, candidate := range append(slices.Clone(list(schema["type"])), schema["type"]) {
		if name, ok := candidate.(string); ok && (name != "null" || len(list(schema["type"])) < 2) {
			return name
		}
	}
	switch {
	case schema["properties"] != nil:
		return "object"
	case schema["items"] != nil:
		return "array"
	}
	return "string"
}

// deep is the depth from which values hold only what they must.
const deep = 5

func (f *follower) object(schema map[string]any, nth, depth int) map[string]any {
	object, properties := map[string]any{}, members(schema["properties"])
	if f.try < 2 && depth < deep {
		for name, property := range properties {
			object[name] = f.value(property, name, nth, depth+1)
		}
	}
	for _, required := range list(schema["required"]) {
		if name, _ := required.(string); object[name] == nil {
			object[name] = f.value(properties[name], name, nth, depth+1)
		}
	}
	return object
}

func (f *follower) array(schema map[string]any, name string, depth int) []any {
	prefix, count := list(schema["prefixItems"]), 2
	if depth >= deep {
		count = 0
	}
	items := make([]any, within(max(count, len(prefix)), schema, "minItems", "maxItems"))
	for i := range items {
		item := schema["items"]
		if i < len(prefix) {
			item = prefix[i]
		}
		items[i] = f.value(item, name, i, depth+1)
	}
	return items
}

func number(schema map[string]any, nth int) float64 {
	least := bound(schema, "minimum", math.Floor(bound(schema, "exclusiveMinimum", math.Inf(-1)))+1)
	most := bound(schema, "maximum", math.Ceil(bound(schema, "exclusiveMaximum", math.Inf(1)))-1)
	if least > most { // no whole number lies between two exclusive bounds
		return (bound(schema, "exclusiveMinimum", least) + bound(schema, "exclusiveMaximum", most)) / 2
	}
	step := bound(schema, "multipleOf", 1)
	return min(math.Ceil(max(float64(nth+1), least)/step)*step, most)
}

func text(schema map[string]any, name string, nth, try int) string {
	if pattern, ok := schema["pattern"].(string); ok {
		if parsed, err := syntax.Parse(pattern, syntax.Perl); err == nil {
			return matching(parsed, max(1, within(1, schema, "minLength", "maxLength")*min(try, 1)))
		}
	}
	words := []rune(fmt.Sprintf("made-up %s %d", name, nth+1))
	length := within(len(words), schema, "minLength", "maxLength")
	return string(append(words, []rune(strings.Repeat(".", length))...)[:length])
}

// matching is a text that a pattern matches, with each open repetition made so often.
func matching(re *syntax.Regexp, repeats int) string {
	switch re.Op {
	case syntax.OpLiteral:
		return string(re.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return "a"
	case syntax.OpCharClass:
		for pair := range slices.Chunk(re.Rune, 2) {
			if pair[0] <= 'a' && 'a' <= pair[1] {
				return "a"
			}
		}
		return string(re.Rune[max(0, len(re.Rune)-1):])
	case syntax.OpCapture, syntax.OpAlternate:
		return matching(re.Sub[0], repeats)
	case syntax.OpPlus, syntax.OpStar:
		return strings.Repeat(matching(re.Sub[0], 1), repeats)
	case syntax.OpRepeat:
		return strings.Repeat(matching(re.Sub[0], 1), re.Min)
	case syntax.OpConcat:
		var text strings.Builder
		for _, part := range re.Sub {
			text.WriteString(matching(part, repeats))
		}
		return text.String()
	}
	return ""
}
