package salvage

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/tidwall/gjson"
)

// maxDepth is as deep as an answer may be.
const maxDepth = 64

// fit mends what the schema forbids and has only one meaning: a value that is
// encoded as a string, a choice in another case, and a null for what may be left out.
func fit(schema *jsonschema.Schema, value gjson.Result, depth int) string {
	if schema == nil || depth == maxDepth {
		return value.Raw
	}
	if value.Type == gjson.String && !admits(schema, value) && json.Valid([]byte(value.Str)) {
		if inner := gjson.Parse(strings.TrimSpace(value.Str)); admits(schema, inner) {
			value = inner
		}
	}
	binding := bindingOn(schema, value, nil)
	if value.Type == gjson.String {
		return fitChoice(binding, value)
	} else if value.Type != gjson.JSON {
		return value.Raw
	}

	var members []string
	changed := false
	for key, member := range value.ForEach {
		text := member.Raw
		if value.IsObject() && member.Type == gjson.Null && meansAbsent(binding, key.Str) {
			changed = true
			continue
		}
		for _, s := range binding {
			text = fit(memberOf(s, key), gjson.Parse(text), depth+1)
		}
		changed = changed || text != member.Raw
		if value.IsObject() {
			text = key.Raw + ":" + text
		}
		members = append(members, text)
	}
	switch {
	case !changed:
		return value.Raw
	case value.IsObject():
		return "{" + strings.Join(members, ",") + "}"
	}
	return "[" + strings.Join(members, ",") + "]"
}

func fitChoice(binding []*jsonschema.Schema, value gjson.Result) string {
	for _, s := range binding {
		if s.Enum == nil || slices.Contains(s.Enum.Values, any(value.Str)) {
			continue
		}
		var alike []string
		for _, choice := range s.Enum.Values {
			if choice, ok := choice.(string); ok && strings.EqualFold(choice, strings.TrimSpace(value.Str)) {
				alike = append(alike, choice)
			}
		}
		if len(alike) == 1 {
			return quote(alike[0])
		}
	}
	return value.Raw
}

// meansAbsent reports whether a property may be left out, and may not be null.
func meansAbsent(binding []*jsonschema.Schema, name string) (absent bool) {
	for _, s := range binding {
		if slices.Contains(s.Required, name) {
			return false
		}
		property := s.Properties[name]
		absent = absent || property != nil && !admits(property, gjson.Parse("null")) ||
			property == nil && s.AdditionalProperties == false && s.PatternProperties == nil
	}
	return absent
}

// memberOf is the schema of a property or an item, or nil.
func memberOf(s *jsonschema.Schema, key gjson.Result) *jsonschema.Schema {
	if key.Type == gjson.String {
		if others, ok := s.AdditionalProperties.(*jsonschema.Schema); ok && s.PatternProperties == nil {
			return cmp.Or(s.Properties[key.Str], others)
		}
		return s.Properties[key.Str]
	}
	if at := int(key.Num); at < len(s.PrefixItems) {
		return s.PrefixItems[at]
	}
	items, _ := s.Items.(*jsonschema.Schema)
	return cmp.Or(s.Items2020, items)
}

// bindingOn adds a schema and those that it brings in. Of a union it takes the
// only branch that the value's type allows, and none if there are several.
func bindingOn(s *jsonschema.Schema, value gjson.Result, binding []*jsonschema.Schema) []*jsonschema.Schema {
	if s == nil || slices.Contains(binding, s) {
		return binding
	}
	binding = bindingOn(s.Ref, value, append(binding, s))
	for _, part := range s.AllOf {
		binding = bindingOn(part, value, binding)
	}
	for _, union := range [][]*jsonschema.Schema{s.AnyOf, s.OneOf} {
		if open := slices.DeleteFunc(slices.Clone(union), func(branch *jsonschema.Schema) bool { return !admits(branch, value) }); len(open) == 1 {
			binding = bindingOn(open[0], value, binding)
		}
	}
	return binding
}

// holds reports whether a test is true of a schema, of all that it brings in, and
// of a branch of each of its unions. Outer are the schemas that led to this one.
func holds(s *jsonschema.Schema, test func(*jsonschema.Schema) bool, outer ...*jsonschema.Schema) bool {
	if s == nil || slices.Contains(outer, s) {
		return true
	}
	inner := func(part *jsonschema.Schema) bool { return holds(part, test, append(outer, s)...) }
	some := func(union []*jsonschema.Schema) bool { return len(union) == 0 || slices.ContainsFunc(union, inner) }
	return test(s) && inner(s.Ref) && some(s.AnyOf) && some(s.OneOf) &&
		!slices.ContainsFunc(s.AllOf, func(part *jsonschema.Schema) bool { return !inner(part) })
}

// admits reports whether the schema allows a value of this type.
func admits(schema *jsonschema.Schema, value gjson.Result) bool {
	return holds(schema, func(s *jsonschema.Schema) bool { return hasType(s, value) })
}

func hasType(s *jsonschema.Schema, value gjson.Result) bool {
	if value.Type == gjson.Null && s.Enum != nil && !slices.Contains(s.Enum.Values, nil) {
		return false
	}
	return s.Types == nil || slices.ContainsFunc(s.Types.ToStrings(), func(name string) bool {
		switch name {
		case "object":
			return value.IsObject()
		case "array":
			return value.IsArray()
		case "boolean":
			return value.IsBool()
		case "number", "integer":
			return value.Type == gjson.Number
		case "string":
			return value.Type == gjson.String
		}
		return value.Type == gjson.Null
	})
}

// resembles reports whether a value is an attempt at an answer: it has the right
// type and, if the schema names properties, one of them.
func resembles(schema *jsonschema.Schema, value gjson.Result) bool {
	return holds(schema, func(s *jsonschema.Schema) bool {
		if !value.IsObject() || len(s.Properties)+len(s.Required) == 0 {
			return hasType(s, value)
		}
		for key := range value.ForEach {
			if s.Properties[key.Str] != nil || slices.Contains(s.Required, key.Str) {
				return hasType(s, value)
			}
		}
		return false
	})
}
