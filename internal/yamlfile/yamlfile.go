// Package yamlfile reads the YAML and JSON files that people write, strictly,
// and says what is wrong with one as "file:line: cause".
//
// A file holds one document, in UTF-8 or, with a byte order mark, UTF-16. Line
// endings and spaces at the end of a line make no difference. Struct fields are
// named by their yaml tags. Beyond plain YAML, one string may stand where a list
// of strings is expected, a key with no value counts as absent, and a type that
// is an [encoding.TextUnmarshaler] reads its own text.
//
// The file may come from a repository that is not trusted, so its size, its
// nesting and what its aliases expand to are bounded.
package yamlfile

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxBytes  = 1 << 20
	maxTokens = 100_000
	maxDepth  = 64

	// maxExpanded bounds the document's text once every alias is written out.
	maxExpanded = 4 * maxBytes
)

// Error is a fault in a file. Line is 0 if the fault is the whole file's.
type Error struct {
	File string
	Line int
	Err  error
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %v", e.File, e.Err)
	}
	return fmt.Sprintf("%s:%d: %v", e.File, e.Line, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// Decode fills what into points to from the file's data. The name is for errors.
// What the file does not set keeps its value, so an empty file changes nothing.
func Decode(name string, data []byte, into any) error {
	_, err := Read(name, data, into)
	return err
}

// Read is Decode for callers that validate further: it also returns the top of
// the document, from which a fault in any value can be given its line.
func Read(name string, data []byte, into any) (Place, error) {
	top := Place{file: name, node: &node{line: 1}}
	if len(data) > maxBytes {
		return top, &Error{name, 0, fmt.Errorf("the file is larger than the limit of %d MB", maxBytes>>20)}
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil {
		return top, &Error{name, 0, err}
	}
	if top.node, err = parse(trimLines(string(text)), !utf8.Valid(data)); err == nil {
		err = bind(top.node, reflect.ValueOf(into).Elem(), "the file")
	}
	if fault, ok := errors.AsType[*Error](err); ok {
		fault.File = name
	}
	return top, err
}

func trimLines(text string) string {
	var trimmed strings.Builder
	trimmed.Grow(len(text) + 1)
	for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)) {
		trimmed.WriteString(strings.TrimRight(line, " \t\n"))
		trimmed.WriteByte('\n')
	}
	return trimmed.String()
}

// Place is where a value stands in a file. A step to a value that the file does
// not have stays where it is, so a missing key is blamed on what should hold it.
type Place struct {
	file string
	node *node
}

// Key steps to the value of a key.
func (p Place) Key(name string) Place {
	for _, entry := range p.node.entries {
		if entry.key == name {
			return Place{p.file, entry.value}
		}
	}
	return p
}

// Index steps to an item of a list, counting from 0.
func (p Place) Index(i int) Place {
	if i < len(p.node.items) {
		return Place{p.file, p.node.items[i]}
	}
	return p
}

// Keys lists the keys here in the file's order, even those with no value.
func (p Place) Keys() (keys []string) {
	for _, entry := range p.node.entries {
		keys = append(keys, entry.key)
	}
	return keys
}

// Empty reports whether the value is missing, or has no text, items or keys.
func (p Place) Empty() bool {
	return p.node.kind == null || len(p.node.text)+len(p.node.items)+len(p.node.entries) == 0
}

// Line counts from 1.
func (p Place) Line() int { return p.node.line }

// Errorf returns an [*Error] at this place. The format may wrap with %w.
func (p Place) Errorf(format string, args ...any) error {
	return &Error{p.file, p.node.line, fmt.Errorf(format, args...)}
}

// errorAt leaves the file's name for Read to fill in.
func errorAt(line int, format string, args ...any) error {
	return &Error{Line: line, Err: fmt.Errorf(format, args...)}
}
