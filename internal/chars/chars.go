// Package chars tells what a byte of text is, for scanners that go byte by byte.
// The classes hold only ASCII.
package chars

import "unicode/utf8"

// IsDigit reports whether c is 0 to 9.
func IsDigit(c byte) bool { return '0' <= c && c <= '9' }

// IsLower reports whether c is a to z.
func IsLower(c byte) bool { return 'a' <= c && c <= 'z' }

// IsUpper reports whether c is A to Z.
func IsUpper(c byte) bool { return 'A' <= c && c <= 'Z' }

// IsLetter reports whether c is a letter of either case.
func IsLetter(c byte) bool { return IsLower(c | ' ') }

// IsAlnum reports whether c is a letter or a digit.
func IsAlnum(c byte) bool { return IsLetter(c) || IsDigit(c) }

// IsWord reports whether a regexp's \w matches c.
func IsWord(c byte) bool { return IsAlnum(c) || c == '_' }

// RuneStart moves an offset back to the first byte of its character. In text that
// is not UTF-8, it gives a place at which decoding all of the text starts a rune.
func RuneStart[T string | []byte](text T, offset int) int {
	for back := 0; back < utf8.UTFMax && back <= offset && offset < len(text); back++ {
		if at := offset - back; utf8.RuneStart(text[at]) {
			if back == 0 || text[at] >= utf8.RuneSelf {
				return at
			}
			break
		}
	}
	return offset
}
