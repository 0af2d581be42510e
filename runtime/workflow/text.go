package workflow

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"canvass/internal/yamlfile"
)

const maxFileBytes = 1 << 20

// ReadFile reads one of a workflow's files whole, or not at all.
func ReadFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return ReadText(path, file)
}

// ReadText is [ReadFile] for a file that is open. It takes UTF-8 or, with a byte
// order mark, UTF-16, and gives UTF-8 with no CRLF. Any other encoding is refused,
// since a guess could change a command or a choice.
func ReadText(name string, file io.Reader) (string, error) {
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return "", err
	} else if len(data) > maxFileBytes {
		return "", &yamlfile.Error{File: name, Err: fmt.Errorf("the file is larger than the limit of %d MB", maxFileBytes>>20)}
	}
	if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
		return "", &yamlfile.Error{File: name, Err: err}
	}
	for i, line := range bytes.Split(data, []byte("\n")) {
		if !utf8.Valid(line) {
			return "", &yamlfile.Error{File: name, Line: i + 1, Err: errors.New("this text is in another encoding; save the file as UTF-8")}
		}
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n"), nil
}
