package mcp

import (
	"encoding/json"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"
)

// schema is the part of JSON Schema that every client takes. In particular a value
// has one type and not a list of them: what is empty is left out, and is never null.
type schema struct {
	Type                 string             `json:"type,omitempty"`
	Description          string             `json:"description,omitempty"`
	Enum                 []any              `json:"enum,omitempty"`
	AnyOf                []*schema          `json:"anyOf,omitempty"`
	Items                *schema            `json:"items,omitempty"`
	Properties           map[string]*schema `json:"properties,omitempty"`
	Required             []string           `json:"required,omitempty"`
	AdditionalProperties *bool              `json:"additionalProperties,omitempty"`
}

func inputSchema[T any]() *schema {
	s := schemaOf[T]()
	s.AdditionalProperties = new(false)
	return s
}

func schemaOf[T any]() *schema {
	anyOf := func(types ...string) *jsonschema.Schema {
		either := &jsonschema.Schema{}
		for _, name := range types {
			either.AnyOf = append(either.AnyOf, &jsonschema.Schema{Type: name})
		}
		return either
	}
	inferred, err := jsonschema.For[T](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[json.RawMessage](): anyOf("object", "array", "string", "number", "boolean", "null"),
		reflect.TypeFor[payload]():         anyOf("object", "string"), // some clients refuse an array whose items have no type
		reflect.TypeFor[answerText]():      anyOf("object", "string"),
		reflect.TypeFor[stringList]():      {AnyOf: []*jsonschema.Schema{{Type: "string"}, {Type: "array", Items: &jsonschema.Schema{Type: "string"}}}},
		reflect.TypeFor[agentName]():       {Type: "string", Enum: []any{hostAgent, noAgent}},
		reflect.TypeFor[part]():            {Type: "string", Enum: []any{resultPart, unreviewedPart, intendedPart, refutedPart, agentsPart, logsPart}},
	}})
	if err != nil {
		panic(err) // the types are this package's own
	}
	return portable(inferred)
}

func portable(from *jsonschema.Schema) *schema {
	if from == nil {
		return nil
	}
	s := &schema{Type: from.Type, Description: from.Description, Enum: from.Enum, Items: portable(from.Items), Required: from.Required, Properties: map[string]*schema{}}
	for _, name := range from.Types {
		if name != "null" {
			s.Type = name
		}
	}
	for _, either := range from.AnyOf {
		s.AnyOf = append(s.AnyOf, portable(either))
	}
	for name, property := range from.Properties {
		s.Properties[name] = portable(property)
	}
	return s
}
