package flow

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"canvass/internal/lazy"
	"canvass/internal/yamlfile"
)

// valueType is the type of an answer, of a tool's input or of a field of its result.
type valueType string

const (
	textType   valueType = "text"   // a string
	numberType valueType = "number" // a float64
	yesNoType  valueType = "yesno"  // a bool
	listType   valueType = "list"   // a []string
	secretType valueType = "secret" // a secretRef
)

// object is a JSON object, or the values that a condition reads.
type object = map[string]any

func (t *valueType) UnmarshalText(text []byte) error {
	valid := []string{"text", "number", "yesno", "list", "secret"}
	word := strings.ToLower(string(text))
	if !slices.Contains(valid, word) {
		return fmt.Errorf("unknown type %q; %s", word, yamlfile.Suggest(word, valid))
	}
	*t = valueType(word)
	return nil
}

// zero is the value of a step that was skipped.
func (t valueType) zero() any {
	switch t {
	case numberType:
		return 0.0
	case yesNoType:
		return false
	case listType:
		return []string{}
	}
	return ""
}

// parse reads a value of this type, as a person would write it.
func (t valueType) parse(words string) (value any, ok bool) {
	switch t {
	case numberType:
		return parseNumber(words)
	case yesNoType:
		return parseYes(words)
	case listType:
		items := splitList(words)
		return items, len(items) > 0
	}
	return words, words != ""
}

func splitList(words string) (items []string) {
	for item := range strings.SplitSeq(words, ",") {
		if item := strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return distinct(items)
}

// A comma must set off thousands, so that "1,50" is never taken for 150.
var numberForm = lazy.Regexp(`^-?([1-9]\d{0,2}(,\d{3})+|\d+)(\.\d+)?$`)

const maxDigits = 15 // that a float64 keeps exactly

func parseNumber(words string) (float64, bool) {
	words = strings.TrimLeft(words, "$€£¥")
	plain := strings.ReplaceAll(words, ",", "")
	digits := len(strings.TrimPrefix(plain, "-")) - strings.Count(plain, ".")
	number, err := strconv.ParseFloat(plain, 64)
	return number, err == nil && numberForm().MatchString(words) && digits <= maxDigits
}

func parseYes(words string) (yes, ok bool) {
	words = strings.ToLower(strings.TrimRight(words, ".!"))
	yes = words == "y" || words == "yes"
	return yes, yes || words == "n" || words == "no"
}

// show writes a value as text.
func show(value any) string {
	switch value := value.(type) {
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	case bool:
		if value {
			return "yes"
		}
		return "no"
	case []string:
		return strings.Join(value, ", ")
	case secretRef:
		return hidden
	case nil:
		return ""
	}
	return fmt.Sprint(value)
}

// encode writes this package's own values, which cannot fail.
func encode(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return strings.TrimSpace(text.String())
}

// distinct drops repeats in place, and keeps the order.
func distinct[T comparable](items []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(items, func(item T) bool {
		again := seen[item]
		seen[item] = true
		return again
	})
}

func sortedKeys[V any](of map[string]V) []string { return slices.Sorted(maps.Keys(of)) }
