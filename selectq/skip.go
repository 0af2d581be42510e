package selectq

import (
	"bytes"

	"golang.org/x/text/encoding/unicode"

	"canvass/selectq/internal/convert"
)

// Reason says why a file's text is not searched; "" means that it is.
type Reason string

// The reasons for which a file is skipped.
const (
	Binary     Reason = "binary"
	TooLarge   Reason = "too large"
	Unreadable Reason = "unreadable"
	Submodule  Reason = "submodule" // or a nested repository
	Symlink    Reason = "symlink"
	Sparse     Reason = "not checked out"
	Missing    Reason = "not in this clone" // a blob that a partial clone has not fetched
	LFS        Reason = "LFS pointer"
	UTF16      Reason = "UTF-16"
	Changed    Reason = "changed during the run"
)

// DefaultMaxFileSize is the MaxFileSize of [Options] that give none.
const DefaultMaxFileSize = 64 << 20

// SkipError is the error for a file of a snapshot whose content cannot be had.
type SkipError struct {
	Path   string
	Reason Reason
}

func (e *SkipError) Error() string { return e.Path + ": " + string(e.Reason) }

// Sniff returns Binary, UTF16 or LFS for content that is not searchable text,
// and otherwise "". As in git, binary means a NUL in the first 8000 bytes.
// Attributes play no part, so a repository cannot declare its text binary.
func Sniff(content []byte) Reason {
	const maxLFSPointer = 1024
	head := content[:min(len(content), 8000)]
	hasNUL := bytes.IndexByte(head, 0) >= 0
	switch {
	case hasNUL && (bytes.HasPrefix(head, []byte("\xff\xfe")) || bytes.HasPrefix(head, []byte("\xfe\xff"))):
		return UTF16
	case hasNUL:
		return Binary
	case len(content) < maxLFSPointer && bytes.HasPrefix(head, []byte(convert.LFSHeader)) && isLFSPointer(content):
		return LFS
	}
	return ""
}

// Decode is [Sniff] for a reader that takes UTF-16 too. It returns that as UTF-8,
// with the same lines, and any other content as it is.
func Decode(content []byte) ([]byte, Reason) {
	if why := Sniff(content); why != UTF16 {
		return content, why
	}
	// What is ill-formed is replaced, so only a missing mark could fail.
	text, _ := unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Bytes(content)
	return text, Sniff(text)
}

// isLFSPointer checks every line, so that code cannot hide behind a pointer's first.
func isLFSPointer(content []byte) bool {
	for line := range bytes.Lines(content) {
		key, value, _ := bytes.Cut(bytes.TrimSpace(line), []byte(" "))
		known := string(key) == "version" || string(key) == "oid" || string(key) == "size" || bytes.HasPrefix(key, []byte("ext-"))
		if !known || bytes.ContainsAny(value, " \t;&|$`(") {
			return false
		}
	}
	return bytes.Contains(content, []byte("\noid sha256:"))
}
