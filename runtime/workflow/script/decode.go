package script

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"canvass/internal/yamlfile"
	"canvass/runtime/workflow/script/sandbox"
)

// stringList is a list that may be written as its one member.
type stringList []string

func (w *stringList) UnmarshalJSON(data []byte) error {
	var one string
	if err := json.Unmarshal(data, &one); err != nil {
		return json.Unmarshal(data, (*[]string)(w))
	}
	if one != "" {
		*w = stringList{one}
	}
	return nil
}

// decode reads a function's argument, and names the field that is wrong.
func decode(function string, input json.RawMessage, into any) error {
	err := json.Unmarshal(input, into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		what := cmp.Or(wrong.Field, "its argument")
		return typeErrorf("%s(): %s cannot be of the type %s", function, strings.ToLower(what[:1])+what[1:], wrong.Value)
	} else if err != nil {
		return typeErrorf("%s(): %v", function, err)
	}
	return nil
}

// decodeKnown is decode for an object that may have only the given keys.
func decodeKnown(function string, input json.RawMessage, into any, keys ...string) error {
	var fields map[string]json.RawMessage
	if err := decode(function, input, &fields); err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if !slices.Contains(keys, key) {
			return typeErrorf("%s() has no option %q; %s", function, key, yamlfile.Suggest(key, keys))
		}
	}
	return decode(function, input, into)
}

func given(value json.RawMessage) bool { return value != nil && string(value) != "null" }

func typeErrorf(format string, args ...any) error {
	return &sandbox.Thrown{Name: "TypeError", Message: fmt.Sprintf(format, args...)}
}
