package inert

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode/utf16"
)

// WriteJSON writes v as indented JSON that is inert when printed. It uses
// JSON's own escapes, so every value decodes unchanged.
func WriteJSON(w io.Writer, v any) error {
	encoded, err := json.MarshalIndent(v, "", "  ")
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, JSON(string(encoded)+"\n"))
	return err
}

// JSON makes a JSON document, or a piece of one, inert with JSON's own escapes.
func JSON(text string) string {
	// Outside its strings JSON has no "#", no "::" and nothing unsafe but
	// line breaks, so the document needs no parsing.
	// A [json.RawMessage] may hold bytes that are not UTF-8.
	text = replaceBrackets(strings.ToValidUTF8(text, "\uFFFD"), `\u005b`)
	var out strings.Builder
	out.Grow(len(text))
	copied := 0
	for i, r := range text {
		if r == '\n' || !unsafe(r) {
			continue
		}
		out.WriteString(text[copied:i])
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
		copied = i + len(string(r))
	}
	out.WriteString(text[copied:])
	return out.String()
}
