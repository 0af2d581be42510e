package runtime

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// An answer past these limits is sent back. The validator's time and memory grow
// with the square of the depth and with a number's exponent, and it panics on a
// number that it cannot hold.
const (
	maxAnswerDepth  = 64
	maxNumberDigits = 400
)

// schemas holds each schema's compiled form by its text.
type schemas struct{ sync.Map }

// validator returns a function that lists how a value departs from a schema.
// With no schema, the value must be text.
func (s *schemas) validator(schema json.RawMessage) (func(json.RawMessage) []string, error) {
	compiled, err := s.compile(schema)
	return func(value json.RawMessage) []string { return validate(compiled, value) }, err
}

func (s *schemas) compile(schema json.RawMessage) (*jsonschema.Schema, error) {
	if schema == nil {
		schema = json.RawMessage(`{"type":"string"}`)
	}
	once, _ := s.LoadOrStore(string(schema), sync.OnceValues(func() (*jsonschema.Schema, error) { return CompileSchema(schema) }))
	return once.(func() (*jsonschema.Schema, error))()
}

// CompileSchema compiles a JSON Schema, which can refer to nothing outside itself.
func CompileSchema(schema json.RawMessage) (*jsonschema.Schema, error) {
	const name = "canvass:answer"
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(schema))
	if err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	if err := compiler.AddResource(name, document); err != nil {
		return nil, err
	}
	return compiler.Compile(name)
}

func validate(schema *jsonschema.Schema, value json.RawMessage) []string {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(value))
	if err != nil {
		return []string{"the answer is not JSON; give one JSON value that fits the schema"}
	}
	if problem := pastLimits(document, 0); problem != "" {
		return []string{problem}
	}
	invalid, ok := errors.AsType[*jsonschema.ValidationError](schema.Validate(document))
	if !ok {
		return nil
	}
	problems := leaves(invalid, nil)
	slices.Sort(problems)
	return slices.Compact(problems)
}

func pastLimits(value any, depth int) (problem string) {
	var members []any
	switch value := value.(type) {
	case []any:
		members = value
	case map[string]any:
		members = slices.Collect(maps.Values(value))
	case json.Number:
		digits, exponent, _ := strings.Cut(strings.ToLower(string(value)), "e")
		if power, _ := strconv.Atoi(exponent); len(digits) > maxNumberDigits || power > maxNumberDigits || power < -maxNumberDigits {
			return fmt.Sprintf("the answer holds a number of more than %d digits; give it as text", maxNumberDigits)
		}
		return ""
	default:
		return ""
	}
	if depth == maxAnswerDepth {
		return fmt.Sprintf("the answer is nested more than %d deep; make it flatter", maxAnswerDepth)
	}
	for _, member := range members {
		if problem := pastLimits(member, depth+1); problem != "" {
			return problem
		}
	}
	return ""
}

// leaves collects the innermost errors, which are the ones that say what to mend.
// Wording one is slow, so it stops at far more than an agent is told of.
func leaves(invalid *jsonschema.ValidationError, problems []string) []string {
	if len(problems) == 50*maxProblems {
		return problems
	} else if len(invalid.Causes) == 0 {
		return append(problems, fmt.Sprintf("%.300s", invalid.Error()))
	}
	for _, cause := range invalid.Causes {
		problems = leaves(cause, problems)
	}
	return problems
}
