package script

import (
	"encoding/json"
	"errors"
	"fmt"

	"canvass/runtime"
)

// maxSchemaBytes is for the compiler, whose time grows with the square of a schema's size.
const maxSchemaBytes = 256 << 10

type checkedSchema struct {
	text   json.RawMessage
	digest string // the same whatever the order of its keys
	err    error
}

func (a *attempt) checkSchema(text json.RawMessage) checkedSchema {
	if len(text) > maxSchemaBytes {
		return checkedSchema{err: fmt.Errorf("it is larger than the limit of %d KB", maxSchemaBytes>>10)}
	}
	checked, ok := a.schemas[string(text)]
	if ok {
		return checked
	}
	var root map[string]any
	checked.text = text
	if json.Unmarshal(text, &root) != nil {
		checked.err = errors.New("it must be an object that holds a JSON Schema")
	} else if _, checked.err = runtime.CompileSchema(text); checked.err == nil {
		checked.err = contradiction(root)
	}
	sorted, _ := json.Marshal(root)
	checked.digest = digest(string(sorted))
	a.schemas[string(text)] = checked
	return checked
}

// contradiction finds the plain ways in which no answer could fit a schema,
// before five are paid for.
func contradiction(schema map[string]any) error {
	for _, pair := range [][2]string{{"minimum", "maximum"}, {"minItems", "maxItems"}, {"minLength", "maxLength"}} {
		least, hasLeast := schema[pair[0]].(float64)
		if most, hasMost := schema[pair[1]].(float64); hasLeast && hasMost && least > most {
			return fmt.Errorf("%s is above %s", pair[0], pair[1])
		}
	}
	if choices, ok := schema["enum"].([]any); ok && len(choices) == 0 {
		return errors.New("an enum has no choices")
	}
	properties, _ := schema["properties"].(map[string]any)
	required, _ := schema["required"].([]any)
	for _, key := range required {
		name, _ := key.(string)
		if properties[name] == nil && schema["additionalProperties"] == false && schema["patternProperties"] == nil {
			return fmt.Errorf("%q is required, but is not among the properties", name)
		}
		if property, ok := properties[name].(map[string]any); ok {
			if err := contradiction(property); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	return nil
}
