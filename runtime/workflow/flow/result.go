package flow

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
)

// decode reads a tool's output as it was declared. An item of a list may be an
// object, whose id is the item and whose title is shown beside it.
func (a *attempt) decode(s *step, result *fact) (any, error) {
	output := result.Text
	switch { // a stand-in for the result would decide the gate, and might open it
	case s.decisive && output == leftOut:
		return nil, fmt.Errorf("it printed over %d MB, and a gate depends on its result", maxOutputBytes>>20)
	case s.decisive && (result.Vouched || output == "" && s.fields() != nil):
		return nil, errors.New("its result is not known, and a gate depends on it")
	case s.fields() == nil:
		return output, nil
	}
	var printed object
	if output == "" && s.changes() { // a person has vouched for it, or it had nothing to say
		return s.zero(), nil
	} else if json.Unmarshal([]byte(output), &printed) != nil {
		return nil, fmt.Errorf("it printed no JSON object: %.200q", output)
	}
	fields := object{}
	for _, name := range sortedKeys(s.fields()) {
		value := printed[name]
		if list, ok := value.([]any); ok {
			items := []string{}
			for _, item := range list {
				if described, ok := item.(object); ok {
					item = described["id"]
					a.titles[show(item)] = show(described["title"])
				}
				if show(item) == "" {
					return nil, fmt.Errorf("an item of its %s is empty, or has no id", name)
				}
				items = append(items, show(item))
			}
			value = distinct(items)
		}
		if kind := s.fields()[name]; reflect.TypeOf(value) != reflect.TypeOf(kind.zero()) {
			return nil, fmt.Errorf("what it printed has no %s of the type %s", name, kind)
		}
		fields[name] = value
	}
	return fields, nil
}
