// Package textfile reads the text that people write, however their editor saved it.
package textfile

import (
	"bytes"
	"errors"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"canvass/internal/yamlfile"
)

// Read is [Decode] for the file at path.
func Read(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	return Decode(path, data)
}

// Decode takes UTF-8 or, with a byte order mark, UTF-16, and gives UTF-8 with no
// CRLF. Any other encoding is refused, since a guess could change a command or a
// choice. The name is for errors.
func Decode(name string, data []byte) (string, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return "", &yamlfile.Error{File: name, Err: err}
	}
	number := 0
	for line := range bytes.Lines(data) {
		number++
		if !utf8.Valid(line) {
			return "", &yamlfile.Error{File: name, Line: number, Err: errors.New("this text is in another encoding; save the file as UTF-8")}
		}
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n"), nil
}
