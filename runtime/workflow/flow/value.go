package flow

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"canvass/internal/yamlfile"
)

// Kind is the type of a value, or the sort of a question.
type Kind string

// The kinds. Only the first five are types that a file can name.
const (
	Text   Kind = "text"
	Number Kind = "number"
	YesNo  Kind = "yesno"
	List   Kind = "list" // of text
	Secret Kind = "secret"

	Choice       Kind = "choice"
	Chat         Kind = "chat"
	Confirmation Kind = "confirmation"
	Approval     Kind = "approval"
	Outcome      Kind = "outcome" // of a changing tool that was cut short
)

func typeNamed(word string) (Kind, error) {
	valid := []string{string(Text), string(Number), string(YesNo), string(List), string(Secret)}
	word = strings.ToLower(word)
	if !slices.Contains(valid, word) {
		return "", fmt.Errorf("unknown type %q; %s", word, yamlfile.Suggest(word, valid))
	}
	return Kind(word), nil
}

// zero is the value of a step that was skipped.
func (k Kind) zero() any {
	switch k {
	case Number:
		return 0.0
	case YesNo:
		return false
	case List:
		return []string{}
	}
	return ""
}

// parse reads a value of this type, as a person would write it.
func (k Kind) parse(words string) (value any, ok bool) {
	switch k {
	case Number:
		return parseNumber(words)
	case YesNo:
		return parseYes(words)
	case List:
		var items []string
		for item := range strings.SplitSeq(words, ",") {
			items = append(items, strings.TrimSpace(item))
		}
		items = distinct(slices.DeleteFunc(items, func(item string) bool { return item == "" }))
		return items, len(items) > 0
	}
	return words, words != ""
}

func distinct(items []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(items, func(item string) bool {
		again := seen[item]
		seen[item] = true
		return again
	})
}

// A comma must set off thousands, so that "1,50" is never taken for 150.
var numberForm = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^-?([1-9]\d{0,2}(,\d{3})+|\d+)(\.\d+)?$`)
})

const maxDigits = 15 // that a float64 keeps exactly

func parseNumber(words string) (float64, bool) {
	words = strings.TrimLeft(words, "$€£¥")
	plain := strings.ReplaceAll(words, ",", "")
	number, err := strconv.ParseFloat(plain, 64)
	return number, err == nil && numberForm().MatchString(words) && len(strings.TrimPrefix(plain, "-"))-strings.Count(plain, ".") <= maxDigits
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
	case sealed:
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
