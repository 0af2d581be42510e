package runreport

import (
	"bytes"
	"encoding/json"
)

// Readable is a value as people read it: text without its quotes, other JSON indented, and the rest as it is.
func Readable(value json.RawMessage) string {
	var text string
	if bytes.HasPrefix(value, []byte(`"`)) && json.Unmarshal(value, &text) == nil {
		return text
	}
	return Indented(value)
}

// Indented lays JSON out on lines, and leaves anything else as it is.
func Indented(value json.RawMessage) string {
	var out bytes.Buffer
	if json.Indent(&out, value, "", "  ") != nil {
		return string(value)
	}
	return out.String()
}
