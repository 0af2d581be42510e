package workflow

import (
	"fmt"
	"io"
	"os"

	"canvass/internal/textfile"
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

// ReadText is [ReadFile] for a file that is open.
func ReadText(name string, file io.Reader) (string, error) {
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return "", err
	} else if len(data) > maxFileBytes {
		return "", &yamlfile.Error{File: name, Err: fmt.Errorf("the file is larger than the limit of %d MB", maxFileBytes>>20)}
	}
	return textfile.Decode(name, data)
}
