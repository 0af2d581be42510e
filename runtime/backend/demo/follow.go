package demo

import (
	"bytes"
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

	// maxBytes bounds how much schema is read for a whole value, whose size could
	// otherwise grow as maxCount to the power of maxDepth.
	maxBytes = 4 << 20

	deep = 5 // the depth from which values hold only what they must
)

// schema is the words of a JSON Schema that shape a value. The schemas in it are read when they are needed.
type schema struct {
	Ref                 string `json:"$ref"`
	AllOf, AnyOf, OneOf []json.RawMessage

	Type, Const, Items json.RawMessage
	Enum, PrefixItems  []json.RawMessage
	Properties         map[string]json.RawMessage
	Required           []string
	Pattern            string

	MinItems, MaxItems, MinLength, MaxLength                         float64
	Minimum, Maximum, ExclusiveMinimum, ExclusiveMaximum, MultipleOf float64
}

// follower makes up a value that fits a JSON Schema. Its first try leans toward
// the path with the most work on it: booleans are true and lists are not empty.
// Later tries take other alternatives. A schema always gets the same value, so a
// script that asks until nothing new turns up comes to an end.
type follower struct {
	root      json.RawMessage
	try, read int
}

// value makes up the nth value of a field.
func (f *follower) value(node json.RawMessage, name string, nth, depth int) any {
	far := math.Inf(1)
	s := schema{MaxItems: maxCount, MaxLength: maxCount, Minimum: -far, Maximum: far, ExclusiveMinimum: -far, ExclusiveMaximum: far, MultipleOf: 1}
	f.merge(&s, node, 0)
	is := func(kind string) bool { return bytes.Contains(s.Type, []byte(kind)) } // one name, or a list of them
	switch {
	case s.Const != nil || depth > maxDepth || f.read > maxBytes:
		return s.Const
	case len(s.Enum) > 0:
		return s.Enum[(nth+f.try)%len(s.Enum)]
	case is("object") || s.Type == nil && s.Properties != nil:
		return f.object(s, nth, depth)
	case is("array") || s.Type == nil && s.Items != nil:
		return f.array(s, name, depth)
	case is("string") || s.Type == nil:
		return s.text(name, nth, f.try)
	case is("integer") || is("number"):
		return s.number(nth)
	case is("boolean"):
		return (nth+f.try)%2 == 0
	}
	return nil
}

// merge lays over s a schema, what that refers to, and one of its alternatives.
func (f *follower) merge(s *schema, node json.RawMessage, depth int) {
	if f.read += len(node) + 100; f.read > maxBytes || depth > maxDepth {
		return
	}
	required := s.Required
	s.Required, s.Ref, s.AllOf, s.AnyOf, s.OneOf = nil, "", nil, nil, nil
	_ = json.Unmarshal(node, s) // the run has compiled it, and `true` says nothing
	s.Required = append(s.Required, required...)
	parts := s.AllOf
	if s.Ref != "" {
		target := f.root
		for _, step := range strings.Split(s.Ref, "/")[1:] {
			var members map[string]json.RawMessage
			_ = json.Unmarshal(target, &members) // what is no object has none
			target = members[step]
		}
		parts = append(parts, target)
	}
	if choices := slices.Concat(s.AnyOf, s.OneOf); len(choices) > 0 {
		parts = append(parts, choices[f.try%len(choices)])
	}
	for _, part := range parts {
		f.merge(s, part, depth+1)
	}
}

func within(count int, least, most float64) int {
	return int(min(max(float64(count), least), most, maxCount))
}

func (f *follower) object(s schema, nth, depth int) map[string]any {
	object, names := map[string]any{}, s.Required
	if f.try < 2 && depth < deep {
		names = slices.AppendSeq(names, maps.Keys(s.Properties))
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		object[name] = f.value(s.Properties[name], name, nth, depth+1)
	}
	return object
}

func (f *follower) array(s schema, name string, depth int) []any {
	count := 2
	if depth >= deep {
		count = 0
	}
	items := make([]any, within(max(count, len(s.PrefixItems)), s.MinItems, s.MaxItems))
	for i := range items {
		item := s.Items
		if i < len(s.PrefixItems) {
			item = s.PrefixItems[i]
		}
		items[i] = f.value(item, name, i, depth+1)
	}
	return items
}

func (s schema) number(nth int) float64 {
	least, most := max(s.Minimum, math.Floor(s.ExclusiveMinimum)+1), min(s.Maximum, math.Ceil(s.ExclusiveMaximum)-1)
	if least > most { // no whole number lies between the bounds
		return (max(s.Minimum, s.ExclusiveMinimum) + min(s.Maximum, s.ExclusiveMaximum)) / 2
	}
	return min(math.Ceil(max(float64(nth+1), least)/s.MultipleOf)*s.MultipleOf, most)
}

func (s schema) text(name string, nth, try int) string {
	if parsed, err := syntax.Parse(s.Pattern, syntax.Perl); err == nil && s.Pattern != "" {
		return matching(parsed, max(1, within(1, s.MinLength, s.MaxLength)*min(try, 1)))
	}
	words := []rune(fmt.Sprintf("made-up %s %d", name, nth+1))
	length := within(len(words), s.MinLength, s.MaxLength)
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
