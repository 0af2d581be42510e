package flow

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// parseAnswer takes words as they stand for an answer of the step's type.
func (s *step) parseAnswer(words string, options []Option) (items []string, ok bool) {
	value, ok := s.Type.parse(words)
	if !ok || strings.ContainsFunc(words, unicode.IsControl) {
		return nil, false
	}
	if chosen, ok := pick(options, words); ok { // a choice may hold a comma
		return []string{chosen}, true
	}
	given, isList := value.([]string)
	switch {
	case !isList:
		return []string{show(value)}, options == nil
	case options == nil:
		return given, true
	case strings.EqualFold(words, "all"):
		for _, option := range options {
			items = append(items, option.Value)
		}
		return items, true
	}
	for _, item := range given {
		chosen, ok := pick(options, item)
		if !ok {
			return nil, false
		}
		items = append(items, chosen)
	}
	return items, true
}

// parseJSON reads a model's value as it would read a person's words. It is nil if that fails.
func (s *step) parseJSON(value any) (items []string) {
	values, isList := value.([]any)
	if !isList {
		values = []any{value}
	}
	for _, value := range values {
		item := strings.TrimSpace(show(value))
		if _, ok := s.parseAnswer(item, nil); !ok || len(item) > MaxWordsBytes {
			return nil
		}
		items = append(items, item)
	}
	return items
}

// hint tells the user what kind of answer the step takes.
func (s *step) hint() string {
	switch {
	case s.hasChoices() && s.Type == listType:
		return "Give choices or their numbers, with commas between them, or all."
	case s.hasChoices():
		return "Give one of the choices, or its number."
	case s.Pattern != nil:
		return "The answer must match " + s.Pattern.text
	case s.Type == numberType:
		return "Give a number, such as 1250.50."
	case s.Type == yesNoType:
		return "Answer yes or no."
	}
	return "Give an answer, on one line."
}

// match finds the choice that words spell, in its own letter case.
func match(options []Option, words string) (chosen string, ok bool) {
	for _, option := range options {
		if option.Value == words {
			return words, true
		} else if !ok && strings.EqualFold(option.Value, words) {
			chosen, ok = option.Value, true
		}
	}
	return chosen, ok
}

// pick is [match], but also takes a choice's number.
func pick(options []Option, words string) (string, bool) {
	if chosen, ok := match(options, words); ok {
		return chosen, true
	} else if n, err := strconv.Atoi(words); err == nil && n >= 1 && n <= len(options) {
		return options[n-1].Value, true
	}
	return "", false
}

// typed reports whether a value stands in the user's words, whole: 50 is not in "5,050" or "50k".
// Text must be the same to the letter, since "Prod." would get past a gate on "prod". A choice has its own case.
func (s *step) typed(item, words string) bool {
	if s.Type == numberType {
		return slices.ContainsFunc(tokens(strings.Map(spaceOutNumbers, words)), func(token string) bool {
			number, ok := parseNumber(token)
			return ok && show(number) == item
		})
	}
	if s.hasChoices() {
		item, words = strings.ToLower(strings.Join(tokens(item), " ")), strings.ToLower(words)
	} else if item != strings.Join(tokens(item), " ") {
		return false
	}
	return strings.Contains(" "+strings.Join(tokens(words), " ")+" ", " "+item+" ")
}

// tokens are the words of a text, without the punctuation around them.
func tokens(text string) (tokens []string) {
	for field := range strings.FieldsSeq(text) {
		tokens = append(tokens, strings.TrimRight(strings.TrimLeft(field, `("'`), `)"'.,;:!?`))
	}
	return tokens
}

// spaceOutNumbers is for scripts that are written without spaces. Their letters set a
// number off by themselves, unless they multiply it.
func spaceOutNumbers(r rune) rune {
	if unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) && !strings.ContainsRune("十百千万萬亿億", r) {
		return ' '
	}
	return r
}
